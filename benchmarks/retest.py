"""How often a retest names or clears a rater: python -m benchmarks.retest

Each run makes synthetic earlier work, and then uses the product's own draw and test. An item has a
true verdict. A rater gives the other one by mistake, more often on a hard item. It exits 1 if a
target is missed.
"""

import argparse
import csv
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from tabulate import tabulate

from verdict_ledger.domain.retests.drawing import Earlier, draw
from verdict_ledger.domain.retests.sequential import Labels, SequentialTest

TWO_LABELS = Labels(2, ordered=False)
# A hard item is misjudged this many times as often as an easy one.
HARDER = 5


@dataclass(frozen=True)
class Row:
    title: str
    items: int = 500
    approved: float = 0.5
    # The chance of a mistake on an easy item, before the onset.
    errs: float = 0.05
    # In the retest: the chance of approving an item that should be rejected, and the reverse.
    errs_now: tuple[float, float] | None = None
    # Of the earlier items. Later work is not retested, so it matters only for `harder_items`.
    hard: float = 0.0
    # How many of the items another person rated, if the rater rejected them and if they approved.
    checked: tuple[float, float] = (1.0, 1.0)
    # How many of their old answers the rater recalls and repeats.
    recalls: float = 0.0
    # Whether both people of the pair are retested.
    both: bool = False
    # Targets.
    changed_at_most: float = 1.0
    changed_at_least: float = 0.0
    median_at_most: int = 400


SAME = Row("Errs 5%, as before", changed_at_most=0.03)
CARELESS = Row("Errs 25%", errs_now=(0.25, 0.25), changed_at_least=0.95, median_at_most=100)
SCREENING = Row("", items=2_000, approved=0.05, errs=0.02)
ROWS = [
    SAME,
    CARELESS,
    Row("Errs 25%, and recalls 30% of their answers", errs_now=(0.25, 0.25), recalls=0.3),
    # Half of the items should be rejected, so 30 points more on those is 15 on the whole.
    Row("Approves 15 points more, with no reference", errs_now=(0.35, 0.05), checked=(0, 0)),
    Row("Errs 25%, with no reference", errs_now=(0.25, 0.25), checked=(0, 0)),
    replace(SAME, title="As before, with no reference", checked=(0, 0)),
    replace(SAME, title="As before, with only 40 earlier items", items=40),
    replace(
        SAME,
        title="As before, and a colleague checked mostly their approvals",
        approved=0.2,
        checked=(0.1, 1.0),
    ),
    Row("The work moved to harder items, and both people are retested", hard=0.1, both=True,
        changed_at_most=0.05),
    Row("The same, with a third of the earlier items hard", hard=1 / 3, both=True,
        changed_at_most=0.05),
    replace(SCREENING, title="Screening with 5% included: as before", changed_at_most=0.03),
    replace(SCREENING, title="Screening: now misses half of the includes", errs_now=(0.02, 0.5)),
    replace(SCREENING, title="The same, with 400 earlier items", errs_now=(0.02, 0.5), items=400),
]  # fmt: skip


def retest(seed: bytes, frame: list[Earlier], answer: Callable[[int], int]) -> SequentialTest:
    """`answer` gives the rater's new verdict on the item with that number."""
    sample = draw(seed, frame)
    test = SequentialTest(TWO_LABELS, sample.margin, number=1)
    for old in sample.drawn:
        new = answer(int(old.item))
        test.add(old, new, new)
        if test.result != "unsettled":
            break
    return test


def earlier(own: list[int], others: list[int | None]) -> list[Earlier]:
    pairs = enumerate(zip(own, others, strict=True))
    return [Earlier(str(n), n, label, label, other, other) for n, (label, other) in pairs]


def simulate(row: Row, seed: int) -> tuple[str, int]:
    """The result, and how many ratings it took. Of a pair, it is the worse result."""
    chance = random.Random(f"{row.title} {seed}")
    truth = [int(chance.random() < row.approved) for _ in range(row.items)]
    difficulty = [HARDER if chance.random() < row.hard else 1 for _ in truth]

    def rate(n: int, errs: tuple[float, float]) -> int:
        return truth[n] ^ (chance.random() < errs[truth[n]] * difficulty[n])

    usual = row.errs, row.errs
    first, second = ([rate(n, usual) for n in range(row.items)] for _ in range(2))

    def retest_of(own: list[int], other: list[int]) -> SequentialTest:
        seen = [x if chance.random() < row.checked[own[n]] else None for n, x in enumerate(other)]
        return retest(
            chance.randbytes(32),
            earlier(own, seen),
            lambda n: own[n] if chance.random() < row.recalls else rate(n, row.errs_now or usual),
        )

    tests = [retest_of(first, second), *([retest_of(second, first)] if row.both else [])]
    result = min((test.result for test in tests), key=["changed", "unsettled", "unchanged"].index)
    return result, sum(test.ratings for test in tests)


def real_model(folder: Path, runs: int) -> list[tuple[str, int]]:
    """Only the draw differs from run to run."""
    labels = {}
    for name in ("march", "june", "truth"):
        with (folder / f"{name}.csv").open() as file:
            labels[name] = {r["item"]: int(r["prime"] == "yes") for r in csv.DictReader(file)}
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


def meets_targets(row: Row, changed: float, ratings: float) -> bool:
    return row.changed_at_least <= changed <= row.changed_at_most and ratings <= row.median_at_most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--llm-drift", type=Path, help="A folder with march, june and truth.csv.")
    options, table, missed = parser.parse_args(), [], []
    for row in ROWS:
        changed, unchanged, ratings = figures([simulate(row, n) for n in range(options.runs)])
        table.append((row.title, f"{changed:.1%}", f"{unchanged:.1%}", f"{ratings:.0f}"))
        missed += [row.title] * (not meets_targets(row, changed, ratings))
    if options.llm_drift:
        changed, unchanged, ratings = figures(real_model(options.llm_drift, options.runs))
        table.append(("`llm-drift`", f"{changed:.1%}", f"{unchanged:.1%}", f"{ratings:.0f}"))
    print(tabulate(table, ["The rater", "`changed`", "`unchanged`", "Median ratings"], "github"))
    sys.exit(f"Missed its target: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
