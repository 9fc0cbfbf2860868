"""The one write path: decide each command on current state, then append and project together."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verdict_ledger.adapters.postgres.appender import Appender, check_size
from verdict_ledger.adapters.postgres.application import SealedRecorder
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.core.handles import Spellings
from verdict_ledger.core.idempotency import check_repeat, digest_of, stored_key
from verdict_ledger.core.progress import Progress, in_batches, split_progress
from verdict_ledger.core.projecting import live_store
from verdict_ledger.core.quotations import claims_to_check, quotation_steps
from verdict_ledger.core.states import governance_at, retests_at, senate_to_change
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.decision import Decision, Sweep, SweepTotals
from verdict_ledger.domain.documents.events import QuotationChecked
from verdict_ledger.domain.erasure.blanks import BROUGHT_BY_IMPORT, BUILT_IN
from verdict_ledger.domain.erasure.returning import without_erased
from verdict_ledger.domain.errors import Conflict, InvalidInput, LedgerError, NotFound, Refused
from verdict_ledger.domain.items.commands import Command, Origin, Rate
from verdict_ledger.domain.items.decide import (
    ByRater,
    decide,
    following_events,
    trial_wanted,
)
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.results import CommandResult, result_of
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.judges.events import TRIALS_STREAM, TrialOpened
from verdict_ledger.domain.judges.trials import Trials, resumed
from verdict_ledger.domain.papers.merging import MergeStep
from verdict_ledger.domain.record import Event, Record, timestamp
from verdict_ledger.domain.retests import state as retest_state
from verdict_ledger.domain.retests.events import RETESTS_STREAM
from verdict_ledger.domain.retests.outcome import ending
from verdict_ledger.domain.retests.rating import names_no_retest, retest_asking, retest_named_by
from verdict_ledger.domain.retests.state import Retest, unended_of
from verdict_ledger.domain.rubrics.events import RUBRICS_STREAM, RubricAdopted
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.stages import check_stage
from verdict_ledger.domain.senate import state as senate_state
from verdict_ledger.domain.senate.events import SENATE_STREAM
from verdict_ledger.domain.senate.state import Senate
from verdict_ledger.domain.text import clean_id
from verdict_ledger.projections.engine.fold import Fold
from verdict_ledger.projections.engine.keys import KEYS, KeyRow
from verdict_ledger.projections.engine.kinds import INLINE
from verdict_ledger.projections.engine.projection import Projections
from verdict_ledger.projections.engine.projector import Projector

SENT_AT_ONCE = 100
_KEPT_IN_A_COPY = ("by", "channel", "occurred_at", "origin", "import_id", "carried_from")


@dataclass(frozen=True, slots=True)
class Actor:
    by: str
    channel: str


class UnitOfWork:
    """The work of one transaction. With no recorder it is a rehearsal, and writes nothing."""

    def __init__(self, log: Log, actor: Actor, now: str, recorder: SealedRecorder | None) -> None:
        self._log = log
        self._appender = Appender(log, recorder) if recorder else None
        # These two, like `senate`, are updated by each event as it is recorded.
        self.governance, self.retests = governance_at(log), dict(retests_at(log))
        self._refresh_view()
        self._store = live_store(log) if recorder else self.view.store
        self.fold = Fold(self.governance, INLINE if recorder else Projections())
        self._projector = Projector(INLINE, self._store, self.governance)
        self.names = Spellings(actor.by, self.governance.handles, self._store)
        self._channel = actor.channel
        # Set by an import, to mark the events that its rows give.
        self.import_id: int | None = None
        # A clock that was set back must not break as-of queries by time.
        self._now = max(now, log.last_recorded_at)
        self._position = log.size
        self._unsent: list[Record[Any]] = []
        # For the commands in hand, by rubric and id, the stream of the item that each is about.
        self.streams: dict[tuple[str, str], str] = {}
        self._lengths: dict[str, int] = {}
        self._keys: dict[str, KeyRow] = {}
        # The retests that the commands in hand have gone into.
        self._retested: dict[str, None] = {}
        # How many quotations it has checked, by their result.
        self.checked = Counter[str]()

    def _refresh_view(self) -> None:
        # The ledger as of the last flush.
        self.view = LedgerView(self._log)
        self.view.governance = self.governance

    @property
    def position(self) -> int:
        """The position of the last event, whether or not it has been flushed."""
        return self._position

    @cached_property
    def senate(self) -> Senate:
        return senate_to_change(self._log)

    @cached_property
    def _trials(self) -> Trials:
        if self._appender:
            self._appender.close()
        return dict(self.view.trials)

    def execute(self, commands: Sequence[Command]) -> list[CommandResult | LedgerError]:
        """Decide and record each command, and give its result or its error.

        A refused command changes nothing. The caller chooses whether the rest still stand.
        """
        streams = self._load(commands)
        self.names.look_up({command.rater for command in commands if isinstance(command, ByRater)})
        actors_retests = self._actors_retests(commands)
        outcomes: list[CommandResult | LedgerError] = []
        with self._appender or nullcontext():
            for command, stream in zip(commands, streams, strict=True):
                try:
                    outcomes.append(self._execute(command, stream, actors_retests))
                except (InvalidInput, NotFound, Refused) as error:
                    outcomes.append(error)
                if len(self._unsent) >= SENT_AT_ONCE:
                    self._send()
            self._send()
        pairs = zip(commands, streams, strict=True)
        submitted = {stream for command, stream in pairs if type(command) is not Rate}
        self._check_quotations(filter(None, map(self.fold.items.get, submitted)))
        if self._retested and self._appender:
            self._end_finished_retests()
        return outcomes

    def _actors_retests(self, commands: Sequence[Command]) -> list[Retest]:
        """The actor's open retests, if a command could answer one without naming it."""
        actor = self.names.actor
        if not unended_of(self.retests, actor):
            return []
        is_needed = any(names_no_retest(command, actor, self._channel) for command in commands)
        return self.view.open_retests_of(actor) if is_needed else []

    def _end_finished_retests(self) -> None:
        """Record the end of each finished retest now, so that no later click has to work it out."""
        # A flush forgets the items, which the caller reads for its answer.
        items = self.fold.items
        self.flush()
        self.fold.items = items
        retested, self._retested = self._retested, {}
        for retest in [self.retests[name] for name in retested if not self.retests[name].ended]:
            if event := ending(retest, self.view.retest_outcome(retest)):
                self.append(RETESTS_STREAM, event)

    def record(self, decision: Decision, progress: Progress | None = None) -> SweepTotals:
        totals, sweeps = SweepTotals(), [1 for part in decision if isinstance(part, Sweep)]
        passes = iter(split_progress(progress, self._position, sweeps))
        for part in decision:
            if isinstance(part, Sweep):
                self._sweep(part, totals, next(passes))
            else:
                self.append(*part)
        return totals

    def append(self, stream: str, event: Event, origin: Origin | None = None) -> Record[Any]:
        """Record an event that is not about one item."""
        if self._appender:
            self._appender.close()
        self.names.look_up(())
        if stream not in self._lengths:
            self._lengths[stream] = self._log.length(stream)
        self._lengths[stream] += 1
        record = self._new_record(stream, self._lengths[stream], event)
        if origin:
            self._mark_imported(record, origin)
            record.occurred_at = None
        if stream == SENATE_STREAM:
            senate_state.evolve(self.senate, record)
        elif stream == RETESTS_STREAM:
            retest_state.evolve(self.retests, record)
        self.fold.apply(record)
        return record

    def _sweep(self, sweep: Sweep, totals: SweepTotals, progress: Progress) -> None:
        """Items are loaded and flushed a chunk at a time, so that memory stays level."""
        if sweep.rubric and sweep.items is not None:
            streams = [stream_of(sweep.rubric, item) for item in sweep.items]
        else:
            streams = self.view.item_streams(sweep.rubric, after=sweep.since - 1)
        for batch in in_batches(streams, progress):
            self.flush()
            self.fold.items.clear()
            self.fold.recall(self._log.streams(batch))
            for item in list(self.fold.items.values()):
                for event in sweep.events_for(item, totals):
                    self._emit(item, event, self._channel)
            self._check_quotations(self.fold.items.values())

    def check_quotations(self) -> None:
        """Check every claim that is due. Call it after a change to documents or papers."""
        self.flush()
        streams = claims_to_check(self.view) if self._appender else []
        for batch in in_batches(streams):
            self._check_quotations(self.items(batch))
            self.flush()

    def _check_quotations(self, items: Iterable[Item]) -> None:
        """Check these items' quotations. A rehearsal skips it, since a check refuses nothing."""
        for item, event in quotation_steps(self.view, items) if self._appender else ():
            self._emit(item, event, self._channel)
            if type(event) is QuotationChecked:
                self.checked[event.result] += 1

    def items(self, streams: list[str]) -> list[Item]:
        """The items as this transaction has them. One that does not exist has no revisions."""
        self.fold.recall(self._log.streams([s for s in streams if s not in self.fold.items]))
        return [self.fold.item(stream) for stream in streams]

    def take(self, steps: Iterable[MergeStep]) -> None:
        """Record the steps of a rule about several items, which must have come from `items`.

        A step that is a whole record is copied with its author, channel, time and origin.
        """
        self.names.look_up(())
        for item, step in steps:
            if isinstance(step, Record):
                record = self._new_record(item.stream, len(item.history) + 1, step.event)
                for name in _KEPT_IN_A_COPY:
                    setattr(record, name, getattr(step, name))
                self.fold.apply(record)
            else:
                self._emit(item, step, self._channel)

    def use_rubric(self, name: str, brought: Rubric | None = None) -> None:
        """Adopt a built-in rubric, or one that an import `brought`, unless the name is in use."""
        if name not in self.governance.rubrics:
            rubric = brought or self.view.versions(name)[0].rubric
            reason = BROUGHT_BY_IMPORT if brought else BUILT_IN
            check_stage(rubric, self.governance)
            self.append(RUBRICS_STREAM, RubricAdopted(version=1, rubric=rubric, reason=reason))

    def use_trial(self, wanted: TrialOpened) -> None:
        """Open a trial, unless it is open."""
        if retest_state.find_retest(self.retests, wanted.trial):
            raise Conflict(f"There is now a retest {wanted.trial!r}. Give this trial another name.")
        if (trial := resumed(self._trials, wanted)).trial not in self._trials:
            self._trials[trial.trial] = self.append(TRIALS_STREAM, trial)

    def flush(self) -> None:
        """Append and project what is pending, so that later reads in this transaction see it."""
        if self._appender is None:
            self._send()
        if self._position == self._log.size or self._appender is None:
            return
        with self._appender:
            self._send()
        self._log = self._log.grown_to(self._position)
        self._refresh_view()
        # These writes do not wait for their replies.
        with self._log.connection.pipeline():
            self._projector.take(self.fold.hand_over())
            self._appender.announce(self._position)

    def _send(self) -> None:
        if not self._appender:
            for record in self._unsent:
                check_size(record)
        elif self._unsent:
            self._appender.write(self._unsent)
        self._unsent = []

    def _load(self, commands: Sequence[Command]) -> list[str]:
        """Load the commands' items and idempotency keys, and return each command's stream."""
        named = [(command.rubric, command.item) for command in commands]
        rubrics = {rubric: clean_id(rubric, "rubric") for rubric in {rubric for rubric, _ in named}}
        streams = dict.fromkeys(named, "")
        for rubric, item in streams:
            streams[rubric, item] = stream_of(rubrics[rubric], clean_id(item, "item"))
        unknown: dict[tuple[str, str], str] = {}
        wanted = {stream for stream in streams.values() if stream not in self.fold.items}
        self.fold.recall(self._log.streams(wanted))
        # An unknown id may be another id of a known paper. An import has looked those up already.
        for name in {(c.rubric, c.item) for c in commands if not c.origin} if wanted else ():
            if not (loaded := self.fold.items.get(streams[name])) or not loaded.revisions:
                unknown[name] = streams[name]
        if unknown and (found := self.view.papers_meant([*unknown.values()])):
            self.items([*{*found.values()}])
            streams |= {name: found[stream] for name, stream in unknown.items() if stream in found}
        self.streams = streams
        if keys := {stored_key(c.key) for c in commands if c.key is not None}:
            self._keys |= self._store.get(KEYS, keys)
        return [streams[name] for name in named]

    def _execute(
        self, command: Command, stream: str, actors_retests: list[Retest]
    ) -> CommandResult:
        item = self.fold.items.get(stream)
        if item is None:
            self.use_rubric(command.rubric)
            item = self.fold.item(stream)
        key = None if command.key is None else stored_key(command.key)
        if key in self._keys:
            check_repeat(command, self._keys[key])
            return CommandResult(recorded=False, position=self._keys[key].position)
        retest = retest_named_by(self.retests, command) if self.retests else None
        if actors_retests and names_no_retest(command, self.names.actor, self._channel):
            retest = retest_asking(actors_retests, item)
        trial = None if retest else trial_wanted(item, command, self.governance.handles)
        trial = trial and resumed(self._trials, trial)
        event = decide(item, command, self.governance, retest or trial, self.names.actor)
        ignored = bool(item.erased) and without_erased(item, command) is not command
        if event is None:
            return CommandResult(recorded=False, ignored_text=ignored)
        if trial:
            self.use_trial(trial)
        elif retest:
            self._retested[retest.name] = None
        record = self._new_record(stream, len(item.history) + 1, event)
        if command.origin:
            self._mark_imported(record, command.origin)
        if command.origin or command.occurred_at:
            record.occurred_at = timestamp(command.occurred_at) if command.occurred_at else None
        if key:
            record.key, record.digest = key, digest_of(command)
            self._keys[key] = KeyRow(key, record.digest, record.position)
        self.fold.apply(record)
        for later in following_events(item, command, event):
            self._emit(item, later, record.channel)
        result = result_of(item, record)
        result.ignored_text = ignored
        return result

    def _mark_imported(self, record: Record[Any], origin: Origin) -> None:
        record.channel, record.origin, record.import_id = "import", str(origin), self.import_id

    def _emit(self, item: Item, event: ItemEvent, channel: str) -> None:
        record = self._new_record(item.stream, len(item.history) + 1, event)
        record.channel = channel
        self.fold.apply(record)

    def _new_record(self, stream: str, version: int, event: Event) -> Record[Any]:
        self._position += 1
        by, now = self.names.actor, self._now
        record = Record(stream, version, self._position, event, by, self._channel, now, now)
        self._unsent.append(record)
        return record
