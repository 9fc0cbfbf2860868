import random
from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import cohens_kappa, fleiss_kappa

from verdict_ledger.domain.agreement.coefficients import coefficients, cohen
from verdict_ledger.domain.agreement.distances import quadratic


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


def by_definition(key, units, weights, labels, places):
    """A coefficient of weighted items, from full matrices."""
    votes = np.array([np.bincount(unit, minlength=labels) for unit in units])
    sizes, weighted = votes.sum(1), key.endswith(("quadratic", "interval", "ordinal"))
    apart = np.subtract.outer(places, places) ** 2 if weighted else 1 - np.eye(labels)
    apart = apart / apart.max()
    within = np.einsum("ui,ij,uj->u", votes, apart, votes) / (sizes - 1)
    if key.startswith("alpha"):
        totals = weights @ votes
        return 1 - (totals.sum() - 1) * (weights @ within) / (totals @ apart @ totals)
    shares = weights @ (votes / sizes[:, None]) / weights.sum()
    gwet = (1 - apart).sum() / (labels * (labels - 1)) * shares @ (1 - shares)
    chance = {"percent": 0, "pabak": 1 / labels, "fleiss": shares @ shares}.get(key, gwet)
    return 1 - weights @ (within / sizes) / weights.sum() / (1 - chance)


def by_brute_force(key, units, weights, labels):
    """The value and its standard error, with each item's influence as a numerical derivative."""
    weights, places = np.array(weights, float), np.arange(labels)
    if key == "alpha_ordinal":
        totals = weights @ np.array([np.bincount(unit, minlength=labels) for unit in units])
        places = totals.cumsum() - totals / 2
    items, steps = weights.sum(), 1e-5 * np.eye(len(units))

    def value(weights):
        return by_definition(key, units, weights, labels, places)

    influences = np.array([items * (value(weights + s) - value(weights - s)) / 2e-5 for s in steps])
    influences -= weights @ influences / items
    return value(weights), (weights @ influences**2 / (items * (items - 1))) ** 0.5


@pytest.mark.parametrize("seed", range(12))
def test_each_interval_is_that_of_the_items_with_a_pseudo_item_in_every_cell(seed):
    chance = random.Random(seed)
    labels = chance.randint(2, 6)
    rows = noisy_rows(chance, chance.randint(8, 30), chance.randint(3, 5), labels, absent=0.3)
    units = [u for u in ([x for x in row if x is not None] for row in rows) if len(u) > 1]
    cells = list(product(range(labels), repeat=2))
    weights = [1] * len(units) + [2 / len(cells)] * len(cells)
    for key, found in of_rows(rows, labels).items():
        value, error = by_brute_force(key, units, [1] * len(units), labels)
        assert (found.value, found.standard_error) == pytest.approx((value, error), abs=1e-6), key
        centre, error = by_brute_force(key, units + cells, weights, labels)
        low = max(0 if key == "percent" else -1, centre - 1.959964 * error)
        allowance = 2 / len(units) if key in ("fleiss", "alpha_nominal") else 0
        expected = min(value, low), min(1, max(value, centre + 1.959964 * error) + allowance)
        assert (found.low, found.high) == pytest.approx(expected, abs=1e-6), key


def test_intervals_hold_the_truth_on_few_items_with_rare_labels():
    """Four raters each give an item's label, or else guess. Their true kappa is 0.85."""
    chance, held = random.Random(1), Counter()

    def label():
        return chance.choices(range(5), [36, 1, 1, 1, 1])[0]

    for _ in range(300):
        truths = [label() for _ in range(20)]
        rows = [[x if chance.random() < 0.85**0.5 else label() for _ in range(4)] for x in truths]
        found = of_rows(rows, 5, ordered=False)
        for key in ("fleiss", "alpha_nominal") if found["fleiss"].value is not None else ():
            held[key, found[key].low <= 0.85 <= found[key].high] += 1
    for key in ("fleiss", "alpha_nominal"):
        assert held[key, True] / (held[key, True] + held[key, False]) > 0.89


def test_one_stray_vote_in_five_items_leaves_alpha_wide_open():
    alpha = of_rows([[0, 0, 0]] * 4 + [[0, 0, 1]], 2)["alpha_nominal"]
    assert alpha.value == pytest.approx(0)
    assert alpha.low < -0.3
    assert alpha.high > 0.6


def test_kappa_takes_fractional_counts():
    table = np.array([[6.5, 1.25, 0], [0.75, 4, 1.5], [0.25, 0.75, 5]])
    found = cohen(dict(np.ndenumerate(table)), 3, quadratic)
    plain, smoothed = (cohens_kappa(table + extra, wt="quadratic") for extra in (0, 2 / 9))
    assert (found.value, found.low) == pytest.approx((plain.kappa, smoothed.kappa_low))


def test_one_label_in_use_leaves_kappa_and_alpha_undefined():
    found = of_rows([[1, 1]] * 5, 2, ordered=False)
    for key in ("cohen", "fleiss", "alpha_nominal"):
        assert found[key].value is None
        assert "one label" in found[key].reason
    # With the pseudo-items six of seven agree, and the variance of that share is 1/49.
    assert (found["percent"].value, found["percent"].low) == (1, pytest.approx((6 - 1.959964) / 7))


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
