"""What erasability costs: python -m benchmarks.erasure

It exits 1 if a ratio is missed. `--before DIR` compares with a checkout of format 1.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
from functools import partial
from pathlib import Path
from statistics import median

from tabulate import tabulate

from benchmarks.measuring import in_turn
from benchmarks.workload import scratch_server, seconds
from verdict_ledger import Ledger

IMPORT = """
import sys, time
from verdict_ledger import Ledger
with Ledger(sys.argv[1], sys.argv[2], by="benchmark") as ledger:
    ledger.position()
    start = time.perf_counter()
    ledger.import_files(sys.argv[3], rubric="evidence")
    print(time.perf_counter() - start)
"""


def write_items(path, count):
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5_000)]
    with path.open("w", newline="") as file:
        rows = ([f"c{n}", " ".join(chance.choices(words, k=300))[:1_500]] for n in range(count))
        csv.writer(file).writerows([["item", "text"], *rows])
    return path


def import_seconds(code, url, name, path):
    command = [sys.executable, "-c", IMPORT, url, name, path]
    env = os.environ | {"PYTHONPATH": str(code)}
    return float(subprocess.run(command, cwd=code, env=env, check=True, capture_output=True).stdout)


def erase(ledger, turn):
    assert ledger.erase(f"c{turn}", reason="A benchmark").texts == 1


def clearing_seconds(folder, name):
    """By its folder the server is private. The first time also clears up after the import."""
    with Ledger(folder, name, by="b") as ledger:
        ledger.position()
        first, *later = [seconds(partial(erase, ledger, 100 + turn)) for turn in range(4)]
    return first, median(later)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--before", type=Path)
    parser.add_argument("--items", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=5)
    options, here, rows = parser.parse_args(), Path(__file__).parents[1], []
    with scratch_server() as (folder, url):
        path = write_items(folder / "items.csv", options.items)
        if options.before:
            codes = {"ours": here, "before": options.before}
            rounds = [
                [import_seconds(code, url, f"{name}{n}", path) for name, code in codes.items()]
                for n in range(options.rounds)
            ]
            ratio = median(ours / before for ours, before in rounds)
            rows.append(["Import", *map(median, zip(*rounds, strict=True)), ratio, 1.15])
        with Ledger(url, "small", by="b") as small, Ledger(url, "large", by="b") as large:
            for ledger, count in ((small, options.items // 20), (large, options.items * 5)):
                ledger.import_files(write_items(path, count), rubric="evidence")
            times = in_turn(partial(erase, large), partial(erase, small), calls=50)
        rows.append(["Erase an item, of 100 times as many", *times, times[0] / times[1], 1.5])
        cleared = [clearing_seconds(folder / "server", name) for name in ("large", "small")]
    print(tabulate(rows, ["Job", "Seconds", "Baseline", "Ratio", "At most"], "github", ".3g"))
    sizes = (options.items * 5, options.items // 20)
    headings = ["Erase and clear a private server, items", "First time, s", "Later, s"]
    print()
    print(tabulate(zip(sizes, *zip(*cleared, strict=True), strict=True), headings, "github", ".3g"))
    sys.exit(any(ratio > most for *_, ratio, most in rows))


if __name__ == "__main__":
    main()
