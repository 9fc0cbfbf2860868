"""A synthetic review in two stages, made through the public methods alone.

So an earlier release can run this file too: `python benchmarks/review.py URL NAME SEARCH` makes
the review, and then times one call of `methods` for each line of standard input.
"""

import json
import random
import re
import sys
import time
from pathlib import Path

from verdict_ledger import Ledger, Rate, Reconcile
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.domain.rubrics.parsing import parse_rubric

REASONS = ("wrong population", "wrong outcome", "wrong design")


def write_search(path, papers):
    """Records with abstracts of about 1,200 characters."""
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5_000)]
    abstracts = [" ".join(chance.choices(words, k=185)) for _ in range(500)]
    with path.open("w") as file:
        for n in range(papers):
            title, abstract = " ".join(chance.choices(words, k=12)), chance.choice(abstracts)
            file.write(f"TY  - JOUR\nTI  - {title}\nDO  - 10.5555/synthetic.{n}\n")
            file.write(f"AB  - {abstract}\nER  - \n\n")
    return path


class Review:
    """One paper in twenty is relevant, and a rater takes one paper in 25 for the other kind."""

    def __init__(self, ledger, search):
        self.ledger, self.tokens, self.chance = ledger, {}, random.Random(2)
        for name in ("screening", "full-text"):
            ledger.adopt(parse_rubric(template_text(name)), reason="A benchmark")
        ledger.import_files(search, rubric="screening")
        self.papers = re.findall(r"^DO  - (.*)", search.read_text(), re.MULTILINE)
        self.relevant = {paper for paper in self.papers if self.chance.random() < 0.05}
        # For each paper, the raters whom `screen` has had rate it, and whether they included it.
        self.votes = {paper: {} for paper in self.papers}

    def add_raters(self, *names):
        self.tokens |= {name: self.ledger.add_user(name).token for name in names}

    def screen(self, rater, start, end):
        """Have a rater screen the papers between two percentages, as if in the web app."""
        papers = self.papers[len(self.papers) * start // 100 : len(self.papers) * end // 100]
        for paper in papers:
            self.votes[paper][rater] = (paper in self.relevant) != (self.chance.random() < 0.04)
        self._rate("screening", rater, {p: _decision(self.votes[p][rater]) for p in papers})

    def complete(self):
        """Ann and Bob screen everything and read the full texts. A third person reconciles."""
        self.add_raters("ann", "bob")
        for rater in self.tokens:
            self.screen(rater, 0, 100)
        disputed = [paper for paper, votes in self.votes.items() if len({*votes.values()}) > 1]
        self.ledger.acting_as("cy", "web").record(
            Reconcile(
                rubric="screening", item=p, reason="Talked", scores=_decision(p in self.relevant)
            )
            for p in disputed
        )
        self.ledger.advance("full-text")
        passed = self.ledger.cards(rubric="full-text", limit=len(self.papers))
        reasons = {card.item: self.chance.choice([None, *REASONS]) for card in passed}
        for rater in self.tokens:
            self._rate("full-text", rater, {p: _decision(not r, r) for p, r in reasons.items()})

    def _rate(self, rubric, rater, scores):
        commands = [Rate(rubric=rubric, item=p, rater=rater, scores=s) for p, s in scores.items()]
        for start in range(0, len(commands), 2_000):
            self.ledger.acting_as(rater, "web").record(commands[start : start + 2_000])


def _decision(include, reason=None):
    return {"decision": "include" if include else "exclude"} | (
        {"reason": reason} if reason else {}
    )


def main():
    url, name, search = sys.argv[1:]
    with Ledger(url, name, by="benchmark") as ledger:
        Review(ledger, Path(search)).complete()
        print("ready", flush=True)
        for _ in sys.stdin:
            start = time.perf_counter()
            stages = ledger.methods().stages
            seconds = time.perf_counter() - start
            counts = [(s.items, s.approved, s.reasons, s.conduct.conflicts.items) for s in stages]
            print(json.dumps([seconds, counts]), flush=True)


if __name__ == "__main__":
    main()
