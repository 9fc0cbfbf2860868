"""Duplicates of invented papers: merged by a person, and separated again."""

import os
from dataclasses import asdict, replace
from random import Random

import pytest

from tests.support.basics import adopt, open_flags, refused
from tests.support.papers import (
    FIRST,
    FULL,
    SWIMMING,
    WALKING,
    decisions,
    flow,
    ris,
    two_stages,
    vote,
)
from verdict_ledger import Conflict, ImportRefused, InvalidInput, NotFound, Refused
from verdict_ledger.adapters.files.rubrics import template_text

A, B, C = "10.5555/a", "pmid-77", "10.5555/c"
# It is the first paper, but for a misprinted page.
MISPRINT = WALKING | {"SP": "201-209", "DB": "PubMed", "AN": 77, "AB": "We followed 120 adults."}
WHY = {"reason": "Checked"}


@pytest.fixture
def review(ledger, write):
    two_stages(ledger)
    ledger.import_files(write("one.ris", ris(WALKING | {"DO": A}, SWIMMING | {"DO": C})))
    ledger.import_files(write("two.ris", ris(MISPRINT)))
    return ledger


def state(ledger, **options):
    return [
        (c.rubric, c.item, c.status, c.rubric_version, c.paper, decisions(c), open_flags(c), c.tags)
        for c in ledger.cards(**options)
    ]


def is_sound(ledger):
    return ledger.verify().ok and ledger.rebuild().corrected == 0


def test_a_suspect_waits_until_a_person_settles_it(review, cli):
    [suspect] = cli.json("duplicates", "list")["suspects"]
    assert suspect["items"] == [A, B] and "another first page" in suspect["reason"]
    assert suspect["records"] == [
        {"file": "one.ris", "record": 1},
        {"file": "two.ris", "record": 1},
    ]
    assert [stage.suspects for stage in review.progress().stages] == [1, 0]
    before = review.position()
    assert review.separate_duplicates(B, A, **WHY).recorded
    assert not review.separate_duplicates(A, B, **WHY).recorded
    assert not review.duplicates().suspects and len(review.duplicates(as_of=before).suspects) == 1
    with refused(Conflict, "since you looked"):
        review.merge_duplicates(A, B, seen=before, **WHY)


def test_a_record_that_fits_two_papers_does_not_merge_them(review, write):
    review.import_files(write("three.ris", ris(WALKING | {"SP": None})))
    assert flow(review) == (4, 1, 3) and len(review.duplicates().suspects) == 1


@pytest.mark.parametrize("pair", [(A, B), (B, A)])
def test_the_latest_rating_decides_and_the_first_counts_for_kappa(review, pair):
    vote(review, A, ana="exclude")
    vote(review, B, ana="include", ben="include")
    vote(review, C, ana="exclude", ben="exclude")
    watched = asdict(review.drift())
    review.merge_duplicates(*pair, **WHY)
    card = review.card(pair[1])
    assert (card.item, card.status, card.paper.doi) == (pair[0], "approved", A)
    percent = [
        review.agreement(FIRST, basis=b).coefficients["percent"].value
        for b in ("independent", "current")
    ]
    assert percent == [0.5, 1] and not review.agreement(FIRST).withdrawn
    assert asdict(review.drift()) | {"as_of": 0} == watched | {"as_of": 0}
    assert flow(review) == (3, 1, 2) and is_sound(review)
    assert not review.merge_duplicates(*pair, **WHY).recorded


@pytest.mark.parametrize(
    ("on_a", "on_b", "status", "flags"),
    [
        ("approved", None, "approved", ["verdicts_differ"]),
        (None, "approved", "approved", ["verdicts_differ"]),
        ("approved", "approved", "approved", []),
        ("approved", "rejected", "rejected", ["manual"]),
        (None, None, "disputed", ["verdicts_differ"]),
    ],
)
def test_what_differs_after_a_merge_is_flagged(review, on_a, on_b, status, flags):
    for item, verdict, raters in ((A, on_a, "pq"), (B, on_b, "rs")):
        vote(review, item, **dict(zip(raters, ["include", "exclude"], strict=True)))
        if verdict:
            review.reconcile(item, verdict=verdict, rubric=FIRST, **WHY)
    before = state(review)
    review.merge_duplicates(A, B, **WHY)
    card = review.card(A)
    assert (card.status, sorted({*open_flags(card)} - {"score_gap"})) == (status, flags)
    review.separate_duplicates(A, B, **WHY)
    assert state(review) == before


