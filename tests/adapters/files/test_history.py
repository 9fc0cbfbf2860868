import json

import pytest

from tests.support.basics import EDGE, STRONG, WEAK, open_flags
from verdict_ledger import ImportRefused, InvalidInput

PENDING = {
    "claim_id": "c1",
    "sub_requirement": "Sub-1.1: Sleep",
    "claim_summary": "A synthetic claim.",
    "evidence_chunk": "A synthetic passage.",
    "status": "pending_judge_review",
    "page": 4,
}


def judged(status, scores=None, **more):
    quality = {"evidence_quality": scores} if scores else {}
    return PENDING | {"status": status, "judge_notes": "A note."} | quality | more


def history(*versions, paper="paper.pdf"):
    review = {"TITLE": "A synthetic paper", "PUBLICATION_YEAR": 2025, "DOI": "none"}
    return {
        paper: [
            {
                "timestamp": f"2026-02-{day:02}T09:00:00",
                "review": review | {"Requirement(s)": claims},
            }
            for day, claims in enumerate(versions, 1)
        ]
    }


@pytest.fixture
def take(ledger, write):
    return lambda document, **options: ledger.import_files(
        write("history.json", json.dumps(document)), **options
    )


def story(ledger):
    return [entry.type.removesuffix(".v1") for entry in ledger.log(item="c1")]


def test_only_changes_are_recorded_and_unknown_fields_are_kept(take, ledger):
    verdict = judged("approved", STRONG | {"composite_score": 4.2, "study_type": "review"})
    take(history([PENDING]))
    document = history([PENDING], [verdict], [verdict])
    take(document)
    before = ledger.position()
    again = take(document)
    assert (ledger.position(), again.items.duplicates, again.ratings.duplicates) == (before, 1, 1)
    assert story(ledger) == ["item.submitted", "rating.judged"]
    card = ledger.card("c1")
    assert (card.composite, card.requirement, card.source) == (3.8, "Sub-1.1", "paper.pdf")
    assert (card.details["year"], card.details["fields"]["page"]) == (2025, 4)
    [rating] = card.ratings
    assert (rating.rater, rating.stated_composite, rating.details) == (
        "judge",
        4.2,
        {"study_type": "review"},
    )
    assert ledger.log()[0].data["review"]["DOI"] == "none"


def test_a_contradicted_verdict_is_flagged(take, ledger):
    take(history([judged("approved", WEAK)]))
    assert (ledger.card("c1").status, open_flags(ledger.card("c1"))) == (
        "rejected",
        ["judge_inconsistent"],
    )


def test_migrated_default_scores_are_legacy_and_never_count(take, ledger):
    defaults = dict(zip(STRONG, (3, 3, 3, 2, False, 3), strict=True))
    migrated = judged("approved", defaults | {"strength_rationale": "Legacy claim (default score)"})
    take(history([judged("approved")], [migrated]))
    assert story(ledger) == ["item.submitted", "rating.legacy"]
    ledger.rate("c1", EDGE)
    assert (ledger.card("c1").status, ledger.card("c1").composite) == ("approved", 3.1)
    assert (ledger.agreement("evidence").items, ledger.drift().series) == (0, [])


def test_later_real_scores_supersede_a_legacy_verdict(take, ledger):
    document = history([judged("approved")], [judged("rejected", WEAK)])
    take(document)
    take(document)
    assert [(r.verdict, r.legacy) for r in ledger.card("c1").ratings] == [("rejected", False)]


def test_individual_judgments_are_separate_judges(take, ledger):
    panel = [
        {"verdict": "approved", "evidence_quality": EDGE},
        {"verdict": "rejected", "evidence_quality": WEAK},
    ]
    take(history([judged("approved", EDGE, consensus_metadata={"individual_judgments": panel})]))
    card = ledger.card("c1")
    assert (card.status, [rating.rater for rating in card.ratings]) == (
        "disputed",
        ["judge-1", "judge-2"],
    )


def test_a_verdict_stays_with_the_text_that_it_was_given_on(take, ledger):
    verdict = judged("approved", STRONG)
    document = history([verdict], [verdict | {"claim_summary": "A bolder claim."}])
    take(document)
    take(document)
    assert story(ledger) == ["item.submitted", "rating.judged", "item.revised"]
    assert ledger.card("c1").status == "pending"


def test_a_claim_sent_back_to_pending_loses_its_verdict(take, ledger):
    document = history([judged("rejected", WEAK)], [PENDING], [judged("approved", EDGE)])
    take(document)
    take(document)
    assert story(ledger) == ["item.submitted", "rating.judged", "rating.retracted", "rating.judged"]


def test_a_judges_clock_behind_the_files_does_not_put_the_verdict_first(take, ledger):
    take(history([judged("approved", EDGE, judge_timestamp="2025-01-01T00:00:00")]))
    assert story(ledger) == ["item.submitted", "rating.judged"]


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (
            judged("approved", STRONG | {"rigor_score": 7}),
            r"version 1, claim 1 \(c1\): rigor_score cannot be 7",
        ),
        (judged("approved", STRONG | {"composite_score": float("nan")}), "composite_score is NaN"),
        (PENDING | {"claim_summary": "a\x00b"}, "claim_summary holds a NUL"),
        (PENDING | {"claim_summary": "\ud800"}, "claim_summary holds a lone surrogate"),
        (PENDING | {"status": "maybe"}, "status cannot be 'maybe'"),
        (PENDING | {"claim_id": None}, "claim_id must be text"),
        ("words", "A claim must be an object"),
    ],
)
def test_a_bad_claim_is_placed_and_nothing_is_recorded(take, ledger, claim, message):
    with pytest.raises(ImportRefused, match=message):
        take(history([claim, PENDING | {"claim_id": "c2"}]))
    assert ledger.position() == 0


def test_one_id_in_two_papers_is_refused(take):
    with pytest.raises(ImportRefused, match=r"also used by paper\.pdf"):
        take(history([PENDING]) | history([PENDING], paper="other.pdf"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": [1,\n2,]}', "line 2, column"),
        ('{"a": 1, "a": 2}', "'a' appears twice"),
        ('{"a": 1}', "no known format"),
        ("[" * 100_000, "nested deeper"),
        ('{"P": {"requirements": {"R": ["S-1: a", "S-1: b"]}}}', "S-1 is listed twice"),
    ],
    ids=range(5),
)
def test_malformed_json(ledger, write, text, message):
    with pytest.raises(InvalidInput, match=message):
        ledger.import_files(write("file.json", text))
