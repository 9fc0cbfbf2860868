"""The sentences about an alert, with its figures. Each must be true of the tables beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

from verdict_ledger.domain.drift.alerts import Alert, JudgeChange, RaterChange, Retested, table_of
from verdict_ledger.domain.drift.causes import (
    Diagnosis,
    Direction,
    Measure,
    diagnose,
    differ_more_often,
    fell,
    is_below_floor,
    is_from_start,
    kappa_of,
)
from verdict_ledger.domain.remedies import Message, Position, at_position
from verdict_ledger.domain.retests.bearing import retests_in, worth_retesting
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.agreement.sentences import number

DISAGREEMENTS = "Where they disagree most"
RETESTS = "Retests"
AT_RISK = "Decisions at risk"
MOST_RANKED = 12


def who(kind: str, raters: list[str]) -> str:
    """The raters of a series, as the words that follow "agreement between"."""
    if kind == "pair":
        return listed(raters)
    return f"{raters[0]} and their partners" if kind == "rater" else "the people of the team"


def sides(alert: Alert) -> list[str]:
    """Whose labels are a table's rows, and whose its columns."""
    if alert.series == "team":
        return ["the first person", "the second person"]
    return alert.raters if alert.series == "pair" else [alert.raters[0], "the partner"]


def kappa_name(alert: Alert) -> str:
    if not alert.ordered or len(alert.labels) == 2:
        return "kappa"
    return "unweighted kappa" if alert.monitor == "exact" else "quadratic kappa"


def finding(alert: Alert) -> str:
    """What the monitor found, as a clause."""
    exact = "exact " * (alert.monitor == "exact")
    what = f"{exact}agreement between {who(alert.series, alert.raters)} on {alert.dimension}"
    floor = "the floor" + ("" if alert.kappa_floor is None else f" of {alert.kappa_floor:g}")
    if is_from_start(alert):
        return f"{what} has been below {floor} from the start"
    if is_below_floor(alert, alert.kappa_since):
        return f"{what} {'fell, and was' if fell(alert) else 'was'} below {floor}"
    if fell(alert):
        return f"{what} fell"
    return f"{what} was lower than the monitor expected of their recent mix of labels"


def kappas(alert: Alert) -> str:
    name = kappa_name(alert)
    if is_from_start(alert):
        whole = table_of(alert.before, alert.since)
        value = number(kappa_of(alert, whole))
        text = f"{name} was {value} over the first {whole.total():,} comparisons"
    else:
        text = (
            f"{name} was {_kappa(alert.kappa_before)} before the onset, "
            f"and {_kappa(alert.kappa_since)} from then to the alert"
        )
    if alert.to_date and alert.to_date != alert.since and not is_from_start(alert):
        text += f" ({_kappa(kappa_of(alert, table_of(alert.to_date)))} from the onset to date)"
    return text


def _kappa(value: float | None) -> str:
    return "undefined" if value is None else number(value)


@dataclass(frozen=True, slots=True)
class _PositionWithDay(Position):
    """A position that the terminal prints with its day. A web page shows only a date."""

    day: str = ""

    def __str__(self) -> str:
        return f"on {self.day}, at position {self.number:,}"


def onset(alert: Alert) -> str:
    """When the trouble began. It is empty if agreement was below the floor from the start."""
    if is_from_start(alert):
        return ""
    day, when = (alert.onset_at or "")[:10], "recorded " + at_position(alert.onset_position)
    if day and alert.onset_undated:
        when = Message("recorded ", _PositionWithDay(alert.onset_position, at=True, day=day))
    elif day:
        when = f"rated on {day} and " + when
    return Message(
        f"The onset is comparison {alert.onset:,}, ",
        when,
        ". That is where the run of disagreements began, and only an estimate of when anything "
        "changed.",
    )


def topics(alert: Alert) -> str:
    if not alert.topics:
        return ""
    names = [{"": "(untagged)", "\n": "(all others)"}.get(topic, topic) for topic in alert.topics]
    when = "that raised" if is_from_start(alert) else "rated from the onset to"
    return f"These figures cover only the topics {when} the alert: {listed(names)}."


