"""Withdrawing or retracting across many items, and reporting what changes or would change."""

from collections.abc import Iterator
from dataclasses import dataclass

from verdict_ledger.core.progress import Progress
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.decision import Rule, Sweep
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.rubrics.model import CardStatus, Status
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.projections.replay.preview import DryRunReplay, counts_of
from verdict_ledger.projections.replay.report import Replay


@dataclass(frozen=True, slots=True)
class StatusChange:
    """An item whose status a withdrawal or a retraction changes. `after` may be `withdrawn`."""

    item: str
    rubric: str
    before: Status
    after: CardStatus


class TakingOut:
    """Applies a rule to items, and notes each change of status.

    The rule must give all of its events, including those that raise or close flags.
    """

    def __init__(self, work: UnitOfWork, rule: Rule, *, dry_run: bool) -> None:
        self._work, self._rule, self._dry_run = work, rule, dry_run
        self._previews: dict[str, DryRunReplay] = {}
        # How many items had an event, by rubric, and those whose status changed.
        self.items: dict[str, int] = {}
        self.changes: list[StatusChange] = []

    def go_through(self, ids: dict[str, set[str]], progress: Progress | None = None) -> None:
        """Apply the rule to these ids, which are by rubric.

        A review's stages are taken in order.
        """
        rubrics = [rubric for rubric in in_order(self._work.governance) if rubric in ids]
        self._work.record(
            [Sweep(self._apply_and_note, rubric, items=sorted(ids[rubric])) for rubric in rubrics],
            progress,
        )
        self.changes.sort(key=lambda change: (change.rubric, change.item))

    def replays(self, change: str) -> list[Replay]:
        """A replay for each rubric that a dry run would change.

        A real run has none: a replay counts the whole rubric, and a real run must not slow down as
        the ledger grows.
        """
        now = self._work.view
        catalogue = now.catalogue() if self._previews else []
        return [each.result(change, catalogue, now.position) for each in self._previews.values()]

    def _apply_and_note(self, item: Item) -> Iterator[ItemEvent]:
        was = counts_of(item) if self._dry_run else None
        before, last, rubric = status_of(item.latest), item.changed_at, item.rubric
        yield from self._rule(item)
        if item.changed_at == last:
            return
        self.items[rubric] = self.items.get(rubric, 0) + 1
        after: CardStatus = status_of(item.latest) if item.revisions else "withdrawn"
        if after != before:
            self.changes.append(StatusChange(item.id, rubric, before, after))
        if was:
            if rubric not in self._previews:
                now = self._work.view
                excluded = now.tracer.excluded_sources(rubric)
                self._previews[rubric] = DryRunReplay(now.store, item.versions, excluded)
            self._previews[rubric].see(was, item)


def ids_by_rubric(streams: set[str] | list[str]) -> dict[str, set[str]]:
    ids: dict[str, set[str]] = {}
    for _, rubric, item in (stream.split("/", 2) for stream in streams):
        ids.setdefault(rubric, set()).add(item)
    return ids
