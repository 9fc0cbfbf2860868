"""The order in which a file's entries are recorded, and the numbering of identical entries."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from datetime import datetime
from heapq import merge
from itertools import chain

import orjson

from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.scratch.spool import UNDATED, Order, Spool
from verdict_ledger.domain.items.commands import AboutRevision, Command, Rate, Submit
from verdict_ledger.domain.items.content import Content, alike


def arrange(
    commands: Iterable[Command],
    context: Context,
    time_of: Callable[[Command], datetime | None] = lambda command: command.occurred_at,
) -> Spool:
    """Put a file's commands on disk, to be read back in the order of recording."""
    spool, dated = Spool(context.scratch), False
    for command in commands:
        spool.append(command, time := time_of(command))
        dated |= bool(time)
    spool.order = order_for(dated=dated, in_order=context.options.in_order)
    spool.revise(lambda items: map(ready_to_record, items))
    return spool


def order_for(*, dated: bool, in_order: bool) -> Order:
    """Sort by time, and then by a hash of the item's id unless the rows are known to be in order.

    The hash shuffles the items, because a file sorted by label or topic would raise false drift
    alerts.
    """
    by_time: Order = ("time",) if dated else ()
    return by_time if in_order else (*by_time, "id_hash")


def ready_to_record(commands: list[Command]) -> list[Command]:
    """One item's commands, with each text submitted before its ratings and repeats numbered."""
    commands = list(_with_content_first(commands))
    if may_repeat(commands):
        number_repeats(commands)
    return commands


def may_repeat(commands: list[Command]) -> bool:
    """Whether any rater comes twice.

    Most items have one entry per rater, and need no more checks.
    """
    return len({getattr(command, "rater", None) for command in commands}) < len(commands)


def _with_content_first(commands: list[Command]) -> Iterable[Command]:
    """Submit the content that a rating names, wherever it differs from the item's last."""
    last: Content | None = None
    for command in commands:
        if isinstance(command, Submit):
            if last == command.content:
                continue
            last = command.content
        elif (
            isinstance(command, AboutRevision)
            and isinstance(content := command.revision, Content)
            and (last is None or not alike(last, content))
        ):
            last = content
            yield Submit(
                rubric=command.rubric, item=command.item, content=content, origin=command.origin
            )
        yield command


def number_repeats(commands: Iterable[Command]) -> None:
    """Number identical commands. The nth is a duplicate only if the ledger already has n."""
    seen: Counter[Hashable] = Counter()
    for command in commands:
        identity = _identity(command)
        seen[identity] += 1
        if command.origin and seen[identity] > 1:
            command.origin = replace(command.origin, occurrence=seen[identity])


def _identity(command: Command) -> Hashable:
    if isinstance(command, Submit):
        return orjson.dumps(command.content.model_dump(), option=orjson.OPT_SORT_KEYS)
    compared = ("rater", "model", "run", "prompt_id", "occurred_at")
    outcomes = ("verdict", "stated_verdict", "score")
    scores = frozenset(getattr(command, "scores", {}).items())
    revision = getattr(command, "revision", None)
    content = repr(revision.substance) if isinstance(revision, Content) else None
    return (
        type(command).__name__,
        content,
        scores,
        *(getattr(command, name, None) for name in compared + outcomes),
    )


def merge_files(files: list[Spool], *, in_order: bool) -> Iterable[Command]:
    """Merge files by time if every rating has one, and otherwise put one file after another."""
    if len(files) == 1:
        return files[0]
    ratings = (c for commands in files for c in commands if isinstance(c, Rate))
    if in_order or not all(rating.occurred_at for rating in ratings):
        return chain.from_iterable(files)
    return merge(*files, key=lambda command: command.occurred_at or UNDATED)


def join_partial_ratings(commands: list[Command]) -> list[Command]:
    """Rows that each give one dimension make one rating, until a dimension comes again."""
    joined: list[Command] = []
    growing: dict[Hashable, Rate] = {}
    for command in commands:
        if isinstance(command, Rate):
            key = (
                command.item,
                command.rater,
                command.kind,
                command.model,
                command.run,
                command.prompt_id,
                command.occurred_at,
            )
            rating = growing.get(key)
            if (
                rating
                and rating.revision == command.revision
                and not rating.scores.keys() & command.scores.keys()
            ):
                rating.scores = {**rating.scores, **command.scores}
                if command.note and command.note not in (rating.note or ""):
                    rating.note = "\n".join(filter(None, [rating.note, command.note]))
                continue
            growing[key] = command
        joined.append(command)
    return joined
