"""Opening a case on alerts, a closed case, a lapse or a question, and acknowledging alerts."""

import re
from collections import defaultdict
from collections.abc import Sequence

from verdict_ledger.domain.drift.alerts import Alert, AlertsClosed
from verdict_ledger.domain.drift.findings import subjects
from verdict_ledger.domain.errors import InvalidInput, NotFound, Refused, suggestion
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.judges.certificates import CertificateState
from verdict_ledger.domain.remedies import Job, at_position, remedy
from verdict_ledger.domain.senate import events
from verdict_ledger.domain.senate.commands import Acknowledge, OpenCase
from verdict_ledger.domain.senate.events import CaseLapse
from verdict_ledger.domain.senate.state import Case, Senate
from verdict_ledger.domain.text import listed, some_of

_CASE = re.compile(r"(case-)?\d+")
_SEE_ALERTS = remedy("See ", Job("drift"), " for the alerts.")


def request_to_open(names: Sequence[str], lapse: str | None, reason: str | None) -> OpenCase:
    """`names` are those of alerts, or that of one closed case."""
    cases = [name for name in names if _CASE.fullmatch(name.strip())]
    if (cases and len(names) > 1) or (names and lapse is not None):
        raise InvalidInput(
            "A case is opened on alerts, on one closed case, or on one judge's lapse. "
            "Give only one of these.",
            "alerts",
        )
    return OpenCase((), reason, cases[0]) if cases else OpenCase(names, reason, lapse=lapse)


def standing_lapses(certificates: Sequence[CertificateState]) -> list[CaseLapse]:
    """The lapses of those certificates that no later certificate has replaced."""
    by_scope = defaultdict[tuple[str, str, str], list[CertificateState]](list)
    for standing in certificates:
        if standing.begun:
            event = standing.record.event
            by_scope[event.rater, event.rubric, str(event.where)].append(standing)
    lapses = []
    for (judge, rubric, _), in_scope in by_scope.items():
        last = in_scope[-1]
        # Going back to an earlier version that is certified too puts nothing in doubt.
        if last.lapse and last.onset and (last.lasting or not any(s.is_valid for s in in_scope)):
            sound = sorted({s.version for s in in_scope if not s.lasting})
            position, text = last.record.position, last.lapse.text
            lapses.append(CaseLapse(judge, rubric, position, last.onset, text, sound))
    return lapses


def open_case(
    senate: Senate, command: OpenCase, known: Sequence[Alert], lapsed: Sequence[CaseLapse]
) -> events.CaseOpened | events.CaseExtended:
    """Open a case, or add the alerts to the open case that they belong in.

    `known` is every alert, and `lapsed` every lapse that stands.
    """
    follows, lapses, closed = None, [], []
    if command.follows is not None:
        earlier = senate.case(command.follows)
        taken = _alerts_taken_from(senate, earlier, known)
        follows, lapses = earlier.id, earlier.lapses
        named, closed = [a for a in taken if a.open], [a for a in taken if not a.open]
    else:
        named = named_alerts(known, command.alerts)
        lapses = [] if command.lapse is None else _lapses_of(command.lapse, lapsed)
    _check_lapses_in_no_case(senate, lapses)
    alerts = closed + _with_their_findings(senate, named, known)
    for case in senate.open_cases:
        belong = [alert in senate.late_alerts(case, known) for alert in alerts]
        if alerts and all(belong):
            return events.CaseExtended(case=case.id, alerts=alerts)
        if any(belong):
            raise Refused(
                f"Some of these alerts belong in {case.id}. Open those on their own first."
            )
    judges = {handle_key(lapse.judge) for lapse in lapses}
    electorate = [name for name in senate.eligible(alerts) if handle_key(name) not in judges]
    if not electorate:
        why = "every member is recused" if senate.members else "no Senate is seated"
        other = (", or close the alert with ", Job("drift acknowledge")) if named else ()
        raise Refused(
            f"Nobody is left to vote, because {why}."
            + remedy("Seat someone with ", Job("senate seat"), *other, ".")
        )
    return events.CaseOpened(
        case=f"case-{len(senate.cases) + 1}",
        alerts=alerts,
        electorate=electorate,
        recused=[member for member in senate.members if member not in electorate],
        reason=command.reason,
        follows=follows,
        lapses=lapses or None,
    )


