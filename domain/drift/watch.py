"""Running the monitors on all the series of one rubric."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from verdict_ledger.domain.drift.alerts import Alert, series_of
from verdict_ledger.domain.drift.evidence import raise_alert
from verdict_ledger.domain.drift.monitors import FLOOR_WARM_UP, Monitor
from verdict_ledger.domain.drift.observations import ANYONE, TEAM, SeriesName, monitored, scale_of
from verdict_ledger.domain.drift.series import Observations, Series
from verdict_ledger.domain.imports.events import Compared
from verdict_ledger.domain.rubrics.scoring import Scorer

# New observations, by the name and the dimension of their series.
Batch = Mapping[tuple[SeriesName, str], Observations]


# Withdrawn observations that are at most this share of a series hardly move its baseline.
SMALL_PART = 1 / 20


@dataclass(slots=True)
class RubricMonitors:
    """The series of one rubric. They are run together, since their number sets each threshold."""

    scorer: Scorer
    version: int
    # By name and dimension. It need hold only those that are about to be used.
    series: dict[SeriesName, dict[str, Series]] = field(default_factory=lambda: defaultdict(dict))
    judges: Collection[str] = ()
    # M for each class of series (pair, judge, rater and team): how many are past the warm-up.
    watched: Counter[str] = field(default_factory=Counter)

    def observe(self, new: Batch) -> list[Alert]:
        """Add a batch to its series, and return the alerts that it raises."""
        return self.run_monitors(new, self.count_joining(new))

    def count_joining(self, new: Batch) -> dict[str, list[int]]:
        """Add to M the series that get past their warm-up in a batch.

        It returns, for each class of series, the positions at which one of them does.
        """
        joining: dict[str, list[int]] = defaultdict(list)
        for (name, dimension), observations in new.items():
            if not (series := self.ready(name, dimension)).raises_thresholds:
                at = max(FLOOR_WARM_UP - series.count - 1, series.first_monitored(observations))
                if at < len(observations.xs):
                    joining[self._class_of(name)].append(observations.positions[at])
                    self.watched[self._class_of(name)] += 1
        return {kind: sorted(positions) for kind, positions in joining.items()}

    def run_monitors(self, new: Batch, joining: Mapping[str, list[int]]) -> list[Alert]:
        """`new` is all or part of the batch that `joining` was counted on."""
        # Imported here, so that a command that runs no monitor does not wait for numpy to load.
        from verdict_ledger.domain.drift.observing import Addition, observe

        def watched(kind: str, position: int) -> int:
            positions = joining.get(kind, ())
            return self.watched[kind] - len(positions) + bisect_left(positions, position)

        additions = {
            (name, dimension): Addition(
                self.series[name][dimension], observations, partial(watched, self._class_of(name))
            )
            for (name, dimension), observations in new.items()
            if observations.xs
        }
        raised, alerts = observe(additions, self.scorer.policy.kappa_floor), []
        for (name, dimension), observations in new.items():
            series = self.series[name][dimension]
            series.sidings += observations.sidings
            for _, side in observations.sidings:
                series.sided[side] += 1
            for monitor, at in raised.get((name, dimension), ()):
                position = observations.positions[at - series.count - 1]
                alert = raise_alert(
                    self.scorer, self.version, name, dimension, series, monitor, at, position
                )
                alerts.append(alert)
                series.alerts = sorted([*series.alerts, alert.id])
            series.trim()
        return alerts

    def ready(self, name: SeriesName, dimension: str) -> Series:
        """The series of that name and dimension. A new one is started if there is none."""
        series = self.series[name].get(dimension)
        # A series has no labels if its dimension was missing from a version of the rubric.
        return series if series and series.labels else self.restart(name, dimension)

    def restart(self, name: SeriesName, dimension: str) -> Series:
        """Empty a series. A monitor whose alert is still open goes on resting."""
        in_use = dimension in monitored(self.scorer)
        labels, ordered = scale_of(self.scorer, dimension) if in_use else ([], False)
        new = Series.empty(name.kind, len(labels), ordered=ordered)
        if old := self.series[name].get(dimension):
            for monitor, state in old.monitors.items():
                new.monitors[monitor].alerted = state.alerted
            self.watched[self._class_of(name)] -= old.raises_thresholds
        self.series[name][dimension] = new
        return new

    def set_aside(self, withdrawn: Iterable[Compared]) -> None:
        """Keep withdrawn ratings from raising a later alert, or from setting its baseline.

        A series cannot give back single observations. If they are more than a small part of it, it
        restarts. Otherwise only a rise that may rest on them is dropped.
        """
        counts: Counter[SeriesName] = Counter()
        last_position: Counter[SeriesName] = Counter()
        for pair in withdrawn:
            pooled = (SeriesName("rater", rater, ANYONE) for rater in pair.raters)
            for name in (SeriesName("pair", *pair.raters), *pooled, TEAM):
                counts[name], last_position[name] = (
                    counts[name] + pair.count,
                    max(last_position[name], pair.last),
                )
        for name, count in counts.items():
            for dimension, series in list(self.series.get(name, {}).items()):
                # An open alert keeps its evidence, and closing it restarts the series.
                if series.alerts:
                    continue
                if count > series.count * SMALL_PART:
                    self.restart(name, dimension)
                    continue
                for monitor in series.monitors.values():
                    if monitor.onset and monitor.onset.position <= last_position[name]:
                        monitor.score, monitor.onset = 1.0, None
                series.trim()

    def close(self, alert: Alert) -> None:
        """Restart a closed alert's series, and let its monitor run again."""
        if alert.dimension in self.series.get(name := series_of(alert), ()):
            self.restart(name, alert.dimension).monitors[alert.monitor].alerted = False

    def settle_pooled(self, closed: list[Alert], alerts: list[Alert]) -> list[Alert]:
        """Close and return the alerts that a ruling of an earlier release would have covered.

        That release had no pooled series and no `exact` monitor, so its ruling cannot list their
        alerts. No pair's series is restarted, since that would change the ids of its later alerts.
        """
        raters, settled = {name for alert in closed for name in alert.raters}, []
        pairs = {series_of(alert) for alert in closed}
        for name, by_dimension in self.series.items():
            open_alerts = [alert for alert in alerts if alert.open and series_of(alert) == name]
            partners = {partner for series in by_dimension.values() for partner in series.partners}
            if name in pairs:
                for alert in [alert for alert in open_alerts if alert.monitor == "exact"]:
                    series = by_dimension[alert.dimension]
                    series.monitors["exact"] = Monitor()
                    series.alerts = [other for other in series.alerts if other != alert.id]
                    settled.append(alert)
            elif (name.kind == "rater" and name.first in raters) or (
                partners & raters and (open_alerts or name.kind == "team")
            ):
                for dimension in by_dimension:
                    for monitor in self.restart(name, dimension).monitors.values():
                        monitor.alerted = False
                settled += open_alerts
        return settled

    def _class_of(self, name: SeriesName) -> str:
        """The class in which a series is counted for M. Judges' series have their own."""
        return "judge" if name.kind == "rater" and name.first in self.judges else name.kind
