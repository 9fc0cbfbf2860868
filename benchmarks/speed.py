"""The product beside its baselines, on one server in one run: python -m benchmarks.speed

It exits 1 if a ratio is missed. `--sizes 10000 100000 --rounds 1` gives a quick run.
"""

import argparse
import multiprocessing
import os
import re
import subprocess
import sys
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median, median_low

from tabulate import tabulate

from benchmarks import stock
from benchmarks.workload import read_ratings, scratch_server, seconds, write_ratings
from verdict_ledger import Ledger
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.cli.gc_tuning import collect_less_often
from verdict_ledger.domain.rubrics.scoring import Scorer

CALLS = 100


def _run(url, name, method, arguments, options):
    collect_less_often()
    with Ledger(url, name, by="benchmark") as ledger:
        ledger.position()
        taken = seconds(partial(getattr(ledger, method), *arguments, **options))
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return taken, int(peak[1]) * 1024 / 1e6


def alone(url, name, method, *arguments, **options):
    """Seconds and peak megabytes, in a new process with nothing cached."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_run, (url, name, method, arguments, options))


def in_turn(*jobs, calls=CALLS):
    """Each job's median seconds. They alternate, so that noise falls on all alike."""
    times = [[seconds(partial(job, turn)) for job in jobs] for turn in range(calls)]
    return [median(column) for column in zip(*times, strict=True)]


class Table:
    def __init__(self):
        self.rounds = defaultdict(list)
        self.targets = {}

    def add(self, job, ours, baseline, ratio, least=None, most=None):
        self.rounds[job].append((ratio, ours, baseline))
        self.targets[job] = least, most
        print(job, ours, baseline, f"{ratio:.2f}", sep=" | ", file=sys.stderr)

    def rows(self):
        """For each job, the round with the median ratio."""
        for job, rounds in self.rounds.items():
            (ratio, ours, baseline), (least, most) = median_low(rounds), self.targets[job]
            target = f"at least {least}" if least else f"at most {most:.3g}" if most else ""
            missed = ratio < (least or 0) or ratio > (most or ratio)
            spread = f"{min(rounds)[0]:.2f} to {max(rounds)[0]:.2f}"
            yield job, ours, baseline, f"{ratio:.2f}", spread, target + " MISSED" * missed


def bulk_jobs(table, folder, url, size):
    path, name, label = write_ratings(folder / f"{size}.csv", size), f"size{size}", f"at {size:,}"
    with stock.application(url, f"Stock{size}") as app, Ledger(url, name, by="late") as ledger:
        theirs = seconds(partial(stock.import_batched, app, path))
        jobs = {"import": alone(url, name, "import_files", path, rubric="evidence")}
        ours, copy = jobs["import"][0], seconds(partial(stock.raw_copy, url, path, f"raw{size}"))
        for job, baseline, least in (("stock save", theirs, 1.5), ("raw COPY", copy, None)):
            rates = (f"{size / taken:,.0f}/s" for taken in (ours, baseline))
            table.add(f"Import {label}, against {job}", *rates, baseline / ours, least)

        jobs |= {job: alone(url, name, job) for job in ("rebuild", "verify")}
        jobs["backup"] = alone(url, name, "backup", folder / f"{name}.backup")
        rebuild, runner = jobs["rebuild"][0], stock.project(url, app, 5_000)
        table.add(
            f"`rebuild` {label}",
            f"{size / rebuild:,.0f}/s",
            f"{runner:,.0f}/s",
            size / rebuild / runner,
            25,
        )

        rubric = ledger.rubric("evidence").definition
        stricter = rubric.model_copy(update={"approve": rubric.approve | {"composite": 3.3}})
        replay, _ = alone(url, name, "replay", stricter)
        table.add(
            f"`replay` {label}", f"{replay:.1f} s", f"{rebuild:.1f} s", replay / rebuild, most=1 / 3
        )

        ours, theirs = in_turn(
            lambda _: ledger.agreement("evidence", dimension="rigor_score"),
            lambda _: stock.kappas(path, "rigor_score"),
            calls=5,
        )
        table.add(f"`agreement` {label}", *milliseconds(ours, theirs), most=1)

        sample = [scores for _, _, scores in islice(read_ratings(path), CALLS * 3)]
        ours, theirs = in_turn(
            lambda n: ledger.rate(f"claim-{n}", sample[n * 3 % len(sample)], rubric="evidence"),
            lambda n: stock.rate(app, f"claim-{n}", "late", sample[n * 3 % len(sample)]),
            calls=CALLS * 3,
        )
        table.add(f"One `rate` {label}", *milliseconds(ours, theirs), most=2.5)
    return jobs


