"""Timing jobs beside their baselines, and the table that reports them."""

import multiprocessing
import os
import re
import sys
import threading
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median, median_low

from tabulate import tabulate

from benchmarks.workload import seconds
from verdict_ledger import Ledger
from verdict_ledger.adapters.gc_tuning import collect_less_often

CALLS = 100


def _megabytes(process, field):
    with suppress(OSError, TypeError):
        status = Path(f"/proc/{process}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) * 1024 / 1e6
    return 0


def _run(url, name, method, arguments, options, workers, then):
    if workers is not None:
        os.environ["VLEDGER_WORKERS"] = str(workers)
    collect_less_often()
    own, done, peaks = os.getpid(), threading.Event(), [0]

    def watch():
        while not done.wait(0.1):
            children = Path(f"/proc/{own}/task/{own}/children").read_text().split()
            peaks.append(sum(_megabytes(process, "VmRSS") for process in (own, *children)))

    threading.Thread(target=watch, daemon=True).start()
    with Ledger(url, name, by="benchmark") as ledger:
        ledger.position()
        taken = seconds(partial(getattr(ledger, method), *arguments, **options))
        taken += seconds(getattr(ledger, then)) if then else 0
    done.set()
    return taken, max(*peaks, _megabytes(own, "VmHWM"))


def alone(url, name, method, *arguments, workers=None, then=None, **options):
    """Seconds, and peak megabytes with its workers, in a new process with nothing cached.

    `then` names a second method to time, such as `drift`, which catches the monitors up.
    """
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_run, (url, name, method, arguments, options, workers, then))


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

    def finish(self):
        """Print it, and exit 1 if a target was missed."""
        rows, headings = list(self.rows()), ["Job", "Ours", "Baseline", "Ratio", "Range", "Target"]
        print(tabulate(rows, headings, "github", disable_numparse=True))
        sys.exit(any("MISSED" in row[-1] for row in rows))


def milliseconds(ours, theirs):
    return f"{ours * 1000:.1f} ms", f"{theirs * 1000:.1f} ms", ours / theirs
