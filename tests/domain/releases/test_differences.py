import math
import random

import pytest
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

from verdict_ledger.domain.releases.differences import AnswerVerdict, paired, rate_of


def marks(verdicts):
    return [AnswerVerdict(str(n), verdict) for n, verdict in enumerate(verdicts)]


def bonett_and_price(gained, lost, size):
    """As their paper gives it: one is added to each of the two discordant cells."""
    up, down = (gained + 1) / (size + 2), (lost + 1) / (size + 2)
    reach = norm.ppf(0.975) * math.sqrt((up + down - (up - down) ** 2) / (size + 2))
    return max(-1, up - down - reach), min(1, up - down + reach)


@pytest.mark.parametrize("seed", range(40))
def test_one_answer_to_an_input_gives_the_published_interval(seed):
    chance = random.Random(seed)
    size, rates = chance.randint(1, 200), (chance.random(), chance.random())
    old, new = ([chance.random() < rate for _ in range(size)] for rate in rates)
    gained, lost = (sum(x > y for x, y in zip(*p, strict=True)) for p in ((new, old), (old, new)))
    found = paired(marks(old), marks(new))
    assert (found.old, found.new) == pytest.approx((sum(old) / size, sum(new) / size))
    assert found.difference.value == pytest.approx((gained - lost) / size)
    bounds = found.difference.low, found.difference.high
    assert bounds == pytest.approx(bonett_and_price(gained, lost, size))


@pytest.mark.parametrize("seed", range(40))
def test_the_bounds_hold_those_of_any_verdicts_that_are_missing(seed):
    chance = random.Random(seed)
    old, new = ([chance.random() < 0.6 for _ in range(60)] for _ in "12")
    thinned = ([None if chance.random() < 0.1 else v for v in own] for own in (old, new))
    whole, partial = paired(marks(old), marks(new)), paired(*map(marks, thinned))
    assert partial.difference.low <= whole.difference.low
    assert partial.difference.high >= whole.difference.high


def test_a_missing_verdict_counts_against_the_new_system_and_is_in_no_value():
    found = paired(marks([True] * 20), marks([True] * 15 + [None] * 5))
    assert (found.old, found.new, found.difference.value) == (1, 1, 0)
    assert found.difference.low == pytest.approx(bonett_and_price(0, 5, 20)[0])
    assert found.difference.high == pytest.approx(bonett_and_price(0, 0, 20)[1])


def test_an_input_counts_once_however_often_it_was_answered():
    old = [AnswerVerdict("a", True)] * 9 + [AnswerVerdict("b", False)]
    new = [AnswerVerdict("a", True), AnswerVerdict("a", False), AnswerVerdict("b", True)]
    found = paired(old, new)
    assert (found.old, found.new, found.difference.value) == (0.5, 0.75, 0.25)


def test_repeated_answers_do_not_narrow_a_rate():
    found = rate_of(marks([True] * 15 + [False] * 5) * 10)
    assert (found.low, found.high) == pytest.approx(proportion_confint(15, 20, method="wilson"))


def test_a_sample_stands_for_its_stratum():
    # People approve one of the two drawn from eight approvals, and neither of two rejections.
    labels = [True, False, *[None] * 6]
    new = [AnswerVerdict(str(n), y, "approved", n < 2) for n, y in enumerate(labels)]
    new += [AnswerVerdict(name, False, "rejected", True) for name in "89"]
    found = paired(marks([False] * 10), new)
    # The items count as 2.5, -1.5, six of 0.5 and two of 0. X is 0.8² × 0.75 / 4².
    centre, squares, thin = 4 / 12, 6.25 + 2.25 + 1.5, 0.03
    reach = norm.ppf(0.975) * math.sqrt(((squares + 2) / 12 - centre**2) / 12 + thin)
    assert (found.new, found.difference.low) == pytest.approx((0.4, centre - reach))