def test_a_merge_that_overturns_a_decision_is_flagged_though_the_raters_agree(review):
    vote(review, A, ana="include", ben="include")
    vote(review, B, ana="exclude", ben="exclude")
    review.merge_duplicates(A, B, **WHY)
    assert (review.card(A).status, open_flags(review.card(A))) == ("rejected", ["manual"])


def test_a_merge_applies_in_every_stage_and_is_undone_in_each(review, write):
    vote(review, B, ana="include", ben="include")
    review.tag(B, {"study": "walk"})
    review.advance(FULL)
    vote(review, B, FULL, ana="include", ben="include")
    before, position = state(review), review.position()
    review.merge_duplicates(A, B, **WHY)
    [included] = review.cards(rubric=FULL)
    assert (included.item, included.status, included.tags) == (A, "approved", {"study": "walk"})
    assert review.why(B).card.item == A and review.advance(FULL).advanced == 0
    assert {e.item for e in review.log(after=position)} == {A, B}
    assert state(review, as_of=position) == before
    receipt = review.receipt(A, rubric=FULL)
    assert receipt.item == A
    merged, position = state(review), review.position()
    assert review.separate_duplicates(A, B, **WHY).outcome == "merge_undone"
    assert state(review) == before and state(review, as_of=position) == merged
    assert not review.duplicates().suspects and is_sound(review)


def test_an_undone_merge_does_not_bring_back_what_went_meanwhile(review, write):
    review.import_files(write("v.csv", f"item,rater,decision\n{B},ana,include\n"), rubric=FIRST)
    vote(review, B, ben="include", cy="include")
    review.merge_duplicates(A, B, **WHY)
    review.withdraw_import("v.csv", **WHY)
    review.retract(A, rater="ben", **WHY)
    adopt(review, template_text(FIRST).replace("min_ratings = 2", "min_ratings = 3"))
    vote(review, B, dee="exclude")
    assert decisions(review.card(A)) == {"cy": "include", "dee": "exclude"}
    review.separate_duplicates(A, B, **WHY)
    assert decisions(review.card(A)) == {"dee": "exclude"}
    assert (decisions(review.card(B)), review.card(B).rubric_version) == ({"cy": "include"}, 2)


def test_files_that_come_again_after_a_merge_or_a_split_record_nothing(review, write):
    votes = write("v.csv", "item,rater,decision\nPMID: 77,ana,include\n")
    third = write("three.ris", ris(SWIMMING | {"DO": C}, SWIMMING | {"DO": C}))
    review.import_files(third, votes, rubric=FIRST)
    review.merge_duplicates(A, B, **WHY)
    review.separate_duplicates(C, record=2, file="three.ris", **WHY)
    position = review.position()
    review.import_files(write("two.ris", ris(MISPRINT)), third, votes, rubric=FIRST)
    assert (review.position(), flow(review)) == (position, (5, 2, 3))


def test_a_merged_record_is_split_off_with_its_own_fields(review, write, cli):
    other = SWIMMING | {"AB": "Another trial.", "DB": "PubMed", "AN": 88}
    review.import_files(write("three.ris", ris(other, SWIMMING | {"DO": C})))
    vote(review, C, ana="include", ben="include")
    review.advance(FULL)
    with refused(Refused, "record 1 of three.ris and record 2 of three.ris"):
        review.separate_duplicates(C, **WHY)
    done = cli.json("duplicates", "separate", C, "--record", 1, "--reason", "Two trials")
    assert done["items"] == [C, "pmid-88"] and flow(review) == (5, 1, 4)
    assert [review.card(C, rubric=stage).paper.abstract for stage in (FIRST, FULL)] == [None, None]
    new = review.card("88")
    assert (new.paper.abstract, new.ratings) == ("Another trial.", [])
    with refused(NotFound, "Merged into"):
        review.separate_duplicates(C, record=9, **WHY)
    review.withdraw_import("three.ris", **WHY, with_later_work=True)
    assert flow(review) == (3, 0, 3) and is_sound(review)


