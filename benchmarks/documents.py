"""Attaching ten times the papers and claims: python -m benchmarks.documents

It exits 1 if that takes more than 12 times as long, or if a rating of a paper with a full text
takes a fifth longer than one of a paper without. The papers are synthetic PDFs of 12 pages.
"""

import argparse
import csv
import random

from benchmarks.measuring import Table, alone, in_turn, milliseconds
from benchmarks.workload import scratch_server
from tests.support.papers import ris
from tests.support.pdfs import pdf
from verdict_ledger import Ledger

CLAIMS_EACH, PAGES, LINES = 25, 12, 60


def write_papers(folder, papers):
    """One claim in five has a wrong digit, and one in five is invented."""
    chance, records, claims = random.Random(papers), [], []
    words = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(2, 9))) for _ in range(5000)]

    def line():
        return f"{' '.join(chance.choices(words, k=11))} {chance.randint(100, 499)}.".capitalize()

    for number in range(2 * papers):
        records.append({"TI": line(), "DO": f"10.5555/{number}"})
    for number, record in enumerate(records[:papers]):
        pages = [[line() for _ in range(LINES)] for _ in range(PAGES)]
        pages[0][:2] = record["TI"], f"doi:{record['DO']}"
        (folder / f"{number}.pdf").write_bytes(pdf(*map("\n".join, pages)))
        for own in range(CLAIMS_EACH):
            true = chance.choice(pages[1 + own % (PAGES - 1)])
            evidence = [true, true, true, f"{true[:-4]}999.", line()][own % 5]
            source = record["DO"] if own % 2 else f"{number}.pdf"
            claims.append([f"c{number}-{own}", "A claim", evidence, source])
    (folder / "search.ris").write_text(ris(*records))
    with (folder / "claims.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["item", "text", "evidence", "source"], *claims])
    return [folder / f"{number}.pdf" for number in range(papers)]


def attaching(url, name, folder, papers, claims_first):
    paths, claims = write_papers(folder, papers), (folder / "claims.csv",)
    with Ledger(url, name, by="benchmark") as ledger:
        ledger.import_files(folder / "search.ris")
        steps = [("import_files", claims, {"rubric": "evidence"}), ("attach", paths, {})]
        times = {
            method: alone(url, name, method, *arguments, **options)[0]
            for method, arguments, options in (steps if claims_first else steps[::-1])
        }
        expected = {"found": 15 * papers, "near": 5 * papers, "not_found": 5 * papers}
        assert ledger.documents().quotations == expected | {"unchecked": 0}
    return times["attach"] if claims_first else sum(times.values())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rounds", type=int, default=3)
    options, table = parser.parse_args(), Table()
    with scratch_server() as (folder, url):
        for turn in range(options.rounds):
            for job, first in (("Attach, after the claims", True), ("Attach, then import", False)):
                name = f"of-{turn}-{first:d}"
                small, large = (attaching(url, f"{name}-{n}", folder, n, first) for n in (20, 200))
                table.add(job, f"{large:.1f} s", f"{small:.1f} s", large / small, most=12)
            with Ledger(url, f"{name}-200", by="rater") as ledger:
                jobs = [
                    lambda n, first=first: ledger.rate(
                        f"10.5555/{first + n}", {"decision": "include"}, rubric="screening"
                    )
                    for first in (0, 200)
                ]
                table.add("Rate a paper with a text", *milliseconds(*in_turn(*jobs)), most=1.2)
    table.finish()


if __name__ == "__main__":
    main()
