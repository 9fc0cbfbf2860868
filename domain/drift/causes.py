"""Inferring an alert's cause from its tables. docs/reference/drift.md gives the reasons.

The Senate acts on this, so a rater is named only on evidence that sets them apart.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal, NamedTuple

from verdict_ledger.domain.agreement.coefficients import PairTable, bare_kappa, disagreement
from verdict_ledger.domain.agreement.distances import unequal
from verdict_ledger.domain.drift.alerts import Alert, Cause, RaterChange, table_of
from verdict_ledger.domain.drift.monitors import FLOOR_WARM_UP

# Thresholds for a z, which is a difference in standard errors: to say that a mean has moved, to
# name a rater, and for the rise that must remain once the worst third of partners is left out.
Z_MOVED = 2.5
Z_CONVINCING = 3.0
Z_REMAINING = 2.0
# How far the square of one rater's own z must exceed the other's.
OWN_MEAN_MARGIN = 6.0
# A smaller fall in kappa would not show in two decimal places.
VISIBLE_FALL = 0.01

Ground = Literal["third_raters", "judge_changed", "own_mean", "within_partners"]
# What is averaged to compare the two sides. A label's index means how often a side gave that label,
# and None means the side's mean place on the scale.
Measure = int | None


class Direction(NamedTuple):
    """Which way the disagreements go: in how many each side was higher on the measure."""

    measure: Measure
    first: int
    second: int


class Move(NamedTuple):
    """One side has gone up or down on a measure, by itself or relative to the other."""

    measure: Measure
    side: int
    up: bool


class MissedLabel(NamedTuple):
    """The other side gave the rarest label `of` times, and this side differed on `misses`."""

    side: int
    label: int
    misses: int
    of: int


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """An alert's cause, with the details that the sentences about it need."""

    cause: Cause
    # The side that is named, and why.
    named: int | None = None
    ground: Ground | None = None
    move: Move | None = None
    missed: MissedLabel | None = None
    # At most one of these two is set, and neither if the disagreements are too few to tell.
    one_sided: Direction | None = None
    both_ways: Direction | None = None
    # The rater whom a retest names. It is a handle and not a side, since a pooled series has many
    # raters.
    retested: str | None = None


def with_cause(alert: Alert) -> Alert:
    found = diagnose(alert)
    named = found.retested if found.named is None else alert.raters[found.named]
    return replace(alert, cause=found.cause, shifted_rater=named)


def kappa_of(alert: Alert, table: PairTable) -> float | None:
    return bare_kappa(table, alert.distance)


def fell(alert: Alert) -> bool:
    before, since = alert.kappa_before, alert.kappa_since
    return before is not None and since is not None and before - since >= VISIBLE_FALL


def is_below_floor(alert: Alert, kappa: float | None) -> bool:
    """Alerts of early releases do not store the floor. For them, trust the monitor."""
    floor = alert.kappa_floor
    return alert.monitor == "floor" and kappa is not None and (floor is None or kappa < floor)


def is_from_start(alert: Alert) -> bool:
    """Whether agreement has been below the floor all along, so that there is no onset."""
    rising = alert.onset == FLOOR_WARM_UP + 1 if alert.from_start is None else alert.from_start
    return rising and is_below_floor(alert, kappa_of(alert, table_of(alert.before, alert.since)))


def diagnose(alert: Alert) -> Diagnosis:
    """The alert's cause. A retest outranks the tables, and no later one undoes a `changed`."""
    inferred = _inferred(alert)
    if not (found := alert.retests and _by_retests(alert, inferred)):
        return inferred
    return replace(found, one_sided=inferred.one_sided, both_ways=inferred.both_ways)


def _by_retests(alert: Alert, inferred: Diagnosis) -> Diagnosis | None:
    """The cause that retests give, or None if they leave the inferred one standing."""
    suspect = None if inferred.named is None else alert.raters[inferred.named]
    cleared = {one.rater for one in alert.retested("unchanged")}
    changed = [one.rater for one in alert.retested("changed")]
    # A partner's change does not clear the rater whom the tables name. So a partner can be named
    # only if the tables name nobody, or a retest has cleared that rater.
    candidates = alert.people if suspect and suspect not in cleared else alert.compared
    if named := [rater for rater in changed if rater in candidates]:
        return Diagnosis("rater_shifted", retested=suspect if suspect in named else named[0])
    if cleared and cleared.issuperset(alert.compared):
        return Diagnosis("items")
    if suspect not in cleared:
        return None
    if alert.series == "rater":
        return Diagnosis("partners")
    return _without_blame(alert, table_of(alert.before), table_of(alert.since))


