"""Reporting progress while a job goes through many items."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from verdict_ledger.core.session import Progress
from verdict_ledger.core.view import ITEMS_AT_ONCE, LedgerView
from verdict_ledger.domain.decision import Decision, Rule, Sweep
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.state import Item


class ItemCounter:
    """Counts the items that a rule is applied to, and reports once for each batch of them."""

    def __init__(self, total: int, progress: Progress | None) -> None:
        self._done, self._total, self._progress = 0, total, progress

    def counting(self, rule: Rule) -> Rule:
        if not (progress := self._progress):
            return rule

        def counted_rule(item: Item) -> Iterable[ItemEvent]:
            self._done += 1
            if self._done % ITEMS_AT_ONCE == 0:
                progress(self._done, self._total)
            return rule(item)

        return counted_rule

    def counting_sweeps(self, decision: Decision) -> Decision:
        return [
            replace(part, rule=self.counting(part.rule)) if isinstance(part, Sweep) else part
            for part in decision
        ]

    def finish(self) -> None:
        """Report the total, which the count falls short of if a sweep skipped some items."""
        if self._progress:
            self._progress(self._total, self._total)


def items_with_progress(
    now: LedgerView, streams: list[str], progress: Progress | None
) -> Iterator[Item]:
    for start in range(0, len(streams), ITEMS_AT_ONCE):
        batch = streams[start : start + ITEMS_AT_ONCE]
        yield from now.items(batch)
        if progress:
            progress(start + len(batch), len(streams))
