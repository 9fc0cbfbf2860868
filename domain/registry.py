"""The closed list of stored event names. A name is never reused and never removed."""

from collections.abc import Callable
from typing import Any

from verdict_ledger.domain.access import events as access_events
from verdict_ledger.domain.documents import events as document_events
from verdict_ledger.domain.drift import alerts
from verdict_ledger.domain.erasure.blanks import RULING
from verdict_ledger.domain.erasure.events import TextErased
from verdict_ledger.domain.errors import StoreError
from verdict_ledger.domain.imports.events import ImportRepeated, ImportWithdrawn
from verdict_ledger.domain.imports.searches import SearchDescribed
from verdict_ledger.domain.items import events as item_events
from verdict_ledger.domain.judges import events as judge_events
from verdict_ledger.domain.papers.events import (
    PaperJoined,
    PaperMerged,
    PaperRestored,
    PaperSplit,
    PapersSeparated,
)
from verdict_ledger.domain.proofs.events import KeyRecorded
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.research import catalogue
from verdict_ledger.domain.retests import events as retest_events
from verdict_ledger.domain.rounds import events as round_events
from verdict_ledger.domain.rubrics.events import RubricAdopted
from verdict_ledger.domain.senate import events as senate_events
from verdict_ledger.domain.senate.instructions import InstructionAcknowledged

EVENT_CLASSES: tuple[type[Event], ...] = (
    access_events.RaterFinished,
    access_events.RolesSet,
    access_events.UserAdded,
    access_events.UserRevoked,
    alerts.AlertsClosed,
    catalogue.CatalogueRecorded,
    catalogue.RowsNumbered,
    catalogue.SourceDescribed,
    document_events.DocumentAttached,
    document_events.DocumentDetached,
    document_events.DocumentRead,
    document_events.QuotationChecked,
    senate_events.RaterReinstated,
    senate_events.RaterSuspended,
    InstructionAcknowledged,
    RubricAdopted,
    KeyRecorded,
    ImportRepeated,
    ImportWithdrawn,
    SearchDescribed,
    TextErased,
    judge_events.CertificateRetested,
    judge_events.CertificateRevoked,
    judge_events.JudgeCertified,
    judge_events.TrialOpened,
    retest_events.RetestEnded,
    retest_events.RetestOpened,
    round_events.RoundClosed,
    round_events.RoundOpened,
    item_events.EventsWithdrawn,
    item_events.FactualityRecorded,
    item_events.FlagClosed,
    item_events.FlagRaised,
    item_events.FlagRemarked,
    item_events.ItemAdvanced,
    item_events.ItemEnrolled,
    item_events.ItemFound,
    item_events.ItemHeld,
    item_events.ItemMoved,
    item_events.ItemReconciled,
    item_events.ItemRevised,
    item_events.ItemSubmitted,
    item_events.ItemTagged,
    item_events.JudgeFailed,
    item_events.JudgeRuled,
    item_events.LegacyVerdictRecorded,
    PaperJoined,
    PaperMerged,
    PaperRestored,
    PaperSplit,
    PapersSeparated,
    item_events.RaterScored,
    item_events.RatingRetracted,
    item_events.RetestFailed,
    item_events.RetestRated,
    item_events.TrialFailed,
    item_events.TrialRated,
    senate_events.CaseExtended,
    senate_events.CaseLapsed,
    senate_events.CaseOpened,
    senate_events.MemberSeated,
    senate_events.MemberUnseated,
    senate_events.MotionDecided,
    senate_events.MotionProposed,
    senate_events.VoteCast,
)


def _with_its_case(event: type[Event], field: str) -> Callable[[dict[str, Any]], Event]:
    """A reader for events that were stored with no `case`, and name it in the text of `field`."""

    def read(data: dict[str, Any]) -> Event:
        ruling = RULING.match(data.get(field, ""))
        return event.model_validate({"case": ruling[2]} | data if ruling else data)

    return read


# Each name's reader. When a class moves to a new version, its old name gets a function here
# that turns the old fields into the new class, and the stored bytes stay as they are.
READERS: dict[str, Callable[[dict[str, Any]], Event]] = {
    event.topic: event.model_validate for event in EVENT_CLASSES
} | {
    item_events.FlagRaised.topic: _with_its_case(item_events.FlagRaised, "note"),
    RubricAdopted.topic: _with_its_case(RubricAdopted, "reason"),
}


def read_event(topic: str, data: dict[str, Any]) -> Event:
    if topic not in READERS:
        raise StoreError(
            f"This ledger holds an event of unknown type {topic!r}. "
            "A later release may have written it: upgrade verdict-ledger."
        )
    return READERS[topic](data)
