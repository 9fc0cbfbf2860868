"""Each event as one sentence, for the log and for `why`."""

from dataclasses import dataclass
from datetime import datetime
from functools import singledispatch
from typing import Any

from verdict_ledger.domain.access import events as access
from verdict_ledger.domain.drift.alerts import Alert, AlertsClosed
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.erasure.events import TextErased
from verdict_ledger.domain.items import events
from verdict_ledger.domain.items.ruled_flags import case_behind
from verdict_ledger.domain.judges.events import JudgeCertified, TrialOpened
from verdict_ledger.domain.proofs.events import KeyRecorded
from verdict_ledger.domain.record import Event, Record, moment_of
from verdict_ledger.domain.research.catalogue import (
    CatalogueRecorded,
    RowsNumbered,
    SourceDescribed,
)
from verdict_ledger.domain.research.coverage import FACTS
from verdict_ledger.domain.rounds.events import RoundClosed, RoundOpened
from verdict_ledger.domain.rubrics.events import RubricAdopted, adopter
from verdict_ledger.domain.rubrics.model import Scores, label_text
from verdict_ledger.domain.senate import events as senate
from verdict_ledger.domain.senate.events import RaterReinstated, RaterSuspended
from verdict_ledger.domain.senate.instructions import InstructionAcknowledged
from verdict_ledger.domain.text import at_positions, counted, listed
from verdict_ledger.projections.phrases import with_model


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
        # A token's hash serves only to sign someone in, so only a backup gives it out.
        data=event.model_dump(exclude={"token_hash"}),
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
    adopted = (
        f"{adopter(event, by)} adopted version {event.version} of rubric {event.rubric.name}{scope}"
    )
    return _because(adopted, event.reason)


@narrate.register
def _(event: KeyRecorded, by: str) -> str:
    return f"{by} recorded the verifier key {event.key}"


@narrate.register
def _(event: TextErased, by: str) -> str:
    return _because(f"{by} erased text {at_positions(event.positions)}", event.reason)


@narrate.register
def _(event: access.UserAdded, by: str) -> str:
    return (
        f"{by} issued a token to {event.user}, as {listed([*event.roles]) or 'a user with no role'}"
    )


@narrate.register
def _(event: access.RolesSet, by: str) -> str:
    return f"{by} set the roles of {event.user} to {listed([*event.roles]) or 'none'}"


@narrate.register
def _(event: access.UserRevoked, by: str) -> str:
    return f"{by} revoked the token of {event.user}"


@narrate.register
def _(event: CatalogueRecorded, by: str) -> str:
    return f"{by} recorded a catalogue of {counted(len(event.entries), 'sub-requirement')}"


@narrate.register
def _(event: RowsNumbered, by: str) -> str:
    if 0 < (erased := list(event.rows.values()).count(ERASED)) < len(event.rows):
        kept = counted(len(event.rows) - erased, "numbered row")
        return f"{by} kept the checksums of {kept}, without the {erased:,} erased"
    return f"{by} made ids from the numbers of {counted(len(event.rows), 'row')}"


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
def _(event: events.ItemTagged, by: str) -> str:
    changes = [f"{name}={value}" if value else f"no {name}" for name, value in event.tags.items()]
    return f"{by} tagged it: {', '.join(changes)}"


@narrate.register
def _(event: events.Rating, by: str) -> str:
    rater = with_model(event.rater, event.model)
    seen = ", not blind" * (getattr(event, "blind", None) is False)
    aspects = [f"aspect {n} {status}" for n, status in enumerate(event.aspects or (), 1) if status]
    given = ", ".join(filter(None, [scores_text(event.scores), *aspects]))
    return _because(f"{rater} gave {given}{seen}", event.note)


@narrate.register
def _(event: events.LegacyVerdictRecorded, by: str) -> str:
    return _because(f"{event.rater} {event.verdict} it, with no scores (legacy)", event.note)


@narrate.register
def _(event: events.JudgeFailed, by: str) -> str:
    rater = with_model(event.rater, event.model)
    return _because(f"{rater} gave no rating ({event.failure})", event.detail)


@narrate.register
def _(event: events.TrialRated, by: str) -> str:
    rater = with_model(event.rater, event.model)
    gave = f"In the trial {event.trial}, which decides nothing, {rater} gave"
    return _because(f"{gave} {scores_text(event.scores)}", event.note)


@narrate.register
def _(event: events.TrialFailed, by: str) -> str:
    failed = f"In the trial {event.trial}, {event.rater} gave no rating ({event.failure})"
    return _because(failed, event.detail)


@narrate.register
def _(event: events.ItemEnrolled, by: str) -> str:
    return f"{by} put revision {event.revision} in the round {event.round}"


@narrate.register
def _(event: events.ItemFound, by: str) -> str:
    return f"{by} imported a record of it from {event.file}"


