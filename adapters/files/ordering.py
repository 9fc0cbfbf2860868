"""The order in which a file's entries are recorded, and the count among identical ones."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from heapq import merge

import orjson

from verdict_ledger.domain.items.commands import AboutRevision, Command, Rate, Submit
from verdict_ledger.domain.items.events import Content

UNDATED = datetime.min.replace(tzinfo=UTC)


def by_item(commands: Iterable[Command]) -> dict[str, list[Command]]:
    groups: dict[str, list[Command]] = {}
    for command in commands:
        groups.setdefault(command.item, []).append(command)
    return groups


def arrange(
    commands: list[Command],
    *,
    in_order: bool,
    time_of: Callable[[Command], datetime | None] = lambda command: command.occurred_at,
    see_repeats: Callable[[list[Command]], None] = lambda group: None,
) -> list[Command]:
    """By time where there is one. Otherwise by a hash of the item's id, unless the rows are known
    to be in order: a file sorted by label or topic would raise false drift alerts.

    `see_repeats` gets the commands of each item that one rater may have rated twice.
    """
    if not in_order:
        commands.sort(key=lambda command: _lot(command.item))
    if any(map(time_of, commands)):
        commands.sort(key=lambda command: time_of(command) or UNDATED)
    commands = list(_with_content_first(commands))
    if repeating := _items_that_may_repeat(commands):
        for group in by_item(c for c in commands if c.item in repeating).values():
            number_repeats(group)
            see_repeats(group)
    return commands


@lru_cache(maxsize=1024)
def _lot(item: str) -> int:
    return int.from_bytes(sha256(item.encode()).digest()[:7])


def _with_content_first(commands: list[Command]) -> Iterable[Command]:
    """Submit the content that a rating names, wherever it differs from the item's last."""
    last: dict[str, Content] = {}
    for command in commands:
        if isinstance(command, Submit):
            if last.get(command.item) == command.content:
                continue
            last[command.item] = command.content
        elif isinstance(command, AboutRevision) and isinstance(
            content := command.revision, Content
        ):
            before = last.get(command.item)
            if before is None or before.substance != content.substance:
                last[command.item] = content
                yield Submit(
                    rubric=command.rubric, item=command.item, content=content, origin=command.origin
                )
        yield command


def _items_that_may_repeat(commands: list[Command]) -> set[str]:
    """Most have one entry per rater. A bit for each finds the rest, in less memory than sets."""
    bits: dict[str | None, int] = {}
    heard: dict[str, int] = {}
    repeating = set()
    for command in commands:
        item, rater = command.item, getattr(command, "rater", None)
        # Raters who share a bit only send an item to the exact count needlessly.
        bit = bits.get(rater) or bits.setdefault(rater, 1 << len(bits) % 256)
        before = heard.get(item, 0)
        if before & bit:
            repeating.add(item)
        heard[item] = before | bit
    return repeating


def number_repeats(commands: Iterable[Command]) -> None:
    seen: Counter[Hashable] = Counter()
    for command in commands:
        identity = _identity(command)
        seen[identity] += 1
        if command.origin and seen[identity] > 1:
            command.origin = replace(command.origin, occurrence=seen[identity])


def _identity(command: Command) -> Hashable:
    if isinstance(command, Submit):
        return orjson.dumps(command.content.model_dump(), option=orjson.OPT_SORT_KEYS)
    said = ("rater", "model", "run", "verdict", "stated_verdict", "score", "occurred_at")
    scores = frozenset(getattr(command, "scores", {}).items())
    seen = getattr(command, "revision", None)
    content = repr(seen.substance) if isinstance(seen, Content) else None
    return (
        type(command).__name__,
        content,
        scores,
        *(getattr(command, name, None) for name in said),
    )


def merge_files(files: list[list[Command]], *, in_order: bool) -> list[Command]:
    """One after another, unless every rating has a time: then the later vote must come later."""
    ratings = (c for commands in files for c in commands if isinstance(c, Rate))
    if in_order or len(files) < 2 or not all(rating.occurred_at for rating in ratings):
        return [command for commands in files for command in commands]
    return list(merge(*files, key=lambda command: command.occurred_at or UNDATED))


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
