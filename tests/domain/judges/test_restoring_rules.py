"""What a restored certificate takes as usual, and when a round allows another restoration."""

import random
from types import SimpleNamespace

import pytest

from verdict_ledger.domain.judges.certificates import Lapse, Restoration
from verdict_ledger.domain.judges.events import Version
from verdict_ledger.domain.judges.shares import share_since_move
from verdict_ledger.domain.judges.tracking import Tracking

VERSION = Version(wording="", rule="")


def test_the_new_share_leaves_out_the_ratings_from_before_the_move():
    share = share_since_move("10" * 200 + "1111111110" * 8, before=0.5)
    assert (share.approved, share.rated) == (72, 80)


def lapses_again(chance, old, new):
    """The share moves at a random point. None if that never lapsed the certificate."""
    tracking, change = Tracking(VERSION, None, 500, round(500 * old), 1), chance.randrange(400)
    tracking.follows_version = True
    for position in range(2_000):
        tracking.see_verdict(chance.random() < (old if position < change else new), {}, position)
        if tracking.lapse and tracking.restorations:
            return True
        if tracking.lapse:
            event = SimpleNamespace(share=share_since_move(tracking.verdicts, old), retest="r")
            tracking.restore(SimpleNamespace(event=event, position=position))
    return False if tracking.restorations else None


@pytest.mark.parametrize(("old", "new"), [(0.5, 0.9), (0.6, 0.85)])
def test_one_move_seldom_lapses_a_certificate_twice(old, new):
    chance = random.Random(1)
    runs = [lapses_again(chance, old, new) for _ in range(50)]
    assert None not in runs and sum(runs) <= 2


@pytest.mark.parametrize(
    ("drawn", "labelled", "checked"), [(5, 30, None), (12, 15, None), (12, 30, 30)]
)
def test_a_round_counts_if_it_is_drawn_after_the_lapse_and_labelled_after_the_retest(
    drawn, labelled, checked
):
    tracking = Tracking(VERSION, None, 10, 5, 1)
    tracking.restorations.append(Restoration(Lapse("share", 10, 2, ""), 20, "r"))
    tracking.see_audit(drawn, labelled)
    assert tracking.restorations[0].checked_at == checked
