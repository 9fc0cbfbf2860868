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
from verdict_ledger.domain.retests.events import RetestResult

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
    """A judge's change of model or prompt, near the onset of an alert.

    - `what`: `model` or `prompt`.
    - `from_onset`: how many comparisons after the onset it came. It is negative if it came first.
    """

    rater: str
    what: str
    before: str | None
    after: str | None
    from_onset: int
    position: int


@dataclass(frozen=True, slots=True)
class RaterChange:
    """How often one person in a pooled series disagreed, before the onset and since.

    - `compared_before`, `compared_since`: their comparisons in each period.
    - `differed_before`, `differed_since`: how many of those were disagreements.
    - `distance_before`, `distance_since`: the sum of the distances between the two labels.
    - `squares`: the sum of the squares of those distances, over both periods.
    """

    rater: str
    compared_before: int
    differed_before: int
    compared_since: int
    differed_since: int
    distance_before: int
    distance_since: int
    squares: int


@dataclass(frozen=True, slots=True)
class Retested:
    """A retest of one of the raters of an alert or a case.

    - `ratings`: how many ratings have counted towards its `result`.
    - `outranks`: whether its result overrides the cause that the alert's figures suggest. For that,
      it must compare the rater's work before the onset with how they have rated since.
    """

    retest: str
    rater: str
    dimension: str
    result: RetestResult
    ratings: int
    open: bool
    outranks: bool


# Copies of alerts are stored in events, so a released field can never change.
@dataclass(frozen=True, slots=True)
class Alert:
    """A monitor's warning that agreement has fallen, or is too low, with its evidence.

    While the alert is open, `cause` and `shifted_rater` follow the evidence to date.

    - `monitor`: `drift`, `floor` or `exact`.
    - `series`, `raters`: who is compared. A `pair` has two handles, a `rater` has that handle and
      `*`, and the `team` has `*` twice.
    - `observation`, `onset`: the comparisons at which the alert was raised and at which the run of
      disagreements began. They are counted within the series, from 1.
    - `position`, `onset_position`: the positions of those two in the log.
    - `onset_at`: when the rating at the onset was given or, if `onset_undated`, recorded.
    - `score`: the monitor's score when it alerted.
    - `shifted_rater`: the rater whom the evidence names, if any.
    - `before`, `since`, `to_date`: the comparisons before the onset, from the onset to the alert,
      and from the onset until now or until the series restarted. Each entry is [the first rater's
      label, the second's, a count], and a label is an index into `labels`.
    - `kappa_before`, `kappa_since`: the kappas of `before` and `since`.
    - `items_before`: how many different items `before` covers.
    - `closed_at`: the position at which the alert was closed.
    - `from_start`: whether the `floor` monitor's score has never fallen back to 1.
    - `topics`: if the rubric keeps topics apart, those rated since the onset. The tables cover only
      these.
    - `ranking`: the people in a pooled series, up to 100, with the clearest rise in disagreement
      first. In a rater's series they are the partners, and a high place does not mean that the
      partner changed.
    - `sided`: where a pair differed, how often a third rater sided with the first and with the
      second. The first entry is for before the onset, and the second for since.
    - `withdrawn`: how many of the ratings that its series compared have been withdrawn with an
      import. Its figures still count them.
    """

    id: str
    monitor: MonitorName
    rubric: str
    rubric_version: int
    raters: list[str]
    dimension: str
    observation: int
    onset: int
    position: int
    onset_position: int
    score: float
    cause: Cause
    shifted_rater: str | None
    kappa_before: float | None
    kappa_since: float | None
    labels: list[str]
    ordered: bool
    before: list[list[int]]
    since: list[list[int]]
    open: bool = True
    closed_at: int | None = None
    series: SeriesKind = field(default="pair", metadata=ADDED)
    onset_at: str | None = field(default=None, metadata=ADDED)
    onset_undated: bool = field(default=False, metadata=ADDED)
    kappa_floor: float | None = field(default=None, metadata=ADDED)
    from_start: bool | None = field(default=None, metadata=ADDED)
    topics: list[str] | None = field(default=None, metadata=ADDED)
    items_before: int | None = field(default=None, metadata=ADDED)
    to_date: list[list[int]] | None = field(default=None, metadata=ADDED)
    ranking: list[RaterChange] | None = field(default=None, metadata=ADDED)
    sided: list[list[int]] | None = field(default=None, metadata=ADDED)
    judge_changes: list[JudgeChange] | None = field(default=None, metadata=ADDED)
    # The monitors do not set the last two fields. They are added when the alert is read.
    retests: list[Retested] | None = field(default=None, metadata=ADDED)
    withdrawn: int = field(default=0, metadata=ADDED)

    @property
    def distance(self) -> Distance:
        """The distance between labels that the alert's monitor uses."""
        return quadratic if self.ordered and self.monitor != "exact" else unequal

    @property
    def recused(self) -> list[str]:
        """The raters who may not vote on this alert."""
        if self.series == "pair":
            return self.raters
        return [self.shifted_rater] if self.shifted_rater else []

    @property
    def people(self) -> list[str]:
        """The raters whose ratings are in question."""
        if self.series == "team":
            return [change.rater for change in self.ranking or ()]
        return self.raters if self.series == "pair" else self.raters[:1]

    @property
    def compared(self) -> list[str]:
        """Everyone whose labels are in its tables: `people`, and any partners."""
        return [*dict.fromkeys([*self.people, *(change.rater for change in self.ranking or ())])]

    def is_about(self, rater: str) -> bool:
        """Whether this is the rater's own series or their pair's, not a partner's or team's."""
        return self.series != "team" and rater in self.people

    def retested(self, result: RetestResult) -> list[Retested]:
        """The retests with that result that outrank the inferred cause."""
        return [one for one in self.retests or () if one.outranks and one.result == result]


def table_of(*periods: list[list[int]]) -> Counter[tuple[int, int]]:
    """Add up tables that are stored as [first label, second label, count]."""
    table: Counter[tuple[int, int]] = Counter()
    for cells in periods:
        table.update({(x, y): count for x, y, count in cells})
    return table


class AlertsClosed(Event):
    """Alerts are closed, and the series of each starts again.

    `case` is the case whose ruling closed them. With no case, they were acknowledged. Events of
    earlier releases lack `only_listed`, and also close the pooled alerts on the same raters.
    """

    topic = "alerts.closed.v1"
    free_text = {"reason": blanks.reason}
    clear_text = ("alerts", "case")
    alerts: list[Alert]
    reason: str
    case: str | None = None
    only_listed: bool | None = None


def alert_id(rubric: str, name: SeriesName, dimension: str, monitor: str, position: int) -> str:
    """Made from what happened and where, so that a rebuild gives the same id."""
    pooled = [] if name.kind == "pair" else [name.kind]
    parts = "\n".join([rubric, name.first, name.second, dimension, monitor, str(position), *pooled])
    return f"{monitor}-{sha256(parts.encode()).hexdigest()[:10]}"


def series_of(alert: Alert) -> SeriesName:
    return SeriesName(alert.series, *alert.raters)