def _inferred(alert: Alert) -> Diagnosis:
    before, since = table_of(alert.before), table_of(alert.since)
    if is_from_start(alert):
        return _with_direction(Diagnosis("from_start"), alert, before + since)
    if alert.series == "pair" and (found := _blame_in_a_pair(alert, before, since)):
        return _with_direction(found, alert, since)
    if alert.series == "rater" and rose_with_every_partner(alert.ranking or ()):
        return _with_direction(Diagnosis("rater_shifted", 0, "within_partners"), alert, since)
    found = _without_blame(alert, before, since)
    if alert.series == "rater" and found.cause in ("raters_disagree", "both"):
        found = Diagnosis("partners")
    return _with_direction(found, alert, since)


def _blame_in_a_pair(alert: Alert, before: PairTable, since: PairTable) -> Diagnosis | None:
    """Try each ground for naming one of a pair, the strongest first."""
    to_date = table_of(alert.to_date) if alert.to_date else since
    measures = _measures(alert, before, to_date)
    gap, measure = max(((_gap_z(before, to_date, m), m) for m in measures), key=lambda g: abs(g[0]))
    moved = abs(gap) > _critical_z(len(measures))
    worse = disagreement(since, alert.distance)[0] > disagreement(before, alert.distance)[0]
    changed = {change.rater for change in alert.judge_changes or ()}
    if moved or worse:
        if alert.sided and (outvoted := _outvoted(*alert.sided)) is not None:
            return Diagnosis("rater_shifted", outvoted, "third_raters")
        if len(changed) == 1:
            return Diagnosis("rater_shifted", alert.raters.index(changed.pop()), "judge_changed")
    if not moved:
        return None
    side_zs = [_side_z(before, to_date, measure, side) for side in (0, 1)]
    side = int(abs(side_zs[1]) > abs(side_zs[0]))
    if side_zs[side] ** 2 - side_zs[1 - side] ** 2 > OWN_MEAN_MARGIN:
        return Diagnosis("rater_shifted", side, "own_mean", Move(measure, side, side_zs[side] > 0))
    return Diagnosis("raters_parted", move=Move(measure, int(gap < 0), True))


def _without_blame(alert: Alert, before: PairTable, since: PairTable) -> Diagnosis:
    """The cause when no rater can be named: more disagreement, a new mix of labels, or both."""
    if not fell(alert):
        return Diagnosis("unclear")
    observed_before, chance_before = disagreement(before, alert.distance)
    observed_since, chance_since = disagreement(since, alert.distance)
    worse = observed_since > observed_before
    # The mix of labels counts as a cause only if chance disagreement fell by a fifth or more.
    if chance_before < 1.25 * chance_since:
        return Diagnosis("raters_disagree" if worse else "unclear")
    if missed := _missed_rare_label(alert, since):
        return Diagnosis("rare_label", missed=missed)
    mix_alone = observed_since * chance_since <= observed_before * chance_before
    return Diagnosis("label_mix" if mix_alone else "both")


def differ_more_often(alert: Alert) -> bool:
    """Whether disagreements became more frequent, as opposed to only wider."""
    before, since = (disagreement(table_of(t), unequal)[0] for t in (alert.before, alert.since))
    return since > before


def _missed_rare_label(alert: Alert, table: PairTable) -> MissedLabel | None:
    """The side, if any, that missed half or more of the other's uses of the rarest label."""
    uses: dict[int, int] = {}
    for cell, count in table.items():
        for label in cell:
            uses[label] = uses.get(label, 0) + count
    rare = min(sorted(uses), key=uses.__getitem__)
    # On a long scale, the next label is a near miss and not a missed one.
    slack = int(alert.ordered and len(alert.labels) > 2)
    by_side = []
    for side in (0, 1):
        answers = [(cell[side], n) for cell, n in table.items() if cell[1 - side] == rare]
        misses = sum(n for answer, n in answers if abs(answer - rare) > slack)
        by_side.append(MissedLabel(side, rare, misses, sum(n for _, n in answers)))
    worst = max(by_side, key=lambda one: (2 * one.misses >= one.of, one.misses))
    return worst if worst.misses and 2 * worst.misses >= worst.of else None