@narrate.register
def _(event: events.ItemAdvanced, by: str) -> str:
    return f"{by} advanced it from {event.stage}, which had approved it"


@narrate.register
def _(event: InstructionAcknowledged, by: str) -> str:
    return f"{event.rater} acknowledged the Senate's instruction in {event.case}"


@narrate.register
def _(event: access.RaterFinished, by: str) -> str:
    return f"{event.rater} finished rating, so any later rating of theirs is not blind"


@narrate.register
def _(event: RoundOpened, by: str) -> str:
    sample = f", drawn at random from {event.frame:,}" * event.random
    items = counted(len(event.items), "item") + sample + ", to be rated afresh" * event.again
    return _because(f"{by} opened the round {event.round} of {items}", event.reason)


@narrate.register
def _(event: RoundClosed, by: str) -> str:
    return f"{by} closed the round {event.round}"


@narrate.register
def _(event: TrialOpened, by: str) -> str:
    rubric = f"{'a candidate for ' * event.candidate}rubric {event.definition.name}"
    return f"{by} opened the trial {event.trial} of {event.model or event.rater}, under {rubric}"


@narrate.register
def _(event: JudgeCertified, by: str) -> str:
    rater = with_model(event.rater, event.version.model)
    return _because(f"{by} certified {rater} under rubric {event.rubric}", event.reason)


@narrate.register
def _(event: events.FactualityRecorded, by: str) -> str:
    counts = [f"{len(facts):,} {kind}" for kind in FACTS if (facts := getattr(event, kind))]
    found = f" (facts: {', '.join(counts)})" if counts else ""
    return _because(f"{by} recorded a factuality of {event.score}{found}", event.note)


@narrate.register
def _(event: events.RatingRetracted, by: str) -> str:
    return _because(f"{by} retracted the rating by {event.rater}", event.reason)


@narrate.register
def _(event: events.FlagRaised, by: str) -> str:
    if event.reason == "manual":
        who = f"The Senate ({case})" if (case := case_behind(event.note)) else by
        return _because(f"{who} flagged it", event.note)
    return f"Flag {event.reason} raised: {event.note}"


@narrate.register
def _(event: events.FlagRemarked, by: str) -> str:
    return _because(f"{by} added to the open flag", event.note)


@narrate.register
def _(event: events.FlagClosed, by: str) -> str:
    return f"Flag {event.reason} closed, as its cause has gone"


@narrate.register
def _(event: events.ItemReconciled, by: str) -> str:
    verdict = f" as {event.verdict}" if event.verdict else ""
    scores = f" with {scores_text(event.scores)}" if event.scores else ""
    return _because(f"{by} reconciled it{verdict}{scores}", event.reason)


@narrate.register
def _(event: events.ItemMoved, by: str) -> str:
    return f"Re-decided under version {event.rubric_version} of the rubric"


@narrate.register
def _(event: events.ItemHeld, by: str) -> str:
    return f"Needs re-rating before version {event.rubric_version} of the rubric can decide it"


@narrate.register
def _(event: senate.MemberSeated, by: str) -> str:
    return f"{by} seated {event.member} in the Senate"


@narrate.register
def _(event: senate.MemberUnseated, by: str) -> str:
    return f"{by} unseated {event.member}"


@narrate.register
def _(event: senate.CaseOpened, by: str) -> str:
    about = f" on {_ids(event.alerts)}" if event.alerts else ""
    return _because(f"{by} opened {event.case}{about}", event.reason)


@narrate.register
def _(event: senate.CaseExtended, by: str) -> str:
    return f"{_ids(event.alerts)} joined {event.case}"


@narrate.register
def _(event: senate.CaseLapsed, by: str) -> str:
    return f"{event.case} lapsed, as too few of its electorate are still seated"


@narrate.register
def _(event: senate.MotionProposed, by: str) -> str:
    subject = event.rater or (event.rubric.name if event.rubric else "")
    motion = f"{event.motion} {subject}".strip()
    return _because(f"{by} proposed to {motion} in {event.case}", event.reason)


@narrate.register
def _(event: senate.VoteCast, by: str) -> str:
    return _because(f"{by} voted {'yes' if event.yes else 'no'} in {event.case}", event.reason)


@narrate.register
def _(event: senate.MotionDecided, by: str) -> str:
    return f"The motion in {event.case} {event.result}: {event.note}"


@narrate.register
def _(event: AlertsClosed, by: str) -> str:
    how = f"{event.case} closed" if event.case else f"{by} acknowledged"
    return _because(f"{how} {_ids(event.alerts)}", event.reason)


@narrate.register
def _(event: RaterSuspended, by: str) -> str:
    return f"{event.rater} was suspended by the ruling in {event.case}"


@narrate.register
def _(event: RaterReinstated, by: str) -> str:
    return f"{event.rater} was reinstated by the ruling in {event.case}"


def _ids(alerts: list[Alert]) -> str:
    return listed([alert.id for alert in alerts])
