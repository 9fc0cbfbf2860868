"""A file's first few entries, shown in a dry run so that the user can check how they were read."""

from collections.abc import Iterable
from heapq import nsmallest

from verdict_ledger.domain.items.commands import Command, Find, Rate, Submit
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.conversations import words_in
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.services.imports.report import Example

EXAMPLES = 5
_CHARACTERS = 160


def examples_of(commands: Iterable[Command]) -> list[Example]:
    entries = (c for c in commands if isinstance(c, Rate | Submit | Find))
    first = nsmallest(2 * EXAMPLES, entries, key=_file_order)
    # A row that has both scores and text gives two commands.
    rated = {(c.item, _place(c)) for c in first if isinstance(c, Rate)}
    shown = [c for c in first if isinstance(c, Rate) or (c.item, _place(c)) not in rated]
    return [*map(_example, shown[:EXAMPLES])]


def _place(command: Command) -> int | str:
    return command.origin.place if command.origin else ""


def _file_order(command: Command) -> tuple[int, int | str]:
    """Shorter paths sort first, so that entry 2 of a document comes before entry 10."""
    place = _place(command)
    return (0 if isinstance(place, int) else 1 + len(place)), place


def _example(command: Rate | Submit | Find) -> Example:
    if isinstance(command, Rate):
        scores = {
            name: label_text(score if isinstance(score, bool) else str(score))
            for name, score in command.scores.items()
        }
        return Example(
            _place(command), command.item, command.rater, scores, _text(command.revision)
        )
    return Example(_place(command), command.item, None, {}, _text(command.content))


def _text(content: Content | int | None) -> str | None:
    if not isinstance(content, Content):
        return None
    if not (text := content.text or content.query or " ".join(words_in(content.messages or []))):
        return None
    return text[:_CHARACTERS] + "…" * (len(text) > _CHARACTERS)
