"""A simulated team that needs two votes on each paper may give at most 2% more than that.

Every rater always has a task open, and works at a pace of their own by a simulated clock. They skip
one task in 50. One in 200 they leave open for an hour, so that its hold runs out, and then rate.
"""

import heapq
import random
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from verdict_ledger import Ledger, Submit
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.rubrics.parsing import parse_rubric

RATERS, PAPERS, VOTES = 12, 2_000, 2
LIMIT = 0.02
SKIPS, BREAKS = 1 / 50, 1 / 200


class Clock:
    def __init__(self) -> None:
        self.now = datetime(2026, 1, 1, tzinfo=UTC)

    def __call__(self) -> datetime:
        return self.now


def simulate(ledger: Ledger, clock: Clock, papers: int, seed: int = 1) -> list[int]:
    """How many ratings each paper has once nobody is offered anything."""
    ledger.adopt(parse_rubric(template_text("screening")), reason="A simulation")
    ledger.record(
        Submit(rubric="screening", item=f"p{n}", content=Paper(f"Synthetic {n}").as_content())
        for n in range(papers)
    )
    chance = random.Random(seed)
    seconds = {f"r{n}": chance.uniform(20, 120) for n in range(RATERS)}
    open_tasks: list[tuple[datetime, str, str]] = []

    def take(name: str, after: str | None) -> None:
        if task := ledger.acting_as(name).next_task(after=after, needed_only=True):
            took = chance.expovariate(1 / seconds[name]) + 3600 * (chance.random() < BREAKS)
            heapq.heappush(open_tasks, (clock.now + timedelta(seconds=took), name, task.item))

    for name in seconds:
        take(name, None)
    while open_tasks:
        clock.now, name, item = heapq.heappop(open_tasks)
        if chance.random() >= SKIPS:
            vote = "include" if chance.random() < 0.1 else "exclude"
            ledger.acting_as(name).rate(item, {"decision": vote})
        take(name, item)
    return [len(card.ratings) for card in ledger.cards(limit=papers)]


def main() -> int:
    clock = Clock()
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        with Ledger(folder / "db", by="lead", clock=clock) as ledger:
            counts = simulate(ledger, clock, PAPERS)
    excess, short = sum(counts) / (PAPERS * VOTES) - 1, sum(n < VOTES for n in counts)
    print(f"{sum(counts):,} ratings for {PAPERS * VOTES:,} needed: {excess:.2%} more")
    print(f"{short:,} of {len(counts):,} papers lack a vote")
    return int(excess > LIMIT or short > 0)


if __name__ == "__main__":
    sys.exit(main())
