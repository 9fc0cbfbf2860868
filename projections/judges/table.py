"""A row for each item that a judge or a trial was asked about, with what people made of it."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from verdict_ledger.domain.items import events
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.items.systems import SYSTEM
from verdict_ledger.domain.items.tags import value_of
from verdict_ledger.domain.judges.since_checked import doubts, withdrawn
from verdict_ledger.domain.judges.verdicts import (
    JudgeVerdict,
    Reliance,
    judge_verdicts,
    peoples_verdict,
    relies_on,
)
from verdict_ledger.projections.engine.packing import pack_names, pack_rows, pack_tags, unpack_rows
from verdict_ledger.projections.engine.projection import PerItem
from verdict_ledger.projections.engine.store import Table

_BY_JUDGES = {events.JudgeRuled, events.JudgeFailed, events.LegacyVerdictRecorded}
_BY_TRIALS = {events.TrialRated, events.TrialFailed}
_BY_JUDGES_OR_TRIALS = _BY_JUDGES | _BY_TRIALS
_MAY_CHANGE_A_VERDICT = {
    events.ItemRevised,
    events.ItemSubmitted,
    events.ItemMoved,
    events.RatingRetracted,
}


class JudgedRow(NamedTuple):
    key: str
    rubric: str
    # What the judges and the people decided, both of its latest revision.
    verdicts: str | None
    people: str | None
    # How many people gave a verdict.
    votes: int
    tags: str | None
    first_position: int
    changed_at: int
    # Where its content, its tags and its judges' verdicts last changed, or 0. A round's frame is
    # as it was when the round was drawn.
    revised_at: int
    tagged_at: int
    judged_at: int
    # If its decision rests on judges alone: their ratings, and whether it is an approval.
    relies_on: str | None
    approved: bool
    doubts: str | None
    system: str | None


JUDGED = Table("judged", JudgedRow)


def _judged_rows(items: Collection[Item]) -> list[JudgedRow]:
    return [*filter(None, map(judged_row, items))]


JUDGED_ROWS = PerItem(JUDGED, _judged_rows)


def judged_row(item: Item) -> JudgedRow | None:
    for record in item.records:
        if type(record.event) in _BY_JUDGES_OR_TRIALS:
            break
    else:
        # A verdict that people checked keeps its row when it is withdrawn.
        if not (item.withdrawals and any(withdrawn(item, []))):
            return None
    revision, last = item.latest, {type(record.event): record.position for record in item.records}
    judged_at = max(
        [last[kind] for kind in last if kind in _BY_JUDGES or kind in _MAY_CHANGE_A_VERDICT] or [0]
    )
    if item.withdrawals:
        judged_at = max(judged_at, item.withdrawals[-1].position)
    if revision.number > 1:
        judged_at = max(judged_at, revision.began)
    verdicts, relied_on = judge_verdicts(revision), relies_on(revision)
    return JudgedRow(
        item.stream,
        item.rubric,
        _pack_verdicts(*withdrawn(item, verdicts), *verdicts),
        *peoples_verdict(revision),
        pack_tags(revision.tags),
        item.records[0].position,
        item.changed_at,
        last.get(events.ItemRevised, 0),
        last.get(events.ItemTagged, 0),
        judged_at,
        pack_rows(relied_on),
        bool(relied_on) and status_of(revision) == "approved",
        pack_names(doubts(item)) or None,
        value_of(revision.tags, SYSTEM) if revision.tags else None,
    )


@lru_cache(maxsize=1_000)
def _pack_verdicts(*verdicts: JudgeVerdict) -> str | None:
    return pack_rows(verdicts)


@lru_cache(maxsize=1_000)
def unpack_verdicts(packed: str | None) -> tuple[JudgeVerdict, ...]:
    rows: list[Any] = unpack_rows(packed)
    return tuple(
        JudgeVerdict(name, trial == "True", version, answer, is_withdrawn == "True")
        for name, trial, version, answer, is_withdrawn in rows
    )


def reliances_in(packed: str | None) -> list[Reliance]:
    return [Reliance(judge, version, int(at)) for judge, version, at in unpack_rows(packed)]


def item_id_in(key: str) -> str:
    """The item's id in a row's key, which is its stream: item/RUBRIC/ID."""
    return key.split("/", 2)[2]
