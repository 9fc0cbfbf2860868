"""Idempotency keys: a command that is sent again records nothing.

Released ledgers hold digests of the names of command classes and their fields, so those names
can never change.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from hashlib import sha256

import orjson

from verdict_ledger.domain import limits
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.errors import Conflict
from verdict_ledger.domain.items.commands import Command, Rate
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import clean_id
from verdict_ledger.projections.engine.keys import KeyRow


def stored_key(key: str) -> str:
    # A batch's key comes with each command's number added to it.
    return clean_id(key, "key", limits.ID_CHARACTERS + 20)


def check_repeat(command: Command, first: KeyRow) -> None:
    """Refuse a command whose key was first used for another command."""
    # An erasure also removes the digest, which would confirm a guess at the text. The two commands
    # can then no longer be compared, so any command counts as a retry.
    if first.digest not in (ERASED, digest_of(command)):
        raise Conflict(
            f"The key {first.key!r} was used for other content at position {first.position}. "
            "Use a new key for a new command."
        )


def digest_of(command: Command) -> str:
    """A hash of a command. It omits fields that are None, so a new optional one changes no hash."""
    given = {field.name: getattr(command, field.name) for field in fields(command)}
    if isinstance(command, Rate):
        # Stored digests have "human" for a kind that was left out.
        given["kind"] = command.kind or "human"
    if given.get("scores"):
        given["scores"] = {name: spelling(score) for name, score in given["scores"].items()}
    given = {name: value for name, value in given.items() if value is not None}
    try:
        document = orjson.dumps(
            [type(command).__name__, given],
            default=lambda model: model.model_dump(exclude_none=True),
            option=orjson.OPT_SORT_KEYS,
        )
    except TypeError:
        # What cannot be encoded cannot have been recorded.
        return ""
    return sha256(document).hexdigest()[:32]


def under_one_key(commands: Sequence[Command], key: str) -> list[Command]:
    """Give each command its own key and a digest of the batch, so only a whole batch is a retry."""
    if key:
        clean_id(key, "key")
    batch_digest = sha256("".join(map(digest_of, commands)).encode()).hexdigest()
    return [
        replace(c, key=c.key or f"{key}#{n}", batch=batch_digest) for n, c in enumerate(commands)
    ]
