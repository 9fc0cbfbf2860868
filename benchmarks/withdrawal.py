"""Withdrawing an import, beside importing it: python -m benchmarks.withdrawal

It exits 1 if a withdrawal takes more than twice as long. Both times include catching up the
monitors.
"""

import argparse

from benchmarks.measuring import Table, alone
from benchmarks.workload import scratch_server, write_ratings
from verdict_ledger import Ledger

RATINGS = 10_000
AT_MOST = 2
# Each file's ratings to an item, and whether its items are already in the ledger.
FILES = {
    "three to each new item": (3, False),
    "one to each new item": (1, False),
    "one to each item that has three": (1, True),
}


def wrong_file(folder, per_item, existing):
    path = write_ratings(folder / "wrong.csv", RATINGS, per_item=per_item, seed=2)
    text = path.read_text()
    path.write_text(text.replace("rater-", "other-") if existing else text.replace("claim", "new"))
    return path


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--sizes", type=int, nargs="+", default=[30_000, 300_000])
    parser.add_argument("--rounds", type=int, default=3)
    options, table = parser.parse_args(), Table()
    with scratch_server() as (folder, url):
        for size in options.sizes:
            with Ledger(url, name := f"of-{size}", by="benchmark") as ledger:
                ledger.import_files(write_ratings(folder / "right.csv", size), rubric="evidence")
                ledger.drift()
            for _ in range(options.rounds):
                for kind, shape in FILES.items():
                    path, then = wrong_file(folder, *shape), {"then": "drift"}
                    theirs, _ = alone(url, name, "import_files", path, rubric="evidence", **then)
                    ours, _ = alone(url, name, "withdraw_import", path, reason="Wrong", **then)
                    job, times = f"{kind}, among {size:,}", (f"{ours:.2f} s", f"{theirs:.2f} s")
                    table.add(job, *times, ours / theirs, most=AT_MOST)
    table.finish()


if __name__ == "__main__":
    main()
