"""Coverage of the intervals, lucky passes, false lapses and speed: python -m benchmarks.validation

Coverage is on the reference data, so it needs that beside the clone. Exits 1 if a target is missed.
"""

import argparse
import csv
import sys
from collections import Counter, defaultdict
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy.stats import hypergeom, multivariate_hypergeom
from tabulate import tabulate

from benchmarks.measuring import in_turn
from benchmarks.workload import scratch_server, write_ratings
from verdict_ledger import Ledger
from verdict_ledger.domain.agreement.coefficients import Z
from verdict_ledger.domain.judges import accuracy
from verdict_ledger.domain.judges.events import Strata, Stratum, Version
from verdict_ledger.domain.judges.tracking import Tracking

DATA = Path(__file__).parents[2] / "shared" / "data"


def verdicts(folder, name, column, approves):
    votes = defaultdict(list)
    with (DATA / folder / f"{name}.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            votes[row["item"]].append(approves(row[column]))
    return {item: 2 * sum(own) > len(own) for item, own in votes.items()}


def tables():
    """For each judge: both approved, only the judge did, only the people did, and neither did."""
    coherent = partial(
        verdicts, "hanna-coherence", column="coherence", approves=lambda x: float(x) >= 3
    )
    prime = partial(verdicts, "llm-drift", column="is_prime", approves=lambda x: x == "yes")
    for read, people, judges in (
        (coherent, "people", ("beluga", "orca")),
        (prime, "truth", ("march", "june")),
    ):
        truth = read(people)
        for judge in judges:
            cells = Counter((verdict, truth[item]) for item, verdict in read(judge).items())
            yield judge, [cells[cell] for cell in product((True, False), repeat=2)]


def samples(cells, size, *, balanced):
    """Every table that a sample can have, with its chance. The negligible ones count as misses."""
    approved, rejected = sum(cells[:2]), sum(cells[2:])
    if balanced:
        n = min(approved, max(size // 2, size - rejected))
        a, c = np.indices((n + 1, size - n + 1)).reshape(2, -1)
        chances = hypergeom.pmf(a, approved, cells[0], n) * hypergeom.pmf(
            c, rejected, cells[2], size - n
        )
        drawn = np.column_stack([a, n - a, c, size - n - c])
    else:
        likely = [
            np.arange(*hypergeom.interval(1 - 1e-7, sum(cells), k, size) + np.array([0, 1]))
            for k in cells[:3]
        ]
        first = np.array(np.meshgrid(*likely), dtype=int).reshape(3, -1).T
        drawn = np.column_stack([first, size - first.sum(axis=1)])
        drawn = drawn[(drawn[:, 3] >= 0) & (drawn[:, 3] <= cells[3])]
        chances = multivariate_hypergeom.pmf(drawn, cells, size)
    return zip(drawn[chances > 1e-9].tolist(), chances[chances > 1e-9], strict=True)


def strata_of(cells, drawn):
    return Strata(
        approved=Stratum(items=sum(cells[:2]), approved=drawn[0], rejected=drawn[1]),
        rejected=Stratum(items=sum(cells[2:]), approved=drawn[2], rejected=drawn[3]),
        failed=Stratum(),
    )


def coverage(cells, size, *, balanced):
    """How often the rate's interval holds the truth, and how often each lower bound is too high."""
    a, b, c, d = cells
    truths, good = ((a + c) / sum(cells), a / (a + c), d / (b + d)), np.zeros(3)
    for drawn, chance in samples(cells, size, balanced=balanced):
        strata = strata_of(cells, drawn)
        rate = accuracy.corrected_rate(strata)
        lows = [f(strata, whole=False).low for f in (accuracy.sensitivity, accuracy.specificity)]
        held = [
            rate.low - 1e-12 <= truths[0] <= rate.high + 1e-12,
            *np.less_equal(lows, truths[1:]),
        ]
        good += chance * np.array(held)
    return good[0], 1 - good[1], 1 - good[2]


def show_coverage():
    rows, missed = [], False
    for (judge, cells), balanced in product(tables(), (False, True)):
        found = np.array([coverage(cells, size, balanced=balanced) for size in (50, 100, 300)])
        missed |= found[:, 0].min() < 0.93 or found[:, 1:].max() > 0.04
        shown = [", ".join(f"{share:.1%}" for share in column) for column in found.T]
        rows.append([judge, "balanced" if balanced else "simple", *shown])
    print(
        tabulate(
            rows,
            ["Judge", "Sample", "Rate covered", "Sensitivity too high", "Specificity"],
            "github",
        )
    )
    return missed


def passes(chance, cells, figure, later_z):
    """Whether a judge that is exactly at the minimum passes, on samples of 50, 100 ... 500."""
    a, b, c, d = cells
    measure, minimum = {
        "rate": (accuracy.corrected_rate, (a + c) / sum(cells)),
        "sensitivity": (partial(accuracy.sensitivity, whole=False), a / (a + c)),
        "specificity": (partial(accuracy.specificity, whole=False), d / (b + d)),
    }[figure]
    for size in range(50, 501, 50):
        drawn = chance.multivariate_hypergeometric(cells, size).tolist()
        found = measure(strata_of(cells, drawn), Z if size == 50 else later_z)
        if not found.low < minimum <= found.high:
            return found.low >= minimum
    return False


def show_passes(runs=2_000):
    chance, rows = np.random.default_rng(1), []
    for (judge, cells), figure in product(tables(), ("rate", "sensitivity", "specificity")):
        shares = [
            np.mean([passes(chance, cells, figure, z) for _ in range(runs)])
            for z in (Z, accuracy.LATER_Z)
        ]
        rows.append([judge, figure, *shares])
    print(tabulate(rows, ["Judge", "Gate", "Passes at 95% throughout", "Passes"], "github", ".1%"))


def lapses(chance, share, frame=500, ratings=10_000):
    tracking = Tracking(Version(wording="", rule=""), None, frame, chance.binomial(frame, share), 1)
    for position, approved in enumerate((chance.random(ratings) < share).tolist()):
        tracking.see_verdict(approved, {}, position)
    return bool(tracking.lapse)


def show_lapses():
    chance = np.random.default_rng(1)
    rows = [(s, np.mean([lapses(chance, s) for _ in range(1_000)])) for s in (0.5, 0.8, 0.95)]
    print(tabulate(rows, ["Share approved", "False lapses"], "github", ".1%"))


def show_speed(size):
    with scratch_server() as (folder, url):
        jobs = {}
        for name, count in (("small", size // 100), ("large", size)):
            ledger = jobs[name] = Ledger(url, name, by="benchmark")
            ledger.import_files(
                write_ratings(folder / "r.csv", count, judge=True), rubric="evidence"
            )
            ledger.certify("evidence", reason="A benchmark")
        small, large = jobs.values()
        large.open_round("audit", rubric="evidence", sample=300, balance="judge")
        rows = []
        for name, sample in product(("validate", "estimate"), (None, "audit")):
            job = partial(getattr(large, name), "evidence", round=sample)
            times = in_turn(
                lambda _, job=job: job(), lambda _: large.agreement("evidence"), calls=9
            )
            rows.append(
                [f"{name}, {sample or 'all'}, against agreement", *times, times[0] / times[1], 5]
            )
        times = in_turn(*(lambda n, of=of: of.why(f"claim-{n}") for of in (large, small)))
        rows.append(["why, against a hundredth of the size", *times, times[0] / times[1], 1.5])
        small.close()
        large.close()
    print(tabulate(rows, ["Job", "Seconds", "Baseline", "Ratio", "At most"], "github", ".3g"))
    return any(ratio > most for *_, ratio, most in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["coverage", "passes", "lapses", "speed"])
    parser.add_argument("--ratings", type=int, default=1_000_000)
    options = parser.parse_args()
    parts = {
        "coverage": show_coverage,
        "passes": show_passes,
        "lapses": show_lapses,
        "speed": partial(show_speed, options.ratings),
    }
    missed = [show() for name, show in parts.items() if options.only in (None, name)]
    sys.exit(any(missed))


if __name__ == "__main__":
    main()
