"""What a review's raters and its lead wait for: python -m benchmarks.clicks

A click is a signed-in rater saving a rating in the web app, and getting the next Rate page.
It exits 1 if a ratio is missed. `--before DIR` compares `methods` with a checkout of 8c9058f.
"""

import argparse
import html
import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import psycopg

from benchmarks import review as review_script
from benchmarks.measuring import Table, in_turn, milliseconds
from benchmarks.review import Review, write_search
from benchmarks.workload import scratch_server
from verdict_ledger import Ledger

MOST, MOST_FOR_METHODS, ROUNDS = 1.3, 0.2, 3
OTHERS = [f"rater-{number}" for number in range(10)]


class Rater:
    """Someone who is signed in, and has a Rate page open."""

    def __init__(self, client, token):
        self.client = client
        client.get("/sign-in", params={"token": token}, follow_redirects=False)
        self.page = client.get("/rate?rubric=screening").raise_for_status()

    def click(self, turn=None):
        action = html.unescape(re.search(r'action="(/rate.*?)"', self.page.text)[1])
        hidden = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', self.page.text)
        form = {name: html.unescape(value) for name, value in hidden}
        self.page = self.client.post(action, data=form | {"score.decision": "exclude"})
        assert "is recorded" in self.page.raise_for_status().text


@contextmanager
def serving(url, review):
    """A function that signs a rater of the review in, on a server of its own."""
    command = [sys.executable, "-m", "verdict_ledger", "--db", url, "--ledger", review.ledger.name]
    with ExitStack() as stack:
        server = subprocess.Popen([*command, "serve", "--port=0"], stdout=subprocess.PIPE)
        stack.enter_context(server)
        stack.callback(server.terminate)
        address = re.search(rb"http://[\d.]+:\d+", server.stdout.readline())[0].decode()
        client = partial(httpx.Client, base_url=address, timeout=60, follow_redirects=True)
        yield lambda name: Rater(stack.enter_context(client()), review.tokens[name])


def compare(table, job, sign_ins, name, clicks):
    """`sign_ins` are those of the larger ledger and of the smaller."""
    raters = [sign_in(name) for sign_in in sign_ins]
    for _ in range(ROUNDS):
        times = in_turn(*(rater.click for rater in raters), calls=clicks)
        table.add(f"A click, {job}", *milliseconds(*times), most=MOST)


def by_papers(table, stack, folder, url, options):
    reviews = []
    for papers in (options.papers, options.papers // 10):
        ledger = stack.enter_context(Ledger(url, f"papers{papers}", by="benchmark"))
        reviews.append(review := Review(ledger, write_search(folder / "search.ris", papers)))
        review.add_raters("ann", "bob", *OTHERS)
        review.screen("ann", 0, 65)
        review.screen("bob", 0, 5)
    sign_ins = [stack.enter_context(serving(url, review)) for review in reviews]

    def measure(situation, **raters):
        for name, who in raters.items():
            compare(
                table, f"ten times the papers, {situation}, {who}", sign_ins, name, options.clicks
            )

    measure("two raters, no statistics", ann="60% ahead", bob="behind")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("ANALYZE")
    measure("two raters", ann="60% ahead", bob="behind")
    for review in reviews:
        for number, name in enumerate(OTHERS):
            review.screen(name, 65 + number, 66 + number)
    measure("twelve raters", ann="60% ahead", bob="behind")


def add_versions(review, count):
    rubric = review.ledger.rubric("screening").definition
    for number in range(1, count):
        changed = rubric.model_copy(update={"description": f"Criteria, draft {number}"})
        review.ledger.adopt(changed, reason="A benchmark", from_now=True)


def add_cases(review, count):
    """Each ends in an instruction to the raters, which Ann has read."""
    review.ledger.seat("cy")
    member, ann = review.ledger.acting_as("cy"), review.ledger.acting_as("ann")
    for number in range(count):
        case = member.propose(None, "recalibrate", reason=f"Read criterion {number} again")
        member.vote(case.case, True)
        ann.acknowledge_instruction(case.case)


def add_users(review, count):
    for number in range(1, count):
        review.ledger.add_user(f"user-{number}")


def by_governance(table, stack, folder, url, options):
    search = write_search(folder / "search.ris", ROUNDS * options.clicks + 10)
    for what, add in (("versions", add_versions), ("cases", add_cases), ("users", add_users)):
        with ExitStack() as servers:
            sign_ins = []
            for count in (200, 20):
                ledger = stack.enter_context(Ledger(url, f"{what}{count}", by="benchmark"))
                review = Review(ledger, search)
                review.add_raters("ann")
                add(review, count)
                sign_ins.append(servers.enter_context(serving(url, review)))
            compare(table, f"200 {what} against 20", sign_ins, "ann", options.clicks)


def methods(table, stack, folder, url, options):
    """Each release makes the same review in a process of its own, and both do that at once."""
    search, processes = write_search(folder / "search.ris", options.papers), []
    for name, code in (("ours", Path(__file__).parents[1]), ("before", options.before.resolve())):
        command = [sys.executable, review_script.__file__, url, name, search]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(code)}, **pipes)
        processes.append(stack.enter_context(process))
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * 2
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("ANALYZE")

    def call(process):
        print(file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    for _ in range(ROUNDS):
        ours = [call(processes[0]) for _ in range(3)]
        seconds, counts = call(processes[1])
        assert ours[0][1] == counts
        times = milliseconds(median(taken for taken, _ in ours), seconds)
        table.add("`methods`, against the earlier release", *times, most=MOST_FOR_METHODS)


def main():
    parts = {"papers": by_papers, "governance": by_governance, "methods": methods}
    parser = argparse.ArgumentParser()
    parser.add_argument("--before", type=Path)
    parser.add_argument("--papers", type=int, default=50_000)
    parser.add_argument("--clicks", type=int, default=20, help="for each rater, in each round")
    parser.add_argument("--only", choices=parts, action="append")
    options, table = parser.parse_args(), Table()
    if "methods" in (options.only or ()) and not options.before:
        parser.error("methods needs --before")
    for name in options.only or list(parts)[: 3 if options.before else 2]:
        with scratch_server() as (folder, url), ExitStack() as stack:
            # The server must not take statistics at a moment of its own choosing.
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("ALTER SYSTEM SET autovacuum = off")
                connection.execute("SELECT pg_reload_conf()")
            parts[name](table, stack, folder, url, options)
    table.finish()


if __name__ == "__main__":
    main()