def withdrawn(alert: Alert) -> str:
    if not alert.withdrawn:
        return ""
    was, them = ("was", "it") if alert.withdrawn == 1 else ("were", "them")
    return (
        f"Of the ratings behind this alert, {alert.withdrawn:,} {was} withdrawn with an import. "
        f"Its figures still count {them}."
    )


def causes(alert: Alert) -> list[str]:
    found = diagnose(alert)
    sentences = [_cause(alert, found), _direction(alert, found)]
    if alert.series == "rater" and found.cause not in ("rater_shifted", "from_start", "items"):
        sentences.append(
            f"The partners may be the cause: the evidence does not single out {alert.raters[0]}."
        )
    return [sentence for sentence in sentences if sentence]


def cause(alert: Alert) -> str:
    return " ".join(causes(alert))


def _cause(alert: Alert, found: Diagnosis) -> str:
    names = sides(alert)
    if found.retested:
        return f"A retest shows that {found.retested} has changed."
    if found.named is not None:
        return _blame(alert, found, names[found.named], names[1 - found.named])
    if move := found.move:
        return (
            f"They have parted: relative to {names[1 - move.side]}, {names[move.side]} gives "
            f"{answers_given(alert, move.measure, up=True)} than before the onset. "
            "The data cannot tell who moved."
        )
    if missed := found.missed:
        near = " or a label next to it" * (alert.ordered and len(alert.labels) > 2)
        return (
            f"They part on the rarest label: where {names[1 - missed.side]} gave "
            f"{alert.labels[missed.label]} from the onset to the alert, {names[missed.side]} did "
            f"not give it{near} in {missed.misses:,} of {counted(missed.of, 'comparison')}."
        )
    worse = (
        "they disagree more often" if differ_more_often(alert) else "their disagreements are wider"
    )
    alike = "The labels given have become more alike, which lowers kappa by itself"
    return {
        "label_mix": f"{alike}.",
        "both": f"{alike}, and {worse}.",
        "raters_disagree": f"{worse.capitalize()} than before the onset.",
        "items": "The cause is the items: retests show that none of these raters has changed.",
        "unclear": "The tables show no clear cause.",
    }.get(found.cause, "")


def _blame(alert: Alert, found: Diagnosis, name: str, other: str) -> str:
    assert found.named is not None
    if found.ground == "third_raters" and alert.sided:
        with_named, with_other = (alert.sided[1][side] for side in (found.named, 1 - found.named))
        return (
            f"Most likely {name} has changed: where the two have differed since the onset, third "
            f"raters sided with {other} {counted(with_other, 'time')} "
            f"and with {name} {with_named:,}."
        )
    if found.ground == "judge_changed" and alert.judge_changes:
        return f"Most likely {name} has changed: {describe_change(alert.judge_changes[0])}."
    if move := found.move:
        return (
            f"Most likely {name} has shifted, unless the items changed: {name} gives "
            f"{answers_given(alert, move.measure, up=move.up)} than before the onset."
        )
    return (
        f"Most likely {name} has changed: among partners seen both before and since the onset, "
        "disagreement has risen, whichever one of them is left out."
    )


def describe_retest(one: Retested) -> str:
    state = "is still open" if one.open else f"says {one.result}"
    aside = "" if one.outranks else ", but it has no bearing on what happened at this onset"
    return (
        f"The retest {one.retest} of {one.rater} {state}, after "
        f"{counted(one.ratings, 'rating')}{aside}."
    )


def retest_advice(alerts: Sequence[Alert]) -> str:
    """Whom to retest, for alerts on one subject. It is empty if they name a rater."""
    if not (raters := worth_retesting(alerts)):
        return ""
    who = listed(raters) if len(raters) <= 3 else f"each rater, beginning with {raters[0]},"
    return f"A retest of {who} would show whether they changed or the items did."


