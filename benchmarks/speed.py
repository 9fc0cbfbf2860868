"""The product beside its baselines, on one server in one run: python -m benchmarks.speed"""

import argparse
from functools import partial
from itertools import islice
from statistics import median

from benchmarks import stock
from benchmarks.workload import read_ratings, scratch_server, seconds, write_ratings
from verdict_ledger import Ledger
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.domain.scoring import Scorer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=100_000)
    ratings = parser.parse_args().ratings
    with scratch_server() as (folder, conninfo):
        path = write_ratings(folder / "ratings.csv", ratings)
        rounds = []
        for number in range(3):
            with stock.application(conninfo, f"Stock{number}") as app:
                theirs = seconds(partial(stock.import_batched, app, path))
            with Ledger(conninfo, f"round{number}", by="benchmark") as ledger:
                ours = seconds(partial(ledger.import_files, path, rubric="evidence"))
                events = ledger.position()
            rounds.append((theirs, ours))
        theirs, ours = map(median, zip(*rounds, strict=True))
        sample = [scores for _, _, scores in islice(read_ratings(path), 500)]
    print(f"import: {ratings / ours:,.0f} ratings/s ({events:,} events, all projections)")
    print(f"stock:  {ratings / theirs:,.0f} ratings/s; ratio {theirs / ours:.2f}")
    rubric = builtin_rubrics()["evidence"]
    cold = seconds(lambda: [Scorer(rubric).assess(scores) for scores in sample]) / len(sample)
    print(f"scoring one claim with nothing cached: {cold * 1000:.2f} ms")


if __name__ == "__main__":
    main()