def test_what_cannot_be_merged_is_refused(review):
    for item in ("c1", "c2"):
        review.submit(item, rubric="evidence", text="A claim")
    position = review.position()
    for pair, words in {
        (A, A): "one paper already",
        (A, "DOI 10.5555/A"): "one paper already",
        (A, "c1"): "Only papers of one review",
        ("c1", "c2"): "no paper",
    }.items():
        with refused(Refused, words):
            review.merge_duplicates(*pair, **WHY)
    with refused(Refused, "No record was merged"):
        review.separate_duplicates(A, **WHY)
    assert review.position() == position


def test_a_vote_for_no_known_paper_is_invalid_in_either_stage(review, write):
    votes = write(
        "v.csv", "item,rater,decision\nDOI:10.5555/A,ana,include\n10.5555/x,ana,include\n"
    )
    for stage in (FIRST, FULL):
        with pytest.raises(ImportRefused, match=r"1 invalid row[\s\S]*row 3: No paper has the id"):
            review.import_files(votes, rubric=stage)
    with_text = write("t.csv", "item,text,rater,decision\n10.5555/x,Walking,ana,include\n")
    with pytest.raises(ImportRefused, match="1 invalid row"):
        review.import_files(with_text, rubric=FIRST)
    review.import_files(votes, rubric=FIRST, skip_invalid=True)
    assert (decisions(review.card(A)), flow(review)) == ({"ana": "include"}, (3, 0, 3))


@pytest.mark.parametrize("then", ["merged", "undone", "split"])
def test_an_erasure_takes_every_copy_and_spares_the_other_paper(review, write, then):
    review.acting_as("ana").rate(B, {"decision": "include"}, note="A private remark")
    review.import_files(write("three.ris", ris(MISPRINT | {"AB": "We followed others."})))
    if then == "split":
        review.erase(review.separate_duplicates(B, **WHY).items[1], reason="Asked to")
        assert "followed others" not in str(review.log()) and review.card(B).paper.abstract
        return
    review.merge_duplicates(A, B, **WHY)
    if then == "undone":
        review.separate_duplicates(A, B, **WHY)
    review.erase(B, reason="Asked to")
    review.import_files(write("four.ris", ris(MISPRINT | {"AB": "We followed again."})))
    assert [e for e in review.log() if "followed" in str(e) or "private" in str(e)] == []
    assert (review.card(A).text == WALKING["TI"]) == (then == "undone") and is_sound(review)


def test_a_search_is_described_and_corrected_by_importing_it_again(review, write):
    def described():
        return [e.data for e in review.log() if e.type == "search.described.v1"][-1]

    file = write("two.ris", ris(MISPRINT))
    for removed in (3, 4, 3):
        review.import_files(file, source="PubMed", removed=removed)
        assert (described()["removed"], flow(review)[2]) == (removed, 3)
    review.import_files(file, searched="2026-03-01")
    assert (described()["source"], described()["searched"]) == ("PubMed", "2026-03-01")
    with refused(InvalidInput, "as 2026-03-01"):
        review.import_files(file, searched="03/04/2026")
    with refused(InvalidInput, "for a search's results"):
        review.import_files(write("v.csv", f"item,text\n{A},x\n"), rubric=FIRST, source="PubMed")


