"""A command as bytes, for as long as one import lasts."""

import dataclasses
import pickle
from operator import attrgetter

from verdict_ledger.domain.items.commands import Command, Origin, Rate
from verdict_ledger.domain.items.events import Content

# Pickle is several times as quick on a tuple as on an object, so the usual rating becomes one.
_RATE = ("rubric", "item", "rater", "scores", "kind", "note", "model", "run", "occurred_at")
_ORIGIN = [f"origin.{field.name}" for field in dataclasses.fields(Origin)]
_usual = attrgetter(*_RATE, *_ORIGIN)
_OTHERS = {field.name for field in dataclasses.fields(Rate)} - {*_RATE, "origin", "revision"}
_others, _UNSET = attrgetter(*_OTHERS), (None,) * len(_OTHERS)


def pack(command: Command) -> bytes:
    packed: object = command
    if type(command) is Rate and command.origin and _others(command) == _UNSET:
        seen = command.revision
        packed = _usual(command), _given(seen) if isinstance(seen, Content) else seen
    return pickle.dumps(packed, pickle.HIGHEST_PROTOCOL)


def _given(content: Content) -> dict[str, object]:
    return {name: content.__dict__[name] for name in content.model_fields_set}


def unpack(packed: bytes) -> Command:
    found = pickle.loads(packed)
    if isinstance(found, Command):
        return found
    (rubric, item, rater, scores, kind, note, model, run, occurred_at, *origin), seen = found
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
        revision=Content(**seen) if isinstance(seen, dict) else seen,
        origin=Origin(*origin),
    )
