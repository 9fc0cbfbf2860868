"""The one write path: decide each command on current state, then append and project together."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, fields, replace
from hashlib import sha256
from typing import Any

import orjson

from verdict_ledger.adapters.postgres.appender import Appender, stored_bytes
from verdict_ledger.adapters.postgres.application import SealedRecorder
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.core.view import ITEMS_AT_ONCE, Snapshot, live_store
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import Conflict, InvalidInput, LedgerError, NotFound, Refused
from verdict_ledger.domain.governance import RUBRICS_STREAM, RubricAdopted
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.commands import Command, Origin
from verdict_ledger.domain.items.decide import CONSEQUENCES, ByRater, decide
from verdict_ledger.domain.items.events import ItemEvent, ItemRevised, Rating
from verdict_ledger.domain.items.state import Item, Revision, stream_of
from verdict_ledger.domain.record import Event, Record, timestamp
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.senate.events import SENATE_STREAM
from verdict_ledger.domain.text import clean_handle, clean_id
from verdict_ledger.projections.engine.fold import Fold
from verdict_ledger.projections.engine.handles import first_spellings
from verdict_ledger.projections.engine.keys import KEYS, KeyRow

SENT_AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class Actor:
    by: str
    channel: str


@dataclass(slots=True)
class Outcome:
    """What became of one command."""

    # False for a repeat, which records nothing.
    recorded: bool
    # Of its event; for a repeated key, of the event that was recorded the first time.
    position: int | None = None
    created_item: bool = False
    began_revision: bool = False
    # It replaced scores by the same rater, and those are dated later than it.
    superseded: bool = False
    backdated: bool = False


class Batch(Snapshot):
    """The work of one transaction. With no recorder it is a rehearsal, and writes nothing."""

    def __init__(self, log: Log, actor: Actor, now: str, recorder: SealedRecorder | None) -> None:
        super().__init__(log)
        self.actor = actor
        self._appender = Appender(log, recorder) if recorder else None
        if recorder:
            self.store = live_store(log)
        self.fold = Fold(self.governance, self.store if recorder else None)
        # A clock that was set back must not break as-of queries by time.
        self.now = max(now, log.recorded_at(log.size))
        self._position = log.size
        self._unsent: list[Record[Any]] = []
        self._lengths: dict[str, int] = {}
        self._keys: dict[str, KeyRow] = {}
        self._given_name, self._actor_is_spelt = actor.by, False
        self._looked_up: set[str] = set()

    def execute(self, commands: Sequence[Command]) -> list[Outcome | LedgerError]:
        """A refused command changes nothing. The caller chooses whether the rest still stand."""
        streams = self._load(commands)
        self._look_up({command.rater for command in commands if isinstance(command, ByRater)})
        outcomes: list[Outcome | LedgerError] = []
        with self._appender or nullcontext():
            for command, stream in zip(commands, streams, strict=True):
                try:
                    outcomes.append(self._execute(command, stream))
                except (InvalidInput, NotFound, Refused) as error:
                    outcomes.append(error)
                if len(self._unsent) >= SENT_AT_ONCE:
                    self._send()
            self._send()
        return outcomes

    def append(self, stream: str, event: Event, origin: Origin | None = None) -> Record[Any]:
        """Record an event that is not about one item."""
        if self._appender:
            self._appender.close()
        self._look_up(())
        if stream not in self._lengths:
            self._lengths[stream] = self.log.length(stream)
        self._lengths[stream] += 1
        record = self._record(stream, self._lengths[stream], event)
        if origin:
            record.channel, record.origin, record.occurred_at = "import", str(origin), None
        if stream == SENATE_STREAM:
            self.senate.evolve(record)
        self.fold.apply(record)
        return record

    def editing(self, streams: list[str]) -> Iterator[Item]:
        """Items to emit events for, flushed a chunk at a time so that memory stays level."""
        for start in range(0, len(streams), ITEMS_AT_ONCE):
            self.flush()
            self.fold.items.clear()
            self.fold.recall(self.log.streams(streams[start : start + ITEMS_AT_ONCE]))
            yield from list(self.fold.items.values())

    def use_rubric(self, name: str, brought: Rubric | None = None) -> None:
        if name not in self.governance.rubrics:
            rubric = brought or self.versions(name)[0].rubric
            reason = "Brought by an import" if brought else "Built in, and recorded on first use"
            self.append(RUBRICS_STREAM, RubricAdopted(version=1, rubric=rubric, reason=reason))

    def flush(self) -> None:
        """Append and project what is pending, so that later reads in this transaction see it."""
        log = self.log
        if self._position == log.size or self._appender is None:
            return
        with self._appender:
            self._send()
        log.size = log.head = log.projected = self._position
        # These writes do not wait for their replies.
        with log.connection.pipeline():
            self.fold.flush()
            self._appender.announce()

    def spelt(self, name: str, among: Collection[str] = ()) -> str:
        """A handle as it is spelt among these names, or else as the ledger first spelt it."""
        self._look_up([name])
        return spelling_among(name, among) or self.governance.handles.spelt(name)

    def act_as_one_of(self, names: Collection[str]) -> str:
        """Record under the actor's spelling among these names, and return that."""
        self.actor = replace(self.actor, by=self.spelt(self._given_name, names))
        self._actor_is_spelt = True
        return self.actor.by

    def _look_up(self, names: Collection[str]) -> None:
        """Read first spellings beforehand, since nothing can be read while events are sent."""
        handles, wanted = self.governance.handles, set()
        for name in (*names, self._given_name):
            # A name that is not valid is refused later, with its own command.
            with suppress(InvalidInput):
                wanted.add(clean_handle(name))
        handles.first |= first_spellings(self.store, wanted - self._looked_up)
        self._looked_up |= wanted
        if not self._actor_is_spelt:
            self.actor = replace(self.actor, by=handles.spelt(self._given_name))
            self._actor_is_spelt = True

    def _send(self) -> None:
        if not self._appender:
            for record in self._unsent:
                stored_bytes(record)
        elif self._unsent:
            self._appender.write(self._unsent)
        self._unsent = []

    def _load(self, commands: Sequence[Command]) -> list[str]:
        named = [(command.rubric, command.item) for command in commands]
        rubrics = {rubric: clean_id(rubric, "rubric") for rubric in {rubric for rubric, _ in named}}
        names = dict.fromkeys(named, "")
        for rubric, item in names:
            names[rubric, item] = stream_of(rubrics[rubric], clean_id(item, "item"))
        wanted = {stream for stream in names.values() if stream not in self.fold.items}
        self.fold.recall(self.log.streams(wanted))
        if keys := {_stored_key(c.key) for c in commands if c.key is not None}:
            self._keys |= self.store.get(KEYS, keys)
        return [names[name] for name in named]

    def _execute(self, command: Command, stream: str) -> Outcome:
        item = self.fold.items.get(stream)
        if item is None:
            self.use_rubric(command.rubric)
            item = self.fold.item(stream)
        key = None if command.key is None else _stored_key(command.key)
        if key in self._keys:
            return _repeat(command, self._keys[key])
        event = decide(item, command, self.governance)
        if event is None:
            return Outcome(recorded=False)
        record = self._record(stream, len(item.records) + 1, event)
        if command.origin:
            record.channel, record.origin = "import", str(command.origin)
        if command.origin or command.occurred_at:
            record.occurred_at = timestamp(command.occurred_at) if command.occurred_at else None
        if key:
            record.key, record.digest = key, digest_of(command)
            self._keys[key] = KeyRow(key, record.digest, record.position)
        revision = self.fold.apply(record)
        assert revision is not None
        self.follow_up(item, revision, record.channel)
        outcome = Outcome(True, record.position, record.originator_version == 1)
        outcome.began_revision = type(event) is ItemRevised
        if isinstance(event, Rating) and len(said := revision.raters[event.rater].ratings) > 1:
            last = said[-2]
            outcome.superseded = not last.event.scores.keys().isdisjoint(event.scores)
            outcome.backdated = outcome.superseded and (last.occurred_at or "") > (
                record.occurred_at or "~"
            )
        return outcome

    def follow_up(self, item: Item, revision: Revision, channel: str | None = None) -> None:
        for rule in CONSEQUENCES:
            for event in rule(revision):
                self.emit(item, event, channel)

    def emit(self, item: Item, event: ItemEvent, channel: str | None = None) -> None:
        record = self._record(item.stream, len(item.records) + 1, event)
        record.channel = channel or record.channel
        self.fold.apply(record)

    def _record(self, stream: str, version: int, event: Event) -> Record[Any]:
        self._position += 1
        actor, now = self.actor, self.now
        record = Record(stream, version, self._position, event, actor.by, actor.channel, now, now)
        self._unsent.append(record)
        return record


def _stored_key(key: str) -> str:
    # A batch's key comes with each command's number added to it.
    return clean_id(key, "key", limits.ID_CHARACTERS + 20)


def _repeat(command: Command, first: KeyRow) -> Outcome:
    if digest_of(command) != first.digest:
        raise Conflict(
            f"The key {first.key!r} was used for other content at position {first.position}. "
            "Use a new key for a new command."
        )
    return Outcome(recorded=False, position=first.position)


def digest_of(command: Command) -> str:
    """Of what the caller said. Fields left empty are left out, so later ones change no digest."""
    said = {field.name: getattr(command, field.name) for field in fields(command)}
    if said.get("scores"):
        said["scores"] = {name: spelling(score) for name, score in said["scores"].items()}
    said = {name: value for name, value in said.items() if value is not None}
    try:
        document = orjson.dumps(
            [type(command).__name__, said],
            default=lambda model: model.model_dump(exclude_none=True),
            option=orjson.OPT_SORT_KEYS,
        )
    except TypeError:
        # What cannot be encoded cannot have been recorded.
        return ""
    return sha256(document).hexdigest()[:32]
