import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import cohens_kappa, fleiss_kappa

from verdict_ledger.domain.agreement.coefficients import coefficients


def of_rows(rows, labels, ordered=True):
    bags = Counter(tuple(sorted(x for x in row if x is not None)) for row in rows)
    pair = Counter(tuple(row) for row in rows if None not in row) if len(rows[0]) == 2 else None
    return coefficients(bags, pair, labels, ordered=ordered)


def noisy_rows(chance, items, raters, labels, accuracy=0.7, absent=0.0):
    def vote(truth):
        if chance.random() < absent:
            return None
        return truth if chance.random() < accuracy else chance.randrange(labels)

    truths = [chance.randrange(labels) for _ in range(items)]
    return [[vote(truth) for _ in range(raters)] for truth in truths]


def alpha_by_pairs(rows, distance):
    """Krippendorff's definition over all pairs of values, with no coincidence matrix."""
    units = [u for u in ([x for x in row if x is not None] for row in rows) if len(u) > 1]
    values = [x for unit in units for x in unit]
    within = sum(sum(distance(a, b) for a, b in permutations(u, 2)) / (len(u) - 1) for u in units)
    between = sum(distance(a, b) for a, b in permutations(values, 2)) / (len(values) - 1)
    return 1 - within / between


@pytest.mark.parametrize("seed", range(20))
def test_cohen_and_its_standard_error_match_scikit_learn_and_statsmodels(seed):
    chance = random.Random(seed)
    labels = chance.randint(2, 6)
    rows = noisy_rows(chance, chance.randint(15, 80), 2, labels)
    found, table = of_rows(rows, labels), np.zeros((labels, labels))
    for x, y in rows:
        table[x, y] += 1
    for key, weights in (
        ("cohen", None),
        ("cohen_linear", "linear"),
        ("cohen_quadratic", "quadratic"),
    ):
        expected = cohen_kappa_score(
            *zip(*rows, strict=True), labels=range(labels), weights=weights
        )
        assert found[key].value == pytest.approx(expected)
        assert found[key].standard_error == pytest.approx(cohens_kappa(table, wt=weights).std_kappa)
        assert -1 <= found[key].low <= found[key].value <= found[key].high <= 1


@pytest.mark.parametrize(
    "table", [[[20, 3], [4, 5]], [[45, 2], [2, 1]], [[9, 3, 0], [2, 6, 3], [1, 2, 5]]]
)
def test_kappas_interval_is_that_of_statsmodels_with_two_items_spread_over_the_table(table):
    labels = len(table)
    rows = [[i, j] for i in range(labels) for j in range(labels) for _ in range(table[i][j])]
    found = of_rows(rows, labels)
    for key, weights in (
        ("cohen", None),
        ("cohen_linear", "linear"),
        ("cohen_quadratic", "quadratic"),
    ):
        expected = cohens_kappa(np.array(table) + 2 / labels**2, wt=weights)
        assert (found[key].low, found[key].high) == pytest.approx(
            (expected.kappa_low, expected.kappa_upp)
        )


@pytest.mark.parametrize("seed", range(10))
def test_fleiss_matches_statsmodels(seed):
    rows = noisy_rows(random.Random(seed), 40, 4, 3)
    counts = [[row.count(label) for label in range(3)] for row in rows]
    assert of_rows(rows, 3)["fleiss"].value == pytest.approx(fleiss_kappa(counts))


@pytest.mark.parametrize("seed", range(10))
def test_alpha_with_missing_ratings_matches_its_definition(seed):
    rows = noisy_rows(random.Random(seed), 30, 4, 5, absent=0.3)
    totals = Counter(x for row in rows if row.count(None) < 3 for x in row if x is not None)

    def ordinal(a, b):
        between = sum(totals[k] for k in range(min(a, b), max(a, b) + 1))
        return (between - (totals[a] + totals[b]) / 2) ** 2

    found = of_rows(rows, 5)
    assert found["alpha_nominal"].value == pytest.approx(alpha_by_pairs(rows, lambda a, b: a != b))
    assert found["alpha_ordinal"].value == pytest.approx(alpha_by_pairs(rows, ordinal))
    interval = alpha_by_pairs(rows, lambda a, b: (a - b) ** 2)
    assert found["alpha_interval"].value == pytest.approx(interval)


def test_ac1_and_pabak_on_a_skewed_table_worked_by_hand():
    rows = [[0, 0]] * 90 + [[0, 1]] * 4 + [[1, 0]] * 4 + [[1, 1]] * 2
    found, chance = of_rows(rows, 2), 2 * 0.94 * 0.06
    assert found["percent"].value == pytest.approx(0.92)
    assert found["pabak"].value == pytest.approx(0.84)
    assert found["ac1"].value == pytest.approx((0.92 - chance) / (1 - chance))


def test_ac2_worked_by_hand():
    # Likeness is 1, 0.75 and 0, so pa is 0.75; the shares are 3/8, 2/8 and 3/8; Σu is 6.
    chance = 6 * (2 * 15 / 64 + 12 / 64) / 6
    found = of_rows([[0, 0], [1, 1], [2, 2], [0, 2]], 3)["ac2_quadratic"].value
    assert found == pytest.approx((0.75 - chance) / (1 - chance))


@pytest.mark.parametrize("raters", [2, 3])
def test_intervals_hold_the_true_value_about_95_times_in_100(raters):
    chance = random.Random(raters)
    truth = of_rows(noisy_rows(chance, 60_000, raters, 4, absent=0.1), 4)
    samples = [of_rows(noisy_rows(chance, 150, raters, 4, absent=0.1), 4) for _ in range(400)]
    for key, true in truth.items():
        held = sum(found[key].low <= true.value <= found[key].high for found in samples)
        assert 0.91 <= held / 400 <= 0.985, key


def test_one_label_in_use_leaves_kappa_and_alpha_undefined():
    found = of_rows([[1, 1]] * 5, 2, ordered=False)
    for key in ("cohen", "fleiss", "alpha_nominal"):
        assert found[key].value is None
        assert "one label" in found[key].reason
    # Five agreements in five leave the true share as low as 0.025 ** (1/5).
    assert (found["percent"].value, found["percent"].low) == (1, pytest.approx(0.4782, abs=1e-4))


def test_no_overlap_leaves_everything_undefined():
    found = of_rows([[0, None], [None, 1]], 2)
    assert {(c.value, c.low, bool(c.reason)) for c in found.values()} == {(None, None, True)}


def test_a_constant_rater_gives_zero_and_says_why():
    kappa = of_rows([[1, 1], [1, 0], [1, 1]], 2)["cohen"]
    assert kappa.value == 0
    assert "always gave the same label" in kappa.reason


def test_a_nominal_scale_has_no_weighted_coefficients():
    found = of_rows([[0, 1], [2, 2]], 3, ordered=False)
    assert set(found) == {"percent", "cohen", "fleiss", "alpha_nominal", "ac1", "pabak"}
