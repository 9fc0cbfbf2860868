"""`Ledger`'s method that removes text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby, takewhile
from operator import attrgetter
from typing import Any

from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.postgres.erasing import NEW_SEGMENT, rewrites
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.core.progress import Progress, split_progress
from verdict_ledger.core.projecting import AT_ONCE, live_store, project_erasure
from verdict_ledger.core.service import Service
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.documents.events import TEXT_STREAMS
from verdict_ledger.domain.erasure.choosing import (
    ChosenTexts,
    check_erasure,
    check_fields,
    rows_without,
)
from verdict_ledger.domain.erasure.events import ERASURES_STREAM, TextErased
from verdict_ledger.domain.erasure.texts import Path, Text
from verdict_ledger.domain.errors import Conflict, NotFound, Refused, StoreError
from verdict_ledger.domain.items.state import ITEM_STREAMS, Item, stream_of
from verdict_ledger.domain.papers.stored import doubts_of, moved_events, other_papers_in
from verdict_ledger.domain.proofs.commitments import DIGEST, commitments_in, missing_from
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.research.catalogue import ROWS_STREAMS, RowsNumbered
from verdict_ledger.domain.rubrics.stages import in_order
from verdict_ledger.domain.text import clean_id
from verdict_ledger.projections.engine.kinds import INLINE
from verdict_ledger.services.documents.erasing import add_document_copies, texts_of_paper
from verdict_ledger.services.stages import in_every_stage, stages_meant

# A larger erasure is split, so that no `TextErased` outgrows the limit on an event's size.
EVENTS_PER_ERASURE = 10_000
_NEIGHBOURS_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class ErasedFrom:
    """One event that lost text in an erasure.

    `type` is the event's name. `fields` has the path of each text within the event, such as
    `content.text`.
    """

    position: int
    type: str
    stream: str
    fields: list[str]


@dataclass(frozen=True, slots=True)
class Erasure:
    """What an erasure removed, or in a dry run would remove.

    `texts` and `events` are counts, and `erased` lists those events.

    Two lists give the positions at which words remain. `beyond_reach` has events of format 1, whose
    text is inside the hash. `in_names` has events in which the words of `matching` are part of an
    id, a handle, a tag or another name.

    `cleared` is true if a private server's folder was cleared of all erased text. On a shared
    server, `to_clear` has the SQL that its owner must run to clear the server's files.
    """

    texts: int
    events: int
    erased: list[ErasedFrom]
    beyond_reach: list[int]
    in_names: list[int]
    dry_run: bool
    cleared: bool = False
    to_clear: tuple[str, ...] = ()


class Erasing(Service):
    def erase(
        self,
        item: str | None = None,
        *,
        rubric: str | None = None,
        position: int | None = None,
        matching: str | None = None,
        document: str | None = None,
        field: str | Sequence[str] | None = None,
        reason: str,
        dry_run: bool = False,
        seen: int | None = None,
        every_stage: bool = False,
        progress: Progress | None = None,
    ) -> Erasure:
        """Remove text for good. Decisions, figures and checkpoints still hold.

        Each chosen text goes whole, and so do the ledger's own copies of it. `item`, `position` and
        `matching` narrow one another. Look at `beyond_reach`, `in_names` and `to_clear` in the
        result, which say where the words remain.

        Args:
            item: The id of an item whose texts are to go, with a paper's documents.
            rubric: Look only at this rubric's items. By default an item is taken in every stage of
                its review.
            position: The position of an event whose texts are to go.
            matching: Take each text that contains this, whatever its case, accents, spacing, style
                of apostrophe or dash, or JSON or HTML escapes.
            document: An attached document, whose text is to go with that of any file that it
                replaced. Give it with no `item`, `position` or `matching`.
            field: Only this field or these fields, such as `"text"` or `["note", "reason"]`.
                `vledger erase --help` lists them all.
            reason: Why, for whoever audits this later. It stays in the log, so it is refused if it
                repeats the text.
            dry_run: Report what would go, and change nothing.
            seen: The ledger's position before your dry run. If a text recorded after it would go,
                `Conflict` is raised and nothing is erased.
            every_stage: With `item` and `rubric`, take the item in the review's other stages too.
            progress: Called with how much is done and the total, as the work goes on.
        """
        reason = check_erasure(item, position, matching, document, reason)
        choice, database = ChosenTexts(matching, check_fields(field)), self._session.database
        with self._session.rehearsing() if dry_run else self._session.writing() as work:
            now, log = work.view, work.view.log
            on_searched, on_copies, on_cleared = split_progress(progress, log.size, [3, 2, 2])
            now.check_rubric(rubric)
            stages = [] if item is None else stages_meant(now, item, rubric)
            if stages and every_stage:
                stages = in_every_stage(now, stages[0]) or stages
            if document is None:
                _choose(choice, now, stages, None if stages else rubric, position, on_searched)
            else:
                versions = now.library.versions_of(clean_id(document, "document"))
                for record in log.streams([TEXT_STREAMS + one.sha256 for one in versions]):
                    choice.consider(record)
            add_document_copies(choice, now, _all_records(log, on_copies))
            choice.check_reason(reason)
            # An erasure that was cut short after its commit is finished by running it again.
            unfinished = bool(database.server) and log.last_of(ERASURES_STREAM) > log.cleared_to()
            if not (unfinished and choice.any_erased):
                choice.check_any()
            if seen is not None and max(choice.texts, default=0) > seen:
                raise Conflict("More text has been recorded since you looked. Look again first.")
            paths = {at: [("data", *t.path) for t in texts] for at, texts in choice.texts.items()}
            commitments = _commitments(log, paths)
            result = _result_of(choice, commitments, dry_run)
            if commitments and not dry_run:
                _carry_out(work, [choice.records[at] for at in commitments], commitments, reason)
        if not dry_run and (commitments or unfinished):
            result = _clear_server_files(database, result, work.view.position, on_cleared)
        on_cleared(1, 1)
        return result


def _clear_server_files(
    database: Database, result: Erasure, position: int, progress: Progress
) -> Erasure:
    statements = rewrites(
        database.schema, [table.name for table in INLINE.tables if table.erasable]
    )
    if not database.server:
        return replace(result, to_clear=(*statements, *NEW_SEGMENT))

    def reporting() -> Iterator[str]:
        for done, statement in enumerate(statements):
            progress(done, len(statements))
            yield statement

    try:
        database.clear(reporting(), position)
    except StoreError as error:
        raise StoreError(
            "The text is erased from the ledger, but the server's files still hold it. "
            + error.message
            + " Then erase the same again, which finishes the job."
        ) from error
    return replace(result, cleared=True)


def _choose(
    choice: ChosenTexts,
    now: LedgerView,
    stages: list[Item],
    rubric: str | None,
    position: int | None,
    progress: Progress,
) -> None:
    """Take the chosen texts and their copies.

    `stages` is the chosen item, if there is one, in each stage that is meant.
    """
    log = now.log
    records: Iterable[Record[Any]]
    if position is not None and position > log.size:
        raise NotFound(f"There is no position {position}. The log ends at {log.size}.")
    if stages:
        # The papers that were merged into it are part of it.
        joined = [(one, doubts_of(one).merged) for one in stages if one.revisions]
        streams = [stream_of(one.rubric, other) for one, others in joined for other in others]
        stages = stages + [one for one in now.items(streams, withdrawn=True) if one.merged_into]
        candidates = [*chain(*(one.history for one in stages)), *texts_of_paper(now, stages[0])]
        records = [record for record in candidates if position in (None, record.position)]
        if not records:
            raise NotFound(f"The event at position {position} is not about {stages[0].id!r}.")
    else:
        records = _all_records(log, progress) if position is None else log.at([position])
    for record in records:
        if rubric is None or record.originator_id.startswith(stream_of(rubric, "")):
            choice.consider(record)
    if position is not None and position in choice.records:
        choice.add_copies_elsewhere(choice.records[position], _all_records(log, progress))
    reviews = {name: in_order(now.governance, name) for name in now.governance.rubrics}
    # Advancing copies an item's content, so what goes from one stage goes from all.
    chosen: dict[str, list[Text]] = defaultdict(list)
    for at, texts in choice.texts.items():
        if (stream := choice.records[at].originator_id).startswith(ITEM_STREAMS):
            _, its_rubric, name = stream.split("/", 2)
            for stage in reviews[its_rubric]:
                chosen[stream_of(stage, name)] += texts
    related: dict[str, list[Text]] = defaultdict(list)
    for history in _histories(log, sorted(chosen)):
        choice.add_copies_in_item(history, chosen[stream := history[0].originator_id])
        for other in other_papers_in(history):
            for stage in reviews[stream.split("/")[1]]:
                related[stream_of(stage, other)] += chosen[stream]
    moved = {one.stream: moved_events(one) for one in now.items([*related], withdrawn=True)}
    choice.add_carried(chain.from_iterable(moved.values()))
    for stream, history in moved.items():
        choice.add_copies_in_item(history, related[stream])


def _all_records(log: Log, progress: Progress) -> Iterator[Record[Any]]:
    for page in log.pages():
        yield from page
        progress(page[-1].position, log.size)


def _histories(log: Log, streams: list[str]) -> Iterator[list[Record[Any]]]:
    stream = attrgetter("originator_id")
    for start in range(0, len(streams), AT_ONCE):
        records = sorted(log.streams(streams[start : start + AT_ONCE]), key=stream)
        yield from (list(history) for _, history in groupby(records, stream))


def _commitments(log: Log, paths: dict[int, list[Path]]) -> dict[int, list[str]]:
    """The commitments at these paths that still have their texts. Format 1 has none."""
    found, positions = {}, sorted(paths)
    for start in range(0, len(positions), AT_ONCE):
        for position, *_, state, texts in log.stored(positions[start : start + AT_ONCE]):
            by_path, missing = commitments_in(state), missing_from(state, texts) or {}
            if present := [
                by_path[p] for p in paths[position] if p in by_path and p not in missing
            ]:
                found[position] = present
    return found


def _result_of(choice: ChosenTexts, commitments: dict[int, list[str]], dry_run: bool) -> Erasure:
    erased = []
    for position in commitments:
        record = choice.records[position]
        fields = [".".join(map(str, text.path)) for text in choice.texts[position]]
        erased.append(ErasedFrom(position, record.event.topic, record.originator_id, fields))
    texts, beyond = (
        sum(map(len, commitments.values())),
        sorted(choice.texts.keys() - commitments.keys()),
    )
    return Erasure(texts, len(commitments), erased, beyond, choice.in_names, dry_run)


def _carry_out(
    work: UnitOfWork, records: list[Record[Any]], texts: dict[int, list[str]], reason: str
) -> None:
    log = work.view.log
    if not log.may_erase():
        raise Refused(
            "This database role may not erase text. docs/reference/operations.md says how to grant "
            "ledger_eraser."
        )
    streams = sorted({r.originator_id for r in records if r.originator_id.startswith(ITEM_STREAMS)})
    # Digests and checksums go too, since they would confirm a guess at the text.
    paths: dict[int, list[Path]] = {at: [DIGEST] for at in _positions_with_digests(log, streams)}
    for stream, (positions, remaining) in _row_checksums(log, streams).items():
        paths |= {at: [("data", "rows")] for at in positions}
        work.append(stream, remaining)
    commitments = _commitments(log, paths)
    for position, of_event in texts.items():
        commitments[position] = of_event + commitments.get(position, [])
    positions, erasures = sorted(commitments), []
    for start in range(0, len(positions), EVENTS_PER_ERASURE):
        chunk = {str(at): commitments[at] for at in positions[start : start + EVENTS_PER_ERASURE]}
        erasures.append(work.append(ERASURES_STREAM, TextErased(reason=reason, commitments=chunk)))
    work.flush()
    for erasure in erasures:
        log.erase(erasure.position)
    project_erasure(work.view.log, live_store(work.view.log), work.governance, positions)


def _positions_with_digests(log: Log, streams: list[str]) -> set[int]:
    """The items' events that have a digest, and those of the same batches, which hash them too."""
    found: set[int] = set()
    for record in chain.from_iterable(_histories(log, streams)):
        if record.digest and record.position not in found:
            batch = [record, *_recorded_with(log, record, -1), *_recorded_with(log, record, 1)]
            found.update(each.position for each in batch if each.digest)
    return found


