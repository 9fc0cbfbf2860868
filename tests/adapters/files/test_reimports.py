"""Files that meet what the ledger already holds."""

import json
from datetime import date

import pytest

from tests.support.basics import SCREENING, STRONG, adopt
from verdict_ledger import Content, InvalidInput, Submit


@pytest.fixture
def take(ledger, write):
    adopt(ledger, SCREENING)

    def take(*texts, name="votes"):
        paths = [write(f"{name}{n}.csv", text) for n, text in enumerate(texts)]
        return ledger.import_files(*paths, rubric="screening")

    return take


def test_the_same_vote_on_new_text_is_a_new_rating(take, ledger):
    take("item,rater,decision,text\nx,a,include,Old\n")
    report = take("item,rater,decision,text\nx,a,include,New\n")
    assert (report.ratings.recorded, report.revised, ledger.card("x").status) == (1, 1, "approved")
    assert take("item,rater,decision,text\nx,a,include,Old\n").ratings.duplicates == 1
    assert ledger.card("x").text == "New"


def test_saying_less_or_spacing_otherwise_starts_no_revision(take, ledger):
    take("item,text,evidence,requirement\nx,A claim,A trial,Sub-1\n")
    report = take("item,rater,decision,text\nx,a,include,A  claim\n")
    assert not ledger.submit("x", rubric="screening", text="A claim").recorded
    card = ledger.card("x")
    assert (report.revised, card.revision, card.evidence, card.status) == (
        0,
        1,
        "A trial",
        "approved",
    )
    card = ledger.submit("x", rubric="screening", text="Another", evidence="").card
    assert (card.revision, card.evidence, card.requirement) == (2, None, "Sub-1")


def test_dates_order_votes_across_files_or_the_report_says_that_they_could_not(take, ledger):
    new, old = (
        f"item,rater,decision,rated_at\nx,a,{vote}\n"
        for vote in ("include,2026-02-01", "exclude,2026-01-01")
    )
    assert (take(new, old).backdated, ledger.card("x").status) == (0, "approved")
    assert take(old.replace("01-01", "01-02")).backdated == 1


def test_an_older_bare_verdict_leaves_real_scores_alone(ledger, write):
    def history(when, **claim):
        review = {"Requirement(s)": [{"claim_id": "c", "claim_summary": "A claim", **claim}]}
        ledger.import_files(
            write("h.json", json.dumps({"p": [{"timestamp": when, "review": review}]}))
        )
        return ledger.card("c").status, ledger.card("c").composite

    assert history("2026-02-01", status="approved", evidence_quality=STRONG) == ("approved", 3.8)
    assert history("2026-01-01", status="rejected") == ("approved", 3.8)
    assert history("2026-03-01", status="approved") == ("approved", 3.8)
    assert history("2026-04-01", status="rejected") == ("rejected", None)


def test_a_name_in_another_case_is_the_same_rater_and_an_address_stays_out(take, ledger):
    take("item,rater,decision\nx,ann,include\n", name="ann@example.org-")
    assert ledger.acting_as("Ann").rate("x", {"decision": "exclude"}).card.status == "rejected"
    assert "example.org" not in str(ledger.log())


def test_slips_in_a_program_are_invalid_input(ledger):
    claim = Content(text="A claim", requirement="Sub-1: Words")
    ledger.record([Submit(rubric="evidence", item="c", content=claim)])
    assert ledger.card("c").requirement == "Sub-1"
    for slip in (
        lambda: ledger.rate("c", None),
        lambda: ledger.rate("c", STRONG, rated_at=date(2026, 1, 1)),
        lambda: ledger.rate("c", STRONG, stated_verdict="approved"),
        lambda: ledger.record([Submit(rubric="evidence", item="c", content="text")]),
        lambda: ledger.import_files(["a.csv"]),
    ):
        with pytest.raises(InvalidInput):
            slip()


def test_a_row_that_gains_a_score_does_not_undo_a_correction(ledger, write):
    def take(row):
        path = write("r.csv", f"item,rater,rigor_score,directness\nx,lead,{row}")
        return ledger.import_files(path, rubric="evidence").ratings.recorded

    take("1,")
    ledger.rate("x", {"rigor_score": 5})
    assert [take("1,2"), take("1,2")] == [1, 0]
    assert ledger.card("x").ratings[0].scores == {"rigor_score": 5, "directness": 2}
