"""Each event as one sentence, for the log and for `why`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from verdict_ledger.domain.access import events as access
from verdict_ledger.domain.documents import events as documents
from verdict_ledger.domain.drift.alerts import Alert, AlertsClosed
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.erasure.events import TextErased
from verdict_ledger.domain.imports.events import ImportRepeated, ImportWithdrawn
from verdict_ledger.domain.imports.searches import SearchDescribed
from verdict_ledger.domain.items import events
from verdict_ledger.domain.items.papers import paper_of
from verdict_ledger.domain.judges.events import (
    CertificateRetested,
    CertificateRevoked,
    JudgeCertified,
    TrialOpened,
)
from verdict_ledger.domain.papers.events import (
    PaperJoined,
    PaperMerged,
    PaperRestored,
    PaperSplit,
    PapersSeparated,
)
from verdict_ledger.domain.proofs.events import KeyRecorded
from verdict_ledger.domain.record import Event, Record, moment_of
from verdict_ledger.domain.research import catalogue
from verdict_ledger.domain.research.coverage import FACTS
from verdict_ledger.domain.retests.events import RetestEnded, RetestOpened
from verdict_ledger.domain.rounds.events import RoundClosed, RoundOpened
from verdict_ledger.domain.rubrics.events import RubricAdopted, adopter
from verdict_ledger.domain.rubrics.model import Rubric, Scores, label_text
from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.domain.rubrics.vocabulary import status_word
from verdict_ledger.domain.senate import events as senate
from verdict_ledger.domain.senate.instructions import InstructionAcknowledged
from verdict_ledger.domain.text import at_positions, counted, listed
from verdict_ledger.projections.cards.flag_words import FLAG_WORDS, plain_note
from verdict_ledger.projections.documents.quotation import quotation_in
from verdict_ledger.projections.documents.sentences import result_text
from verdict_ledger.projections.papers.sentences import citation_text
from verdict_ledger.projections.phrases import with_model
from verdict_ledger.projections.reports.senate import motion_words, opened_on


@dataclass(frozen=True, slots=True)
class LogEntry:
    """One event of the log, with a `summary` of it in a sentence.

    - `type`: The event's name, such as `rating.scored.v1`. `data` holds its fields.
    - `by`, `channel`: Who recorded it, and through what, such as `cli` or `import`.
    - `occurred_at`: When it happened, or None if an imported file did not say.
    - `origin`: The file and row that it was imported from.
    - `carried_from`: If a merge or a split copied it from another paper, the position of the
      original.
    """

    position: int
    type: str
    by: str
    channel: str
    recorded_at: datetime
    occurred_at: datetime | None
    origin: str | None
    stream: str
    rubric: str | None
    item: str | None
    summary: str
    data: dict[str, Any]
    carried_from: int | None


def log_entry(record: Record[Any], under: Rubric | None = None) -> LogEntry:
    """The entry for an event. With `under`, the item's rubric, verdicts use that rubric's words."""
    event = record.event
    rubric = item = None
    if isinstance(event, events.ItemEvent):
        _, rubric, item = record.originator_id.split("/", 2)
        verdicts: dict[str, str] = {v: status_word(v, under) if under else v for v in VERDICTS}
        summary = _about_an_item(event, record.by, verdicts)
    else:
        summary = _about_the_ledger(event, record.by)
    if record.carried_from:
        summary = f"Carried from position {record.carried_from}: {summary}"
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
        summary=summary,
        carried_from=record.carried_from,
        # A token's hash serves only to sign someone in, so only a backup gives it out.
        data=event.model_dump(exclude={"token_hash"}),
    )


def scores_text(scores: Scores) -> str:
    return ", ".join(f"{name} {label_text(score)}" for name, score in scores.items())


def _trial(event: events.TrialEvent) -> str:
    is_retest = isinstance(event, events.RetestRated | events.RetestFailed)
    return f"{'retest' if is_retest else 'trial'} {event.trial}"


def _no_rating(failure: str) -> str:
    return f"gave no rating ({failure.replace('_', ' ')})"


def _because(sentence: str, reason: str | None) -> str:
    return f'{sentence}: "{reason}"' if reason else sentence


def _about_an_item(event: Event, by: str, verdicts: dict[str, str]) -> str:
    match event:
        case events.Rating():
            seen = ", not blind" * (getattr(event, "blind", None) is False)
            statuses = enumerate(event.aspects or (), 1)
            aspects = [f"aspect {number} {status}" for number, status in statuses if status]
            given = ", ".join(filter(None, [scores_text(event.scores), *aspects]))
            rater = with_model(event.rater, event.model)
            return _because(f"{rater} gave {given}{seen}", event.note)
        # Before ItemSubmitted, of which it is a subclass.
        case events.ItemRevised(content=content):
            return _because(f"{by} began revision {event.revision}", content.text or content.gist)
        case events.ItemSubmitted(content=content):
            source = f" from {content.source}" if content.source else ""
            return _because(f"{by} submitted it{source}", content.text or content.gist)
        case events.ItemTagged(tags=tags):
            changes = [f"{name}={value}" if value else f"no {name}" for name, value in tags.items()]
            return f"{by} tagged it: {', '.join(changes)}"
        case events.LegacyVerdictRecorded():
            legacy = f"{event.rater} {verdicts[event.verdict]} it, with no scores (legacy)"
            return _because(legacy, event.note)
        case events.JudgeFailed():
            rater = with_model(event.rater, event.model)
            return _because(f"{rater} {_no_rating(event.failure)}", event.detail)
        case events.TrialRated():
            rater = with_model(event.rater, event.model)
            gave = f"In the {_trial(event)}, which decides nothing, {rater} gave"
            return _because(f"{gave} {scores_text(event.scores)}", event.note)
        case events.TrialFailed():
            failed = f"In the {_trial(event)}, {event.rater} {_no_rating(event.failure)}"
            return _because(failed, event.detail)
        case events.ItemEnrolled():
            return f"{by} put revision {event.revision} in the round {event.round}"
        case events.ItemFound():
            which = f"record {event.record:,} of" if event.record else "a record of it from"
            same = f", which is this paper: it has {event.ground}" if event.ground else ""
            doubts = (f". It may be {n}: it has {why}" for n, why in (event.suspects or {}).items())
            paper = paper_of(event.content)
            found = f"{by} imported {which} {event.file}{same}{''.join(doubts)}"
            return _because(found, citation_text(paper) if paper else None)
        case PaperJoined():
            return _because(f"{by} merged {event.other} into it", event.reason)
        # Each of these three is a subclass of the next.
        case PaperSplit():
            left = f"what was recorded {at_positions(event.positions)}"
            return _because(f"{by} split off {event.other}, and with it {left}", event.reason)
        case PaperMerged():
            return _because(f"{by} merged it into {event.other}", event.reason)
        case events.EventsWithdrawn():
            who = f"The Senate ({event.case})" if event.case else by
            whole = f" import {event.number}, and so" if event.number else ""
            took = f"{who} withdrew{whole} what was recorded {at_positions(event.positions)}"
            return _because(took, event.reason)
        case PaperRestored():
            return f"{by} undid the merge, so it is a paper of its own again"
        case PapersSeparated():
            return _because(
                f"{by} found that it is not the same paper as {event.other}", event.reason
            )
        case events.ItemAdvanced():
            return f"{by} advanced it from {event.stage}, which had passed it"
        case events.FactualityRecorded():
            counts = [f"{len(facts):,} {kind}" for kind in FACTS if (facts := getattr(event, kind))]
            found = f" (facts: {', '.join(counts)})" if counts else ""
            return _because(f"{by} recorded a factuality of {event.score}{found}", event.note)
        case documents.QuotationChecked():
            return result_text(quotation_in(event))
        case events.RatingRetracted() if event.case:
            return f"The Senate ({event.case}) retracted the rating by {event.rater}, to be redone"
        case events.RatingRetracted():
            return _because(f"{by} retracted the rating by {event.rater}", event.reason)
        case events.FlagRaised(reason="manual"):
            who = f"The Senate ({event.case})" if event.case else by
            return _because(f"{who} flagged it", event.note)
        case events.FlagRaised():
            note = plain_note(event.reason, event.note, verdicts)
            return f"Flagged. {FLAG_WORDS[event.reason]}: {note}"
        case events.FlagRemarked():
            return _because(f"{by} added to the open flag", event.note)
        case events.FlagClosed(reason="manual"):
            return "The Senate's flag closed, as no decision rests on the rating that it doubted"
        case events.FlagClosed():
            return f'The flag "{FLAG_WORDS[event.reason]}" closed, as its cause has gone'
        case events.ItemReconciled():
            verdict = f" as {verdicts[event.verdict]}" if event.verdict else ""
            scores = f" with {scores_text(event.scores)}" if event.scores else ""
            return _because(f"{by} reconciled it{verdict}{scores}", event.reason)
        case events.ItemMoved():
            return f"Re-decided under version {event.rubric_version} of the rubric"
        case events.ItemHeld(rubric_version=version):
            return f"Needs re-rating before version {version} of the rubric can decide it"
    raise NotImplementedError(f"{event.topic} has no narration")


def _about_the_ledger(event: Event, by: str) -> str:
    match event:
        case RubricAdopted():
            scope = ", for new items only" if event.from_now else ""
            version = f"version {event.version} of rubric {event.rubric.name}"
            return _because(f"{adopter(event, by)} adopted {version}{scope}", event.reason)
        case ImportWithdrawn():
            withdrew = f"{by} withdrew import {event.number}, of {listed(event.files)}"
            return _because(withdrew, event.reason)
        case ImportRepeated():
            rows = at_positions(sorted({*event.texts, *event.others}))
            return f"The import by {by} skipped rows that earlier ones had recorded, as {rows}"
        case SearchDescribed():
            return f"{by} described a search: {event.in_words}"
        case documents.DocumentRead():
            return f"{by} recorded the text of a document"
        case documents.DocumentAttached():
            papers = f" to {listed(sorted({*event.papers.values()}))}" * bool(event.papers)
            return f"{by} attached {event.file} ({counted(event.pages, 'page')}){papers}"
        case documents.DocumentDetached():
            did = "replaced" if event.replaced_by else "detached"
            return _because(f"{by} {did} {event.file}", event.reason)
        case KeyRecorded():
            return f"{by} recorded the verifier key {event.key}"
        case TextErased():
            return _because(f"{by} erased text {at_positions(event.positions)}", event.reason)

        case access.UserAdded():
            roles = listed([*event.roles]) or "a user with no role"
            return f"{by} issued a token to {event.user}, as {roles}"
        case access.RolesSet():
            return f"{by} set the roles of {event.user} to {listed([*event.roles]) or 'none'}"
        case access.UserRevoked():
            return f"{by} revoked the token of {event.user}"
        case access.RaterFinished():
            finished = f"{event.rater} finished rating" + f" in {event.rubric}" * bool(event.rubric)
            if event.for_now:
                return f"{finished} for now, and rates blind again on items that come later"
            there = " there" * bool(event.rubric)
            return f"{finished}, so any later rating of theirs{there} is not blind"

        case catalogue.CatalogueRecorded():
            return f"{by} recorded a catalogue of {counted(len(event.entries), 'sub-requirement')}"
        case catalogue.RowsNumbered():
            if 0 < (erased := list(event.rows.values()).count(ERASED)) < len(event.rows):
                kept = counted(len(event.rows) - erased, "numbered row")
                return f"{by} kept the checksums of {kept}, without the {erased:,} erased"
            return f"{by} made ids from the numbers of {counted(len(event.rows), 'row')}"
        case catalogue.SourceDescribed():
            return _because(f"{by} described a source", event.review.get("TITLE"))

        case RoundOpened():
            items = counted(len(event.items), "item")
            items += f", drawn at random from {event.frame:,}" * event.random
            items += ", to be rated afresh" * event.again
            return _because(f"{by} opened the round {event.round} of {items}", event.reason)
        case RoundClosed():
            return f"{by} closed the round {event.round}"
        case TrialOpened():
            judge = event.model or event.rater
            rubric = f"{'a candidate for ' * event.candidate}rubric {event.definition.name}"
            return f"{by} opened the trial {event.trial} of {judge}, under {rubric}"
        case RetestOpened():
            items = f"{counted(len(event.drawn), 'item')} from before position {event.before:,}"
            return f"{by} opened the retest {event.retest} of {event.rater}, on up to {items}"
        case RetestEnded():
            retest = f"retest {event.retest}"
            ended = f"The {retest} ended" if event.reason is None else f"{by} closed the {retest}"
            ratings = counted(event.ratings, "rating")
            return _because(f"{ended} as {event.result}, after {ratings}", event.reason)
        case JudgeCertified():
            judge = with_model(event.rater, event.version.model)
            return _because(f"{by} certified {judge} under rubric {event.rubric}", event.reason)
        case CertificateRetested():
            fate = "is restored" if event.result == "unchanged" else "stays lapsed"
            certificate = f"The certificate of {event.rater} under rubric {event.rubric}"
            return f"{certificate} {fate}: the retest {event.retest} ended as {event.result}"
        case CertificateRevoked():
            did = "revoked" if event.cause == "revoked" else "withdrew labels, which lapsed"
            certificate = f"the certificate of {event.rater} under rubric {event.rubric}"
            return _because(f"{by} {did} {certificate}", event.reason)

        case senate.MemberSeated():
            return f"{by} seated {event.member} in the Senate"
        case senate.MemberUnseated():
            return f"{by} unseated {event.member}"
        case senate.CaseOpened():
            about = opened_on(event)
            return _because(f"{by} opened {event.case}{about}", event.reason)
        case senate.CaseExtended():
            return f"{_ids(event.alerts)} joined {event.case}"
        case senate.CaseLapsed():
            return f"{event.case} lapsed, as too few of its electorate are still seated"
        case senate.MotionProposed():
            subject = event.rater or (event.rubric.name if event.rubric else "")
            motion = motion_words(event.motion, subject)
            return _because(f"{by} proposed to {motion} in {event.case}", event.reason)
        case senate.VoteCast():
            vote = "yes" if event.yes else "no"
            return _because(f"{by} voted {vote} in {event.case}", event.reason)
        case senate.MotionDecided():
            return f"The motion in {event.case} {event.result}: {event.note}"
        case senate.RaterSuspended():
            return f"{event.rater} was suspended by the ruling in {event.case}"
        case senate.RaterReinstated():
            return f"{event.rater} was reinstated by the ruling in {event.case}"
        case AlertsClosed():
            how = f"{event.case} closed" if event.case else f"{by} acknowledged"
            return _because(f"{how} {_ids(event.alerts)}", event.reason)
        case InstructionAcknowledged():
            return f"{event.rater} acknowledged the Senate's instruction in {event.case}"
    raise NotImplementedError(f"{event.topic} has no narration")


def _ids(alerts: list[Alert]) -> str:
    return listed([alert.id for alert in alerts])
