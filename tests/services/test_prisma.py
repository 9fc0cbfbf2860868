"""The flow in the form of PRISMA 2020. `tests/support/prisma.py` says what was done."""

import io
from datetime import date

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, adopt, refused
from tests.support.judged import items, votes
from tests.support.prisma import (
    boxes,
    check_that_it_adds_up,
    decide,
    first_version,
    import_search,
    paper,
    ris_record,
    update,
)
from tests.support.random_review import FIRST, FULL
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.projections.write_up.diagram import diagram_of


@pytest.fixture
def review(ledger, tmp_path):
    first_version(ledger, tmp_path)
    return ledger


def judge(ledger, item, scores):
    ledger.acting_as("gpt").rate(item, scores, kind="judge", revision=1)


def told(ledger, *sentences, **options):
    """The only review, once its diagram adds up and its text has these sentences."""
    found = ledger.methods(**options)
    assert [s for s in sentences if s not in found.markdown] == [], found.markdown
    [review] = found.reviews
    check_that_it_adds_up(review)
    return review


def test_a_new_review_has_the_templates_boxes(review, cli):
    found = told(
        review,
        "We identified 27 records:",
        "PubMed (pubmed.ris), searched on 15 January 2026: 14 records.",
        "13 records. Of these, 3 duplicates were removed before the import.",
        "We removed 7 duplicates, 3 of them before the import.",
        "We sought 8 reports, of which 1 was not retrieved. Of the 7 reports to be assessed, 4 "
        "were included and 3 were excluded. By reason, the exclusions were: wrong design (n = 2) "
        "and wrong outcome (n = 1).",
        "the review includes 3 studies, in 4 reports.",
    )
    assert boxes(found) == [
        ("Records identified", 27),
        ("Records removed before screening", 7),
        ("Records screened", 20),
        ("Records excluded", 12),
        ("Reports sought for retrieval", 8),
        ("Reports not retrieved", 1),
        ("Reports assessed for eligibility", 7),
        ("Reports excluded", 3),
    ]
    diagram = diagram_of(found)
    assert diagram.arms[0].rows[0].box.parts == [("from PubMed", 14), ("from Embase", 13)]
    assert diagram.included.count == 3 and not diagram.remarks
    assert diagram.included.notes == [("Reports of included studies", 4)]
    first, full = cli.json("methods")["stages"]
    assert [first[key] for key in ("records", "duplicates", "removed")] == [27, 7, 3]
    assert [full[key] for key in ("rejected", "excluded", "not_retrieved")] == [4, 3, 1]
    assert sum(full["reasons"].values()) == 4


def test_an_update_counts_only_what_is_new(review, cli, tmp_path):
    since = review.position()
    update(review, tmp_path)
    found = told(
        review,
        "The previous version of the review contributes 3 studies, in 4 reports. The update adds 3 "
        "new studies, in 4 reports, and 1 new report of previous studies. In total, the review "
        "includes 6 studies, in 9 reports.",
        "Other methods, at full-text: We identified 6 records, and removed 2 duplicates.",
        "[Give the date of the search for Citation searching.]",
        "ann (n = 10) and bob (n = 10)",
        "No rating of the new records is recorded as a model's.",
        since=since,
    )
    assert [count for _, count in boxes(found)] == [12, 2, 10, 5, 5, 1, 4, 1]
    assert boxes(found, arm=1) == [
        ("Records identified", 6),
        ("Duplicate records removed", 2),
        ("Reports sought for retrieval", 4),
        ("Reports not retrieved", 1),
        ("Reports assessed for eligibility", 3),
        ("Reports excluded", 1),
    ]
    assert review.methods(since=since + 1).reviews == [found]
    assert cli.json("methods", "--since", since)["reviews"][0]["update"]["new_studies"] == 3
    cli.run("plot", "flow", "--since", since, "-o", tmp_path / "f.svg")
    for words in ("Previous studies", "new studies via other methods", "Total studies included"):
        assert words in (tmp_path / "f.svg").read_text()
    cli.run("report", "--since", since, "-o", tmp_path / "r.html")
    assert "The update adds 3 new studies" in (tmp_path / "r.html").read_text()
    client = Client(create_app(review), review.add_user("x", roles=["auditor"]).token)
    answer = client.get("/api/v1/methods", params={"since": since}).json()
    assert answer["reviews"][0]["update"]["previous_reports"] == 4


