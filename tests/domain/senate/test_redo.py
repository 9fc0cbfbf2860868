"""The rules for redoing a rater's work, for a ruling's flags, and for a case on a closed case."""

import random
from itertools import permutations

import pytest

from tests.support.review import RUBRIC, Review
from verdict_ledger import InvalidInput, NotFound, RaiseFlag, Rate, Refused, Retract
from verdict_ledger.domain.items.events import FlagRaised
from verdict_ledger.domain.items.retractions import redoings_of
from verdict_ledger.domain.senate.commands import OpenCase, Propose
from verdict_ledger.domain.senate.opening import request_to_open

TWO_NEEDED = RUBRIC + "[policy]\nmin_ratings = 2\n"


@pytest.fixture
def review():
    return Review("x", "y", "z", rubric=TWO_NEEDED)


def raters(review):
    return {item.id: "".join(sorted(item.latest.raters)) for item in review.fold.items.values()}


def retract(review, item, rater):
    review.on_item(Retract(rubric="r", item=item, rater=rater, reason="A slip"))


def test_redo_takes_the_decisions_at_risk_and_what_the_rater_reconciled_themselves(review):
    for item in ("early", "early, reconciled late", "early, reconciled early"):
        review.rate(item, a=3, b=1)
    review.reconcile("early, reconciled early", "approved", by="a")
    alert = review.onset("a", "b", shifted="a")
    review.reconcile("early, reconciled late", "approved", by="A")
    review.rate("by others", b=3, c=3)
    review.rate("pending", a=3)
    for item in ("at risk", "own", "other's", "overruled", "overruling"):
        review.rate(item, a=3, b=1)
    for item, by in [("overruled", "a"), ("overruling", "c"), ("other's", "c"), ("overruled", "c")]:
        review.reconcile(item, "approved" if by == "a" else "rejected", by)
    for item in ("own", "own", "overruling"):
        review.reconcile(item, "approved", by="a")

    review.carry("redo", alert)

    assert {item: (names, review.statuses[item]) for item, names in raters(review).items()} == {
        "early": ("ab", "disputed"),
        "early, reconciled early": ("ab", "approved"),
        "early, reconciled late": ("b", "pending"),
        "by others": ("bc", "approved"),
        "pending": ("a", "pending"),
        "at risk": ("b", "pending"),
        "own": ("b", "pending"),
        "other's": ("ab", "rejected"),
        "overruled": ("ab", "rejected"),
        "overruling": ("b", "rejected"),
    }
    assert not review.item("own").latest.open_flags
    assert redoings_of(review.item("own")) == [("case-1", "approved", 0, False, None)]


def test_a_redone_item_is_decided_at_the_first_event_that_leaves_it_not_pending(review):
    alert = review.onset("a", "b", shifted="a")
    review.rate("one", a=3, b=3)
    review.carry("redo", alert)
    review.rate("one", b=3)
    review.rate("one", c=3)
    decided_at = review.position
    retract(review, "one", "c")
    review.rate("one", d=1)
    assert redoings_of(review.item("one")) == [("case-1", "approved", decided_at, True, None)]


def after(seed, motions):
    """A random history, then these motions, each in a case on the one before, then new votes."""
    chance = random.Random(seed)
    review = Review("x", "y", "z", rubric=chance.choice([RUBRIC, TWO_NEEDED]))
    items, about = [f"i{n}" for n in range(12)], None
    work = [(item, name) for item in items for name in chance.sample("abc", chance.randint(1, 3))]
    chance.shuffle(work)
    named = chance.choice(["a", None])
    for step, (item, name) in enumerate(work):
        if step == 4:
            about = review.onset("a", "b", shifted=named)
        review.rate(item, **{name: chance.choice([1, 3])})
        if chance.random() < 0.1:
            review.reconcile(item, "approved", by=chance.choice([named or "c", "c"]))
    for number, (motion, rater) in enumerate(motions, 1):
        review.carry(motion, about, rater=rater)
        about = f"case-{number}"
    states = [(raters(review), review.statuses, review.flagged)]
    for item in items:
        review.rate(item, new=chance.choice([1, 3]))
    return [*states, (review.statuses, review.flagged)]


@pytest.mark.parametrize("other", [("suspend", "a"), ("reopen", None), ("dismiss", None)])
def test_the_order_of_motions_does_not_matter(other):
    for seed in range(40):
        first, second = (after(seed, order) for order in permutations([("redo", "a"), other]))
        assert first == second, seed
    assert after(0, [other]) != after(0, [other, ("redo", "a")])


