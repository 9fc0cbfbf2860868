"""Packing a command as bytes, for as long as one import lasts.

A tuple is several times as quick to pack as an object, so the usual commands become tuples. An
item's content is stored separately, because all the item's rows repeat it.
"""

import dataclasses
import marshal
import pickle
from datetime import datetime
from functools import lru_cache
from operator import attrgetter
from typing import Any

from verdict_ledger.domain.items.commands import Command, Origin, Rate, Submit, Tag
from verdict_ledger.domain.items.content import Content

# The forms of a packed command. `WHOLE` is a pickled object. `NAMED_TEXT` holds a rating's bytes,
# but unpacks as a `Submit` of the text that the rating is about.
WHOLE, RATING, TAGS, TEXT, NAMED_TEXT = range(5)
# A form, the bytes, and the content that is stored separately.
Packed = tuple[int, bytes, Content | None]

_FORMS: dict[type, int] = {Rate: RATING, Tag: TAGS, Submit: TEXT}
_USUAL_FIELDS = {"rubric", "item", "occurred_at", "origin", "revision", "content", "tags", "create"}
_USUAL_FIELDS |= {"rater", "scores", "kind", "note", "model", "run", "prompt_id"}
_rare_fields = {
    form: attrgetter(*{field.name for field in dataclasses.fields(kind)} - _USUAL_FIELDS)
    for kind, form in _FORMS.items()
}
_origin_fields = attrgetter(*(field.name for field in dataclasses.fields(Origin)))


def pack(command: Any) -> tuple[int, bytes]:
    """A command's form and bytes. One that sets a rare field, such as a round, is pickled whole."""
    form = _FORMS.get(type(command), WHOLE)
    rare = _rare_fields[form](command) if form and command.origin else (True,)
    if rare.count(None) == len(rare) and not (form == RATING and type(command.revision) is int):
        try:
            return form, marshal.dumps(_fields(form, command))
        except ValueError:
            # marshal takes only the built-in types, and a score may be a Decimal.
            pass
    return WHOLE, pickle.dumps(command, pickle.HIGHEST_PROTOCOL)


def _fields(form: int, command: Any) -> tuple[Any, ...]:
    if form == RATING:
        scores = marshal.dumps(command.scores)
        judge = command.model, command.run, command.prompt_id
        details: Any = command.rater, scores, command.kind, command.note, *judge
    else:
        details = command.tags, form == TAGS and command.create
    when = command.occurred_at and command.occurred_at.isoformat()
    return command.rubric, command.item, when, _origin_fields(command.origin), details


# Ratings repeat the same few scores, and a batch is quicker to go through if they share them.
_shared_scores = lru_cache(maxsize=10_000)(marshal.loads)


def unpack(form: int, packed: bytes, content: Content | None) -> Command:
    if form == WHOLE:
        whole: Command = pickle.loads(packed)
        return whole
    rubric, item, when, origin, details = marshal.loads(packed)
    when, origin = when and datetime.fromisoformat(when), Origin(*origin)
    if form == RATING:
        rater, scores, kind, note, model, run, prompt_id = details
        return Rate(
            rubric=rubric,
            item=item,
            rater=rater,
            scores=_shared_scores(scores),
            kind=kind,
            note=note,
            model=model,
            run=run,
            prompt_id=prompt_id,
            revision=content,
            occurred_at=when,
            origin=origin,
        )
    if form == TAGS:
        tags, create = details
        return Tag(
            rubric=rubric, item=item, tags=tags, create=create, occurred_at=when, origin=origin
        )
    assert content is not None
    when, tags = (when, details[0]) if form == TEXT else (None, None)
    return Submit(
        rubric=rubric, item=item, content=content, tags=tags, occurred_at=when, origin=origin
    )
