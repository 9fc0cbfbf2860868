"""The rate and why pages under 20 raters at once, and during an import: python -m benchmarks.web"""

import html
import multiprocessing
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from statistics import median

import httpx

from benchmarks.measuring import Table, milliseconds
from benchmarks.workload import DIMENSIONS, scratch_server, write_ratings
from verdict_ledger import Content, Ledger, Submit

RATERS, ITEMS_EACH, SIZES = 20, 25, (10_000, 100_000)


def rate_some(address, token, items=ITEMS_EACH):
    """Seconds for each page. Any failure raises."""
    times = {"rate page": [], "saving": [], "why page": []}
    with httpx.Client(base_url=address, timeout=60) as client:
        client.get("/sign-in", params={"token": token})
        path = "/rate?rubric=evidence"
        for _ in range(items):
            page = client.get(path, follow_redirects=True).raise_for_status()
            action = html.unescape(re.search(r'action="(/rate.*?)"', page.text)[1])
            hidden = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text)
            form = {name: html.unescape(value) for name, value in hidden}
            saved = client.post(action, data=form | {f"score.{name}": 1 for name in DIMENSIONS})
            assert saved.status_code == 303, saved.text
            why = client.get(action.replace("/rate", "/why")).raise_for_status()
            for seconds, reply in zip(times.values(), (page, saved, why), strict=True):
                seconds.append(sum(r.elapsed.total_seconds() for r in (*reply.history, reply)))
            path = saved.headers["location"]
    return times


def rate_together(address, tokens, items=ITEMS_EACH):
    with ThreadPoolExecutor(len(tokens)) as pool:
        runs = list(pool.map(lambda token: rate_some(address, token, items), tokens))
    return {name: sorted(t for run in runs for t in run[name]) for name in runs[0]}


def import_more(url, name, path, batches):
    """Its items are under another rubric, so that nobody is offered them."""
    with Ledger(url, name, by="importer") as ledger:
        rubric = ledger.rubric("evidence").definition.model_copy(update={"name": "other"})
        ledger.adopt(rubric, reason="For the import")
        ledger.import_files(path, rubric="other", progress=lambda *_: batches.put(time.monotonic()))


def during_import(folder, url, name, address, tokens):
    """The seconds of one batch with nobody rating, then the times of one rater, and of all."""
    context = multiprocessing.get_context("spawn")
    path, batches = write_ratings(folder / "more.csv", 500_000), context.Queue()
    importer = context.Process(target=import_more, args=(url, name, path, batches))
    importer.start()
    try:
        ends = [batches.get(timeout=120) for _ in range(8)]
        times = rate_together(address, tokens[:1]), rate_together(address, tokens, 10)
        assert importer.is_alive()
    finally:
        importer.kill()
        importer.join()
    return median(b - a for a, b in pairwise(ends)), *times


@contextmanager
def serving(folder, url, size):
    with Ledger(url, f"size{size}", by="benchmark") as ledger:
        ledger.import_files(write_ratings(folder / "ratings.csv", size), rubric="evidence")
        # Raters are offered only items that still need a rating.
        ledger.record(
            Submit(
                rubric="evidence", item=f"open-{n}", content=Content(text=f"Synthetic claim {n}")
            )
            for n in range(2 * RATERS * ITEMS_EACH)
        )
        tokens = [ledger.add_user(f"web-{n}").token for n in range(RATERS)]
        command = [sys.executable, "-m", "verdict_ledger", "--db", url, "--ledger", ledger.name]
        with subprocess.Popen([*command, "serve", "--port=0"], stdout=subprocess.PIPE) as server:
            try:
                yield re.search(rb"http://[\d.]+:\d+", server.stdout.readline())[0].decode(), tokens
            finally:
                server.terminate()
        assert ledger.verify().ok


def main():
    table = Table()
    with scratch_server() as (folder, url):
        with serving(folder, url, SIZES[0]) as (address, tokens):
            small = rate_together(address, tokens)
        with serving(folder, url, SIZES[1]) as (address, tokens):
            one, large = rate_together(address, tokens[:1]), rate_together(address, tokens)
            batch, *during = during_import(folder, url, f"size{SIZES[1]}", address, tokens)
    for name in small:
        times = milliseconds(median(large[name]), median(small[name]))
        table.add(f"{name}, large against small", *times, most=1.5)
    times = milliseconds(median(large["saving"]), median(one["saving"]))
    table.add(f"saving, {RATERS} raters against one", *times, most=RATERS)
    for who, busy, calm in zip(
        ("one rater", f"{RATERS} raters"), during, (one, large), strict=True
    ):
        for which, of in (("median", median), ("slowest", max)):
            times = milliseconds(of(busy["saving"]), batch + of(calm["saving"]))
            job = f"{which} save during an import, {who}, against a batch and a save"
            table.add(job, *times, most=1 if of is median else None)
    table.finish()


if __name__ == "__main__":
    main()
