"""The facts of all the items of one stage, added up. `item_facts.py` makes each item's."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import orjson

from verdict_ledger.domain.record import Record
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import Joined, Store
from verdict_ledger.projections.write_up.item_facts import WITH_DETAIL, Fact

# Reads the events at some positions of the log.
EventsAt = Callable[[list[int]], list[Record[Any]]]


class StageFacts:
    """Both tables go by a fact's kind, and then by the rest of the fact."""

    def __init__(self, store: Store, rubric: str) -> None:
        self.counts: defaultdict[str, Counter[Fact]] = defaultdict(Counter)
        self.details: defaultdict[str, dict[Fact, list[Any]]] = defaultdict(dict)
        groups = store.tally(CARDS, ("facts", Joined("fact_details")), {"rubric": rubric})
        for (facts, details), count in groups.items():
            # One list of details for each item, turned into one for each fact.
            columns = zip(*orjson.loads(f"[{details or ''}]"), strict=True)
            for kind, *rest in orjson.loads(facts):
                self.counts[kind][tuple(rest)] += count
                if kind in WITH_DETAIL:
                    self.details[kind].setdefault(tuple(rest), []).extend(next(columns))

    def total(self, kind: str) -> int:
        return self.counts[kind].total()

    def approved(self) -> int:
        return sum(count for fact, count in self.counts["item"].items() if fact[0] == "approved")

    def raters(self) -> set[str]:
        """Everyone who has given scores, retracted or not."""
        judges = {name for name, version in self.counts["judge"] if version}
        return judges | {fact[0] for kind in ("person", "heard") for fact in self.counts[kind]}


def item_fact_in(facts: str) -> Fact:
    """Of one row's packed facts, the one that gives its status and how it came."""
    return next(tuple(rest) for kind, *rest in orjson.loads(facts) if kind == "item")
