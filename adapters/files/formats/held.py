"""Entries that the ledger holds in another form, so that recording them would count them twice."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from verdict_ledger.adapters.files.dates import read_time
from verdict_ledger.adapters.files.formats.votes import Unread, Vote
from verdict_ledger.adapters.files.ordering import number_repeats
from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.scratch.spool import UNDATED
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Command, Rate, Retract
from verdict_ledger.domain.items.duplicates import is_held, standing_of
from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import clean_id, listed

_OVERLOOKED = "scores that were withdrawn still count"


@dataclass(slots=True)
class Step:
    """An entry, and what becomes of it."""

    entry: Vote | Unread
    command: Command | None = None
    error: InvalidInput | None = None
    # The first release's command, where that differs.
    former: Command | None = None
    first_given: datetime | None = None
    held: bool = False
    # What is wrong with the reading that is held.
    fault: str | None = None
    # It is either out of date or an edit back to an earlier value.
    undecided: bool = False


def mark_held(steps: list[Step], context: Context, rubric: str) -> list[str]:
    """Returns notes."""
    if context.options.trial is not None:
        return []
    groups: dict[str, list[Step]] = defaultdict(list)
    for step in steps:
        if command := step.command or step.former:
            groups[command.item].append(step)
        elif step.error and isinstance(step.entry, Vote) and step.entry.withdrawal:
            with suppress(InvalidInput):
                groups[clean_id(step.entry.item, "item")].append(step)
    doubtful = [item for item, group in groups.items() if any(map(_may_be_held, group))]
    for item in context.stored_items(rubric, doubtful):
        _mark(groups[item.id], item)
    return list(_notes(steps))


def _may_be_held(step: Step) -> bool:
    return bool(step.former or step.first_given or step.error) or type(step.command) is Retract


def _mark(steps: list[Step], item: Item) -> None:
    steps.sort(key=lambda step: (step.command and step.command.occurred_at) or UNDATED)
    # Copies, since the real ones are numbered once it is known which are left.
    now = {id(step): replace(step.command) for step in steps if step.command}
    before = {id(s.entry.formerly): s.former for s in steps if s.former}
    number_repeats([*now.values(), *before.values()])
    recorded = {key for key, command in now.items() if is_held(item, command)}
    rest = [step for step in steps if id(step) not in recorded]
    for step in rest:
        if (former := step.entry.formerly) and step.former and is_held(item, before[id(former)]):
            step.held, step.fault = True, former.fault
    misread = any(step.held for step in rest)
    for step in rest:
        if _is_overlooked(step, item, misread):
            step.held, step.fault = True, _OVERLOOKED
    _mark_overwritten([step for step in steps if step.first_given], recorded, item)
    for step in steps:
        # There it was another source that replaced the value.
        step.undecided &= not misread
    _mark_outlived(steps, recorded, item)


def _mark_outlived(steps: list[Step], recorded: set[int], item: Item) -> None:
    """A retraction must not undo what came after it."""
    last_runs = {r.event.rater: r.event.run for r in item.records if isinstance(r.event, Rating)}
    run_again = {
        command.rater
        for step in steps
        if id(step) in recorded and isinstance(command := step.command, Rate)
        if last_runs.get(command.rater) != command.run
    }
    for step in steps:
        if isinstance(step.entry, Vote) and step.entry.withdrawal:
            step.held |= getattr(step.command, "rater", None) in run_again
    # One that found nothing to retract left no record of itself.
    rated_later = set()
    for step in reversed(steps):
        if isinstance(step.command, Rate) and id(step) in recorded:
            rated_later.add(step.command.rater)
        elif isinstance(step.command, Retract) and id(step) not in recorded:
            step.held |= step.command.rater in rated_later


def _is_overlooked(step: Step, item: Item, misread: bool) -> bool:
    """Whether the first release read this item when its scores were already withdrawn."""
    if not (isinstance(step.entry, Vote) and (withdrawal := step.entry.withdrawal)):
        return False
    when = read_time(step.entry.when, "timestamp") if step.entry.when else None
    return misread or any(
        isinstance(record.event, Rating)
        and withdrawal.overlooked.search(record.origin or "")
        and (not when or record.recorded_at >= timestamp(when))
        for record in item.records
    )


def _mark_overwritten(steps: list[Step], recorded: set[int], item: Item) -> None:
    """One score has another time in each kind of export, and in some the same after an edit."""
    first_times = {timestamp(step.first_given) for step in steps if step.first_given}
    followed = set()
    for step in reversed(steps):
        if step.held or not isinstance(command := step.command, Rate) or not step.first_given:
            continue
        key = command.rater, *command.scores
        standing = standing_of(item, command, step.first_given, first_times)
        if id(step) not in recorded:
            step.held = standing != "new"
        step.undecided = standing == "undecided" and key not in followed
        followed.add(key)


def _notes(steps: list[Step]) -> Iterator[str]:
    if faults := [step.fault for step in steps if step.fault]:
        yield (
            f"The ledger holds an earlier reading of {len(faults):,} of its entries, in which "
            f"{listed(list(dict.fromkeys(faults)))}. They were not recorded again, so that nobody "
            "counts twice. For the better reading, import the file into a new ledger."
        )
    if items := [step.command.item for step in steps if step.undecided and step.command]:
        yield (
            f"Scores whose value the ledger has since replaced were left out ({len(items):,}, "
            f"as on {items[0]}). Either this export is the older, or they were changed back."
            + remedy("If it is the newer, import those scores with ", Option("run", "LABEL"), ".")
        )
