"""The product beside its baselines, on one server in one run: python -m benchmarks.speed

It exits 1 if a ratio is missed. `--sizes 10000 100000 --rounds 1` gives a quick run.
"""

import argparse
import compileall
import os
import subprocess
import sys
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks import stock
from benchmarks.measuring import CALLS, Table, alone, in_turn, milliseconds
from benchmarks.workload import (
    REVIEW,
    adopt_review_rubric,
    read_ratings,
    scratch_server,
    seconds,
    write_ratings,
    write_review,
)
from verdict_ledger import Ledger
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.domain.rubrics.scoring import Scorer

# The stock runner's rate wanders, so it is taken over many seconds.
RUNNER_EVENTS = 30_000
# A million, with their abstracts, would be over the limit on a file's size.
REVIEW_RATINGS = 100_000
# The least ratios for bulk jobs. A smaller job than this is mostly start-up, so it has no target.
TARGETS_FROM = 100_000
TARGETS = {"import": 0.8, "rebuild": 25, "rebuild's workers": 1.4}
REVIEW_TARGETS = {"import": 0.5, "rebuild's workers": 1.4}


def against_stock(table, url, app, name, path, size, label, targets, **options):
    """Import and rebuild. It returns the seconds and megabytes of those and of `verify`."""

    def rates(job, ours, theirs, target=None):
        least = targets.get(target) if size >= TARGETS_FROM else None
        table.add(job, f"{size / ours:,.0f}/s", f"{size / theirs:,.0f}/s", theirs / ours, least)

    theirs = seconds(partial(stock.import_batched, app, path))
    jobs = {"import": alone(url, name, "import_files", path, then="drift", **options)}
    rates(f"Import {label}", jobs["import"][0], theirs, "import")
    copy = seconds(partial(stock.raw_copy, url, path, f"raw_{name}"))
    rates(f"Import {label}, against raw COPY", jobs["import"][0], copy)
    for job in ("rebuild", "verify"):
        jobs[job], (single, _) = alone(url, name, job), alone(url, name, job, workers=0)
        rates(f"`{job}` {label}, against no workers", jobs[job][0], single, f"{job}'s workers")
    runner = stock.project(url, app, min(size, RUNNER_EVENTS))
    rates(f"`rebuild` {label}", jobs["rebuild"][0], size / runner, "rebuild")
    return jobs


def review(table, folder, url, size):
    path = write_review(folder / "review.csv", size)
    with Ledger(url, "review", by="benchmark") as ledger:
        adopt_review_rubric(ledger)
    with stock.application(url, "StockReview") as app:
        jobs = against_stock(
            table, url, app, "review", path, size, "of the review", REVIEW_TARGETS, **REVIEW
        )
    for job, (_, memory) in jobs.items():
        table.add(
            f"`{job}` of the review, peak", f"{memory:.0f} MB", "500 MB", memory / 500, most=1
        )


def bulk_jobs(table, folder, url, size):
    path, name, label = write_ratings(folder / f"{size}.csv", size), f"size{size}", f"at {size:,}"
    with stock.application(url, f"Stock{size}") as app, Ledger(url, name, by="late") as ledger:
        jobs = against_stock(table, url, app, name, path, size, label, TARGETS, rubric="evidence")
        jobs["backup"] = alone(url, name, "backup", folder / f"{name}.backup")
        rebuild = jobs["rebuild"][0]

        rubric = ledger.rubric("evidence").definition
        stricter = rubric.model_copy(update={"approve": rubric.approve | {"composite": 3.3}})
        replay, _ = alone(url, name, "replay", stricter)
        table.add(
            f"`replay` {label}",
            f"{replay:.1f} s",
            f"{rebuild:.1f} s",
            replay / rebuild,
            most=1 / 3 if size >= TARGETS_FROM else None,
        )

        ours, theirs = in_turn(
            lambda _: ledger.agreement("evidence", dimension="rigor_score"),
            lambda _: stock.kappas(path, "rigor_score"),
            calls=5,
        )
        table.add(f"`agreement` {label}", *milliseconds(ours, theirs), most=1)

        # Only a private server's ledger, which is opened by its folder, prepares its statements.
        with Ledger(folder / "server", name, by="early") as private:
            one_rating(table, f"One `rate` {label}", private, app, path)
        one_rating(table, f"One `rate` {label}, by URL", ledger, app, path)
    return jobs


def one_rating(table, job, ledger, app, path):
    sample = [scores for _, _, scores, _ in islice(read_ratings(path), CALLS * 9)]
    ours, theirs = in_turn(
        lambda n: ledger.rate(f"claim-{n}", sample[n * 3], rubric="evidence"),
        lambda n: stock.rate(app, f"claim-{n}", ledger.by, sample[n * 3]),
        calls=CALLS * 3,
    )
    table.add(job, *milliseconds(ours, theirs), most=2.5)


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
        review(table, folder, url, min(sizes[1], REVIEW_RATINGS))
        crowds(table, folder, url, sizes[0])
        sample = [
            scores for _, _, scores, _ in islice(read_ratings(folder / f"{sizes[0]}.csv"), CALLS)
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
    # As pip does on installing. Otherwise each worker might compile the source again.
    for layer in ("adapters", "cli", "domain", "projections", "verdict_ledger"):
        compileall.compile_dir(Path(__file__).parent.parent / layer, quiet=1)
    for _ in range(options.rounds):
        one_round(table, options.sizes)
    table.finish()


if __name__ == "__main__":
    main()
