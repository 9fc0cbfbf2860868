"""The answer to `drift`: the alerts, and how each monitored series stands."""

from collections import Counter
from dataclasses import dataclass

from verdict_ledger.domain.agreement.alerts import Alert
from verdict_ledger.domain.agreement.coefficients import disagreement
from verdict_ledger.domain.agreement.distances import quadratic, unequal
from verdict_ledger.domain.agreement.monitors import DRIFT_WARM_UP, FLOOR_WARM_UP, WINDOW, Series
from verdict_ledger.projections.drift.table import ALERTS, PAIRS, load_alert, load_series
from verdict_ledger.projections.engine.packing import unpack_names
from verdict_ledger.projections.engine.store import Store


@dataclass(frozen=True, slots=True)
class SeriesStanding:
    rubric: str
    raters: list[str]
    dimension: str
    # Since the series last restarted.
    observations: int
    # Cohen's, quadratic on an ordered scale: over them all, and over the last 200.
    kappa: float | None
    recent_kappa: float | None
    # The monitors that have seen enough to raise an alert.
    watching: list[str]


@dataclass(frozen=True, slots=True)
class DriftReport:
    alerts: list[Alert]
    series: list[SeriesStanding]


def read_drift(store: Store, rubric: str | None) -> DriftReport:
    standings = [
        SeriesStanding(
            row.rubric,
            unpack_names(row.key)[1:],
            dimension,
            series.count,
            _kappa(series, series.table),
            _kappa(series, Counter(series.recent[-WINDOW:])),
            [
                monitor
                for monitor, warm_up in (("drift", DRIFT_WARM_UP), ("floor", FLOOR_WARM_UP))
                if series.count > warm_up
            ],
        )
        for row in store.select(PAIRS, {"rubric": rubric})
        for dimension, series in load_series(row).items()
        if series.labels
    ]
    return DriftReport(read_alerts(store, rubric), standings)


def read_alerts(store: Store, rubric: str | None = None) -> list[Alert]:
    rows = store.select(ALERTS, {"rubric": rubric}, ("position", "key"))
    return [load_alert(row) for row in rows]


def _kappa(series: Series, cells: Counter[int]) -> float | None:
    if not cells:
        return None
    distance = quadratic if series.ordered else unequal
    observed, chance, _ = disagreement(series.pairs(cells), distance)
    return 1 - observed / chance if chance else None