def _with_direction(found: Diagnosis, alert: Alert, table: PairTable) -> Diagnosis:
    """Add which way the disagreements go.

    They are one-sided only if a sign test says so, and two-sided only if each way has a third.
    """
    if alert.series == "team":
        return found
    directions = [_direction(table, measure) for measure in _measures(alert, table)]
    clearest = max(directions, key=lambda one: abs(_sign_z(one.first, one.second)))
    if abs(_sign_z(clearest.first, clearest.second)) > _critical_z(len(directions)):
        return replace(found, one_sided=clearest)
    fewer = min(clearest.first, clearest.second)
    if len(directions) == 1 and fewer >= 3 and 3 * fewer >= clearest.first + clearest.second:
        return replace(found, both_ways=clearest)
    return found


def _direction(table: PairTable, measure: Measure) -> Direction:
    value = _value(measure)
    first = sum(count for (x, y), count in table.items() if value(x) > value(y))
    return Direction(measure, first, sum(n for (x, y), n in table.items() if value(x) < value(y)))


def _measures(alert: Alert, *tables: PairTable) -> Sequence[Measure]:
    """Unordered labels have no mean, so each label's share is tested in its place."""
    if len(alert.labels) == 2:
        return [1]
    return [None] if alert.ordered else sorted({x for t in tables for cell in t for x in cell})


def _value(measure: Measure) -> Callable[[int], int]:
    return int if measure is None else lambda label: int(label == measure)


def _critical_z(tests: int) -> float:
    """Z_MOVED with the Bonferroni correction for this many tests."""
    return -NormalDist().inv_cdf(NormalDist().cdf(-Z_MOVED) / tests)


def _sign_z(one: int, other: int) -> float:
    return (one - other) / math.sqrt(one + other) if one + other else 0.0


def _mean(table: PairTable, of: Callable[[int, int], int]) -> tuple[float, float, int]:
    """The mean over the observations, the variance of one, and their number."""
    total = sum(table.values())
    mean = sum(of(*cell) * count for cell, count in table.items()) / total
    return mean, sum((of(*c) - mean) ** 2 * n for c, n in table.items()) / total, total


def _gap_z(before: PairTable, since: PairTable, measure: Measure) -> float:
    """How far the gap between the two sides has moved, as a z."""
    value = _value(measure)
    (m0, v0, n0), (m1, v1, n1) = (
        _mean(t, lambda x, y: value(x) - value(y)) for t in (before, since)
    )
    return (m1 - m0) / math.sqrt(v0 / n0 + v1 / n1 or 1e-12)


def _side_z(before: PairTable, since: PairTable, measure: Measure, side: int) -> float:
    """How far one side's mean has moved, as a z."""
    value = _value(measure)
    (m0, v0, n0), (m1, v1, n1) = (
        _mean(t, lambda *cell: value(cell[side])) for t in (before, since)
    )
    variance = (n0 * v0 + n1 * v1) / (n0 + n1)
    return (m1 - m0) / math.sqrt(variance * (1 / n0 + 1 / n1) or 1e-12)


def _outvoted(before: list[int], since: list[int]) -> int | None:
    """The side that third raters now clearly go against, if they do so more than before."""
    loser = int(since[0] > since[1])
    if abs(_sign_z(*since)) <= Z_CONVINCING:
        return None
    n0, n1 = sum(before), sum(since)
    if not n0:
        return loser
    share = (before[loser] + since[loser]) / (n0 + n1)
    error = math.sqrt(share * (1 - share) * (1 / n0 + 1 / n1))
    return loser if before[loser] / n0 - since[loser] / n1 > Z_MOVED * error else None


def rise_of(change: RaterChange) -> tuple[float, float]:
    """The distance since the onset in excess of what no change would give, and its variance."""
    n0, n1 = change.compared_before, change.compared_since
    if not (n0 and n1):
        return 0.0, 0.0
    total, n = change.distance_before + change.distance_since, n0 + n1
    spread = change.squares - total * total / n
    return change.distance_since - n1 * total / n, n0 * n1 * spread / (n * (n - 1))


def rose_with_every_partner(ranking: Sequence[RaterChange]) -> bool:
    """Whether a rater's disagreement rose with their partners in general.

    The Mantel–Haenszel test within partners must pass whichever one partner is left out. Several
    partners may get worse at once, so a rise must also remain without the worst third.
    """
    rises = sorted(rise for rise in map(rise_of, ranking) if rise[1])
    excess, variance = sum(e for e, _ in rises), sum(v for _, v in rises)
    rest = rises[: len(rises) - len(rises) // 3]
    return (
        len(rises) > 1
        and all(excess - e > Z_CONVINCING * math.sqrt(max(variance - v, 0.0)) for e, v in rises)
        and sum(e for e, _ in rest) > Z_REMAINING * math.sqrt(sum(v for _, v in rest))
    )
