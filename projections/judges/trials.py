"""A trial beside the judge in force, on the items that both rated."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from verdict_ledger.domain.judges.accuracy import mcnemar
from verdict_ledger.domain.judges.events import Basis, TrialOpened
from verdict_ledger.domain.judges.verdicts import latest_by
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.domain.rubrics.changes import describe_changes
from verdict_ledger.domain.rubrics.model import Rubric, Verdict
from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.projections.engine.store import AnyOf, Store, Where
from verdict_ledger.projections.judges.subject import judge_replaced_by
from verdict_ledger.projections.judges.table import JUDGED, item_id_in, unpack_verdicts


@dataclass(frozen=True, slots=True)
class Trial:
    """A named run of a judge that decides nothing.

    - `rater`: The judge that it would replace.
    - `candidate`: Whether it was given a rubric of its own.
    - `changes`: How its rubric differs from the one in force.
    - `items`, `failures`: How many items it gave a verdict on, and how many it failed on. Only each
      item's latest revision counts.
    """

    trial: str
    rubric: str
    rater: str
    model: str | None
    settings: dict[str, Any] | None
    candidate: bool
    changes: list[str]
    items: int
    failures: int
    opened_by: str
    opened_at: datetime
    position: int


@dataclass(frozen=True, slots=True)
class TrialFlip:
    """An item on which a trial and the judge in force give different verdicts.

    `before` is the judge's verdict, and `after` is the trial's. `people` is None until they decide.
    """

    item: str
    before: Verdict
    after: Verdict
    people: Verdict | None


@dataclass(frozen=True, slots=True)
class TrialComparison(Trial):
    """A trial beside the judge in force. It also has the fields of `Trial`.

    - `judge`: The judge in force, or None if there is no single one.
    - `compared`: How many items both gave a verdict on.
    - `better`, `worse`: On how many flips people agree with the trial, and with the judge.
    - `basis`: `all` if people rated every compared item, `random` if they rated the simple random
      sample `round`, and otherwise `convenience`.
    - `tested`: With `random`, the counts `[better, worse]` within that round.
    - `p_value`: From McNemar's exact test. None with `convenience`.
    """

    judge: str | None
    compared: int
    flips: list[TrialFlip]
    better: int
    worse: int
    basis: Basis
    round: str | None
    tested: list[int] | None
    p_value: float | None


def trial_fields(store: Store, opened: Record[TrialOpened], in_force: Rubric) -> dict[str, Any]:
    event, failed = opened.event, Counter[bool]()
    for (verdicts,), count in store.tally(JUDGED, ("verdicts",), {"rubric": in_force.name}).items():
        for verdict in unpack_verdicts(verdicts):
            failed[verdict.answer == "failed"] += count * (
                verdict.trial and verdict.name == event.trial
            )
    return {
        "trial": event.trial,
        "rubric": in_force.name,
        "rater": event.rater,
        "model": event.model,
        "settings": event.settings,
        "candidate": event.candidate,
        "changes": describe_changes(in_force, event.definition),
        "items": failed[False],
        "failures": failed[True],
        "opened_by": opened.by,
        "opened_at": datetime.fromisoformat(opened.recorded_at),
        "position": opened.position,
    }


def compare(
    store: Store, opened: Record[TrialOpened], in_force: Rubric, rounds: Collection[RoundOpened]
) -> TrialComparison:
    """Compare a trial with the judge in force. `rounds` are the rubric's random ones, in order."""
    judge, where = judge_replaced_by(store, opened.event), {"rubric": in_force.name}
    both = {
        verdicts: (before, after)
        for (verdicts,) in store.tally(JUDGED, ("verdicts",), where)
        if (before := latest_by(unpack_verdicts(verdicts), judge))
        and (after := latest_by(unpack_verdicts(verdicts), opened.event.trial, trial=True))
    }
    compared: Where = {**where, "verdicts": AnyOf(both)}
    rows = {
        item_id_in(key): row
        for key, *row in sorted(store.tally(JUDGED, ("key", "verdicts", "people"), compared))
    }
    flips = [
        TrialFlip(item, *both[verdicts], people if people in VERDICTS else None)
        for item, (verdicts, people) in rows.items()
        if len(set(both[verdicts])) > 1
    ]
    basis, drawn = _basis({item: people for item, (_, people) in rows.items()}, rounds)
    sampled = set(drawn.items) if drawn else rows.keys()
    tested = _better_and_worse([flip for flip in flips if flip.item in sampled])
    better, worse = _better_and_worse(flips)
    return TrialComparison(
        **trial_fields(store, opened, in_force),
        judge=judge,
        compared=len(rows),
        flips=flips,
        better=better,
        worse=worse,
        basis=basis,
        round=drawn.round if drawn else None,
        tested=tested if drawn else None,
        p_value=None if basis == "convenience" else mcnemar(*tested),
    )


def _better_and_worse(flips: list[TrialFlip]) -> list[int]:
    return [sum(f.people == f.after for f in flips), sum(f.people == f.before for f in flips)]


def _basis(
    people: dict[str, str | None], rounds: Collection[RoundOpened]
) -> tuple[Basis, RoundOpened | None]:
    """Which labels the test may use, and their round.

    A balanced sample is never used. It is rich in the old judge's rarer verdict, which favours any
    other judge.
    """
    skewed = [r for r in rounds if (r.balance or r.status) and len(r.items) < r.frame]
    if not people or any(people.keys() <= set(r.items) for r in skewed):
        return "convenience", None
    if all(people.values()):
        return "all", None
    for drawn in reversed([r for r in rounds if not r.balance and r.named is None]):
        if (labels := [people[item] for item in drawn.items if item in people]) and all(labels):
            return "random", drawn
    return "convenience", None
