import pytest

from tests.support.review import RUBRIC, Review
from verdict_ledger import Conflict, InvalidInput, NotFound, Refused
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.domain.senate.commands import Acknowledge, OpenCase, Propose, Unseat, Vote

STRICTER = parse_rubric(RUBRIC.replace("grade = 2", "grade = 3"))


@pytest.fixture
def review():
    return Review("x", "y", "z")


def test_a_suspension_flags_the_unreconciled_decisions_on_that_rater_since_the_onset(review):
    review.rate("early", judge=3)
    review.rate("touched later", judge=3)
    alert = review.onset("a", "judge", shifted="judge")
    review.reconcile("touched later", "approved")
    review.rate("late", judge=3)
    review.rate("shared", judge=3, a=3)
    review.rate("settled", judge=3)
    review.reconcile("settled", "approved")

    review.carry("suspend", alert)

    assert review.flagged == ["late", "shared"]
    with pytest.raises(Refused, match="suspended"):
        review.rate("next", Judge=3)


def test_a_suspension_with_no_alert_flags_nothing_and_reinstating_lifts_it(review):
    review.rate("one", a=3)
    assert review.carry("suspend", rater="A")[-1] == "rater.suspended"
    assert review.carry("reinstate")[-1] == "rater.reinstated"
    review.rate("two", a=3)
    assert review.flagged == []


def test_reopening_flags_what_either_rater_has_rated_since_the_onset(review):
    review.rate("early", a=1, b=3)
    alert = review.onset("a", "b")
    review.rate("by one", b=2)
    review.rate("by others", c=2)
    review.carry("reopen", alert)
    assert review.flagged == ["by one"]


@pytest.mark.parametrize("motion", ["dismiss", "recalibrate"])
def test_the_other_rulings_only_close_the_alerts(review, motion):
    alert = review.onset("a", "b")
    review.rate("one", a=1)
    assert review.carry(motion, alert) == ["vote.cast", "motion.decided", "alerts.closed"]


def test_an_amendment_redecides_items_and_lapses_a_rival_but_not_itself(review):
    review.rate("middling", a=2)
    rival = review.propose("amend", rubric=STRICTER)
    review.carry("amend", rubric=STRICTER)
    assert review.statuses == {"middling": "rejected"}
    results = [case.motions[-1].decided.event.result for case in review.senate.cases.values()]
    assert results == ["lapsed", "carried"] and rival.closed_at is None


def test_a_motion_fails_once_it_is_out_of_reach_and_a_case_lapses_without_a_majority(review):
    case = review.propose("dismiss")
    assert review.ask(Vote(case.id, "x", False)) == ["vote.cast"]
    assert review.ask(Unseat("y")) == ["senate.unseated", "motion.decided"]
    assert review.ask(Unseat("z")) == ["senate.unseated", "case.lapsed"]


def test_a_later_alert_on_the_same_raters_joins_the_case_before_a_vote(review):
    case = review.propose("dismiss", review.onset("a", "b"))
    review.onset("a", "b")
    review.onset("a", "c")
    assert review.ask(Vote(case.id, "x", True)) == ["case.extended", "vote.cast"]
    assert [alert.id for alert in case.alerts] == ["alert-1", "alert-2"]


@pytest.mark.parametrize(
    ("command", "error", "words"),
    [
        (Vote("1", "x", True), Refused, "recused"),
        (Vote("1", "stranger", True), Refused, "not a member"),
        (Vote("1", "y", True, motion=1), Conflict, "Another motion"),
        (Vote("2", "y", True), NotFound, "no case"),
        (Propose("1", "y", "dismiss"), Refused, "still before"),
        (Propose("1", "y", "suspend"), InvalidInput, "Say whom"),
        (Propose("1", "y", "suspend", rater="nobody"), NotFound, "rated nothing"),
        (OpenCase(["alert-1"]), Refused, "already before"),
        (Acknowledge(["alert-2"], "Seen"), Refused, "goes before the Senate"),
    ],
)
def test_what_the_senate_refuses(review, command, error, words):
    review.propose("dismiss", review.onset("a", "X"))
    review.onset("b", "c")
    with pytest.raises(error, match=words):
        review.ask(command)
