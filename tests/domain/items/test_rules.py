import pytest

from tests.support.basics import EDGE, STRONG, WEAK, scale_rubric
from tests.support.story import Story
from verdict_ledger import Conflict, InvalidInput, NotFound, Refused


def test_agreeing_verdicts_decide_and_the_composite_is_their_mean():
    story = Story()
    assert story.standing == ("pending", [])
    assert story.rate("a", EDGE) == ["rating.scored"]
    assert story.judge(EDGE | {"rigor_score": 4}) == ["rating.judged"]
    assert (story.standing, story.card.composite) == (("approved", []), 3.325)


def test_differing_verdicts_raise_one_flag_and_no_score_gap_beside_it():
    story = Story()
    story.rate("a", STRONG)
    assert story.rate("b", WEAK) == ["rating.scored", "flag.raised"]
    assert story.rate("c", WEAK) == ["rating.scored"]
    assert story.standing == ("disputed", ["verdicts_differ"])


def test_revising_to_agreement_closes_the_flag_and_leaves_any_gap():
    story = Story()
    story.rate("a", STRONG)
    story.rate("b", WEAK)
    assert story.rate("b", STRONG | {"rigor_score": 3}) == [
        "rating.scored",
        "flag.closed",
        "flag.raised",
    ]
    assert story.standing == ("approved", ["score_gap"])
    assert story.card.flags[-1].note == "rigor_score: b gave 3, a gave 5"
    story.rate("a", {"rigor_score": 4})
    assert story.standing == ("approved", [])


@pytest.mark.parametrize(
    ("kind", "gap", "other", "flags"),
    [
        ("ordinal", 2, "b", []),
        ("ordinal", 2, "c", ["score_gap"]),
        ("ordinal", 1, "b", ["score_gap"]),
        ("nominal", 2, "b", ["score_gap"]),
        ("nominal", 2, "a", []),
    ],
)
def test_score_gaps_with_no_approval_rule(kind, gap, other, flags):
    story = Story(scale_rubric(["a", "b", "c"], kind), flag_gap=gap)
    story.rate("x", {"label": "a"})
    story.rate("y", {"label": other})
    assert story.standing == ("scored", flags)


def test_a_partial_rater_counts_towards_neither_minimum_nor_dispute():
    story = Story(min_ratings=2)
    story.rate("a", EDGE)
    *early, last = (EDGE | {"strength_score": 3, "relevance_score": 3}).items()
    for name, score in early:
        story.rate("b", {name: score})
        assert story.standing == ("pending", [])
    story.rate("b", dict([last]))
    assert story.standing == ("disputed", ["verdicts_differ"])


def test_judges_do_not_meet_the_minimum_of_people():
    story = Story(min_human_ratings=1)
    story.judge(STRONG)
    assert story.card.status == "pending"
    story.rate("a", STRONG)
    assert story.card.status == "approved"


def test_the_rubric_wins_over_a_judges_stated_verdict():
    story = Story()
    story.judge(WEAK, stated_verdict="approved")
    assert story.standing == ("rejected", ["judge_inconsistent"])
    story.judge(WEAK, stated_verdict="rejected", stated_composite=4.9)
    assert story.standing == ("rejected", [])
    assert story.card.ratings[0].stated_composite == 4.9


def test_a_reconciliation_closes_every_flag_and_stands_against_later_ratings():
    story = Story()
    story.rate("a", STRONG)
    story.rate("b", WEAK)
    story.flag()
    story.reconcile(verdict="approved")
    assert story.standing == ("approved", [])
    assert story.rate("c", STRONG) == ["rating.scored"]
    story.rate("d", WEAK)
    assert story.standing == ("approved", ["verdicts_differ"])
    story.retract("d")
    assert story.standing == ("approved", [])


def test_reconciled_scores_give_the_composite_and_a_stated_verdict_outranks_them():
    story = Story()
    story.rate("a", WEAK)
    story.reconcile(scores=EDGE)
    assert (story.card.status, story.card.composite) == ("approved", 3.2)
    story.reconcile(scores=EDGE, verdict="rejected")
    assert (story.card.status, story.card.composite) == ("rejected", 3.2)


def test_a_reconciliation_must_settle_something_and_be_up_to_date():
    story = Story()
    with pytest.raises(InvalidInput, match="needs a verdict"):
        story.reconcile()
    with pytest.raises(InvalidInput, match="no verdict without rigor_score"):
        story.reconcile(scores={"strength_score": 4})
    seen = story.card.position
    story.rate("a", WEAK)
    with pytest.raises(Conflict):
        story.reconcile(verdict="approved", seen=seen)


def test_flagging_twice_leaves_one_open_flag_that_ratings_do_not_close():
    story = Story()
    assert (story.flag(), story.flag()) == (["flag.raised"], [])
    story.rate("a", STRONG)
    assert story.standing == ("approved", ["manual"])


def test_retraction_withdraws_all_of_a_raters_scores():
    story = Story()
    story.rate("a", STRONG)
    story.rate("a", WEAK)
    story.retract("a")
    assert (story.card.status, story.card.ratings) == ("pending", [])
    with pytest.raises(NotFound, match="no rating"):
        story.retract("a")


def test_new_content_starts_a_revision_and_late_ratings_stay_with_theirs():
    story = Story()
    story.rate("a", STRONG)
    assert story.submit("A claim") == []
    assert story.submit("A claim", source="paper.pdf") == ["item.submitted"]
    assert (story.card.revision, story.card.status) == (1, "approved")
    assert story.submit("A bolder claim") == ["item.revised"]
    assert story.rate("b", WEAK, revision=1) == ["rating.scored", "flag.raised"]
    assert (story.card.revision, story.standing) == (2, ("pending", []))
    with pytest.raises(NotFound, match="no revision 3"):
        story.rate("b", WEAK, revision=3)


def test_a_legacy_verdict_stands_until_the_same_judge_gives_real_scores():
    story = Story()
    story.legacy("approved")
    [rating] = story.card.ratings
    assert (story.card.status, story.card.composite, rating.legacy) == ("approved", 3.0, True)
    assert list(rating.scores.values()) == [3, 3, 3, 2, False, 3]
    story.judge({"strength_score": 2})
    assert story.card.status == "approved"
    story.judge(WEAK)
    assert story.standing == ("rejected", [])


def test_imputed_scores_raise_no_gap_and_a_legacy_rejection_has_none():
    story = Story()
    story.legacy("approved")
    story.rate("a", STRONG)
    assert story.standing == ("approved", [])
    rejected = Story()
    rejected.legacy("rejected")
    assert (rejected.card.composite, rejected.card.ratings[0].scores) == (None, {})


def test_a_judge_cannot_turn_into_a_person():
    story = Story()
    story.judge(STRONG)
    with pytest.raises(Refused, match="as a judge"):
        story.rate("judge", STRONG)
