"""Grouping alerts by their subject. Such a group is shown as one, and goes into one case."""

from collections.abc import Sequence

from verdict_ledger.domain.drift.alerts import Alert, series_of
from verdict_ledger.domain.drift.observations import ANYONE, SeriesName


def subjects(alerts: Sequence[Alert]) -> dict[str, SeriesName]:
    """For each alert's id, the rater, pair or team that it is about, given the other alerts."""
    named = {alert.shifted_rater for alert in alerts if alert.shifted_rater}
    alerting = {alert.raters[0] for alert in alerts if alert.series == "rater"}
    by_series: dict[SeriesName, SeriesName] = {}
    for alert in alerts:
        name, rater = series_of(alert), _rater_behind(alert, named, alerting)
        by_series.setdefault(name, SeriesName("rater", rater, ANYONE) if rater else name)
    return {alert.id: by_series[series_of(alert)] for alert in alerts}


def _rater_behind(alert: Alert, named: set[str], alerting: set[str]) -> str | None:
    """The one rater, if any, whose change would explain this alert.

    `named` are the raters whom any alert names, and `alerting` those whose own series has one.
    """
    if alert.series == "pair":
        likely = named.intersection(alert.raters) or alerting.intersection(alert.raters)
        return likely.pop() if len(likely) == 1 else None
    if alert.shifted_rater:
        return alert.shifted_rater
    if alert.series == "rater" and alert.raters[0] in named:
        return None
    # A named rater pulls down the team's series, and those of their partners.
    most_changed = alert.ranking[0].rater if alert.ranking else None
    return most_changed if most_changed in named else None


def findings(alerts: Sequence[Alert]) -> dict[SeriesName, list[Alert]]:
    """The open alerts, by subject."""
    return by_subject([alert for alert in alerts if alert.open])


def by_subject(alerts: Sequence[Alert]) -> dict[SeriesName, list[Alert]]:
    """Each list begins with its most telling alert: one that names a rater, if any does."""
    subject, grouped = subjects(alerts), dict[SeriesName, list[Alert]]()
    for alert in alerts:
        grouped.setdefault(subject[alert.id], []).append(alert)
    return {
        name: sorted(group, key=lambda a: (not a.shifted_rater, series_of(a) != name, a.position))
        for name, group in grouped.items()
    }
