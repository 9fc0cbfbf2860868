"""Each event as one sentence, for the log and for `why`."""

from dataclasses import dataclass
from datetime import datetime
from functools import singledispatch
from typing import Any

from verdict_ledger.domain import item_events as events
from verdict_ledger.domain.catalogue import CatalogueRecorded, SourceDescribed
from verdict_ledger.domain.governance import RubricAdopted
from verdict_ledger.domain.record import Event, Record, moment_of
from verdict_ledger.domain.rubric import Scores, label_text
from verdict_ledger.domain.text import counted


@dataclass(frozen=True, slots=True)
class LogEntry:
    position: int
    type: str
    by: str
    channel: str
    recorded_at: datetime
    # When it happened. None where an imported file did not say.
    occurred_at: datetime | None
    # The file and row that it was imported from.
    origin: str | None
    stream: str
    rubric: str | None
    item: str | None
    summary: str
    data: dict[str, Any]


def log_entry(record: Record[Any]) -> LogEntry:
    event = record.event
    rubric = item = None
    if isinstance(event, events.ItemEvent):
        _, rubric, item = record.originator_id.split("/", 2)
    return LogEntry(
        position=record.position,
        type=event.topic,
        by=record.by,
        channel=record.channel,
        recorded_at=datetime.fromisoformat(record.recorded_at),
        occurred_at=moment_of(record.occurred_at),
        origin=record.origin,
        stream=record.originator_id,
        rubric=rubric,
        item=item,
        summary=narrate(event, record.by),
        data=event.model_dump(),
    )


def scores_text(scores: Scores) -> str:
    return ", ".join(f"{name} {label_text(score)}" for name, score in scores.items())


def _because(sentence: str, reason: str | None) -> str:
    return f'{sentence}: "{reason}"' if reason else sentence


@singledispatch
def narrate(event: Event, by: str) -> str:
    raise NotImplementedError(f"{event.topic} has no narration")


@narrate.register
def _(event: RubricAdopted, by: str) -> str:
    scope = ", for new items only" if event.from_now else ""
    adopted = f"{by} adopted version {event.version} of rubric {event.rubric.name}{scope}"
    return _because(adopted, event.reason)


@narrate.register
def _(event: CatalogueRecorded, by: str) -> str:
    return f"{by} recorded a catalogue of {counted(len(event.entries), 'sub-requirement')}"


@narrate.register
def _(event: SourceDescribed, by: str) -> str:
    return _because(f"{by} described a source", event.review.get("TITLE"))


@narrate.register
def _(event: events.ItemSubmitted, by: str) -> str:
    content = event.content
    source = f" from {content.source}" if content.source else ""
    return _because(f"{by} submitted it{source}", content.text or content.query)


@narrate.register
def _(event: events.ItemRevised, by: str) -> str:
    content = event.content
    return _because(f"{by} began revision {event.revision}", content.text or content.query)


@narrate.register
def _(event: events.Rating, by: str) -> str:
    model = f" ({event.model})" if event.model else ""
    return _because(f"{event.rater}{model} gave {scores_text(event.scores)}", event.note)


@narrate.register
def _(event: events.LegacyVerdictRecorded, by: str) -> str:
    return _because(f"{event.rater} {event.verdict} it, with no scores (legacy)", event.note)


@narrate.register
def _(event: events.RatingRetracted, by: str) -> str:
    return _because(f"{by} retracted the rating by {event.rater}", event.reason)


@narrate.register
def _(event: events.FlagRaised, by: str) -> str:
    if event.reason == "manual":
        return _because(f"{by} flagged it", event.note)
    return f"Flag {event.reason} raised: {event.note}"


@narrate.register
def _(event: events.FlagClosed, by: str) -> str:
    return f"Flag {event.reason} closed, as its cause has gone"


@narrate.register
def _(event: events.ItemReconciled, by: str) -> str:
    verdict = f" as {event.verdict}" if event.verdict else ""
    scores = f" with {scores_text(event.scores)}" if event.scores else ""
    return _because(f"{by} reconciled it{verdict}{scores}", event.reason)
