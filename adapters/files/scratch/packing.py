"""A command as bytes, for as long as one import lasts."""

import dataclasses
import pickle
from operator import attrgetter

from verdict_ledger.domain.items.commands import Command, Origin, Rate

# Most rows are ratings with no more than these, and pickle is three times as quick on a tuple.
_OWN = (
    "rubric",
    "item",
    "rater",
    "scores",
    "kind",
    "note",
    "model",
    "run",
    "occurred_at",
    "revision",
)
_usual = attrgetter(*_OWN, *(f"origin.{field.name}" for field in dataclasses.fields(Origin)))
_OTHERS = [field.name for field in dataclasses.fields(Rate) if field.name not in (*_OWN, "origin")]
_others, _UNSET = attrgetter(*_OTHERS), (None,) * len(_OTHERS)


def pack(command: Command) -> bytes:
    usual = type(command) is Rate and command.origin and _others(command) == _UNSET
    return pickle.dumps(_usual(command) if usual else command, pickle.HIGHEST_PROTOCOL)


def unpack(packed: bytes) -> Command:
    found = pickle.loads(packed)
    if isinstance(found, Command):
        return found
    rubric, item, rater, scores, kind, note, model, run, occurred_at, revision, *origin = found
    return Rate(
        rubric=rubric,
        item=item,
        rater=rater,
        scores=scores,
        kind=kind,
        note=note,
        model=model,
        run=run,
        occurred_at=occurred_at,
        revision=revision,
        origin=Origin(*origin),
    )
