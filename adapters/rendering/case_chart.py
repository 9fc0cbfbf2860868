"""A case's picture: bars of plain counts, before and since. `_case_chart.html` draws them."""

from dataclasses import dataclass

from verdict_ledger.domain.drift.alerts import Alert, table_of
from verdict_ledger.domain.drift.causes import diagnose, is_from_start
from verdict_ledger.projections.drift.plain_words import disagreed, named

# Of a pooled series' people, those whose disagreement rose most.
MOST_PEOPLE = 3
BEFORE, SINCE = "Before", "Since then"


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    count: int
    out_of: int

    @property
    def width(self) -> str:
        return f"{self.count / (self.out_of or 1):.1%}"

    @property
    def in_doubt(self) -> bool:
        return self.label != BEFORE


def bars_of(alert: Alert) -> list[tuple[str, list[Bar]]]:
    """Groups of bars, each under its title."""
    since = alert.to_date or alert.since
    if is_from_start(alert):
        return [("How often they disagreed", [Bar("So far", *disagreed(alert.before, since))])]
    periods = ((BEFORE, alert.before), (SINCE, since))
    groups = [("How often they disagreed", [Bar(name, *disagreed(t)) for name, t in periods])]
    found = diagnose(alert)
    moved = found.move or found.one_sided
    if alert.series == "pair" and moved and (label := moved.measure) is not None:
        for side, rater in enumerate(alert.raters):
            bars = [Bar(name, *_answered(cells, side, label)) for name, cells in periods]
            groups.append((f"How often {named(rater)} answered “{alert.labels[label]}”", bars))
    other = named(alert.raters[0]) if alert.series == "rater" else "others"
    for one in (alert.ranking or [])[:MOST_PEOPLE]:
        bars = [
            Bar(BEFORE, one.differed_before, one.compared_before),
            Bar(SINCE, one.differed_since, one.compared_since),
        ]
        groups.append((f"How often {named(one.rater)} disagreed with {other}", bars))
    return groups


def _answered(cells: list[list[int]], side: int, label: int) -> tuple[int, int]:
    table = table_of(cells)
    return sum(count for cell, count in table.items() if cell[side] == label), table.total()