def test_an_update_may_begin_on_a_day(review):
    assert told(review, since=date(2026, 3, 1)).update.previous_reports == 0
    assert told(review, since="2026-03-02").update.previous_reports == 4
    with refused(InvalidInput, "Only the flow diagram"):
        review.plot("quality", io.BytesIO(), since=1)


def test_an_update_says_when_an_earlier_decision_has_moved(review):
    since = review.position()
    review.rate(paper(3), {"decision": "exclude", "reason": "wrong design"}, rubric=FULL)
    found = told(review, "1 record of that version had a rating", "1 is still undec", since=since)
    assert found.update.previous_reports == 3 and len(diagram_of(found).remarks) == 2


def test_a_paper_that_was_screened_before_the_update_is_not_new(review, tmp_path):
    review.submit(paper(40), rubric=FIRST, text="From the first review's table")
    decide(review, FIRST, [40], "exclude")
    since = review.position()
    import_search(review, tmp_path / "new.ris", [40, 41])
    assert [count for _, count in boxes(told(review, since=since))[:3]] == [2, 1, 1]


def test_a_database_takes_a_paper_from_other_methods_whichever_came_first(review, tmp_path):
    import_search(review, tmp_path / "cited.ris", [40, 41, 42], other_method=True)
    import_search(review, tmp_path / "late.ris", [40])
    decide(review, FIRST, [41], "exclude")
    found = told(review, "[Name the database, register or method behind cited.ris and late.ris.]")
    assert [count for _, count in boxes(found)[:3]] == [28, 7, 21]
    assert [count for _, count in boxes(found, arm=1)] == [3, 1, 2, 1, 1, 0, 0, 0, 0]


def test_an_unfinished_review_shows_what_is_left(review, tmp_path):
    import_search(review, tmp_path / "more.ris", [40, 41, 42])
    decide(review, FIRST, [40], "include")
    review.reconcile(paper(3), rubric=FIRST, verdict="rejected", reason="In mice")
    found = told(review, "the counts are provisional")
    assert boxes(found)[2:8] == [
        ("Records screened", 23),
        ("Records excluded", 13),
        ("Records still open", 2),
        ("Not yet taken on to full-text", 1),
        ("Taken on earlier, but no longer included at screening", 1),
        ("Reports sought for retrieval", 8),
    ]
    assert "provisional" in diagram_of(found).remarks[0]


def test_suspected_duplicates_are_told_until_a_person_settles_them(review, cli, tmp_path):
    twins = [ris_record(n).replace(paper(n), paper(n + 100)) for n in (8, 9, 10)]
    (tmp_path / "twins.ris").write_text("".join(twins))
    review.import_files(tmp_path / "twins.ris", rubric=FIRST)
    assert [stage["suspects"] for stage in cli.json("methods")["stages"]] == [3, 0]
    review.merge_duplicates(paper(8), paper(108), reason="One paper")
    review.separate_duplicates(paper(9), paper(109), reason="Two papers")
    found = told(
        review,
        "people merged 1 paper into others and kept 1 pair apart.",
        "Still to be checked: 1 pair of suspected duplicates.",
    )
    assert [count for _, count in boxes(found)[:3]] == [30, 8, 22]


def test_one_stage_claims_no_full_texts_and_no_absence_of_duplicates(ledger, tmp_path):
    adopt(ledger, SCREENING)
    import_search(ledger, tmp_path / "a.ris", range(4))
    decide(ledger, FIRST, [0], "include")
    decide(ledger, FIRST, [1], "exclude")
    for number in (2, 3):
        judge(ledger, paper(number), {"decision": "exclude"})
    found = told(ledger, "records no removal of a duplicate", "selected in one stage, screening")
    assert boxes(found)[2:] == [("Records screened", 4), ("Records excluded", 3)]
    assert diagram_of(found).arms[0].rows[1].sides[0].notes == [
        ("By automation tools alone", 2),
        ("By people, or with people", 1),
    ]
    assert "sought" not in ledger.methods().markdown
    assert ledger.plot("flow", io.BytesIO()) is None


