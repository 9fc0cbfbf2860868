"""A command as bytes, for as long as one import lasts.

Pickle is several times as quick on a tuple as on an object, so the usual commands become tuples.
Their content is kept apart, because all the rows of an item repeat it.
"""

import dataclasses
import pickle
from datetime import datetime
from operator import attrgetter

from verdict_ledger.domain.items.commands import Command, Origin, Rate, Submit, Tag
from verdict_ledger.domain.items.events import Content

_COMMON = ("rubric", "item", "occurred_at", "origin")
_USUAL = {
    Rate: ("rater", "scores", "kind", "note", "model", "run"),
    Tag: ("tags", "create"),
    Submit: ("tags",),
}
_origin_fields = attrgetter(*(field.name for field in dataclasses.fields(Origin)))
_usual_fields = {kind: attrgetter("rubric", "item", *names) for kind, names in _USUAL.items()}
_OTHER_FIELDS = {
    kind: {field.name for field in dataclasses.fields(kind)}
    - {*_COMMON, *names, "revision", "content"}
    for kind, names in _USUAL.items()
}
_other_fields = {kind: attrgetter(*names) for kind, names in _OTHER_FIELDS.items()}


def is_usual(command: Command) -> bool:
    """Whether it is a file's rating, text or tags, with nothing as rare as a round or aspects."""
    if type(command) not in _USUAL or not command.origin:
        return False
    others = _other_fields[type(command)](command)
    return others.count(None) == len(others) and type(getattr(command, "revision", None)) is not int


def pack_usual(command: Command) -> bytes:
    """It leaves out the content, which `unpack` must be given."""
    when = command.occurred_at and command.occurred_at.isoformat()
    fields = _usual_fields[type(command)](command)
    return pickle.dumps((fields, when, _origin_fields(command.origin)), pickle.HIGHEST_PROTOCOL)


def unpack(packed: bytes, content: Content | None) -> Command:
    """It takes the result of `pack_usual`, or any command that was pickled whole."""
    found = pickle.loads(packed)
    if isinstance(found, Command):
        return found
    fields, when, origin = found
    when, origin = when and datetime.fromisoformat(when), Origin(*origin)
    match fields:
        case rubric, item, rater, scores, kind, note, model, run:
            return Rate(
                rubric=rubric,
                item=item,
                rater=rater,
                scores=scores,
                kind=kind,
                note=note,
                model=model,
                run=run,
                revision=content,
                occurred_at=when,
                origin=origin,
            )
        case rubric, item, tags, create:
            return Tag(
                rubric=rubric, item=item, tags=tags, create=create, occurred_at=when, origin=origin
            )
    rubric, item, tags = fields
    assert content is not None
    return Submit(
        rubric=rubric, item=item, content=content, tags=tags, occurred_at=when, origin=origin
    )
