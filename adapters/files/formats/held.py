"""Entries of another tool's file that the ledger already holds, though in another form.

The ordinary check for duplicates finds only exact repeats. It would record these a second time.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from verdict_ledger.adapters.files.formats.votes import Unread, Vote
from verdict_ledger.adapters.files.ordering import number_repeats
from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.scratch.spool import UNDATED
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.commands import Command, Rate, Retract, Submit
from verdict_ledger.domain.items.duplicates import is_content_of, is_held, standing_of
from verdict_ledger.domain.items.events import JudgeFailed, Rating
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import clean_id, folded


@dataclass(slots=True)
class ReadEntry:
    """An entry of the file, with the command that it gives or the error that keeps it out."""

    entry: Vote | Unread
    command: Command | None = None
    error: InvalidInput | None = None
    # When the score was first given, for a tool that overwrites a score when it is edited.
    first_given: datetime | None = None
    # The ledger holds it already, so it counts as a duplicate.
    held: bool = False
    # It is either out of date or an edit back to an earlier value. The file does not say which.
    undecided: bool = False


def keep_plain_contents(votes: list[Vote], context: Context, rubric: str) -> None:
    """Where the ledger has a conversation as only a question and an answer, read it so again.

    Otherwise the same file would start a revision, and its scores would be recorded twice.
    """
    by_item: dict[str, list[Vote]] = defaultdict(list)
    for vote in votes:
        if vote.plain_content:
            with suppress(InvalidInput):
                by_item[clean_id(vote.item, "item")].append(vote)
    for item in context.stored_items(rubric, list(by_item)) if by_item else ():
        held = [revision.content for revision in item.revisions if revision.content]
        whole = [content for content in held if content.messages]
        plain = [content for content in held if not content.messages]
        for vote in by_item[item.id]:
            assert vote.content and vote.plain_content
            if any(vote.content.restates(content) for content in whole):
                continue
            if any(is_content_of(item, vote.plain_content, content) for content in plain):
                vote.content = vote.plain_content


def compare_with_ledger(entries: list[ReadEntry], context: Context, rubric: str) -> list[str]:
    """Mark the entries that must not be recorded, and return notes for the report."""
    if context.options.trial is not None:
        return []
    by_item: dict[str, list[ReadEntry]] = defaultdict(list)
    for read in entries:
        if read.command and not isinstance(read.command, Submit):
            by_item[read.command.item].append(read)
        elif read.error and isinstance(read.entry, Vote):
            # If its item is refused, say so at once, and not after its other fault is mended.
            with suppress(InvalidInput):
                by_item[clean_id(read.entry.item, "item")].append(read)
    format_1_size = context.format_1_size()
    known = {folded(name): name for name in context.known_raters(rubric)}
    named = known.get(folded(context.alias_of(context.options.rater or "")))
    doubtful = [
        item
        for item, own in by_item.items()
        if format_1_size or any(_may_be_held(read, named) for read in own)
    ]
    for item in context.stored_items(rubric, doubtful):
        if _was_imported_within(item, format_1_size):
            _refuse(by_item[item.id], item)
        else:
            _mark_held(by_item[item.id], item, named)
    if items := [read.command.item for read in entries if read.undecided and read.command]:
        return [
            f"Scores whose value the ledger has since replaced were left out ({len(items):,}, "
            f"as on {items[0]}). Either this export is the older, or they were changed back."
            + remedy("If it is the newer, import those scores with ", Option("run", "LABEL"), ".")
        ]
    return []


def _was_imported_within(item: Item, size: int) -> bool:
    """Whether an import gave the item a rating or a failure among the log's first events."""
    return any(
        record.position <= size and record.origin and isinstance(record.event, Rating | JudgeFailed)
        for record in item.records
    )


def _refuse(entries: list[ReadEntry], item: Item) -> None:
    """The first release gave some of these files' scores to other raters than we do.

    So the check for duplicates would not find them, and one opinion would count twice.
    """
    error = InvalidInput(
        f"Item {quoted(item.id)} has ratings that were imported in format 1. The first release "
        "read this tool's files differently, so this entry could count twice. Import the file "
        "into a new ledger, or under a rubric of another name."
    )
    for read in entries:
        read.error = error


def _may_be_held(read: ReadEntry, named: str | None) -> bool:
    return bool(read.first_given or _renamed(read, named)) or type(read.command) is Retract


def _renamed(read: ReadEntry, named: str | None) -> Command | None:
    """The entry as an earlier import may have recorded it, under the name that the caller gave.

    That name goes to a file's only judge, who loses it once the file has gained a second.
    """
    unnamed = isinstance(read.entry, Vote) and read.entry.stand_in
    if named and unnamed and isinstance(read.command, Rate) and read.command.rater != named:
        return replace(read.command, rater=named)
    return None


def _mark_held(entries: list[ReadEntry], item: Item, named: str | None) -> None:
    entries.sort(key=lambda read: (read.command and read.command.occurred_at) or UNDATED)
    # Number copies, since the real commands are numbered once it is known which are left.
    copies = {id(read): replace(read.command) for read in entries if read.command}
    renamed = [(read, command) for read in entries if (command := _renamed(read, named))]
    number_repeats([*copies.values(), *(command for _, command in renamed)])
    recorded = {key for key, command in copies.items() if is_held(item, command)}
    for read, command in renamed:
        read.held = id(read) not in recorded and is_held(item, command)
    _mark_overwritten([read for read in entries if read.first_given], recorded, item)
    _mark_outlived(entries, recorded, item)


def _mark_outlived(entries: list[ReadEntry], recorded: set[int], item: Item) -> None:
    """A retraction must not undo a rating that came after it."""
    last_runs = {r.event.rater: r.event.run for r in item.records if isinstance(r.event, Rating)}
    run_again = {
        command.rater
        for read in entries
        if id(read) in recorded and isinstance(command := read.command, Rate)
        if last_runs.get(command.rater) != command.run
    }
    for read in entries:
        if isinstance(read.entry, Vote) and read.entry.withdrawal:
            read.held |= getattr(read.command, "rater", None) in run_again
    # A retraction that found nothing to retract left no event. If the rating that follows it in
    # the file is recorded, then it was imported too.
    rated_later = set()
    for read in reversed(entries):
        if isinstance(read.command, Rate) and id(read) in recorded:
            rated_later.add(read.command.rater)
        elif isinstance(read.command, Retract) and id(read) not in recorded:
            read.held |= read.command.rater in rated_later


def _mark_overwritten(entries: list[ReadEntry], recorded: set[int], item: Item) -> None:
    """Times cannot match these scores to the ledger's.

    Each kind of export dates one score differently, and some keep its time after an edit.
    """
    first_times = {timestamp(read.first_given) for read in entries if read.first_given}
    followed = set()
    for read in reversed(entries):
        if read.held or not isinstance(command := read.command, Rate) or not read.first_given:
            continue
        key = command.rater, *command.scores
        standing = standing_of(item, command, read.first_given, first_times)
        if id(read) not in recorded:
            read.held = standing != "new"
        read.undecided = standing == "undecided" and key not in followed
        followed.add(key)