def test_three_stages(ledger, tmp_path):
    adopt(ledger, SCREENING.replace(FIRST, "titles"))
    adopt(ledger, 'follows = "titles"\n' + template_text(FIRST))
    adopt(ledger, template_text(FULL))
    import_search(ledger, tmp_path / "a.ris", range(7), "titles")
    for rubric, passed, total in (("titles", 4, 7), (FIRST, 2, 4)):
        decide(ledger, rubric, range(passed), "include")
        decide(ledger, rubric, range(passed, total), "exclude")
        ledger.advance(FIRST if rubric == "titles" else FULL)
    decide(ledger, FULL, [0], "include")
    assert boxes(told(ledger, "includes 1 study, in 1 report."))[2:] == [
        ("Records screened at titles", 7),
        ("Records excluded", 3),
        ("Records screened at screening", 4),
        ("Records excluded", 2),
        ("Reports sought for retrieval", 2),
        ("Reports not retrieved", 0),
        ("Reports assessed for eligibility", 2),
        ("Reports excluded", 0),
        ("Reports still open", 1),
    ]


def test_claims_answers_and_scores_are_no_stage_of_the_flow(review):
    before = review.methods().reviews
    review.submit("c1", rubric="evidence", text="A claim")
    adopt(review, SCREENING.replace(FIRST, "helpful"))
    review.submit("q1", rubric="helpful", text="An answer", query="A question")
    scores = '[dimensions.risk]\ntype = "ordinal"\nlabels = ["low", "high"]'
    adopt(review, f'name = "bias"\nfollows = "{FULL}"\n{scores}')
    review.advance("bias")
    found = review.methods()
    assert found.reviews == before and len(found.stages) == 5
    assert "selects papers" in review.plot("flow", io.BytesIO(), rubric="evidence")


def test_peoples_conflicts_are_told_apart_from_a_models(ledger):
    adopt(ledger, SCREENING)
    yes, no = {"decision": "include"}, {"decision": "exclude"}
    panels = {"i0": (yes, yes, no), "i1": (no, no, yes), "i2": (yes, no, no), "i3": (yes, no, yes)}
    for item, (ann, bob, gpt) in panels.items():
        ledger.submit(item, rubric=FIRST, text="A paper")
        judge(ledger, item, gpt)
        ledger.acting_as("ann").rate(item, ann)
        ledger.acting_as("bob").rate(item, bob)
    ledger.retract("i3", rater="bob", reason="A slip")
    ledger.reconcile("i0", verdict="approved", reason="The model erred")
    told(
        ledger,
        "2 conflicts between people, over whether to include the record. Of these, 1 ended when a "
        "rating was retracted and 1 is still open.",
        "2 conflicts that only a model's rating caused, over whether to include the record. Of "
        "these, 1 was settled by reconciliation and 1 is still open.",
        "The log cannot tell what it was shown, or at which endpoint it was called.",
    )
    assert ledger.methods().stages[0].conduct.conflicts.items == 4


def test_alerts_on_a_model_are_not_held_against_people(ledger):
    adopt(ledger, SCREENING)
    ledger.record(items(range(120)))
    for rater, step in (("ann", 1), ("bob", 1), ("judge", 2)):
        ledger.record(votes(rater, {n: bool(n // step % 2) for n in range(120)}))
    text = ledger.methods().markdown
    assert "Monitoring of agreement with a model raised" in text
    assert "between people raised" not in text and "no conflict between people" in text


def test_it_says_what_a_model_was_really_sent_and_leaves_gaps(ledger, model, tmp_path):
    adopt(ledger, SCREENING)
    import_search(ledger, tmp_path / "a.ris", range(2), source="PubMed", searched="2026-01-15")
    (tmp_path / "b.ris").write_text("TY  - JOUR\nTI  - A title alone\nER  - \n")
    ledger.import_files(tmp_path / "b.ris", rubric=FIRST, source="Embase", searched="2026-01-15")
    model.will_say({"decision": {"reason": "It fits", "score": "include"}})
    ledger.judge(FIRST, model="m")
    found = ledger.methods()
    told(
        ledger,
        "shown only the title, abstract (for 2 of 3 ratings), authors",
        "called it at the endpoint http",
        f"version {found.program_version} wrote",
    )
    assert found.stages[0].models[0].versions[0].endpoints[0].startswith(model.url)
    gaps = [line for line in found.markdown.splitlines() if line.startswith("[")]
    for gap, topic in zip(gaps, ("developer", "why you used", "limits", "interests"), strict=True):
        assert topic in gap and "“m”" in gap and gap.endswith("]")
    ledger.erase(paper(0), reason="Asked to")
    told(ledger, "The log cannot tell what it was shown for 1 rating.")