def test_one_raters_redo_does_not_spare_the_other_of_a_pair(review):
    alert = review.onset("a", "b")
    review.rate("one", a=3, b=3)
    with pytest.raises(InvalidInput, match="Say whose work to redo"):
        review.propose("redo", alert)
    review.ask(Propose("case-1", "x", "redo", rater="A"))
    review.vote_through(review.senate.case(1))
    review.carry("redo", "case-1", rater="b")
    assert raters(review) == {"one": ""}
    assert [one.before for one in redoings_of(review.item("one"))] == ["approved", "approved"]


def test_a_rulings_flag_closes_once_the_item_is_decided_without_the_doubted_rating(review):
    alert = review.onset("a", "b", shifted="a")
    for item in ("replaced", "joined", "partner replaced", "changed", "remarked on"):
        review.rate(item, a=3, b=3)
    review.carry("reopen", alert)
    review.on_item(RaiseFlag(rubric="r", item="remarked on", reason="The wrong trial"))
    for item, name in [("replaced", "a"), ("partner replaced", "b"), ("remarked on", "a")]:
        retract(review, item, name)
    assert "replaced" in review.flagged
    review.rate("changed", a=2)
    for item in review.statuses:
        review.rate(item, c=3)
    assert review.flagged == ["joined", "partner replaced", "changed", "remarked on"]


def test_a_judge_that_is_asked_again_replaces_its_doubted_rating():
    review = Review("x")
    alert = review.onset("a", "judge", shifted="judge")
    answer = Rate(rubric="r", item="one", rater="judge", kind="judge", scores={"grade": 1})
    review.rate("one")
    review.on_item(answer)
    review.carry("reopen", alert)
    assert review.flagged == ["one"]
    review.on_item(answer)
    assert review.flagged == []


def test_the_flag_of_an_earlier_release_doubts_every_rating_that_the_item_had(review):
    review.rate("one", a=3, b=3)
    old = FlagRaised(revision=1, reason="manual", note="Ruled", case="case-1")
    review._apply(review.item("one").stream, old)
    retract(review, "one", "a")
    review.rate("one", c=3, d=3)
    assert review.flagged == ["one"]
    retract(review, "one", "b")
    assert review.flagged == []


def test_a_suspended_rater_cannot_reconcile_until_reinstated(review):
    review.rate("one", a=3, b=1)
    review.carry("suspend", rater="a")
    with pytest.raises(Refused, match="suspended by the Senate in case-1, so cannot reconcile"):
        review.reconcile("one", "approved", by="A")
    review.carry("reinstate")
    review.reconcile("one", "approved", by="A")
    assert review.statuses == {"one": "approved"}


def test_a_case_on_a_closed_one_keeps_its_recusals_and_its_rater_and_closes_no_alert_twice(review):
    alert = review.onset("a", "X")
    review.rate("one", a=3, b=3)
    review.carry("suspend", alert, rater="a")
    assert "alerts.closed" not in review.carry("redo", "1")
    case = review.senate.case(2)
    assert (case.opened.event.recused, case.ruling.rater) == (["x"], "a")
    assert (raters(review), review.flagged) == ({"one": "b"}, [])


@pytest.mark.parametrize(
    ("command", "error", "words"),
    [
        (OpenCase(follows="1"), Refused, "before the Senate again, in case-2"),
        (OpenCase(follows="2"), Refused, "case-2 is still open"),
        (
            OpenCase(follows="case-9"),
            NotFound,
            "no case 'case-9'. Cases: case-1, case-2 and case-3",
        ),
        (OpenCase(["alert-1"]), Refused, "Take it up again with `senate open`"),
        (OpenCase(lapse="judge"), NotFound, "Judges that have one: none"),
        (Propose("2", "x", "redo", rater="bb"), NotFound, r"mean 'b'\? Raters: a, b and c"),
        (Propose("3", "x", "redo", rater="a"), InvalidInput, "no decisions are at risk to redo"),
    ],
)
def test_what_is_refused(review, command, error, words):
    review.rate("one", c=1)
    review.carry("dismiss", review.onset("a", "b"))
    review.ask(OpenCase(follows="case-1"))
    review.ask(OpenCase())
    with pytest.raises(error, match=words):
        review.ask(command)


@pytest.mark.parametrize(
    ("names", "lapse"), [(["case-1", "alert-1"], None), (["1", "2"], None), (["alert-1"], "judge")]
)
def test_a_case_is_opened_on_one_kind_of_thing(names, lapse):
    with pytest.raises(InvalidInput, match="only one of these"):
        request_to_open(names, lapse, None)
