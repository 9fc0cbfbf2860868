"""Turning another tool's votes into commands under a rubric."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from verdict_ledger.adapters.files.dates import date_order, read_time
from verdict_ledger.adapters.files.formats.already_recorded import (
    ReadEntry,
    compare_with_ledger,
    keep_plain_contents,
)
from verdict_ledger.adapters.files.formats.raters import name_raters
from verdict_ledger.adapters.files.formats.score_names import ScoreNames
from verdict_ledger.adapters.files.formats.votes import NOBODY, Unread, Vote, Withdrawal
from verdict_ledger.adapters.files.ordering import arrange
from verdict_ledger.adapters.files.reading import Context, Reading
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.commands import (
    Command,
    Origin,
    Rate,
    RecordFailure,
    Retract,
    Submit,
)
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.items.systems import output_id, prefix_for
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import check_text, clean_handle, clean_id


def read_votes(
    source: Source, entries: Iterable[Vote | Unread], context: Context, rubric: str
) -> Reading:
    entries = list(entries)
    votes = [entry for entry in entries if isinstance(entry, Vote)]
    source.used_options |= {"columns", "aliases", "missing", "values", "run"}
    if any(vote.when for vote in votes):
        source.used_options |= {"dates", "zone"}
    _put_under_systems(votes, context, rubric)
    keep_plain_contents(votes, context, rubric)
    reading = Reading(source.name, notes=name_raters(source, votes, context, rubric))
    reading.answered_by = {
        vote.content.source for vote in votes if vote.input and vote.content and vote.content.source
    }
    reader, distinct, seen = _VoteReader(reading, votes, context, rubric), [], set()
    for entry in entries:
        read = reader.read(entry)
        if isinstance(entry, Vote) and entry.id is not None and read.command:
            key = ascii([entry.id, entry.item, entry.scores, entry.first_given and entry.when])
            if key in seen:
                reading.repeats += 1
                continue
            seen.add(key)
        distinct.append(read)
    reading.notes += compare_with_ledger(distinct, context, rubric)
    reading.commands = arrange(_commands_to_record(distinct, reading), context)
    return reading


def _put_under_systems(votes: list[Vote], context: Context, rubric: str) -> None:
    """Put the system's name in front of each id. Do this before looking items up in the ledger."""
    given = context.options.system
    prefix = prefix_for(given, (vote.item.strip() for vote in votes))
    for vote in votes:
        if not (system := vote.system or given):
            continue
        # A bad id is refused later, by its place in the file.
        with suppress(InvalidInput):
            vote.item = clean_id(vote.item, "item")
            vote.item = vote.item if vote.system else prefix + vote.item
            if vote.input:
                input = vote.input if prefix else vote.input.removeprefix(output_id(system, ""))
                context.tagging.add_output((rubric, vote.item), system, input)


def _commands_to_record(entries: list[ReadEntry], reading: Reading) -> Iterator[Command]:
    """Yield the commands, and count every other entry in `reading`."""
    passed_over: Counter[str] = Counter()
    for read in entries:
        if read.already_recorded:
            reading.repeats += 1
        elif read.error:
            reading.refuse("ratings", read.entry.place, read.error)
        elif isinstance(read.entry, Unread):
            passed_over[read.entry.why] += 1
        elif read.command:
            yield read.command
            passed_over["scores that the judge failed to give"] += (
                type(read.command) is RecordFailure
            )
        elif not read.entry.withdrawal:
            reading.blank += 1
    reading.notes += [
        f"Not ratings: {why} ({count:,})." for why, count in passed_over.items() if count
    ]


class _VoteReader:
    def __init__(self, reading: Reading, votes: list[Vote], context: Context, rubric: str) -> None:
        self.file, self.context, self.rubric = reading.file, context, rubric
        self.dates = context.options.dates or date_order(v.when for v in votes if v.when)
        dimensions = context.dimensions(rubric)
        self.names = names = ScoreNames(votes, dimensions, context.options.columns)
        reading.ignored_columns = ignored = names.ignored
        self._ignored = set(ignored)
        reading.columns = {dimension: name for name, dimension in names.matched.items()}
        if ignored and len(ignored) == len(names.keys_by_name):
            example = Option("columns", f"{dimensions[0]}={ignored[0][:100]}")
            raise InvalidInput(
                f"{self.file}: it scores {', '.join(map(quoted, ignored[:20]))}, and rubric "
                f"{rubric} has {', '.join(dimensions)}."
                + remedy("Match them, as in ", example, ".")
            )

    def read(self, entry: Vote | Unread) -> ReadEntry:
        read = ReadEntry(entry)
        try:
            if isinstance(entry, Vote):
                read.command = self._command(entry)
                if entry.first_given:
                    read.first_given = self._time(entry.first_given)
            elif not entry.passed_over:
                raise InvalidInput(entry.why)
        except InvalidInput as error:
            read.error = error
        return read

    def _command(self, vote: Vote) -> Command | None:
        context, rubric = self.context, self.rubric
        fields: dict[str, Any] = {
            "rubric": rubric,
            "item": clean_id(vote.item, "item"),
            "origin": Origin(self.file, vote.place),
        }
        if vote.content:
            check_content(vote.content)
        if not vote.names:
            return Submit(**fields, content=vote.content) if vote.content else None
        if vote.withdrawal and self._ignored.issuperset(vote.withdrawal.scores):
            return None
        named = {
            dimension: v
            for name, v in vote.scores.items()
            if (dimension := self.names.dimension_of(name))
        }
        raw = context.given(rubric, named)
        # A failure that names no score applies to all of them.
        if not (raw or vote.withdrawn or (vote.failure and not vote.scores)):
            return None
        fields["rater"] = context.handle(rubric, self._name(vote.names))
        fields["occurred_at"] = self._time(vote.when) if vote.when else None
        fields["revision"] = vote.content
        if vote.withdrawn:
            return Retract(**fields, reason=self._reason(vote.withdrawal))
        run = context.options.run or vote.run
        for name, text in (("note", vote.note), ("model", vote.model), ("run", run)):
            fields[name] = check_text(text, name) if text else None
        fields["prompt_id"] = vote.prompt_id if vote.kind == "judge" else None
        if vote.failure:
            detail = (fields.pop("note") or "").strip() or vote.failure
            return RecordFailure(**fields, failure=vote.failure_kind, detail=detail)
        return Rate(**fields, kind=vote.kind, scores=context.scores(rubric, raw))

    def _time(self, text: str) -> datetime:
        return read_time(text, "The time", self.dates, self.context.options.zone)

    def _name(self, names: tuple[str, ...]) -> str:
        if names == NOBODY:
            raise InvalidInput(
                "It names no author."
                + remedy("Say whose it is with ", Option("rater", "NAME"), ".")
            )
        return self.context.aliased(*names)

    def _reason(self, withdrawal: Withdrawal | None) -> str:
        if not withdrawal:
            return "The vote was removed in the tool that it came from"
        author = clean_handle(self.context.alias_of(self._name(withdrawal.by)), "author")
        why = f": {check_text(withdrawal.why, 'reason')}" if withdrawal.why else ""
        return f"{withdrawal.how} by {author}{why}"
