"""The time and memory that a large search takes to import: python -m benchmarks.citations

It exits 1 if an import's process, the database apart, peaks at 500 MB or more, or if ten times the
records take more than 12 times as long.
"""

import argparse
import random
import subprocess
import sys
import textwrap

from tabulate import tabulate

from benchmarks.workload import scratch_server

MOST_MB, MOST_TIMES, FURTHER = 500, 12, 500
IMPORT = """
import resource, sys, time
from verdict_ledger import Ledger
with Ledger(sys.argv[1], sys.argv[2], by="benchmark") as ledger:
    start = time.perf_counter()
    items = ledger.import_files(sys.argv[3]).items
    seconds = time.perf_counter() - start
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
print(items.recorded, items.duplicates, round(seconds, 1), round(peak))
"""
# Each format's tags for a title, an abstract, an author, a DOI, a year, a volume and a page.
TAGS = {
    "ris": ("TI", "AB", "AU", "DO", "PY", "VL", "SP"),
    "nbib": ("TI", "AB", "FAU", "LID", "DP", "VI", "PG"),
}
KINDS = (*TAGS, "one-title")


def write_search(path, numbers, kind):
    """Synthetic records of about 4 kB. Every tenth is a duplicate that lacks the paper's ids."""
    chance, is_nbib = random.Random(1), kind == "nbib"
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5_000)]
    title, abstract, author, doi, year, volume, page = TAGS["nbib" if is_nbib else "ris"]

    def line(tag, length, start=""):
        text = start + " ".join(chance.choices(words, k=length))
        return f"{tag:4}- " + ("\n      ".join(textwrap.wrap(text, 80)) if is_nbib else text) + "\n"

    # Each abstract has a character outside Latin-1.
    bodies = [
        line(abstract, 250, "p ≤ 0.05 ")
        + "".join(line(author, 2) + line("AD", 50) for _ in range(6))
        for _ in range(500)
    ]
    with path.open("w", encoding="utf-8") as file:
        for n in numbers:
            chance.seed(paper := n - 5 if n % 10 == 9 else n)
            file.write(f"PMID- {paper + 1}\n" if is_nbib else "TY  - JOUR\n")
            same = "One title that every record of this file has"
            file.write(line(title, 0, same) if kind == "one-title" else line(title, 14))
            if paper == n:
                file.write(f"{doi:4}- 10.5555/synthetic.{n}" + " [doi]" * is_nbib + "\n")
            file.write(f"{year:4}- {chance.randrange(2000, 2026)}\n")
            file.write(f"{volume:4}- {paper // 500 + 1}\n{page:4}- {paper % 500 + 1}\n")
            file.write(chance.choice(bodies) + ("SO  - Synthetic\n\n" if is_nbib else "ER  - \n\n"))
    return path


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--records", type=int, default=50_000)
    parser.add_argument("--format", choices=KINDS, action="append")
    options, rows, missed = parser.parse_args(), [], False
    size = options.records
    with scratch_server() as (folder, url):
        for kind in options.format or KINDS:
            for ledger, numbers in [
                ("small", range(size // 10)),
                ("large", range(size)),
                ("large", range(size, size + FURTHER)),
            ]:
                path = write_search(folder / f"{len(rows)}.txt", numbers, kind)
                command = [sys.executable, "-c", IMPORT, url, f"{kind}-{ledger}", path]
                output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
                new, duplicates, seconds, peak = map(float, output.split())
                records = f"{len(numbers):,}" + " more" * bool(numbers.start)
                rows.append([kind, records, new, duplicates, seconds, peak])
                missed |= peak >= MOST_MB or duplicates != len(numbers) // 10
            missed |= rows[-2][4] > MOST_TIMES * rows[-3][4]
    print(
        tabulate(rows, ["File", "Records", "Papers", "Duplicates", "Seconds", "Peak MB"], "github")
    )
    sys.exit(missed)


if __name__ == "__main__":
    main()
