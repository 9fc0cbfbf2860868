"""Other tools' exports are read as votes, which become commands here under any rubric."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.adapters.files.dates import date_order, read_time
from verdict_ledger.adapters.files.ordering import arrange
from verdict_ledger.adapters.files.reading import Context, DateOrder, Reading, plain
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.commands import (
    Command,
    Origin,
    Rate,
    RecordFailure,
    Retract,
    Submit,
)
from verdict_ledger.domain.items.events import Content
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.domain.text import check_text, clean_id


@dataclass(slots=True)
class Vote:
    """With no rater it only gives the item's content."""

    place: int | str
    item: str
    # The handle first. Any others, such as an address, serve only to find an alias.
    names: tuple[str, ...] = ()
    kind: Kind = "human"
    # Under the tool's own names.
    scores: dict[str, object] = field(default_factory=dict)
    when: str | None = None
    note: str | None = None
    model: str | None = None
    run: str | None = None
    content: Content | None = None
    # The tool's id for it, by which a repeat is known.
    id: object = None
    withdrawn: bool = False
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class Unread:
    """An entry that gives no vote: by design if `passed_over`, and otherwise by a fault."""

    place: int | str
    why: str
    passed_over: bool = False


Entries = Iterator[Vote | Unread]


def guarded(place: int | str, read: Callable[..., Entries], *arguments: Any) -> list[Vote | Unread]:
    try:
        return list(read(place, *arguments))
    except InvalidInput as error:
        return [Unread(place, error.message)]


def read_votes(
    file: str, entries: Iterable[Vote | Unread], context: Context, rubric: str
) -> Reading:
    entries = list(entries)
    reading, commands, seen = Reading(file), [], set()
    names = _dimensions(file, entries, context, rubric, reading)
    dates = context.options.dates or date_order(
        e.when for e in entries if isinstance(e, Vote) and e.when
    )
    passed: Counter[str] = Counter()
    for entry in entries:
        try:
            if isinstance(entry, Unread):
                if not entry.passed_over:
                    raise InvalidInput(entry.why)
                passed[entry.why] += 1
            elif (
                entry.id is not None
                and (key := ascii([entry.id, entry.item, entry.scores])) in seen
            ):
                reading.repeats += 1
            elif command := _command(
                entry, Origin(file, entry.place), names, context, rubric, dates
            ):
                commands.append(command)
                seen.add(key if entry.id is not None else "")
                passed["scores that the judge failed to give"] += isinstance(command, RecordFailure)
            else:
                reading.blank += 1
        except InvalidInput as error:
            reading.refuse("ratings", entry.place, error)
    reading.notes += [f"Not ratings: {why} ({count:,})." for why, count in passed.items() if count]
    reading.commands = arrange(commands, in_order=context.options.in_order)
    return reading


def _dimensions(
    file: str, entries: list[Vote | Unread], context: Context, rubric: str, reading: Reading
) -> dict[str, str]:
    """Which dimension each of the tool's names is."""
    own = context.dimensions(rubric)
    renamed = {plain(name): plain(theirs) for name, theirs in context.options.columns.items()}
    spellings = {renamed.get(plain(name), plain(name)): name for name in own}
    theirs = list({name: None for e in entries if isinstance(e, Vote) for name in e.scores})
    names = {name: spellings[plain(name)] for name in theirs if plain(name) in spellings}
    reading.ignored_columns = [name for name in theirs if name not in names]
    reading.columns = {ours: name for name, ours in names.items()}
    if theirs and not names:
        example = Option("columns", f"{own[0]}={theirs[0][:100]}")
        raise InvalidInput(
            f"{file}: it scores {', '.join(map(quoted, theirs[:20]))}, and rubric {rubric} has "
            f"{', '.join(own)}." + remedy("Match them, as in ", example, ".")
        )
    return names


def _command(
    vote: Vote,
    origin: Origin,
    names: dict[str, str],
    context: Context,
    rubric: str,
    dates: DateOrder | None,
) -> Command | None:
    about: dict[str, Any] = {
        "rubric": rubric,
        "item": clean_id(vote.item, "item"),
        "origin": origin,
    }
    if vote.content:
        check_content(vote.content)
    if not vote.names:
        return Submit(**about, content=vote.content) if vote.content else None
    raw = context.given(rubric, {names[n]: v for n, v in vote.scores.items() if n in names})
    if not (raw or vote.withdrawn):
        return None
    about["rater"] = context.handle(rubric, context.aliased(*vote.names))
    about["occurred_at"] = (
        read_time(vote.when, "The time", dates, context.options.zone) if vote.when else None
    )
    if vote.withdrawn:
        return Retract(**about, reason="The vote was removed in the tool that it came from")
    for name, text in (
        ("note", vote.note),
        ("model", vote.model),
        ("run", context.options.run or vote.run),
    ):
        about[name] = check_text(text, name) if text else None
    if vote.failure:
        detail = about.pop("note") or vote.failure
        return RecordFailure(
            **about,
            failure="unusable",
            detail=detail.strip() or vote.failure,
            revision=vote.content,
        )
    return Rate(**about, kind=vote.kind, scores=context.scores(rubric, raw), revision=vote.content)
