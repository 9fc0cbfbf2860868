"""The facts of all the items of one stage, added up. `item_facts.py` makes each item's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple

import orjson

from verdict_ledger.domain.record import Record
from verdict_ledger.domain.reporting import means_not_retrieved
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import Joined, Store
from verdict_ledger.projections.write_up.item_facts import WITH_DETAIL, Fact

# Reads the events at some positions of the log.
EventsAt = Callable[[list[int]], list[Record[Any]]]
# Items that have the same facts: those facts, and each item's list of details.
_Group = tuple[list[list[Any]], list[list[Any]]]


class Course(NamedTuple):
    """How an item came to a stage, and what became of it there. Many items share one."""

    status: Status
    searches: tuple[str, ...]
    advanced_from: tuple[str, ...]
    # Why it was rejected. There are several if its raters never settled on one.
    reasons: tuple[str, ...]
    by_models: bool

    @property
    def not_retrieved(self) -> bool:
        return len(self.reasons) == 1 and means_not_retrieved(self.reasons[0])


class StageFacts:
    """`counts` and `details` are keyed by a fact's kind, and then by the rest of the fact."""

    def __init__(self, groups: Iterable[_Group]) -> None:
        self._groups = list(groups)
        self.counts: defaultdict[str, Counter[Fact]] = defaultdict(Counter)
        self.details: defaultdict[str, dict[Fact, list[Any]]] = defaultdict(dict)
        # For each item's id, its course.
        self.courses: dict[str, Course] = {}
        for facts, details in self._groups:
            # One list of details for each item, turned into one for each fact.
            columns = zip(*details, strict=True)
            for kind, *rest in facts:
                self.counts[kind][tuple(rest)] += len(details)
                if kind in WITH_DETAIL:
                    self.details[kind].setdefault(tuple(rest), []).extend(next(columns))
            self.courses |= dict.fromkeys(
                (item_details[0][0] for item_details in details), _course(facts)
            )

    def items(self) -> Iterator[list[Any]]:
        """Each item's id, first position, position of its latest rating, and study."""
        return (item_details[0] for _, details in self._groups for item_details in details)

    def without(self, items: Collection[str]) -> "StageFacts":
        kept = (
            (f, [item_details for item_details in each if item_details[0][0] not in items])
            for f, each in self._groups
        )
        return StageFacts(group for group in kept if group[1]) if items else self

    def total(self, kind: str) -> int:
        return self.counts[kind].total()

    def raters(self) -> set[str]:
        """Everyone who has given scores, retracted or not."""
        judges = {name for name, version in self.counts["judge"] if version}
        return judges | {fact[0] for kind in ("person", "heard") for fact in self.counts[kind]}

    def judges(self) -> set[str]:
        return {judge for trial, judge, *_ in self.counts["ruling"] if not trial}


def read_facts(store: Store, rubric: str) -> StageFacts:
    groups = store.tally(CARDS, ("facts", Joined("fact_details")), {"rubric": rubric})
    joined: defaultdict[str, list[str]] = defaultdict(list)
    # A store that joins nothing gives a group for each row.
    for facts, details in groups:
        joined[facts].append(details)
    return StageFacts(
        (orjson.loads(facts), orjson.loads(f"[{','.join(details)}]"))
        for facts, details in joined.items()
    )


def _course(facts: list[list[Any]]) -> Course:
    def given(kind: str) -> tuple[Any, ...]:
        return tuple(value for fact in facts if fact[0] == kind for value in fact[1:])

    status, *advanced_from = given("item")
    return Course(
        status, given("found"), tuple(advanced_from), given("reasons"), bool(given("by_models"))
    )
