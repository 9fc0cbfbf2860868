"""An alert, with the evidence that it carries, and its closing."""

from collections import Counter
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal

from verdict_ledger.domain.agreement.distances import Distance, quadratic, unequal
from verdict_ledger.domain.drift.monitors import MonitorName, SeriesKind
from verdict_ledger.domain.drift.observations import SeriesName
from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import ADDED, Event
from verdict_ledger.domain.retests.events import Result

ALERTS_STREAM = "alerts"
Cause = Literal[
    "rater_shifted",
    "raters_parted",
    "partners",
    "from_start",
    "label_mix",
    "both",
    "rare_label",
    "raters_disagree",
    "unclear",
    "items",
]


@dataclass(frozen=True, slots=True)
class JudgeChange:
    rater: str
    # `model` or `prompt`.
    what: str
    before: str | None
    after: str | None
    # The first observation with the change, less the onset: negative if it came first.
    from_onset: int
    position: int


@dataclass(frozen=True, slots=True)
class RaterChange:
    """One person's part in a pooled series, before the onset and from then to date."""

    rater: str
    compared_before: int
    differed_before: int
    compared_since: int
    differed_since: int
    # Σd in each period, and Σd² over both, where d is the distance that the monitor uses.
    distance_before: int
    distance_since: int
    squares: int


@dataclass(frozen=True, slots=True)
class Retested:
    """A retest of one of an alert's raters."""

    retest: str
    rater: str
    dimension: str
    result: Result
    ratings: int
    open: bool
    # Whether it compares their work before this alert's onset with how they have rated since.
    outranks: bool


@dataclass(frozen=True, slots=True)
class Alert:
    """Copies of this are stored in events, so its fields are as fixed as theirs.

    While it is open, `cause` and `shifted_rater` follow the evidence to date.
    """

    id: str
    monitor: MonitorName
    rubric: str
    rubric_version: int
    raters: list[str]
    dimension: str
    # Counted within the series, from 1.
    observation: int
    onset: int
    # Places in the log.
    position: int
    onset_position: int
    score: float
    cause: Cause
    shifted_rater: str | None
    kappa_before: float | None
    kappa_since: float | None
    labels: list[str]
    ordered: bool
    # Cells as [first rater's label, second rater's label, count], by index into `labels`.
    before: list[list[int]]
    since: list[list[int]]
    open: bool = True
    closed_at: int | None = None
    series: SeriesKind = field(default="pair", metadata=ADDED)
    # When the onset's rating was given or, if `onset_undated`, recorded.
    onset_at: str | None = field(default=None, metadata=ADDED)
    onset_undated: bool = field(default=False, metadata=ADDED)
    kappa_floor: float | None = field(default=None, metadata=ADDED)
    # Whether the floor monitor's score has been rising since its first observation.
    from_start: bool | None = field(default=None, metadata=ADDED)
    # Under a policy with topics: those since the onset, to which the tables are kept.
    topics: list[str] | None = field(default=None, metadata=ADDED)
    # How many distinct items the observations before the onset are of.
    items_before: int | None = field(default=None, metadata=ADDED)
    # From the onset until now, or until the series restarted.
    to_date: list[list[int]] | None = field(default=None, metadata=ADDED)
    # For a pooled series: the people in it, those whose disagreement has risen most first.
    ranking: list[RaterChange] | None = field(default=None, metadata=ADDED)
    # For a pair: how often a third rater gave the first's label and the second's where they
    # differed, before the onset and since.
    sided: list[list[int]] | None = field(default=None, metadata=ADDED)
    judge_changes: list[JudgeChange] | None = field(default=None, metadata=ADDED)
    # The monitors know nothing of the rest, which is added when the alert is read.
    retests: list[Retested] | None = field(default=None, metadata=ADDED)
    # How many of the ratings that its series compared have been withdrawn with an import.
    withdrawn: int = field(default=0, metadata=ADDED)

    @property
    def distance(self) -> Distance:
        return quadratic if self.ordered and self.monitor != "exact" else unequal

    @property
    def recused(self) -> list[str]:
        if self.series == "pair":
            return self.raters
        return [self.shifted_rater] if self.shifted_rater else []

    @property
    def people(self) -> list[str]:
        """Those whose ratings are in question."""
        if self.series == "team":
            return [change.rater for change in self.ranking or ()]
        return self.raters if self.series == "pair" else self.raters[:1]

    @property
    def compared(self) -> list[str]:
        """Everyone whose labels are in its tables: those people, and any partners."""
        return [*dict.fromkeys([*self.people, *(change.rater for change in self.ranking or ())])]

    def is_about(self, rater: str) -> bool:
        """Whether the series is theirs or their pair's, and not a partner's or the team's."""
        return self.series != "team" and rater in self.people

    def retested(self, result: Result) -> list[Retested]:
        """The retests with that result that outrank the inferred cause."""
        return [one for one in self.retests or () if one.outranks and one.result == result]


def table_of(*periods: list[list[int]]) -> Counter[tuple[int, int]]:
    table: Counter[tuple[int, int]] = Counter()
    for cells in periods:
        table.update({(x, y): count for x, y, count in cells})
    return table


class AlertsClosed(Event):
    """By a ruling, or with no case by acknowledgement. Each alert's series restarts here."""

    topic = "alerts.closed.v1"
    free_text = {"reason": blanks.reason}
    clear_text = ("alerts", "case")
    alerts: list[Alert]
    reason: str
    case: str | None = None
    # Closings from before there were pooled series lack this, and settle those too.
    only_listed: bool | None = None


def alert_id(rubric: str, name: SeriesName, dimension: str, monitor: str, position: int) -> str:
    """Made from what happened and where, so that a rebuild gives the same id."""
    pooled = [] if name.kind == "pair" else [name.kind]
    parts = "\n".join([rubric, name.first, name.second, dimension, monitor, str(position), *pooled])
    return f"{monitor}-{sha256(parts.encode()).hexdigest()[:10]}"


def series_of(alert: Alert) -> SeriesName:
    return SeriesName(alert.series, *alert.raters)
