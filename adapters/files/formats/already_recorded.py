"""Finding the entries of another tool's file that the ledger already has in another form.

The ordinary check for duplicates finds only exact repeats, and would record these a second time.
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
from verdict_ledger.domain.items.duplicates import (
    is_already_imported,
    is_content_of,
    overwritten_score_state,
)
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
    # If true, it counts as a duplicate.
    already_recorded: bool = False
    # It is either out of date or an edit back to an earlier value. The file does not say which.
    undecided: bool = False


def keep_plain_contents(votes: list[Vote], context: Context, rubric: str) -> None:
    """Read a conversation as only a question and an answer, if the ledger has it in that form.

    Earlier releases read it that way. Without this, importing the same file again would start a
    revision, and record its scores twice.
    """
    by_item: dict[str, list[Vote]] = defaultdict(list)
    for vote in votes:
        if vote.plain_content:
            with suppress(InvalidInput):
                by_item[clean_id(vote.item, "item")].append(vote)
    for item in context.stored_items(rubric, list(by_item)) if by_item else ():
        contents = [revision.content for revision in item.revisions if revision.content]
        conversations = [content for content in contents if content.messages]
        without_messages = [content for content in contents if not content.messages]
        for vote in by_item[item.id]:
            assert vote.content and vote.plain_content
            if any(vote.content.restates(content) for content in conversations):
                continue
            if any(
                is_content_of(item, vote.plain_content, content) for content in without_messages
            ):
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
            # Include invalid entries, so that the user learns now if their item is refused too.
            with suppress(InvalidInput):
                by_item[clean_id(read.entry.item, "item")].append(read)
    format_1_size = context.format_1_size()
    known = {folded(name): name for name in context.known_raters(rubric)}
    given_rater = known.get(folded(context.alias_of(context.options.rater or "")))
    to_look_up = [
        item
        for item, item_entries in by_item.items()
        if format_1_size or any(_may_be_recorded(read, given_rater) for read in item_entries)
    ]
    for item in context.stored_items(rubric, to_look_up):
        if _was_imported_within(item, format_1_size):
            _refuse_as_format_1(by_item[item.id], item)
        else:
            _mark_recorded(by_item[item.id], item, given_rater)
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


def _refuse_as_format_1(entries: list[ReadEntry], item: Item) -> None:
    """Refuse the entries of an item whose ratings the first release imported.

    That release gave some of these files' scores to different raters. The check for duplicates
    would not find them, so one opinion would count twice.
    """
    error = InvalidInput(
        f"Item {quoted(item.id)} has ratings that were imported in format 1. The first release "
        "read this tool's files differently, so this entry could count twice. Import the file "
        "into a new ledger, or under a rubric of another name."
    )
    for read in entries:
        read.error = error


def _may_be_recorded(read: ReadEntry, given_rater: str | None) -> bool:
    return (
        bool(read.first_given or _under_given_name(read, given_rater))
        or type(read.command) is Retract
    )


def _under_given_name(read: ReadEntry, given_rater: str | None) -> Command | None:
    """The entry as an earlier import may have recorded it, under the name given as `rater`.

    That name goes to a file's only judge. Once the file has a second judge, neither gets it.
    """
    unnamed = isinstance(read.entry, Vote) and read.entry.has_default_name
    if (
        given_rater
        and unnamed
        and isinstance(read.command, Rate)
        and read.command.rater != given_rater
    ):
        return replace(read.command, rater=given_rater)
    return None


def _mark_recorded(entries: list[ReadEntry], item: Item, given_rater: str | None) -> None:
    entries.sort(key=lambda read: (read.command and read.command.occurred_at) or UNDATED)
    # Number the repeats on copies. The real commands are numbered later, without the skipped ones.
    copies = {id(read): replace(read.command) for read in entries if read.command}
    renamed = [
        (read, command) for read in entries if (command := _under_given_name(read, given_rater))
    ]
    number_repeats([*copies.values(), *(command for _, command in renamed)])
    recorded = {key for key, command in copies.items() if is_already_imported(item, command)}
    for read, command in renamed:
        read.already_recorded = id(read) not in recorded and is_already_imported(item, command)
    _mark_overwritten([read for read in entries if read.first_given], recorded, item)
    _mark_old_retractions(entries, recorded, item)


def _mark_old_retractions(entries: list[ReadEntry], recorded: set[int], item: Item) -> None:
    """Skip a retraction that would undo a rating which came after it."""
    last_runs = {r.event.rater: r.event.run for r in item.records if isinstance(r.event, Rating)}
    run_again = {
        command.rater
        for read in entries
        if id(read) in recorded and isinstance(command := read.command, Rate)
        if last_runs.get(command.rater) != command.run
    }
    for read in entries:
        if isinstance(read.entry, Vote) and read.entry.withdrawal:
            read.already_recorded |= getattr(read.command, "rater", None) in run_again
    # A retraction that found nothing to retract left no event. If the rating that follows it in
    # the file is recorded, then it was imported too.
    rated_later = set()
    for read in reversed(entries):
        if isinstance(read.command, Rate) and id(read) in recorded:
            rated_later.add(read.command.rater)
        elif isinstance(read.command, Retract) and id(read) not in recorded:
            read.already_recorded |= read.command.rater in rated_later


def _mark_overwritten(entries: list[ReadEntry], recorded: set[int], item: Item) -> None:
    """Match the scores of a tool that overwrites a score when it is edited, as Langfuse does.

    Their times cannot be matched exactly. Each kind of export dates a score differently, and some
    keep the first time after an edit.
    """
    first_times = {timestamp(read.first_given) for read in entries if read.first_given}
    with_later_entry = set()
    for read in reversed(entries):
        if (
            read.already_recorded
            or not isinstance(command := read.command, Rate)
            or not read.first_given
        ):
            continue
        key = command.rater, *command.scores
        standing = overwritten_score_state(item, command, read.first_given, first_times)
        if id(read) not in recorded:
            read.already_recorded = standing != "new"
        read.undecided = standing == "undecided" and key not in with_later_entry
        with_later_entry.add(key)
