"""The memory that a large search takes to import: python -m benchmarks.citations

It exits 1 if an import's process, the database apart, peaks at 500 MB or more.
"""

import argparse
import random
import subprocess
import sys
import textwrap

from tabulate import tabulate

from benchmarks.workload import scratch_server

MOST_MB = 500
IMPORT = """
import resource, sys, time
from verdict_ledger import Ledger
with Ledger(sys.argv[1], sys.argv[2], by="benchmark") as ledger:
    start = time.perf_counter()
    items = ledger.import_files(sys.argv[3]).items
    seconds = time.perf_counter() - start
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
print(items.recorded, items.duplicates, round(seconds), round(peak))
"""
# Each format's tags for a title, an abstract, an author, a DOI and what is not read.
TAGS = {"ris": ("TI", "AB", "AU", "DO", "AD"), "nbib": ("TI", "AB", "FAU", "LID", "AD")}


def write_search(path, count):
    """Synthetic records of about 4 kB. Each abstract has a character outside Latin-1."""
    chance, kind = random.Random(1), path.suffix[1:]
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5_000)]
    title, abstract, author, doi, other = TAGS[kind]

    def line(tag, length, start=""):
        text = start + " ".join(chance.choices(words, k=length))
        if kind == "nbib":
            text = "\n      ".join(textwrap.wrap(text, 80))
        return f"{tag:4}- {text}\n"

    bodies = [
        line(abstract, 250, "p ≤ 0.05 ")
        + "".join(line(author, 2) + line(other, 50) for _ in range(6))
        for _ in range(500)
    ]
    with path.open("w", encoding="utf-8") as file:
        for n in range(count):
            file.write("TY  - JOUR\n" if kind == "ris" else f"PMID- {n + 1}\n")
            file.write(line(title, 14) + f"{doi:4}- 10.5555/synthetic.{n}")
            file.write(" [doi]" * (kind == "nbib") + "\n" + chance.choice(bodies))
            file.write("ER  - \n\n" if kind == "ris" else "SO  - Synthetic\n\n")
    return path


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--records", type=int, default=50_000)
    parser.add_argument("--format", choices=TAGS, action="append")
    options, rows = parser.parse_args(), []
    with scratch_server() as (folder, url):
        for kind in options.format or TAGS:
            path = write_search(folder / f"search.{kind}", options.records)
            command = [sys.executable, "-c", IMPORT, url, kind, path]
            output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
            rows.append([kind, round(path.stat().st_size / 1e6), *map(int, output.split())])
    print(
        tabulate(rows, ["Format", "File MB", "Items", "Duplicates", "Seconds", "Peak MB"], "github")
    )
    sys.exit(any(row[-1] >= MOST_MB or row[2] != options.records for row in rows))


if __name__ == "__main__":
    main()
