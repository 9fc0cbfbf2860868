"""How often each 95% interval holds the true value: python -m benchmarks.intervals

An item has a true label. Each rater gives it or else guesses, by the labels' own frequencies. The
true value of a coefficient is worked out from the exact chance of every combination of labels.
A sample on which a coefficient is undefined has no interval, and is left out for that coefficient.
"""

import argparse
from collections import Counter, defaultdict
from functools import reduce
from itertools import product
from statistics import mean

import numpy as np
from tabulate import tabulate

from verdict_ledger.domain.agreement.coefficients import coefficients
from verdict_ledger.domain.agreement.groups import groups_of

ITEMS, LABELS, RATERS = (20, 50, 100, 300), (2, 3, 5), (2, 4)
# The chance that two raters both give the true label without guessing, which is their kappa.
KAPPAS = (0.5, 0.85)
# The share of the commonest label when the others are rare.
COMMON = 0.9
# So many items that a sample's value is the true one.
POPULATION = 10**12


def chances(labels, raters, rare, kappa):
    """Every combination of the raters' labels, and the chance of each."""
    shares = np.full(labels, (1 - COMMON) / (labels - 1) if rare else 1 / labels)
    shares[0] = 1 - shares[1:].sum()
    given = kappa**0.5 * np.eye(labels) + (1 - kappa**0.5) * shares
    joint = sum(
        share * reduce(np.multiply.outer, [row] * raters)
        for share, row in zip(shares, given, strict=True)
    )
    return list(product(range(labels), repeat=raters)), joint.ravel()


def figures(rows, counts, labels):
    """Every coefficient, and the first rater as a judge against the others."""
    seen = {rows[at]: int(counts[at]) for at in np.flatnonzero(counts)}
    bags, panels = Counter(), Counter()
    for row, count in seen.items():
        bags[tuple(sorted(row))] += count
        panels[(row[0], *sorted(row[1:]))] += count
    found = coefficients(bags, seen if len(rows[0]) == 2 else None, labels, ordered=True)
    units = [
        ({str(at): ("human" if at else "judge", label) for at, label in enumerate(row)}, count)
        for row, count in panels.items()
    ]
    people = "one person" if len(rows[0]) == 2 else "three people"
    for ordered in (False, True):
        group = groups_of(units, labels, ordered=ordered)[-1]
        found[f"a judge against {people}, {group.coefficient}"] = group
    return found


def coverage(items, labels, raters, rare, kappa, samples):
    rows, chance = chances(labels, raters, rare, kappa)
    truth = figures(rows, np.rint(chance * POPULATION), labels)
    draw = np.random.default_rng([items, labels, raters, rare, round(kappa * 100)])
    held = defaultdict(list)
    for counts in draw.multinomial(items, chance, samples):
        for key, found in figures(rows, counts, labels).items():
            if found.low is not None:
                held[key].append(found.low <= truth[key].value <= found.high)
    return {key: mean(results) for key, results in held.items()}


def describe(items, labels, raters, rare, kappa):
    mix = "rare" if rare else "balanced"
    return f"{items} items, {labels} labels, {mix}, {raters} raters, kappa {kappa}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=400, help="For each setting.")
    samples = parser.parse_args().samples
    results = defaultdict(dict)
    for setting in product(ITEMS, LABELS, RATERS, (False, True), KAPPAS):
        for key, share in coverage(*setting, samples).items():
            results[key][setting] = share
    rows = []
    for key, shares in results.items():
        worst = min(shares, key=shares.get)
        rows.append([key, f"{mean(shares.values()):.1%}", f"{shares[worst]:.1%}", describe(*worst)])
    print(tabulate(rows, ["Interval", "Mean", "Worst", "Worst at"], tablefmt="github"))


if __name__ == "__main__":
    main()