def _alerts_taken_from(senate: Senate, earlier: Case, known: Sequence[Alert]) -> list[Alert]:
    """The alerts that a closed case's ruling closed, or all of its alerts if it lapsed."""
    if earlier.closed_at is None:
        raise Refused(f"{earlier.id} is still open, so a motion can be proposed in it.")
    for other in senate.on_the_same_matter(earlier):
        if other.closed_at is None:
            raise Refused(f"The matter of {earlier.id} is before the Senate again, in {other.id}.")
    seen = earlier.motions[-1].alerts_seen if earlier.ruling else None
    return earlier.alerts_now(known)[:seen]


def _lapses_of(judge: str, lapsed: Sequence[CaseLapse]) -> list[CaseLapse]:
    judges = sorted({lapse.judge for lapse in lapsed})
    if not (name := spelling_among(judge, judges)):
        raise NotFound(
            f"{judge!r} has no lapsed certificate. Judges that have one: {some_of(judges)}."
        )
    return [lapse for lapse in lapsed if lapse.judge == name]


def _check_lapses_in_no_case(senate: Senate, lapses: list[CaseLapse]) -> None:
    certificates = {lapse.certificate for lapse in lapses}
    for case in senate.open_cases:
        if any(lapse.certificate in certificates for lapse in case.lapses):
            raise Refused(
                f"The lapse of {lapses[0].judge} is already before the Senate, in {case.id}."
            )


def _with_their_findings(senate: Senate, named: list[Alert], known: Sequence[Alert]) -> list[Alert]:
    """The named alerts, and every other open alert on their subjects that is in no case."""
    for alert in named:
        _check_open_and_in_no_case(senate, alert)
    subject = subjects([alert for alert in known if alert.open])
    wanted = {subject[alert.id] for alert in named}
    return [a for a in known if subject.get(a.id) in wanted and not senate.case_with(a)]


def named_alerts(known: Sequence[Alert], names: Sequence[str]) -> list[Alert]:
    alerts = {alert.id: alert for alert in known}
    for name in names:
        if name not in alerts:
            raise NotFound(f"There is no alert {name!r}.{suggestion(name, alerts)}" + _SEE_ALERTS)
    return [alerts[name] for name in dict.fromkeys(names)]


def acknowledge(senate: Senate, command: Acknowledge, known: Sequence[Alert]) -> AlertsClosed:
    if not command.alerts:
        raise InvalidInput("Name at least one alert." + _SEE_ALERTS, "alerts")
    alerts = named_alerts(known, command.alerts)
    for alert in alerts:
        _check_open_and_in_no_case(senate, alert)
        if eligible := senate.eligible([alert]):
            raise Refused(
                f"{listed(eligible)} can vote on {alert.id}, so it goes before the Senate."
                + remedy("Use ", Job("senate open", alert.id), ".")
            )
    return AlertsClosed(alerts=alerts, reason=command.reason, only_listed=True)


def _check_open_and_in_no_case(senate: Senate, alert: Alert) -> None:
    if not alert.open:
        cases = [c.id for c in senate.cases.values() if any(a.id == alert.id for a in c.alerts)]
        how = (
            remedy("Take it up again with ", Job("senate open", *cases[-1:]), ".") if cases else ""
        )
        raise Refused(f"{alert.id} was closed " + at_position(alert.closed_at or 0) + "." + how)
    if case := senate.case_with(alert):
        raise Refused(f"{alert.id} is already before the Senate, in {case.id}.")
