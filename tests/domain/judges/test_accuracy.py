import math
import random
from collections import Counter
from functools import partial

import pytest
from scipy.optimize import brentq
from scipy.stats import binomtest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from verdict_ledger.domain.judges import accuracy
from verdict_ledger.domain.judges.events import Strata, Stratum
from verdict_ledger.domain.judges.gates import gate

wilson = partial(proportion_confint, method="wilson")
sampled = partial(accuracy.sensitivity, whole=False)


def strata(approved, rejected, failed=()):
    """Each is its items, and those that people approved, rejected and left undecided."""
    each = (
        Stratum(**dict(zip(Stratum.model_fields, s, strict=False)))
        for s in (approved, rejected, failed)
    )
    return Strata(**dict(zip(Strata.model_fields, each, strict=True)))


def bounds(found):
    return pytest.approx((found.low, found.high), abs=1e-9)


def test_with_every_item_labelled_the_intervals_are_wilsons_and_the_rate_is_exact():
    counts = strata((50, 45, 5), (150, 9, 141))
    assert wilson(45, 54) == bounds(accuracy.sensitivity(counts, whole=True))
    assert wilson(141, 146) == bounds(accuracy.specificity(counts, whole=True))
    assert bounds(accuracy.corrected_rate(counts)) == (0.27, 0.27)


@pytest.mark.parametrize("seed", range(20))
def test_a_samples_bounds_solve_their_equations(seed):
    chance = random.Random(seed)
    (big1, n1), (big0, n0) = [(chance.randint(80, 900), chance.randint(10, 70)) for _ in "10"]
    k1, k0 = chance.randint(1, n1), chance.randint(1, n0)
    (l1, u1), (l0, u0), p1, p0 = wilson(k1, n1), wilson(k0, n0), k1 / n1, k0 / n0
    counts = strata((big1, k1, n1 - k1), (big0, k0, n0 - k0))

    def side(s, sign, one, other):
        spread = math.hypot((1 - s) * big1 * (p1 - one), s * big0 * (p0 - other))
        return (1 - s) * big1 * p1 - s * big0 * p0 + sign * spread

    assert [brentq(side, 0, 1, way) for way in ((-1, l1, u0), (1, u1, l0))] == bounds(
        sampled(counts)
    )
    w1, w0 = (
        size * math.sqrt(1 - n / size) / (big1 + big0) for size, n in ((big1, n1), (big0, n0))
    )
    rate = (big1 * p1 + big0 * p0) / (big1 + big0)
    down, up = (math.hypot(w1 * (p1 - a), w0 * (p0 - b)) for a, b in ((l1, l0), (u1, u0)))
    assert (rate - down, rate + up) == bounds(accuracy.corrected_rate(counts))


def test_what_is_unknown_counts_against_the_lower_bound_and_for_the_upper():
    counts = strata((52, 45, 5, 2), (153, 9, 141, 3), (7, 1, 2, 0))
    found = accuracy.sensitivity(counts, whole=True)
    assert found.value == pytest.approx(45 / 54, abs=0.005)
    assert (wilson(45, 45 + 9 + 3 + 5)[0], wilson(45 + 2 + 5, 45 + 2 + 5 + 9)[1]) == bounds(found)


def test_an_unsampled_stratum_may_be_anything():
    found = accuracy.corrected_rate(strata((60, 60, 0), (40,)))
    assert (found.value, bounds(found)) == (None, (0.6, 1))
    assert sampled(strata((60, 60, 0), (40,))).value is None


@pytest.mark.parametrize("size", [80, 8_000])
def test_a_difference_is_newcombes_however_much_of_the_frame_is_labelled(size):
    one, other = strata((size, 56, 14), ()), strata((), (size, 48, 32))
    assert confint_proportions_2indep(56, 70, 48, 80, method="newcomb") == bounds(
        accuracy.difference(one, other)
    )


@pytest.mark.parametrize("labelled", [50, 100])
@pytest.mark.parametrize("right", [0.7, 0.95])
def test_a_difference_holds_the_systems_own_however_good_the_judge(right, labelled):
    chance = random.Random(1)

    def group(rate):
        good = [chance.random() < rate for _ in range(100)]
        items = [(truth == (chance.random() < right), truth) for truth in good]
        seen, sizes = Counter(items[:labelled]), Counter(verdict for verdict, _ in items)
        return strata(*((sizes[s], seen[s, True], seen[s, False]) for s in (True, False)))

    found = [accuracy.difference(group(0.7), group(0.6)) for _ in range(2_000)]
    held = sum(one.low <= 0.1 <= one.high for one in found) / len(found)
    assert 0.93 <= held <= 0.99


@pytest.mark.parametrize(("better", "worse"), [(118, 59), (3, 9), (5, 5), (1, 0), (4_100, 4_000)])
def test_mcnemar_is_the_exact_binomial_test(better, worse):
    assert accuracy.mcnemar(better, worse) == pytest.approx(
        binomtest(better, better + worse).pvalue
    )


def test_a_gate_says_how_many_labels_would_settle_it():
    whole, counts = partial(accuracy.sensitivity, whole=True), strata((20, 18, 2), (20, 2, 18))
    results = [gate("s", least, whole, counts, "all") for least in (0.6, 0.8, 0.99)]
    assert [found.result for found in results] == ["passed", "unsettled", "failed"]
    enough = next(n for n in range(40, 999) if wilson(0.45 * n, 0.5 * n, alpha=0.01)[0] >= 0.8)
    assert results[1].more_labels == enough - 40
    assert gate("s", 0.1, whole, counts, "convenience").result == "unsettled"
    assert gate("s", 0.1, whole, strata((5, 5), (4, 0, 4)), "all").result == "unsettled"
    assert gate("s", 0.899, sampled, strata((30, 18, 2), (30, 2, 18)), "random").more_labels is None


def test_labels_that_people_have_yet_to_finish_are_no_new_sample():
    # 27 of 30 clears 0.72 at 95%, but not at 99%.
    assert wilson(27, 30, alpha=0.01)[0] < 0.72 < wilson(27, 30)[0]
    counts = strata((30, 18, 2, 10), (30, 2, 18, 10))
    assert (
        gate("s", 0.72, partial(accuracy.sensitivity, whole=True), counts, "all").more_labels == 20
    )
