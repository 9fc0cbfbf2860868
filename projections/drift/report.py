"""The answer to `drift`: the alerts, how each series stands, and who is not being watched."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from verdict_ledger.domain.agreement.coefficients import PairTable, bare_kappa
from verdict_ledger.domain.agreement.distances import quadratic, unequal
from verdict_ledger.domain.drift.alerts import Alert, Retested
from verdict_ledger.domain.drift.findings import findings
from verdict_ledger.domain.drift.monitors import DRIFT_WARM_UP, FLOOR_WARM_UP, SeriesKind
from verdict_ledger.domain.drift.observations import SeriesName
from verdict_ledger.domain.drift.series import Series
from verdict_ledger.domain.errors import suggestion
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.retests.bearing import retests_in
from verdict_ledger.domain.senate.state import Senate
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.cards.tags import known_tags
from verdict_ledger.projections.drift import sentences
from verdict_ledger.projections.drift.table import PAIRS, name_in, unpack_series
from verdict_ledger.projections.engine.store import Store


@dataclass(frozen=True, slots=True)
class SeriesStanding:
    """How one monitored series of comparisons stands.

    - `series`, `raters`: who is compared, as in an `Alert`.
    - `observations`: how many comparisons it has had since it last restarted.
    - `kappa`: Cohen's kappa over them all. It is quadratic on an ordered scale.
    - `recent_kappa`: the same over the last 200 comparisons of the latest topic.
    - `watching`: the monitors that have seen enough to raise an alert.
    """

    rubric: str
    raters: list[str]
    dimension: str
    observations: int
    kappa: float | None
    recent_kappa: float | None
    watching: list[str]
    series: SeriesKind = "pair"


@dataclass(frozen=True, slots=True)
class Finding:
    """The open alerts on one rater, one pair or the team.

    - `series`, `raters`: whom it is about, as in an `Alert`.
    - `alerts`: their ids. `text` describes the first.
    - `case`: the open case that they are in, if any.
    """

    series: SeriesKind
    raters: list[str]
    alerts: list[str]
    text: str
    case: str | None = None
    retests: list[Retested] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Unwatched:
    """A rater who has no series long enough for the `drift` monitor.

    `observations` is the number of comparisons in their longest series, and `floor` says whether
    that is enough for the `floor` monitor.
    """

    rubric: str
    rater: str
    ratings: int
    observations: int
    floor: bool


@dataclass(frozen=True, slots=True)
class JudgeChecks:
    """How much of a judge's recent work no person has checked.

    `unchecked` counts its ratings since one of them was last compared with a person's.
    """

    rubric: str
    judge: str
    ratings: int
    unchecked: int


@dataclass(frozen=True, slots=True)
class DriftReport:
    """The drift alerts, and what the monitors are and are not watching.

    - `alerts`: all of them, open and closed. `findings` groups the open ones.
    - `notes`: warnings, such as that no item has the tag that the rubric takes topics from.
    - `suspended`: each suspended rater, with the case that suspended them.
    """

    alerts: list[Alert]
    series: list[SeriesStanding]
    findings: list[Finding] = field(default_factory=list)
    unwatched: list[Unwatched] = field(default_factory=list)
    judges: list[JudgeChecks] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    suspended: dict[str, str] = field(default_factory=dict)


def read_drift(
    store: Store,
    governance: Governance,
    senate: Senate,
    all_alerts: list[Alert],
    rubric: str | None,
) -> DriftReport:
    rows, standings = store.select(PAIRS, {"rubric": rubric}), []
    # For each rubric and rater: whether `drift` and `floor` watch any series, and its length.
    best_watched: dict[tuple[str, str], tuple[bool, bool, int]] = {}
    has_topics: dict[str, bool] = {}
    for row in rows:
        name = name_in(row)
        for dimension, series in unpack_series(row.series).items():
            if not (series.labels and series.has_enough_partners):
                continue
            standings.append(standing := _standing(row.rubric, name, dimension, series))
            has_topics[row.rubric] = has_topics.get(row.rubric, False) or any(series.topics)
            for rater in name[1 : {"pair": 3, "rater": 2, "team": 1}[name.kind]]:
                reach = "drift" in standing.watching, "floor" in standing.watching, series.count
                best_watched[row.rubric, rater] = max(
                    reach, best_watched.get((row.rubric, rater), reach)
                )
    raters = [(row, name_in(row).first) for row in rows if row.kind]
    unwatched = []
    for row, rater in raters:
        drift, floor, observations = best_watched.get((row.rubric, rater), (False, False, 0))
        if not drift:
            unwatched.append(Unwatched(row.rubric, rater, row.ratings, observations, floor))
    alerts = [alert for alert in all_alerts if rubric in (None, alert.rubric)]
    cases = {a.id: c.id for c in senate.open_cases for a in senate.alerts_in(c, all_alerts)}
    suspended = {handle_key(name): case for name, case in governance.suspended.items()}
    return DriftReport(
        alerts,
        standings,
        findings_of(alerts, cases),
        unwatched,
        [
            JudgeChecks(r.rubric, name, r.ratings, r.unchecked)
            for r, name in raters
            if r.kind == "judge"
        ],
        [
            f"Rubric {name} keeps topics apart by the tag {topic}, but no item had that tag when "
            f"it was compared.{_other_tag(store, name, topic)}"
            for name, any_tagged in has_topics.items()
            if not any_tagged and (topic := governance.rubrics[name][-1].policy.topic)
        ],
        {name: suspended[handle_key(name)] for _, name in raters if handle_key(name) in suspended},
    )


def _other_tag(store: Store, rubric: str, topic: str) -> str:
    tags = known_tags(store, rubric)
    return "" if topic in tags else suggestion(topic, tags)


def findings_of(alerts: list[Alert], cases: Mapping[str, str]) -> list[Finding]:
    """`cases` gives the open case that each alert is in."""
    return [
        Finding(
            name.kind,
            [*name[1:]],
            [a.id for a in group],
            sentences.finding_in_brief(group),
            next((cases[a.id] for a in group if a.id in cases), None),
            retests_in(group),
        )
        for name, group in findings(alerts).items()
    ]


def _standing(rubric: str, name: SeriesName, dimension: str, series: Series) -> SeriesStanding:
    baselines = list(series.topics.values())
    drift = any(baseline.count > DRIFT_WARM_UP for baseline in baselines)
    floor = any(baseline.count - baseline.same_reruns > FLOOR_WARM_UP for baseline in baselines)
    latest = series.topics[series.latest_topic].window if baselines else ""
    running = {"drift": drift, "floor": floor, "exact": drift and series.has_exact}
    return SeriesStanding(
        rubric,
        [name.first, name.second],
        dimension,
        series.count,
        _kappa(series, series.table()),
        _kappa(series, series.pairs(Counter(latest))),
        [monitor for monitor, runs in running.items() if runs],
        name.kind,
    )


def _kappa(series: Series, table: PairTable) -> float | None:
    return bare_kappa(table, quadratic if series.ordered else unequal) if table else None


def blind_spots(report: DriftReport) -> list[str]:
    """Sentences on who is not being watched, since a lack of alerts says nothing about them."""
    lines = report.notes + [
        f"{name} is suspended by the ruling in {case}, and can give no new ratings."
        for name, case in report.suspended.items()
    ]
    groups: dict[tuple[str, bool], list[str]] = {}
    for one in report.unwatched:
        groups.setdefault((one.rubric, one.floor), []).append(one.rater)
    for (rubric, floor), names in groups.items():
        names[12:] = [f"{len(names) - 12:,} others"] if len(names) > 13 else names[12:]
        state = "Watched only against the floor" if floor else "Not watched yet"
        need = f"more than {DRIFT_WARM_UP if floor else FLOOR_WARM_UP} comparisons"
        lines.append(
            f"{state} under {rubric}: {listed(names)}. {'Drift' if floor else 'The floor'} is "
            f"watched once a rater has {need}, with one colleague or with people in general."
        )
    for judge in [judge for judge in report.judges if judge.unchecked]:
        given = f"{judge.judge} has given {counted(judge.unchecked, 'rating')} under {judge.rubric}"
        never = judge.unchecked == judge.ratings
        lines.append(
            given
            + (", and no person has checked one." if never else " since a person last checked one.")
        )
    return lines
