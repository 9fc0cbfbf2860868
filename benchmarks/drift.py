"""The drift monitor beside a rolling window and an oracle: python -m benchmarks.drift

Labels are balanced. The second rater copies the first with a chance equal to kappa, and otherwise
picks at random. Exits 1 if the monitor misses a target.
"""

import argparse
import math
import sys
from statistics import median

import numpy as np
from tabulate import tabulate

from verdict_ledger.domain.monitor import Series, observe

LENGTH, CHANGE, USUAL = 5_000, 1_000, 0.8
DELAY_TARGETS = {2: 120, 5: 80}


def stream(seed, labels, later):
    chance = np.random.default_rng([seed, labels, round(later * 100)])
    kappa = np.where(np.arange(LENGTH) < CHANGE, USUAL, later)
    x, other = chance.integers(labels, size=(2, LENGTH))
    return x, np.where(chance.random(LENGTH) < kappa, x, other)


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


def oracle_scores(x, y, labels, later):
    """Page's CUSUM on the true likelihood ratio."""
    same = math.log((later + (1 - later) / labels) / (USUAL + (1 - USUAL) / labels))
    total = np.cumsum(np.where(x == y, same, math.log((1 - later) / (1 - USUAL))))
    return total - np.minimum(np.minimum.accumulate(total), 0)


def first(alarms, offset=1):
    return int(alarms.argmax()) + offset if alarms.any() else None


def delay(alerts):
    """Over the runs with no alert before the change. A miss counts as the longest delay."""
    return median((alert or math.inf) - CHANGE for alert in alerts if not alert or alert > CHANGE)


def simulate(labels, runs):
    stable = [stream(seed, labels, USUAL) for seed in range(runs)]
    rows = {}
    for name, monitor in (("this monitor", product), ("rolling window", rolling)):
        rows[name] = [np.mean([bool(monitor(*pair, labels)) for pair in stable])]
    rows["oracle"] = [0.05]
    for later in (0.5, 0.65):
        falling = [stream(seed, labels, later) for seed in range(runs)]
        peaks = [oracle_scores(*pair, labels, later).max() for pair in stable]
        limit = np.quantile(peaks, 0.95)
        for name, monitor in (("this monitor", product), ("rolling window", rolling)):
            rows[name].append(delay([monitor(*pair, labels) for pair in falling]))
        rows["oracle"].append(
            delay([first(oracle_scores(*p, labels, later) > limit) for p in falling])
        )
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2_000)
    runs, table, missed = parser.parse_args().runs, [], False
    for labels, target in DELAY_TARGETS.items():
        rows = simulate(labels, runs)
        table += [
            [labels, name, f"{false:.1%}", *delays] for name, (false, *delays) in rows.items()
        ]
        missed |= rows["this monitor"][0] > 0.05 or rows["this monitor"][1] > target
    print(tabulate(table, ["labels", "alarm", "false alerts", "delay to 0.5", "to 0.65"], "github"))
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
