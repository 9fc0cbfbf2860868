"""How often a retest names or clears a rater: python -m benchmarks.retest

Each run makes synthetic earlier work, and then uses the product's own draw and test. An item has a
true verdict, and a rater sometimes gives the other one by mistake. For a pair, the product's
monitors give the onset too. It exits 1 if a target is missed.
"""

import argparse
import csv
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import numpy as np
from tabulate import tabulate

from benchmarks.teams import Simulation, Work
from verdict_ledger.domain.drift.alerts import Retested
from verdict_ledger.domain.drift.causes import with_cause
from verdict_ledger.domain.retests.drawing import EarlierRating, draw
from verdict_ledger.domain.retests.opening import alert_with_onset
from verdict_ledger.domain.retests.sequential import RetestScale, SequentialTest

TWO_LABELS = RetestScale(2, ordered=False)
DATA = Path(__file__).parents[2] / "shared" / "data" / "llm-drift"
USUAL, WORSE = 0.05, 0.25
# For a pair that is watched: how many items they rate, and the first on which something is amiss.
ITEMS, CHANGE = 1_500, 500


@dataclass(frozen=True)
class Row:
    title: str
    items: int = 500
    approved: float = 0.5
    # The chance of a mistake, before the onset.
    errs: float = USUAL
    # In the retest: the chance of approving an item that should be rejected, and the reverse.
    errs_now: tuple[float, float] | None = None
    # How many of the items another person rated, if the rater rejected them and if they approved.
    checked: tuple[float, float] = (1.0, 1.0)
    # How many of their old answers the rater recalls and repeats.
    recalls: float = 0.0
    # Targets.
    changed_at_most: float = 1.0
    changed_at_least: float = 0.0
    median_at_most: int = 400


SAME = Row("Errs 5%, as before", changed_at_most=0.03)
CARELESS = Row("Errs 25%", errs_now=(WORSE, WORSE), changed_at_least=0.95, median_at_most=100)
SCREENING = Row("", items=2_000, approved=0.05, errs=0.02)
ROWS = [
    SAME,
    CARELESS,
    Row("Errs 25%, and recalls 30% of their answers", errs_now=(WORSE, WORSE), recalls=0.3),
    # Half of the items should be rejected, so 30 points more on those is 15 on the whole.
    Row("Approves 15 points more, with no reference", errs_now=(0.35, USUAL), checked=(0, 0)),
    Row("Errs 25%, with no reference", errs_now=(WORSE, WORSE), checked=(0, 0)),
    replace(SAME, title="As before, with no reference", checked=(0, 0)),
    replace(SAME, title="As before, with only 40 earlier items", items=40),
    replace(SAME, title="As before, checked mostly on approvals", approved=0.2, checked=(0.1, 1)),
    replace(SCREENING, title="Screening with 5% included: as before", changed_at_most=0.03),
    replace(SCREENING, title="Screening: now misses half of the includes", errs_now=(0.02, 0.5)),
    replace(SCREENING, title="The same, with 400 earlier items", errs_now=(0.02, 0.5), items=400),
]
# Each with who is to be named, and the targets: in how many runs, and within how many ratings.
PAIRS = {
    "One of two goes from 5% to 25% errors": ("r0", 0.95, 100),
    "The work moves to items on which both err 25%": (None, 0.95, 400),
}


def retest(seed: bytes, frame: list[EarlierRating], answer: Callable[[int], int]) -> SequentialTest:
    """`answer` gives the rater's new verdict on the item with that number."""
    sample = draw(seed, frame)
    test = SequentialTest(TWO_LABELS, sample.margin, number=1)
    for old in sample.drawn:
        new = answer(int(old.item))
        test.add(old, new, new)
        if test.result != "unsettled":
            break
    return test


def earlier(own: list[int], others: list[int | None]) -> list[EarlierRating]:
    pairs = enumerate(zip(own, others, strict=True))
    return [EarlierRating(str(n), n, label, label, other, other) for n, (label, other) in pairs]


def simulate(row: Row, seed: int) -> tuple[str, int]:
    """The result, and how many ratings it took."""
    chance = random.Random(f"{row.title} {seed}")
    truth = [int(chance.random() < row.approved) for _ in range(row.items)]

    def rate(n: int, errs: tuple[float, float] | None = None) -> int:
        return truth[n] ^ (chance.random() < (errs[truth[n]] if errs else row.errs))

    own = [*map(rate, range(row.items))]
    others = [rate(n) if chance.random() < row.checked[x] else None for n, x in enumerate(own)]
    test = retest(
        chance.randbytes(32),
        earlier(own, others),
        lambda n: own[n] if chance.random() < row.recalls else rate(n, row.errs_now),
    )
    return test.result, test.ratings