@pytest.mark.parametrize("seed", range(int(os.environ.get("VLEDGER_TEST_SEEDS", 3))))
def test_any_merges_keep_each_raters_latest_word_and_can_be_undone(ledger, write, seed):
    chance, items = Random(seed), [f"10.5555/{n}" for n in range(6)]
    two_stages(ledger)
    ledger.import_files(write("s.ris", ris(*({"TI": f"Paper {i}", "DO": i} for i in items))))
    said = []
    for _ in range(30):
        item, rater = chance.choice(items), f"r{chance.randrange(chance.choice([2, 12]))}"
        said.append((item, rater, chance.choice(["include", "include", "exclude"])))
        vote(ledger, item, **{rater: said[-1][2]})
        if chance.random() < 0.1:
            ledger.flag(item, rubric=FIRST, reason=f"Doubt {len(said)}")
        if chance.random() < 0.1:
            ledger.reconcile(
                item, rubric=FIRST, verdict=chance.choice(["approved", "rejected"]), **WHY
            )
        if chance.random() < 0.2:
            ledger.advance(FULL)
    home, undo = {item: item for item in items}, []
    for _ in range(4):
        kept, gone = chance.sample(sorted({*home.values()}), 2)
        undo.append((kept, gone, state(ledger)))
        ledger.merge_duplicates(kept, gone, **WHY)
        home = {item: kept if paper == gone else paper for item, paper in home.items()}
        latest = {rater: label for item, rater, label in said if home[item] == kept}
        assert decisions(ledger.card(gone, rubric=FIRST)) == latest
    assert flow(ledger) == (6, 4, 2)
    for kept, gone, before in reversed(undo):
        ledger.separate_duplicates(kept, gone, **WHY)
        assert state(ledger) == before
    assert is_sound(ledger)


def test_a_reference_has_what_a_duplicate_brought_after_the_paper_went_on(review, write, tmp_path):
    vote(review, C, ana="include", ben="include")
    review.advance(FULL)
    review.import_files(write("three.ris", ris(SWIMMING | {"DO": C, "SP": "33-40"})))
    review.export("references", path := tmp_path / "papers.csv", rubric=FULL)
    assert ",33-40," in path.read_text()


@pytest.mark.parametrize("tool", ["rayyan", "asreview"])
def test_papers_that_come_back_from_a_screening_tool_are_no_further_search(review, write, tool):
    def screened(number, record, label):
        rayyan = f'RAYYAN-INCLUSION: {{"ana"=>"{label}"}}'
        asreview = "ASReview_" + {"Included": "relevant", "Excluded": "irrelevant"}[label]
        return record | (
            {"AN": f"rayyan-{number}", "N1": rayyan} if tool == "rayyan" else {"N1": asreview}
        )

    for label in ("Included", "Excluded", "Excluded"):
        records = [screened(n, r, label) for n, r in enumerate([WALKING, SWIMMING])]
        review.import_files(write(f"{label}.ris", ris(*records)), rater="ana")
        assert flow(review) == (3, 0, 3) and not review.duplicates().groups
    assert decisions(review.card(A)) == decisions(review.card(C)) == {"ana": "exclude"}


def test_a_conflict_that_was_settled_is_still_told_after_a_merge(review):
    vote(review, B, ana="include", ben="exclude")
    review.reconcile(B, rubric=FIRST, verdict="approved", **WHY)
    before = review.methods().stages[0].conduct
    review.merge_duplicates(A, B, **WHY)
    after = review.methods().stages[0].conduct
    assert after == replace(before, people_per_item=[1, 0, 1]) and not open_flags(review.card(A))


def test_whoever_saw_both_papers_ratings_rates_neither_blind(review):
    vote(review, A, lead="include")
    vote(review, B, ana="exclude")
    review.merge_duplicates(A, B, **WHY)
    review.separate_duplicates(A, B, **WHY)
    position = review.position()
    vote(review, B, lead="exclude", cy="exclude")
    assert [entry.data["blind"] for entry in review.log(after=position)] == [False, None]


def test_a_merge_outlasts_the_withdrawal_and_return_of_a_search(review, write):
    review.merge_duplicates(A, B, **WHY)
    review.withdraw_import("two.ris", **WHY)
    review.import_files(write("two.ris", ris(MISPRINT)))
    assert flow(review) == (3, 1, 2) and not review.duplicates().suspects
    review.withdraw_import("two.ris", **WHY)
    assert review.separate_duplicates(A, B, **WHY).outcome == "withdrawn"
    assert flow(review) == (2, 0, 2) and is_sound(review)
