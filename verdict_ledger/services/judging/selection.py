"""Which items a judge is asked about, and in what order."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha256

from verdict_ledger.adapters.judge.call import Judge
from verdict_ledger.adapters.judge.forms import form_for
from verdict_ledger.domain.exact import mean
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import status_of

_ROUND = re.compile(r"again-(\d+)")


@dataclass(frozen=True, slots=True)
class _Entry:
    stream: str
    pending: bool
    # Of the judge's present rating of the item: 0 with none.
    position: int
    run: str | None
    model: str | None
    outdated: bool
    # Of its last call, if that failed.
    failed_at: int


def can_be_judged(revision: Revision) -> bool:
    scorer, content = revision.versions[revision.rating_version - 1], revision.content
    return content is not None and content.legible and bool(form_for(scorer, content).scales)


def is_borderline(revision: Revision, judge: str, panel: list[str]) -> bool:
    """By the first judge's scores or else the others', so that a panel cannot dismiss itself."""
    others = {n: r.current.composite for n, r in revision.raters.items() if n not in panel}
    composites = [others[judge]] if others.get(judge) is not None else list(others.values())
    composite = mean([composite for composite in composites if composite is not None])
    return (
        composite is not None
        and not revision.reconciliation
        and revision.scorer.is_borderline(composite)
    )


def select_items(
    items: Iterable[Item], judge: Judge, *, again: bool, position: int
) -> tuple[Judge, list[str], int]:
    """The judge with its run's label, the streams that are due, and how many are not."""
    entries = [_entry(item, judge.rater) for item in items]
    if again and not judge.run:
        begun = _unfinished_round(entries, judge.model)
        judge = replace(judge, run=f"again-{begun or position}")
    due = [e for e in entries if e.outdated or (again and e.run != judge.run)]
    # Earlier failures go last, so that a run with a limit makes headway. The hash keeps ids that
    # are sorted by topic from looking like drift.
    due.sort(key=lambda e: (e.failed_at, not e.pending, sha256(e.stream.encode()).digest()))
    return judge, [entry.stream for entry in due], len(entries) - len(due)


def _unfinished_round(entries: list[_Entry], model: str) -> int | None:
    """A round is labelled with the position at which it began, and ends once it has tried all."""
    labels = (_ROUND.fullmatch(e.run or "") for e in entries if e.model == model)
    begun = max((int(label[1]) for label in labels if label), default=0)
    waiting = any(e.position and max(e.position, e.failed_at) <= begun for e in entries)
    return begun if waiting else None


def _entry(item: Item, name: str) -> _Entry:
    revision = item.latest
    rater, failure = revision.raters.get(name), revision.failures.get(name)
    last = rater.ratings[-1].event if rater and rater.ratings else None
    return _Entry(
        item.stream,
        status_of(revision) == "pending",
        rater.position if rater else 0,
        last.run if last else None,
        last.model if last else None,
        not rater or bool(last and revision.awaits and last.rubric_version < revision.awaits),
        failure.position if failure else 0,
    )
