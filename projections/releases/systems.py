"""A rubric's systems, and the share of each one's items that a judge approves."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from verdict_ledger.domain.agreement.coefficients import Z
from verdict_ledger.domain.errors import NotFound, suggestion
from verdict_ledger.domain.judges.accuracy import wilson
from verdict_ledger.domain.judges.events import Interval
from verdict_ledger.domain.judges.verdicts import latest_by
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.text import some_of
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import Above, AnyOf, Store, Where
from verdict_ledger.projections.judges.table import JUDGED, unpack_verdicts


@dataclass(frozen=True, slots=True)
class System:
    """Whatever gave a set of answers: a model, a release or a night's run.

    - `judged`: The share of its items that the judge approved, whichever versions rated them. None
      if there is no judge.
    - `new_judge`: Whether the judge's versions differ from those that rated the system before it.
    - `position`: The position of its first event.
    """

    system: str
    items: int
    judged: Interval | None
    new_judge: bool
    position: int


def streams_of(store: Store, rubric: str, system: str) -> list[str]:
    """The streams of one system's items. An index keeps this quick however many others exist."""
    if rows := store.tally(CARDS, ("key",), {"rubric": rubric, "system": system}):
        return sorted(stream for (stream,) in rows)
    if not (known := [one.system for one in read_systems(store, rubric, None)]):
        raise NotFound(
            f"There is no system {system!r}, since no item of {rubric} has one."
            + remedy("Give items theirs with ", Job("import", Option("system", "NAME")), ".")
        )
    raise NotFound(
        f"There is no system {system!r} under rubric {rubric}.{suggestion(system, known)} "
        f"Its systems, the latest first: {some_of(known[::-1], 30)}."
    )


def judges_on(store: Store, streams: list[str]) -> list[str]:
    rows = store.tally(JUDGED, ("verdicts",), {"key": AnyOf(streams)})
    return sorted({one.name for (row,) in rows for one in unpack_verdicts(row) if not one.trial})


def read_systems(store: Store, rubric: str, judge: str | None) -> list[System]:
    """The rubric's systems, in order of arrival."""
    where: Where = {"rubric": rubric, "system": Above("")}
    verdicts: dict[str, Counter[str | None]] = defaultdict(Counter)
    versions: dict[str, set[str]] = defaultdict(set)
    rows = store.tally(JUDGED, ("system", "verdicts"), where) if judge else {}
    for (system, packed), count in rows.items():
        given = [
            verdict
            for verdict in unpack_verdicts(packed)
            if (verdict.name, verdict.trial) == (judge, False)
        ]
        verdicts[system][latest_by(given, judge)] += count
        versions[system].update(
            [verdict.version for verdict in given if verdict.answer != "failed"][-1:]
        )
    sizes = {name: count for (name,), count in store.tally(CARDS, ("system",), where).items()}
    arrivals = {name: _arrival(store, rubric, name) for name in sizes}
    systems, before = [], set[str]()
    for name in sorted(sizes, key=arrivals.__getitem__):
        counts, size = verdicts[name], sizes[name]
        rate = _judged_rate(counts["approved"], counts["rejected"], size) if judge else None
        changed = bool(before and versions[name] and versions[name] != before)
        systems.append(System(name, size, rate, changed, arrivals[name]))
        before = versions[name] or before
    return systems


def _judged_rate(approved: int, rejected: int, items: int) -> Interval:
    """Items with no verdict count against it in the lower bound, and for it in the upper."""
    return Interval(
        value=approved / (approved + rejected) if approved + rejected else None,
        low=wilson(approved, items, Z)[0],
        high=wilson(items - rejected, items, Z)[1],
    )


def _arrival(store: Store, rubric: str, system: str) -> int:
    [first] = store.select(CARDS, {"rubric": rubric, "system": system}, ("first_position",), 1)
    return first.first_position
