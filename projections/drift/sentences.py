"""What the terminal and the pages say about an alert and its evidence, as plain text."""

from verdict_ledger.domain.agreement.alerts import Alert, explain_cause
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.agreement.sentences import number
from verdict_ledger.projections.drift.dossier import Evidence, Period

DISAGREEMENTS = "Where they disagree most"

_FINDINGS = {"drift": "has fallen", "floor": "is below the rubric's floor"}


def finding(alert: Alert) -> str:
    raters = listed(alert.raters)
    return f"agreement between {raters} on {alert.dimension} {_FINDINGS[alert.monitor]}"


def kappas(alert: Alert) -> str:
    return f"{number(alert.kappa_before)} before the onset, {number(alert.kappa_since)} since"


def alert_in_brief(alert: Alert) -> str:
    return (
        f"{finding(alert)}: kappa {kappas(alert)}. The onset is at position "
        f"{alert.onset_position}. Most likely, {explain_cause(alert)}."
    )


def periods(evidence: Evidence) -> list[tuple[str, Period]]:
    named = [("Before the onset", evidence.before), ("Onset to alert", evidence.since)]
    return [*named, ("Onset to date", evidence.to_date)] if evidence.to_date else named


def compared_periods(evidence: Evidence) -> list[tuple[str, Period]]:
    """The two periods whose contingency tables are shown."""
    return [("Before the onset", evidence.before), ("Since the onset", evidence.since)]
