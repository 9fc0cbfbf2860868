import json

import pytest

from tests.support.basics import EDGE, STRONG, adopt, open_flags, refused
from verdict_ledger import InvalidInput, Refused, Submit
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.domain.items.papers import Paper

FULL = "full-text"
ABSTRACT = "Forty synthetic adults wore a synthetic hearing aid."


@pytest.fixture(autouse=True)
def two_stages(ledger):
    for name in ("screening", FULL):
        adopt(ledger, template_text(name))
    papers = [Paper(f"Paper {n}", ABSTRACT, ["Author, A."], "2020").as_content() for n in range(4)]
    ledger.record(
        Submit(rubric="screening", item=f"p{n}", content=paper, tags={"db": "x"})
        for n, paper in enumerate(papers)
    )
    for item, votes in {"p0": "include maybe", "p1": "exclude exclude", "p2": "include"}.items():
        for rater, vote in zip("ab", votes.split(), strict=False):
            ledger.acting_as(rater).rate(item, {"decision": vote})


def full_text(ledger, **votes):
    ledger.advance(FULL)
    for rater, scores in votes.items():
        card = ledger.acting_as(rater).rate("p0", scores, rubric=FULL).card
    return card


def test_advance_passes_on_what_is_approved_once_and_catches_up_later(ledger, cli):
    first = cli.json("advance", "--rubric", FULL)
    assert (first["advanced"], first["undecided"]) == (1, 2)
    card = ledger.card("p0")
    assert (card.rubric, card.status, card.tags) == (FULL, "pending", {"db": "x"})
    assert (card.paper.title, card.paper.abstract) == ("Paper 0", ABSTRACT)
    position = ledger.position()
    assert (ledger.advance(FULL).advanced, ledger.position()) == (0, position)
    ledger.acting_as("b").rate("p2", {"decision": "include"})
    assert ledger.advance(FULL).advanced == 1
    assert [card.item for card in ledger.cards(rubric=FULL)] == ["p0", "p2"]
    assert ledger.verify().ok


def test_a_lost_approval_is_flagged_until_it_is_regained_or_settled(ledger):
    ledger.advance(FULL)
    for verdict, lost in (("rejected", ["p0"]), ("approved", []), ("rejected", ["p0"])):
        ledger.reconcile("p0", rubric="screening", verdict=verdict, reason="Looked again")
        found = ledger.advance(FULL)
        assert (found.lost_approval, found.flagged) == (lost, len(lost))
        assert open_flags(ledger.card("p0")) == ["lost_approval"] * len(lost)
    assert (ledger.advance(FULL).flagged, ledger.advance(FULL).lost_approval) == (0, ["p0"])
    ledger.reconcile("p0", rubric=FULL, verdict="rejected", reason="Out at screening")
    assert ledger.advance(FULL).lost_approval == []


def test_why_links_the_stages_and_shows_a_paper(ledger, cli):
    out = {"decision": "exclude", "reason": "wrong design"}
    full_text(ledger, a=out, b=out)
    assert [(s.rubric, s.conclusion) for s in ledger.why("p0").stages] == [
        ("screening", "It is included because a chose include; b chose maybe."),
        (FULL, "It is excluded because a and b chose exclude (reason: wrong design)."),
    ]
    shown = cli.run("why", "p0").out
    assert "Abstract" in shown and "Claim" not in shown and "--rubric screening" in shown
    assert ledger.why("p1").stages == []


def test_an_id_under_an_unrelated_rubric_is_still_ambiguous(ledger):
    ledger.submit("p0", rubric="evidence", text="Another thing")
    with refused(InvalidInput, "exists under the rubrics"):
        ledger.why("p0")
    with refused(Refused, "follows no other"):
        ledger.advance("screening")


def test_a_reason_is_needed_only_to_exclude_and_two_reasons_must_be_settled(ledger):
    card = full_text(ledger, a={"decision": "exclude"})
    assert card.ratings[0].missing == ["reason"]
    full_text(ledger, a={"reason": "wrong design"}, b={"decision": "no", "reason": "wrong outcome"})
    assert "disputed because the raters differ on reason" in ledger.why("p0").conclusion
    with refused(InvalidInput, "differ on reason"):
        ledger.reconcile("p0", rubric=FULL, verdict="rejected", reason="Both exclude")
    card = ledger.reconcile("p0", rubric=FULL, scores={"reason": "wrong design"}, reason="R").card
    assert card.reconciliation.scores == {"decision": "exclude", "reason": "wrong design"}
    assert card.status == "rejected"


def test_an_approval_against_its_own_final_scores_says_so(ledger, cli):
    ledger.reconcile("p1", verdict="approved", scores={"decision": "exclude"}, reason="Overruled")
    assert ledger.card("p1").reconciliation.contradicted
    assert "final scores alone would have it excluded" in ledger.why("p1").conclusion
    assert "against its own final scores" in cli.run("card", "p1").out


@pytest.mark.parametrize("rubric", [None, "screening", FULL])
def test_erasing_a_paper_takes_its_copy_in_the_other_stage(ledger, rubric):
    ledger.advance(FULL)
    ledger.erase("p0", rubric=rubric, reason="Asked for")
    for stage in ("screening", FULL):
        assert "Paper 0" not in repr(ledger.why("p0", rubric=stage))
    assert ledger.card("p1").paper.abstract == ABSTRACT
    assert ledger.verify().ok


def test_a_judge_sees_a_paper_and_is_asked_again_for_a_missing_reason(ledger, model, write):
    def reply(reason):
        scores = {"decision": "exclude", "reason": reason}
        return {name: {"reason": "So", "score": score} for name, score in scores.items()}

    ledger.advance(FULL)
    ledger.attach(write("p0.txt", "The whole paper."), paper="p0")
    model.will_say(reply(None), reply("wrong design"))
    ledger.judge(FULL, model="m", rater="gpt")
    [rating] = ledger.card("p0").ratings
    assert rating.scores == {"decision": "exclude", "reason": "wrong design"}
    [*_, call] = [
        step.data["provenance"] for step in ledger.why("p0").events if "provenance" in step.data
    ]
    sent = json.dumps(call["exchanges"])
    assert "reason needs a score when decision is exclude" in sent and '"paper' in sent


def test_a_card_says_when_nobody_gave_its_composite(ledger, cli):
    ledger.submit("c", rubric="evidence", text="A claim")
    assert not ledger.acting_as("a").rate("c", STRONG).card.composite_is_mean
    assert ledger.acting_as("b").rate("c", EDGE).card.composite_is_mean
    assert "composite 3.50 (the raters' mean)" in cli.run("card", "c").out


def test_advance_reports_progress_after_each_batch(ledger, monkeypatch):
    monkeypatch.setattr("verdict_ledger.core.progress.ITEMS_AT_ONCE", 1)
    ledger.acting_as("b").rate("p2", {"decision": "include"})
    steps = []
    ledger.advance(FULL, progress=lambda *step: steps.append(step))
    assert steps == [(1, 2), (2, 2)]