def _recorded_with(log: Log, record: Record[Any], direction: int) -> Iterator[Record[Any]]:
    """The events after a record, or before it, that have the same recording time."""

    def outward() -> Iterator[Record[Any]]:
        if direction > 0:
            for after in range(record.position, log.size, _NEIGHBOURS_AT_ONCE):
                yield from log.between(after, after + _NEIGHBOURS_AT_ONCE)
        else:
            for until in range(record.position - 1, 0, -_NEIGHBOURS_AT_ONCE):
                yield from reversed(log.between(until - _NEIGHBOURS_AT_ONCE, until))

    return takewhile(lambda other: other.recorded_at == record.recorded_at, outward())


def _row_checksums(log: Log, streams: list[str]) -> dict[str, tuple[list[int], RowsNumbered]]:
    """For each file whose row numbers gave these items' ids, what an erasure must change.

    That is the positions of the events with those rows' checksums, and a new event that keeps the
    other rows' checksums.
    """
    numbers: dict[str, set[str]] = {}
    for stream in streams:
        prefix, _, number = stream.partition("/")[2].rpartition("-")
        numbers.setdefault(ROWS_STREAMS + prefix, set()).add(number)
    found = {}
    for history in _histories(log, sorted(numbers)):
        row_numbers = numbers[stream := history[0].originator_id]
        if remaining := rows_without(history[-1].event, row_numbers):
            found[stream] = (
                [r.position for r in history if rows_without(r.event, row_numbers)],
                remaining,
            )
    return found
