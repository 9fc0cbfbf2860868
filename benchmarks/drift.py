"""The drift monitor beside a rolling window and an oracle: python -m benchmarks.drift

Labels are balanced. With near misses, both raters see one normal quantity through noise. With wild
misses, the second copies the first or else picks at random. On two labels these are the same.
Exits 1 if the monitor misses a target.
"""

import argparse
import math
import sys
from functools import cache
from statistics import median

import numpy as np
from scipy.optimize import brentq
from scipy.stats import multivariate_normal, norm
from tabulate import tabulate

from verdict_ledger.domain.agreement.monitors import Series, observe

LENGTH, CHANGE, USUAL = 5_000, 1_000, 0.8
# The labels, the kind of miss, and the longest median delay allowed for a fall to 0.5.
SCENARIOS = ((2, "any", 120), (5, "near", 80), (5, "wild", None))


@cache
def joint(labels, misses, kappa):
    """The chance of each pair of labels, at a given quadratic kappa."""
    if misses != "near":
        return kappa * np.eye(labels) / labels + (1 - kappa) / labels**2
    cuts = norm.ppf(np.linspace(0, 1, labels + 1)).clip(-8, 8)
    distance = np.subtract.outer(range(labels), range(labels)) ** 2

    def table(rho):
        below = multivariate_normal([0, 0], [[1, rho], [rho, 1]]).cdf(
            np.dstack(np.meshgrid(cuts, cuts))
        )
        cells = np.diff(np.diff(below, axis=0), axis=1).clip(1e-12)
        return cells / cells.sum()

    def kappa_of(rho):
        return 1 - (table(rho) * distance).sum() / distance.mean()

    return table(brentq(lambda rho: kappa_of(rho) - kappa, 0, 0.99, xtol=1e-5))


def stream(seed, labels, misses, later):
    chance = np.random.default_rng([seed, labels, round(later * 100)])
    cells = [
        chance.choice(labels**2, size, p=joint(labels, misses, kappa).ravel())
        for kappa, size in ((USUAL, CHANGE), (later, LENGTH - CHANGE))
    ]
    return np.divmod(np.concatenate(cells), labels)


def product(x, y, labels):
    """The first alert of either monitor, as a user would get it."""
    series = Series.empty(labels, ordered=True)
    signals = observe(series, x.tolist(), y.tolist(), range(LENGTH), kappa_floor=0.6)
    return min((signal.observation for signal in signals), default=None)


def rolling(x, y, labels, width=100):
    """Quadratic kappa below 0.6 over the last 100 items."""

    def mean(values):
        return np.convolve(values, np.ones(width) / width, "valid")

    chance = mean(x**2) + mean(y**2) - 2 * mean(x) * mean(y)
    return first(1 - mean((x - y) ** 2) / chance < 0.6, width)


def oracle_scores(x, y, labels, misses, later):
    """Page's CUSUM on the true likelihood ratio."""
    total = np.cumsum(np.log(joint(labels, misses, later) / joint(labels, misses, USUAL))[x, y])
    return total - np.minimum(np.minimum.accumulate(total), 0)


def first(alarms, offset=1):
    return int(alarms.argmax()) + offset if alarms.any() else None


def delay(alerts):
    """Over the runs with no alert before the change. A miss counts as the longest delay."""
    return median((alert or math.inf) - CHANGE for alert in alerts if not alert or alert > CHANGE)


def simulate(labels, misses, runs):
    stable = [stream(seed, labels, misses, USUAL) for seed in range(runs)]
    rows = {}
    for name, monitor in (("this monitor", product), ("rolling window", rolling)):
        rows[name] = [np.mean([bool(monitor(*pair, labels)) for pair in stable])]
    rows["oracle"] = [0.05]
    for later in (0.5, 0.65):
        falling = [stream(seed, labels, misses, later) for seed in range(runs)]
        peaks = [oracle_scores(*pair, labels, misses, later).max() for pair in stable]
        limit = np.quantile(peaks, 0.95)
        for name, monitor in (("this monitor", product), ("rolling window", rolling)):
            rows[name].append(delay([monitor(*pair, labels) for pair in falling]))
        rows["oracle"].append(
            delay([first(oracle_scores(*p, labels, misses, later) > limit) for p in falling])
        )
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2_000)
    runs, table, missed = parser.parse_args().runs, [], False
    for labels, misses, target in SCENARIOS:
        rows = simulate(labels, misses, runs)
        table += [
            [labels, misses, name, f"{false:.1%}", *delays]
            for name, (false, *delays) in rows.items()
        ]
        missed |= rows["this monitor"][0] > 0.05 or rows["this monitor"][1] > (target or math.inf)
    print(
        tabulate(
            table,
            ["labels", "misses", "alarm", "false alerts", "delay to 0.5", "to 0.65"],
            "github",
        )
    )
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
