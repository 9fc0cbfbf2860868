"""The order in which a file's entries are recorded, and the count among identical ones."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from datetime import UTC, datetime
from hashlib import sha256
from heapq import merge

import orjson

from verdict_ledger.domain.commands import AboutRevision, Command, Rate, Submit
from verdict_ledger.domain.item_events import Content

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
) -> list[Command]:
    """By time where there is one. Otherwise by a hash of the item's id, unless the rows are known
    to be in order: a file sorted by label or topic would raise false drift alerts."""
    if not in_order:
        groups = by_item(commands)
        order = sorted(groups, key=lambda item: sha256(item.encode()).digest())
        commands = [command for item in order for command in groups.pop(item)]
    if any(map(time_of, commands)):
        commands.sort(key=lambda command: time_of(command) or UNDATED)
    commands = list(_with_content_first(commands))
    for group in by_item(commands).values():
        _number_repeats(group)
    return commands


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


def _number_repeats(commands: list[Command]) -> None:
    # Most items have one entry per rater, and then nothing can repeat.
    if len({getattr(command, "rater", None) for command in commands}) == len(commands):
        return
    seen: Counter[Hashable] = Counter()
    for command in commands:
        identity = _identity(command)
        seen[identity] += 1
        if command.origin and seen[identity] > 1:
            command.origin = command.origin._replace(occurrence=seen[identity])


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
