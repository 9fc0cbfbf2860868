import hashlib
from dataclasses import replace

import pytest

from tests.support.basics import STRONG, WEAK
from tests.support.review import Review
from tests.support.story import Story
from verdict_ledger.domain.judges.certificates import could_name_judge
from verdict_ledger.domain.judges.events import Version
from verdict_ledger.domain.judges.tracking import Tracking
from verdict_ledger.domain.judges.verdicts import peoples_verdict, relies_on
from verdict_ledger.domain.rounds.sampling import draw

VERSION = Version(model="m1", wording="w", rule="r")


def test_first_scores_decide_and_a_reconciliation_only_breaks_a_tie():
    story = Story()
    story.judge(STRONG)
    assert peoples_verdict(story.item.latest) == (None, 0)
    story.rate("ann", WEAK)
    story.rate("ann", STRONG)
    story.reconcile(verdict="approved")
    assert peoples_verdict(story.item.latest) == ("rejected", 1)
    story.rate("bob", STRONG)
    assert peoples_verdict(story.item.latest) == ("approved", 2)


def test_a_tie_or_a_partial_rating_is_undecided():
    story = Story()
    story.rate("ann", {"rigor_score": 3})
    assert peoples_verdict(story.item.latest) == ("undecided", 0)
    story.rate("bob", WEAK)
    story.rate("cat", STRONG)
    assert peoples_verdict(story.item.latest) == ("undecided", 2)


def test_an_approval_rests_on_a_judge_until_a_person_agrees():
    story = Story()
    story.judge(STRONG)
    assert [(r.judge, r.position) for r in relies_on(story.item.latest)] == [("judge", 2)]
    story.rate("ann", STRONG)
    assert relies_on(story.item.latest) == []


def followed(certified, approvals, where=None):
    tracking = Tracking(VERSION, where, 10_000, round(10_000 * certified), 1)
    for position, approved in enumerate(approvals, 1):
        tracking.see_verdict(approved, {"topic": "a"}, position)
    return tracking.lapse and (tracking.lapse.onset, tracking.lapse.position)


def block(approved):
    return [True] * approved + [False] * (200 - approved)


@pytest.mark.parametrize(
    ("certified", "approvals", "lapse"),
    [
        (0.5, block(100) + block(131), (201, 400)),
        (0.5, block(129) * 10, None),
        (0.5, block(0)[:199], None),
        # Under four standard errors in one block, but over them in five.
        (0.05, block(19) * 5, (1, 1_000)),
        (0.05, block(14) * 10, None),
    ],
)
def test_a_move_in_the_share_lapses_it_if_it_is_both_sure_and_large(certified, approvals, lapse):
    assert followed(certified, approvals) == lapse
    assert followed(certified, approvals, {"topic": "b"}) is None


def test_a_lapse_by_version_is_permanent_and_a_trials_waits_for_its_version():
    tracking, other = (
        Tracking(VERSION, None, 10, 5, None),
        VERSION.model_copy(update={"model": "m2"}),
    )
    for position, version in enumerate([other, VERSION, other, VERSION], 1):
        tracking.see_version(version, position)
    assert (tracking.begun, tracking.lapse.position) == (2, 3)
    assert "its model, from m1 to m2" in tracking.lapse.text


@pytest.mark.parametrize(
    ("monitor", "lapses"), [("drift", True), ("exact", True), ("floor", False)]
)
def test_a_floor_alert_lapses_no_certificate(monitor, lapses):
    review = Review()
    review.onset("judge", "ann", shifted="judge")
    assert could_name_judge(replace(review.alerts[0], monitor=monitor), "judge") == lapses


@pytest.mark.parametrize(("approved", "drawn"), [(50, 10), (3, 3), (96, 16)])
def test_a_balanced_sample_takes_the_lowest_hashes_and_a_short_stratum_whole(approved, drawn):
    frame = {f"i{n}": "approved" if n < approved else "rejected" for n in range(100)}
    order = sorted(frame, key=lambda item: hashlib.sha256(b"root" + item.encode()).hexdigest())
    halves = [[item for item in order if frame[item] == v] for v in ("approved", "rejected")]
    assert set(draw(b"root", frame, 20, balanced=True)) == {
        *halves[0][:drawn],
        *halves[1][: 20 - drawn],
    }
    assert draw(b"root", frame, 20, balanced=False) == order[:20]
