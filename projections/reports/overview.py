"""One rubric as a whole: what the overview page, the report and the plots show."""

from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.drift.monitors import SeriesKind
from verdict_ledger.domain.drift.observations import monitored
from verdict_ledger.domain.exact import approximate
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.rubrics.ranges import composite_range
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.agreement.question import ask
from verdict_ledger.projections.agreement.report import Agreement, read_agreement
from verdict_ledger.projections.cards.summary import RubricSummary
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.drift.report import DriftReport, SeriesStanding
from verdict_ledger.projections.drift.table import series_key
from verdict_ledger.projections.drift.trail import TrailPoint, read_trail
from verdict_ledger.projections.engine.store import Store
from verdict_ledger.projections.judges.standing import JudgeStanding
from verdict_ledger.projections.reports.coverage import CoverageSummary
from verdict_ledger.projections.reports.gaps import Gaps

BINS = 20
MOST_TRAILS = 6
# A table of two raters' labels grows with the square of their number, so the overview has none for
# a longer scale. `agreement` still gives it.
TABULATED_LABELS = 20


@dataclass(frozen=True, slots=True)
class Histogram:
    """How many items have each composite, in 20 bins over the range that the rubric allows.

    There are 21 `edges`, and a bin includes its lower edge. `counts` has a list of 20 for each
    status. `threshold` is the composite that approval needs.
    """

    edges: list[float]
    counts: dict[str, list[int]]
    threshold: float | None


@dataclass(frozen=True, slots=True)
class Trail:
    """The course of one series that the drift monitors follow, with its alerts, for a chart."""

    raters: list[str]
    dimension: str
    points: list[TrailPoint]
    alerts: list[Alert]
    series: SeriesKind = "pair"


@dataclass(frozen=True, slots=True)
class LapsedJudge:
    """A judge whose last certificate has lapsed.

    `position` says where it lapsed, and `text` why. `at_risk` counts the judge's decisions that no
    certificate covers.
    """

    judge: str
    position: int
    text: str
    at_risk: int


@dataclass(frozen=True, slots=True)
class Overview:
    """One rubric as a whole: its counts, composites, agreement and drift.

    - `quality`, `gaps`, `coverage`: Each is None where it does not apply, that is with no
      composite, no catalogue, or no answers to grade.
    - `agreement`: One result for the verdict, and one for each dimension.
    - `trails`: Up to six series. Those with alerts come first, and then the longest.
    - `lapsed`: The judges that were certified, and now have no valid certificate.
    """

    rubric: str
    as_of: int
    summary: RubricSummary
    kappa_floor: float
    quality: Histogram | None
    gaps: Gaps | None
    coverage: CoverageSummary | None
    agreement: list[Agreement]
    drift: DriftReport
    trails: list[Trail]
    lapsed: list[LapsedJudge] = field(default_factory=list)


def lapsed_among(judges: list[JudgeStanding]) -> list[LapsedJudge]:
    return [
        LapsedJudge(standing.judge, last.position, last.text, standing.at_risk)
        for standing in judges
        if standing.certificate == "lapsed" and (last := standing.last_lapse)
    ]


def read_histogram(store: Store, scorer: Scorer) -> Histogram | None:
    tally = store.tally(CARDS, ("status", "composite"), {"rubric": scorer.rubric.name})
    found = [(status, Fraction(value), n) for (status, value), n in tally.items() if value]
    if not found:
        return None
    bounds = [*composite_range(scorer), *(value for _, value, _ in found)]
    low, width = min(bounds), (max(bounds) - min(bounds)) / BINS or Fraction(1, BINS)
    bins: Counter[tuple[str, int]] = Counter()
    for status, value, count in found:
        bins[status, min(BINS - 1, (value - low) // width)] += count
    return Histogram(
        [float(low + width * index) for index in range(BINS + 1)],
        {status: [bins[status, i] for i in range(BINS)] for status in sorted({s for s, _ in bins})},
        approximate(scorer.threshold),
    )


def read_agreements(store: Store, versions: list[Scorer]) -> list[Agreement]:
    names = [*monitored(scorer := versions[-1])]
    # With more than two labels the verdict has its own kappa, which the methods section reports.
    longer = any(len(scale.categories) > 2 for scale in scorer.scales.values())
    names += [VERDICT] * bool(scorer.rubric.approve and longer and VERDICT not in names)
    questions = (ask(scorer, name) for name in names)
    return [
        read_agreement(store, versions, replace(q, with_table=len(q.labels) <= TABULATED_LABELS))
        for q in questions
    ]


def read_trails(store: Store, drift: DriftReport, dimension: str | None) -> list[Trail]:
    def alerts_on(series: SeriesStanding) -> list[Alert]:
        named = (series.series, series.raters, series.dimension)
        return [a for a in drift.alerts if (a.series, a.raters, a.dimension) == named]

    chosen = [series for series in drift.series if dimension in (None, series.dimension)]
    chosen.sort(key=lambda s: (not alerts_on(s), s.dimension != VERDICT, -s.observations))
    trails = []
    for one in chosen[:MOST_TRAILS]:
        key = series_key(one.rubric, [one.series, *one.raters], one.dimension)
        if points := read_trail(store, key):
            trails.append(Trail(one.raters, one.dimension, points, alerts_on(one), one.series))
    return trails
