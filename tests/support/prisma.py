"""A synthetic review with an update, small enough that its flow can be counted by hand."""

from tests.support.basics import adopt
from tests.support.random_review import FIRST, FULL
from verdict_ledger import Rate
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.projections.write_up.diagram import diagram_of

_SUBJECTS = [
    "walking",
    "swimming",
    "cycling",
    "rowing",
    "dancing",
    "climbing",
    "skating",
    "running",
]
_OUTCOMES = [
    "sleep",
    "memory",
    "balance",
    "appetite",
    "mood",
    "hearing",
    "eyesight",
    "posture",
    "stamina",
]


def paper(number):
    return f"10.5555/p{number}"


def ris_record(number):
    """No two are alike enough to be taken for one paper."""
    subject, outcome = _SUBJECTS[number % 8], _OUTCOMES[number % 9]
    fields = {
        "TI": f"{subject.title()} and {outcome} in cohort {number}",
        "AU": f"{outcome.title()}{subject}, A.",
        "PY": 1950 + number,
        "JF": f"Journal of {outcome}",
        "DO": paper(number),
        "AB": f"Synthetic abstract {number}.",
    }
    return "".join(["TY  - JOUR\n", *(f"{t}  - {v}\n" for t, v in fields.items()), "ER  - \n"])


def import_search(ledger, path, numbers, rubric=FIRST, **facts):
    records = (ris_record(n).replace("ER  - ", f"N1  - {path.name}\nER  - ") for n in numbers)
    path.write_text("".join(records))
    return ledger.import_files(path, rubric=rubric, **facts)


def decide(ledger, rubric, numbers, decision, reason=None):
    scores = {"decision": decision} | ({"reason": reason} if reason else {})
    ledger.record(
        Rate(rubric=rubric, item=paper(n), rater=rater, scores=scores)
        for n in numbers
        for rater in ("ann", "bob")
    )


def first_version(ledger, folder):
    """Papers 0 to 19. Eight are sought, and four are included, of which 0 and 1 are one study."""
    for name in (FIRST, FULL):
        adopt(ledger, template_text(name))
    day = {"searched": "2026-01-15"}
    import_search(ledger, folder / "pubmed.ris", range(14), source="PubMed", **day)
    import_search(ledger, folder / "embase.ris", range(10, 20), source="Embase", removed=3, **day)
    decide(ledger, FIRST, range(8), "include")
    decide(ledger, FIRST, range(8, 20), "exclude")
    ledger.advance(FULL)
    decide(ledger, FULL, range(4), "include")
    decide(ledger, FULL, [4, 5], "exclude", "wrong design")
    decide(ledger, FULL, [6], "exclude", "wrong outcome")
    decide(ledger, FULL, [7], "exclude", "not retrieved")
    for number in (0, 1):
        ledger.tag(paper(number), {"study": "WALK"}, rubric=FULL)


def update(ledger, folder):
    """PubMed finds 20 to 29, and two old papers. Citations give 30 to 33, with 20 and 2 again."""
    numbers = [0, 9, *range(20, 30)]
    import_search(ledger, folder / "again.ris", numbers, source="PubMed", searched="2026-02-20")
    cited = {"source": "Citation searching", "other_method": True}
    import_search(ledger, folder / "cited.ris", [2, 20, *range(30, 34)], FULL, **cited)
    decide(ledger, FIRST, range(20, 25), "include")
    decide(ledger, FIRST, range(25, 30), "exclude")
    ledger.advance(FULL)
    decide(ledger, FULL, [20, 21, 22, 30, 31], "include")
    decide(ledger, FULL, [23, 32], "exclude", "wrong population")
    decide(ledger, FULL, [24, 33], "exclude", "not retrieved")
    ledger.tag(paper(21), {"study": "WALK"}, rubric=FULL)
    for number in (22, 30):
        ledger.tag(paper(number), {"study": "SWIM"}, rubric=FULL)


def boxes(review, arm=0):
    """The titles and counts of one arm, from top to bottom."""
    rows = diagram_of(review).arms[arm].rows
    return [(box.title, box.count) for row in rows for box in (row.box, *row.sides)]


def check_that_it_adds_up(review):
    """Each box is the one above, less what left and plus what joined, down to the inclusions."""
    diagram, arriving = diagram_of(review), 0
    for arm in diagram.arms:
        running = arm.rows[0].box.count
        for row in arm.rows:
            assert row.box.count == running, row
            running += sum(side.count if side.joins else -side.count for side in row.sides)
            for box in (row.box, *row.sides):
                assert min([box.count, *(count for _, count in box.parts)]) >= 0
                assert not box.parts or sum(count for _, count in box.parts) == box.count
        arriving += running
    notes = diagram.included.notes
    assert arriving == sum(count for words, count in notes if not words.startswith("Of these"))
    if diagram.total:
        assert diagram.total.count == diagram.previous.count + diagram.included.count
        assert diagram.total.notes[0][1] == diagram.previous.notes[0][1] + arriving
