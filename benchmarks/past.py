"""Totals as of the log's middle, against the present: python -m benchmarks.past"""

import argparse
import json

from benchmarks.measuring import Table, in_turn, milliseconds
from benchmarks.workload import by_rater, scratch_server, write_ratings
from verdict_ledger import Ledger
from verdict_ledger.adapters.gc_tuning import collect_less_often

CATALOGUE = {"Pillar": {"requirements": {"Requirement": ["Sub-1: one", "Sub-2: another"]}}}
QUERIES = {
    "status": lambda ledger, as_of: ledger.summary(as_of=as_of),
    "agreement": lambda ledger, as_of: ledger.agreement("evidence", as_of=as_of),
    "gaps": lambda ledger, as_of: ledger.gaps(as_of=as_of),
}


def measure(table, ledger, label, calls, most):
    middle = ledger.position() // 2
    for name, ask in QUERIES.items():
        jobs = (lambda _, ask=ask, as_of=as_of: ask(ledger, as_of) for as_of in (middle, None))
        table.add(f"`{name}`, {label}", *milliseconds(*in_turn(*jobs, calls=calls)), most=most)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    size, table = parser.parse_args().size, Table()
    collect_less_often()
    with scratch_server() as (folder, url):
        (catalogue := folder / "catalogue.json").write_text(json.dumps(CATALOGUE))
        path = write_ratings(folder / "ratings.csv", size)
        with Ledger(url, "in_turn", by="benchmark") as ledger:
            ledger.import_files(catalogue, path, rubric="evidence", in_order=True)
            measure(table, ledger, "items rated in turn", 9, 5)
        with Ledger(url, "by_rater", by="benchmark") as ledger:
            ledger.import_files(catalogue, by_rater(path), rubric="evidence", in_order=True)
            measure(table, ledger, "ordered by rater", 1, None)
    table.finish()


if __name__ == "__main__":
    main()
