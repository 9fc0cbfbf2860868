"""`Ledger`'s methods for the Senate."""

from dataclasses import fields
from typing import Any

from verdict_ledger.adapters.files.rubrics import read_rubric
from verdict_ledger.core.session import Session
from verdict_ledger.core.unit_of_work import Batch
from verdict_ledger.core.view import AsOf, Snapshot
from verdict_ledger.domain.agreement.alerts import ALERTS_STREAM, Alert, AlertsClosed
from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound, suggestion
from verdict_ledger.domain.senate import decide as senate
from verdict_ledger.domain.senate.events import (
    SENATE_STREAM,
    MotionDecided,
    MotionKind,
    MotionProposed,
)
from verdict_ledger.domain.text import check_reason, clean_handle
from verdict_ledger.projections.drift.dossier import NEAR, Dossier, Evidence, Inquiry
from verdict_ledger.projections.drift.report import read_alerts
from verdict_ledger.projections.reports.senate import CaseView, SenateView, case_view, senate_view
from verdict_ledger.services import motions
from verdict_ledger.services.queries import check_choice
from verdict_ledger.services.rubrics.methods import RubricSource


class Governing(Session):
    def senate(self, *, as_of: AsOf = None) -> SenateView:
        """The members, the suspended raters and every case."""
        with self._reading(as_of) as now:
            return senate_view(now.senate, now.governance)

    def dossier(self, case: str, *, as_of: AsOf = None) -> Dossier:
        """A case with its evidence. For a closed case, that is the evidence that its voters had."""
        with self._reading(as_of) as now:
            view = case_view(now.senate, now.senate.case(case))
            then = Snapshot(now.log, view.closed_at)
            said = {field.name: getattr(view, field.name) for field in fields(view)}
            return Dossier(**said, evidence=[_evidence(then, alert) for alert in view.alerts])

    def seat(self, *members: str) -> SenateView:
        with self._writing() as batch:
            for member in members:
                name = batch.spelt(clean_handle(member, "member"), batch.senate.members)
                for event in senate.seat(batch.senate, name):
                    batch.append(SENATE_STREAM, event)
            return senate_view(batch.senate, batch.governance)

    def unseat(self, member: str) -> SenateView:
        """Votes already cast stand. A motion or a case that is now out of reach ends."""
        with self._writing() as batch:
            name = batch.spelt(clean_handle(member, "member"), batch.senate.members)
            for event in senate.unseat(batch.senate, name):
                batch.append(SENATE_STREAM, event)
            for case in batch.senate.open_cases:
                _count(batch, case)
            return senate_view(batch.senate, batch.governance)

    def open_case(self, *alerts: str, reason: str | None = None) -> CaseView:
        """Put alerts before the Senate, with every other open alert on the same pair of raters."""
        with self._writing() as batch:
            known = read_alerts(batch.store)
            still_open = [alert for alert in known if alert.open]
            event = senate.open_case(batch.senate, _named(known, alerts), still_open, _said(reason))
            batch.append(SENATE_STREAM, event)
            return case_view(batch.senate, batch.senate.case(event.case))

    def propose(
        self,
        case: str,
        motion: MotionKind,
        *,
        reason: str | None = None,
        rater: str | None = None,
        rubric: RubricSource | None = None,
        from_now: bool = False,
    ) -> CaseView:
        """`rater` is for `suspend` and `reinstate`, and `rubric` and `from_now` for `amend`."""
        check_choice("motion", motion, MotionKind)
        if (rubric is not None) != (motion == "amend") or (from_now and motion != "amend"):
            raise InvalidInput("Give --file, the new rubric, with amend and only then.", "rubric")
        if rater is not None and motion not in ("suspend", "reinstate"):
            raise InvalidInput("--rater goes only with suspend and reinstate.", "rater")
        usual = motions.USUAL_INSTRUCTION if motion == "recalibrate" else None
        said: dict[str, Any] = {"motion": motion, "reason": _said(reason) or usual}
        with self._writing() as batch:
            found = batch.senate.case(case)
            if motion in ("suspend", "reinstate"):
                named = (
                    None
                    if rater is None
                    else batch.spelt(
                        clean_handle(rater),
                        [*batch.governance.suspended, *(r for a in found.alerts for r in a.raters)],
                    )
                )
                said["rater"] = motions.subject_of(batch, found, motion, named)
            senate.check_proposal(
                batch.senate,
                found,
                batch.act_as_one_of(batch.senate.members),
                MotionProposed(case=found.id, **said),
            )
            if rubric is not None:
                said |= motions.amendment(batch, read_rubric(rubric), from_now=from_now)
            motions.join_late_alerts(batch, found)
            batch.append(SENATE_STREAM, MotionProposed(case=found.id, **said))
            return case_view(batch.senate, found)

    def vote(
        self, case: str, yes: bool, *, reason: str | None = None, motion: int | None = None
    ) -> CaseView:
        """The deciding vote and the motion's effects are one transaction.

        With `motion`, the position of the motion that the voter read, any other is refused.
        """
        if not isinstance(yes, bool):
            raise InvalidInput("A vote is True or False.", "yes")
        with self._writing() as batch:
            found = batch.senate.case(case)
            if found.pending and motion not in (None, found.pending.proposed.position):
                raise Conflict(f"Another motion is now before {found.id}. Read it, then vote.")
            cast = senate.vote(
                batch.senate, found, batch.act_as_one_of(batch.senate.members), yes, _said(reason)
            )
            motions.join_late_alerts(batch, found)
            batch.append(SENATE_STREAM, cast)
            _count(batch, found)
            return case_view(batch.senate, found)

    def acknowledge(self, *alerts: str, reason: str) -> list[Alert]:
        """Close alerts that nobody is eligible to vote on, and restart their series."""
        reason = check_reason(reason)
        if not alerts:
            raise InvalidInput("Name at least one alert. `vledger drift` lists them.", "alerts")
        with self._writing() as batch:
            named = _named(read_alerts(batch.store), alerts)
            senate.check_acknowledgement(batch.senate, named)
            batch.append(ALERTS_STREAM, AlertsClosed(alerts=named, reason=reason))
            batch.flush()
            return _named(read_alerts(batch.store), alerts)


def _said(reason: str | None) -> str | None:
    return None if reason is None else check_reason(reason)


def _named(known: list[Alert], names: tuple[str, ...]) -> list[Alert]:
    alerts = {alert.id: alert for alert in known}
    for name in names:
        if name not in alerts:
            raise NotFound(
                f"There is no alert {name!r}.{suggestion(name, alerts)} `vledger drift` lists them."
            )
    return [alerts[name] for name in dict.fromkeys(names)]


def _count(batch: Batch, case: senate.Case) -> None:
    for event in senate.count_votes(batch.senate, case):
        batch.append(SENATE_STREAM, event)
        if isinstance(event, MotionDecided) and event.result == "carried":
            motions.carry_out(batch, case)


def _evidence(now: Snapshot, alert: Alert) -> Evidence:
    """Reach back from the onset until enough of the series before it is in view."""
    reach = 20 * NEAR
    while True:
        after = max(0, alert.onset_position - reach)
        inquiry = Inquiry(alert, now.items(now.item_streams(alert.rubric, after=after)), after)
        if not after or inquiry.lead_in >= min(NEAR, alert.onset - 1):
            return inquiry.evidence()
        reach *= 8