def answers_given(alert: Alert, measure: Measure, *, up: bool) -> str:
    if measure is None:
        return "higher labels" if up else "lower labels"
    return f"{alert.labels[measure]} {'more' if up else 'less'} often"


def _direction(alert: Alert, found: Diagnosis) -> str:
    when = "Up to the alert" if found.cause == "from_start" else "From the onset to the alert"
    if found.one_sided:
        return f"{when}, they differed mostly one way: {_counts_by_side(alert, found.one_sided)}."
    if found.both_ways:
        return (
            f"{when}, they differed in both directions: {_counts_by_side(alert, found.both_ways)}."
        )
    return ""


def _counts_by_side(alert: Alert, direction: Direction) -> str:
    (more, name), (fewer, other) = sorted(
        zip(direction[1:], sides(alert), strict=True), reverse=True
    )
    gave = (
        "gave the higher label"
        if direction.measure is None
        else f"alone gave {alert.labels[direction.measure]}"
    )
    return f"{name} {gave} {counted(more, 'time')}, and {other} {fewer:,}"


def describe_change(change: JudgeChange) -> str:
    side = "after" if change.from_onset > 0 else "before"
    when = f"{counted(abs(change.from_onset), 'comparison')} {side}" if change.from_onset else "at"
    return (
        f"{change.rater} changed {change.what} from {change.before or 'an unnamed one'} "
        f"to {change.after or 'an unnamed one'}, {when} the onset"
    )


def ranking(alert: Alert) -> list[tuple[str, str, str]]:
    """The first few people, each with how often they differed before the onset and since."""
    return [(change.rater, *_shares(change)) for change in (alert.ranking or [])[:MOST_RANKED]]


def ranking_title(alert: Alert) -> str:
    """A rater's series cannot tell that a partner changed, only how often the two differed."""
    if alert.series == "rater":
        return f"How often {alert.raters[0]} differed from each partner, the clearest rise first"
    return "How often each person differed from their partner, the clearest rise first"


def ranked_as(alert: Alert) -> str:
    return "partner" if alert.series == "rater" else "person"


def unranked(alert: Alert) -> str:
    return and_more(len(alert.ranking or ()) - MOST_RANKED)


def and_more(count: int) -> str:
    return f"... and {count:,} more." if count > 0 else ""


def _shares(change: RaterChange) -> tuple[str, str]:
    before, since = (
        f"{differed / compared:.0%} of {compared:,}" if compared else "none compared"
        for differed, compared in (
            (change.differed_before, change.compared_before),
            (change.differed_since, change.compared_since),
        )
    )
    return before, since


def alert_in_brief(alert: Alert) -> str:
    figures = f"{finding(alert)}: {kappas(alert)}."
    return " ".join(filter(None, [figures, cause(alert), withdrawn(alert)]))


def finding_in_brief(alerts: list[Alert]) -> str:
    """Describe the first of some alerts on one subject, and mention the rest."""
    text = alert_in_brief(alerts[0])
    if len(alerts) > 1:
        dimensions = sorted({alert.dimension for alert in alerts})
        dimensions[6:] = (
            [f"{len(dimensions) - 6:,} more"] if len(dimensions) > 7 else dimensions[6:]
        )
        text += (
            f" It is one of {len(alerts):,} open alerts that go together, on {listed(dimensions)}."
        )
    retests = map(describe_retest, retests_in(alerts))
    return " ".join(filter(None, [text, *retests, retest_advice(alerts)]))


def labels_shown(alert: Alert) -> list[int]:
    """On a long scale, a table leaves out the labels that nobody gave."""
    cells = [*alert.before, *alert.since, *(alert.to_date or ())]
    used = sorted({label for x, y, _ in cells for label in (x, y)})
    return used if len(alert.labels) > 12 else list(range(len(alert.labels)))


def listed_of(shown: int, total: int) -> str:
    return "They are:" if shown == total else f"The first {shown:,}:"
