"""How retests bear on an alert. A retest's result outranks the cause inferred from tables."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from verdict_ledger.domain.drift.alerts import Alert, Retested
from verdict_ledger.domain.drift.causes import is_from_start, with_cause
from verdict_ledger.domain.retests.outcome import RetestOutcome
from verdict_ledger.domain.retests.state import Retest, Retests
from verdict_ledger.domain.rubrics.scoring import Scorer


def with_retests(
    alert: Alert, scorer: Scorer, retests: Retests, outcome_of: Callable[[Retest], RetestOutcome]
) -> Alert:
    """The alert with every retest of its raters, and the cause that they then give."""
    relevant = [r for r in retests.values() if r.event.rubric == alert.rubric]
    if not (relevant := [r for r in relevant if r.event.rater in alert.compared]):
        return alert
    inferred = with_cause(replace(alert, retests=None))
    summaries = [_retested(inferred, scorer, retest, outcome_of(retest)) for retest in relevant]
    return with_cause(replace(alert, retests=summaries))


def _retested(alert: Alert, scorer: Scorer, retest: Retest, outcome: RetestOutcome) -> Retested:
    event = retest.event
    # A rater's change also pulls down their partners' series and the team's. Each of those
    # estimates the onset differently, so any retest that was drawn from an alert's onset will do
    # for them.
    pulled_down = not alert.is_about(event.rater)
    drawn_before = event.before <= alert.onset_position or bool(event.alert and pulled_down)
    spans_onset = drawn_before and alert.onset_position < retest.opened.position
    # An `unchanged` on one dimension does not clear a rater whom the tables name on another.
    named_elsewhere = alert.shifted_rater == event.rater and alert.dimension != event.dimension
    tests_wrong_dimension = (
        named_elsewhere and outcome.result == "unchanged" and len(scorer.scales) > 1
    )
    return _summary(
        retest, outcome, spans_onset and not (tests_wrong_dimension or is_from_start(alert))
    )


def since_lapse(retest: Retest, outcome: RetestOutcome, onset: int) -> Retested:
    """A retest of a judge, as it bears on a lapse of its certificate."""
    return _summary(retest, outcome, retest.event.before <= onset < retest.opened.position)


def _summary(retest: Retest, outcome: RetestOutcome, spans_onset: bool) -> Retested:
    return Retested(
        retest=retest.name,
        rater=retest.event.rater,
        dimension=retest.event.dimension,
        result=outcome.result,
        ratings=outcome.ratings,
        open=outcome.open,
        outranks=spans_onset and not outcome.other_models,
    )


def retests_in(alerts: Sequence[Alert]) -> list[Retested]:
    """The retests of these alerts, each once."""
    return each_once([one for alert in alerts for one in alert.retests or ()])


def each_once(retests: Sequence[Retested]) -> list[Retested]:
    """Drop repeats. A retest that outranks the cause of any one alert is kept as outranking."""
    found: dict[str, Retested] = {}
    for one in retests:
        if one.outranks or one.retest not in found:
            found[one.retest] = one
    return list(found.values())


def worth_retesting(alerts: Sequence[Alert]) -> list[str]:
    """The raters to retest, likeliest first, for alerts on one subject that name nobody."""
    if any(alert.shifted_rater for alert in alerts):
        return []
    return list(
        dict.fromkeys(
            rater
            for alert in alerts
            if not is_from_start(alert) and alert.cause != "items"
            for rater in alert.compared
            if not any(
                one.rater == rater and one.outranks and (one.open or one.result == "unchanged")
                for one in alert.retests or ()
            )
        )
    )