def milliseconds(ours, theirs):
    return f"{ours * 1000:.1f} ms", f"{theirs * 1000:.1f} ms", ours / theirs


def queries(table, url, sizes):
    def earlier(ledger, item):
        return ledger.why(item, as_of=ledger.card(item).position)

    with Ledger(url, f"size{sizes[0]}") as small, Ledger(url, f"size{sizes[1]}") as large:
        for name, query in {
            "why": Ledger.why,
            "card": Ledger.card,
            "drift": lambda ledger, _: ledger.drift(),
            "queue": lambda ledger, _: ledger.queue(),
            "receipt": Ledger.receipt,
            "why --as-of": earlier,
        }.items():
            jobs = (
                lambda n, on=on, ask=query: ask(on, f"claim-{CALLS * 3 + n}")
                for on in (large, small)
            )
            table.add(f"`{name}`, large against small", *milliseconds(*in_turn(*jobs)), most=1.5)


def crowds(table, folder, url, size):
    each = []
    for ratings in (size, size * 3):
        path = write_ratings(folder / "crowd.csv", ratings, per_item=30, raters=100)
        each.append(
            alone(url, f"crowd{ratings}", "import_files", path, rubric="evidence")[0] / ratings
        )
    costs = (f"{cost * 1e6:.0f} µs" for cost in reversed(each))
    table.add(
        f"100 raters, 30 an item: a rating at {size * 3:,} against {size:,}",
        *costs,
        each[1] / each[0],
        most=1.5,
    )


def one_round(table, sizes):
    with scratch_server() as (folder, url):
        os.environ["VLEDGER_KEYS"] = str(folder / "keys")
        small, large = (bulk_jobs(table, folder, url, size) for size in sizes)
        for job, (taken, memory) in large.items():
            name = f"`{job}`, large against small"
            table.add(
                name, f"{taken:.1f} s", f"{small[job][0]:.1f} s", taken / small[job][0], most=12
            )
            table.add(f"`{job}`, peak memory", f"{memory:.0f} MB", "500 MB", memory / 500, most=1)
        queries(table, url, sizes)
        crowds(table, folder, url, sizes[0])
        sample = [
            scores for _, _, scores in islice(read_ratings(folder / f"{sizes[0]}.csv"), CALLS)
        ]
    [cold] = in_turn(lambda n: Scorer(builtin_rubrics()["evidence"]).assess(sample[n]))
    table.add("Scoring a claim, nothing cached", *milliseconds(cold, 0.01), most=1)
    commands = (
        [Path(sys.executable).with_name("vledger"), "--help"],
        [sys.executable, "-c", "import click"],
    )
    jobs = (
        lambda _, words=words: subprocess.run(words, capture_output=True, check=True)
        for words in commands
    )
    table.add("`vledger --help`", *milliseconds(*in_turn(*jobs, calls=30)), most=2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--rounds", type=int, default=3)
    options, table = parser.parse_args(), Table()
    for _ in range(options.rounds):
        one_round(table, options.sizes)
    rows, headings = list(table.rows()), ["Job", "Ours", "Baseline", "Ratio", "Range", "Target"]
    print(tabulate(rows, headings, "github", disable_numparse=True))
    sys.exit(any("MISSED" in row[-1] for row in rows))


if __name__ == "__main__":
    main()
