"""How well duplicates are found, beside bib-dedupe: python -m benchmarks.duplicates [FOLDER]

The folder has searches as NAME.ris. Each line of NAME-groups.txt lists the records, counted from 1,
that people labelled as one paper. It exits 1 if a target is missed.
"""

import argparse
import contextlib
import io
import sys
import time
from pathlib import Path
from typing import NamedTuple

import rispy
from tabulate import tabulate

from benchmarks.workload import scratch_server
from verdict_ledger import Ledger

FOLDER = Path(__file__).parents[2] / "shared/data/duplicates"
# Shares of the labelled duplicates: 525, 1, 170 and 560 of 571.
MERGED, MOST_FALSE, MOST_SUSPECTS, IN_THE_END = 0.919, 0.002, 0.298, 0.9807


class Score(NamedTuple):
    duplicates: int
    merged: int
    false_merges: int
    suspects: int
    # How many would be merged once a person had settled every suspect rightly.
    in_the_end: int
    seconds: float


def score(path, groups, suspects, seconds):
    """`groups` are lists of the records that were merged, and `suspects` pairs of records."""
    lines = path.with_name(f"{path.stem}-groups.txt").read_text().splitlines()
    labelled = [[*map(int, line.split())] for line in lines if line.strip()]
    paper = {record: group[0] for group in labelled for record in group}
    joined, merged, false = {}, 0, 0

    def root(record):
        return root(joined[record]) if record in joined else record

    for group in groups:
        firsts = {}
        for record in group:
            if (first := firsts.setdefault(paper.get(record, record), record)) != record:
                joined[record], merged = first, merged + 1
        false += len(firsts) - 1
    for one, other in suspects:
        if paper.get(one, one) == paper.get(other, other) and root(one) != root(other):
            joined[root(one)] = root(other)
    duplicates = sum(len(group) - 1 for group in labelled)
    return Score(duplicates, merged, false, len(suspects), len(joined), seconds)


def ours(ledger, path):
    """The time is that of the whole import. A record with no title is left out."""
    start = time.perf_counter()
    ledger.import_files(path, skip_invalid=True)
    found, seconds = ledger.duplicates(), time.perf_counter() - start
    groups, suspects = (
        [[record.record for record in each.records] for each in some]
        for some in (found.groups, found.suspects)
    )
    return score(path, groups, suspects, seconds)


def bib_dedupe(path):
    import pandas
    from bib_dedupe.bib_dedupe import block, cluster, match, prep

    fields = {"title": "title", "year": "year", "journal": "secondary_title"}
    fields |= {"volume": "volume", "number": "number", "pages": "start_page"}
    rows = [
        {"ID": str(number), "ENTRYTYPE": "article", "author": " and ".join(r.get("authors", []))}
        | {name: r.get(theirs, "") for name, theirs in fields.items()}
        for number, r in enumerate(rispy.loads(path.read_text("utf-8")), 1)
    ]
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        pairs = match(block(prep(pandas.DataFrame(rows))))
        groups = [[*map(int, group)] for group in cluster(pairs)]
    seconds, maybe = time.perf_counter() - start, pairs[pairs["duplicate_label"] == "maybe"]
    suspects = [(int(a), int(b)) for a, b in zip(maybe["ID_1"], maybe["ID_2"], strict=True)]
    return score(path, groups, suspects, seconds)


def total(scores):
    return Score(*map(sum, zip(*scores, strict=True)))


def meets_targets(found):
    return (
        found.merged >= MERGED * found.duplicates
        and found.false_merges <= MOST_FALSE * found.duplicates
        and found.suspects <= MOST_SUSPECTS * found.duplicates
        and found.in_the_end >= IN_THE_END * found.duplicates
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    if not (paths := sorted(parser.parse_args().folder.glob("*.ris"))):
        parser.error("that folder has no .ris file")
    scores = []
    with scratch_server() as (_, url):
        for number, path in enumerate(paths):
            with Ledger(url, f"search{number}", by="benchmark") as ledger:
                scores.append(ours(ledger, path))
    rows = [["vledger", *total(scores)], ["bib-dedupe", *total(map(bib_dedupe, paths))]]
    headings = ["", "Duplicates", "Merged", "False", "Suspects", "With those", "Seconds"]
    print(tabulate(rows, headings, "github", floatfmt=".1f"))
    sys.exit(not meets_targets(total(scores)))


if __name__ == "__main__":
    main()
