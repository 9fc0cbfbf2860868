"""An import's peak memory with its workers, as its file grows: python -m benchmarks.memory"""

import argparse

from benchmarks.measuring import Table, alone
from benchmarks.workload import (
    REVIEW,
    adopt_review_rubric,
    scratch_server,
    write_ratings,
    write_review,
)
from verdict_ledger import Ledger

LIMIT = 400


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[300_000, 3_000_000])
    # About the most that one file may hold.
    parser.add_argument("--review", type=int, default=390_000)
    options, table = parser.parse_args(), Table()
    with scratch_server() as (folder, url):

        def measure(name, size, path, **how):
            taken, peak = alone(url, f"{name}{size}", "import_files", path, **how)
            job = f"{size:,} {name}, {path.stat().st_size / 1e6:.0f} MB, in {taken:.0f} s"
            table.add(job, f"{peak:.0f} MB", f"{LIMIT} MB", peak / LIMIT, most=1)

        for size in options.sizes:
            measure("ratings", size, write_ratings(folder / "ratings.csv", size), rubric="evidence")
        with Ledger(url, f"review{options.review}", by="benchmark") as ledger:
            adopt_review_rubric(ledger)
        path = write_review(folder / "review.csv", options.review)
        measure("review", options.review, path, **REVIEW)
    table.finish()


if __name__ == "__main__":
    main()