def watched_pair(careless: str | None, seed: int) -> tuple[set[str], int] | None:
    """The monitors raise an alert, and both people are retested from before its onset.

    It gives whom the alerts then name, and how many ratings the first person's retest took. It is
    None if there was no alert after the change.
    """
    chance, names = np.random.default_rng([seed, bool(careless)]), ["r0", "r1"]
    raters, truth = np.tile(names, (ITEMS, 1)), chance.integers(2, size=ITEMS)
    later = (np.arange(ITEMS) >= CHANGE)[:, None]
    errs = np.where(later & np.isin(raters, [careless] if careless else names), WORSE, USUAL)
    run = Simulation(Work(raters, truth[:, None] ^ (chance.random(raters.shape) < errs)))
    for until in range(CHANGE, ITEMS + 1, 50):
        if any(run.item_of(alert) >= CHANGE for alert in run.advance(until)):
            break
    else:
        return None
    alerts, found = [*run.alerts.values()], []
    for side, name in enumerate(names):
        if not (alert := alert_with_onset(alerts, "r", name)):
            return None
        before = run.work.labels[: alert.onset_position // 2]
        # A hard item stays hard, and a careless person is now careless on any item.
        now = np.full(ITEMS, WORSE) if name == careless else errs[:, side]
        again = (truth ^ (chance.random(ITEMS) < now)).tolist()
        frame = earlier(before[:, side].tolist(), before[:, 1 - side].tolist())
        test = retest(chance.bytes(32), frame, again.__getitem__)
        found.append(Retested(name, name, "label", test.result, test.ratings, False, outranks=True))
    named = {with_cause(replace(alert, retests=found)).shifted_rater for alert in alerts}
    return {name for name in named if name}, found[0].ratings


def real_model(runs: int) -> list[tuple[str, int]]:
    """Only the draw differs from run to run."""
    labels = {}
    for name in ("march", "june", "truth"):
        with (DATA / f"{name}.csv").open() as file:
            labels[name] = {r["item"]: int(r["is_prime"] == "yes") for r in csv.DictReader(file)}
    items = sorted(labels["march"].keys() & labels["june"].keys())
    march, june, truth = ([labels[name][item] for item in items] for name in labels)
    frame = earlier(march, [*truth])
    tests = (retest(b"%d" % seed, frame, june.__getitem__) for seed in range(runs))
    return [(test.result, test.ratings) for test in tests]


def figures(outcomes: list[tuple[str, int]]) -> tuple[float, float, float]:
    """The shares that were changed and unchanged, and the median number of ratings."""
    results, ratings = zip(*outcomes, strict=True)
    changed, unchanged = (results.count(name) / len(results) for name in ("changed", "unchanged"))
    return changed, unchanged, median(ratings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000)
    runs, missed = parser.parse_args().runs, []
    found = {row: figures([simulate(row, seed) for seed in range(runs)]) for row in ROWS}
    if DATA.is_dir():
        found[Row("A real model, from March to June")] = figures(real_model(runs))
    for row, (changed, _, ratings) in found.items():
        within = row.changed_at_least <= changed <= row.changed_at_most
        missed += [row.title] * (not within or ratings > row.median_at_most)
    rows = [(row.title, f"{c:.1%}", f"{u:.1%}", f"{n:.0f}") for row, (c, u, n) in found.items()]
    print(tabulate(rows, ["The rater", "`changed`", "`unchanged`", "Median ratings"], "github"))

    rows = []
    for title, (careless, at_least, most_ratings) in PAIRS.items():
        # A run with no alert counts as one that names nobody.
        outcomes = [watched_pair(careless, seed) for seed in range(runs)]
        alerted = [outcome for outcome in outcomes if outcome]
        wanted = {careless} if careless else set()
        right = sum((outcome[0] if outcome else set()) == wanted for outcome in outcomes) / runs
        ratings = median(count for _, count in alerted)
        rows.append((title, f"{len(alerted) / runs:.1%}", f"{right:.1%}", f"{ratings:.0f}"))
        missed += [title] * (right < at_least or ratings > most_ratings)
    headings = ["The pair", "Alerted", "Just the right person named, or nobody", "Median ratings"]
    print(f"\n{tabulate(rows, headings, 'github')}")
    sys.exit(f"Missed its target: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
