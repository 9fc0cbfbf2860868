"""What an alert's tables can and cannot say about its cause. docs/drift.md gives the reasons.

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

# In standard errors.
MOVED = 2.5
CONVINCING = 3.0
REMAINING = 2.0
# How far the square of one rater's own z must exceed the other's.
OWN_MEAN_MARGIN = 6.0
# A smaller fall would not show in two decimal places.
VISIBLE = 0.01

Ground = Literal["third_raters", "judge_changed", "own_mean", "within_partners"]
# What is averaged: whether a rater gave one label or, with None, their place on the scale.
Measure = int | None


class Lean(NamedTuple):
    """In how many disagreements each side gave the label, or the higher one."""

    measure: Measure
    first: int
    second: int


class Move(NamedTuple):
    """One side has gone up or down on a measure: by itself, or relative to the other."""

    measure: Measure
    side: int
    up: bool


class Missed(NamedTuple):
    """How many of the other side's uses of the rarest label one side did not share."""

    side: int
    label: int
    misses: int
    of: int


@dataclass(frozen=True, slots=True)
class Diagnosis:
    cause: Cause
    # The side that is named, and why.
    named: int | None = None
    ground: Ground | None = None
    move: Move | None = None
    missed: Missed | None = None
    # At most one of these, and neither if the disagreements are too few to tell.
    one_sided: Lean | None = None
    both_ways: Lean | None = None
    # In place of `named`: the rater whom a retest names, who may be one of a pooled series' many.
    retested: str | None = None


def with_cause(alert: Alert) -> Alert:
    found = diagnose(alert)
    named = found.retested if found.named is None else alert.raters[found.named]
    return replace(alert, cause=found.cause, shifted_rater=named)


def kappa_of(alert: Alert, table: PairTable) -> float | None:
    return bare_kappa(table, alert.distance)


def fell(alert: Alert) -> bool:
    before, since = alert.kappa_before, alert.kappa_since
    return before is not None and since is not None and before - since >= VISIBLE


def is_below_floor(alert: Alert, kappa: float | None) -> bool:
    """An alert from before the floor was stored with it has only the monitor's word."""
    floor = alert.kappa_floor
    return alert.monitor == "floor" and kappa is not None and (floor is None or kappa < floor)


def is_from_start(alert: Alert) -> bool:
    """Whether it has been below the floor all along, and so has no onset."""
    rising = alert.onset == FLOOR_WARM_UP + 1 if alert.from_start is None else alert.from_start
    return rising and is_below_floor(alert, kappa_of(alert, table_of(alert.before, alert.since)))


def diagnose(alert: Alert) -> Diagnosis:
    """A retest outranks the tables. No later one undoes a change that it found."""
    inferred = _inferred(alert)
    if not (found := alert.retests and _by_retests(alert, inferred)):
        return inferred
    return replace(found, one_sided=inferred.one_sided, both_ways=inferred.both_ways)


def _by_retests(alert: Alert, inferred: Diagnosis) -> Diagnosis | None:
    suspect = None if inferred.named is None else alert.raters[inferred.named]
    cleared = {one.rater for one in alert.retested("unchanged")}
    changed = [one.rater for one in alert.retested("changed")]
    # That a partner has changed does not clear the rater whom a series is about.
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
    to_date = table_of(alert.to_date) if alert.to_date else since
    measures = _measures(alert, before, to_date)
    gap, measure = max(((_gap_z(before, to_date, m), m) for m in measures), key=lambda g: abs(g[0]))
    moved = abs(gap) > _critical(len(measures))
    worse = disagreement(since, alert.distance)[0] > disagreement(before, alert.distance)[0]
    changed = {change.rater for change in alert.judge_changes or ()}
    if moved or worse:
        if alert.sided and (outvoted := _outvoted(*alert.sided)) is not None:
            return Diagnosis("rater_shifted", outvoted, "third_raters")
        if len(changed) == 1:
            return Diagnosis("rater_shifted", alert.raters.index(changed.pop()), "judge_changed")
    if not moved:
        return None
    own = [_own_z(before, to_date, measure, side) for side in (0, 1)]
    side = int(abs(own[1]) > abs(own[0]))
    if own[side] ** 2 - own[1 - side] ** 2 > OWN_MEAN_MARGIN:
        return Diagnosis("rater_shifted", side, "own_mean", Move(measure, side, own[side] > 0))
    return Diagnosis("raters_parted", move=Move(measure, int(gap < 0), True))


def _without_blame(alert: Alert, before: PairTable, since: PairTable) -> Diagnosis:
    if not fell(alert):
        return Diagnosis("unclear")
    observed_before, chance_before = disagreement(before, alert.distance)
    observed_since, chance_since = disagreement(since, alert.distance)
    worse = observed_since > observed_before
    if chance_before < 1.25 * chance_since:
        return Diagnosis("raters_disagree" if worse else "unclear")
    if missed := _missed(alert, since):
        return Diagnosis("rare_label", missed=missed)
    mix_alone = observed_since * chance_since <= observed_before * chance_before
    return Diagnosis("label_mix" if mix_alone else "both")


def differ_more_often(alert: Alert) -> bool:
    """If not, and they disagree more, it is because their disagreements are wider."""
    before, since = (disagreement(table_of(t), unequal)[0] for t in (alert.before, alert.since))
    return since > before


def _missed(alert: Alert, table: PairTable) -> Missed | None:
    uses: dict[int, int] = {}
    for cell, count in table.items():
        for label in cell:
            uses[label] = uses.get(label, 0) + count
    rare = min(sorted(uses), key=uses.__getitem__)
    # On a long scale, the next label is a near miss and not a missed one.
    slack = int(alert.ordered and len(alert.labels) > 2)
    found = []
    for side in (0, 1):
        theirs = [(cell[side], n) for cell, n in table.items() if cell[1 - side] == rare]
        misses = sum(n for own, n in theirs if abs(own - rare) > slack)
        found.append(Missed(side, rare, misses, sum(n for _, n in theirs)))
    worst = max(found, key=lambda one: (2 * one.misses >= one.of, one.misses))
    return worst if worst.misses and 2 * worst.misses >= worst.of else None


def _with_direction(found: Diagnosis, alert: Alert, table: PairTable) -> Diagnosis:
    if alert.series == "team":
        return found
    leans = [_lean(table, measure) for measure in _measures(alert, table)]
    lean = max(leans, key=lambda one: abs(_sign_z(one.first, one.second)))
    if abs(_sign_z(lean.first, lean.second)) > _critical(len(leans)):
        return replace(found, one_sided=lean)
    fewer = min(lean.first, lean.second)
    if len(leans) == 1 and fewer >= 3 and 3 * fewer >= lean.first + lean.second:
        return replace(found, both_ways=lean)
    return found


def _lean(table: PairTable, measure: Measure) -> Lean:
    value = _value(measure)
    first = sum(count for (x, y), count in table.items() if value(x) > value(y))
    return Lean(measure, first, sum(n for (x, y), n in table.items() if value(x) < value(y)))


def _measures(alert: Alert, *tables: PairTable) -> Sequence[Measure]:
    """Unordered labels have no mean, so each label's share is tested in its place."""
    if len(alert.labels) == 2:
        return [1]
    return [None] if alert.ordered else sorted({x for t in tables for cell in t for x in cell})


def _value(measure: Measure) -> Callable[[int], int]:
    return int if measure is None else lambda label: int(label == measure)


def _critical(tests: int) -> float:
    """Several tests share the chance of a false finding that one would have."""
    return -NormalDist().inv_cdf(NormalDist().cdf(-MOVED) / tests)


def _sign_z(one: int, other: int) -> float:
    return (one - other) / math.sqrt(one + other) if one + other else 0.0


def _mean(table: PairTable, of: Callable[[int, int], int]) -> tuple[float, float, int]:
    """With the variance of one observation, and their number."""
    total = sum(table.values())
    mean = sum(of(*cell) * count for cell, count in table.items()) / total
    return mean, sum((of(*c) - mean) ** 2 * n for c, n in table.items()) / total, total


def _gap_z(before: PairTable, since: PairTable, measure: Measure) -> float:
    value = _value(measure)
    (m0, v0, n0), (m1, v1, n1) = (
        _mean(t, lambda x, y: value(x) - value(y)) for t in (before, since)
    )
    return (m1 - m0) / math.sqrt(v0 / n0 + v1 / n1 or 1e-12)


def _own_z(before: PairTable, since: PairTable, measure: Measure, side: int) -> float:
    value = _value(measure)
    (m0, v0, n0), (m1, v1, n1) = (
        _mean(t, lambda *cell: value(cell[side])) for t in (before, since)
    )
    variance = (n0 * v0 + n1 * v1) / (n0 + n1)
    return (m1 - m0) / math.sqrt(variance * (1 / n0 + 1 / n1) or 1e-12)


def _outvoted(before: list[int], since: list[int]) -> int | None:
    """The side that third raters now go against, and more than they used to."""
    loser = int(since[0] > since[1])
    if abs(_sign_z(*since)) <= CONVINCING:
        return None
    n0, n1 = sum(before), sum(since)
    if not n0:
        return loser
    share = (before[loser] + since[loser]) / (n0 + n1)
    error = math.sqrt(share * (1 - share) * (1 / n0 + 1 / n1))
    return loser if before[loser] / n0 - since[loser] / n1 > MOVED * error else None


def rise_of(change: RaterChange) -> tuple[float, float]:
    """How much more distance there is since the onset than no change would give; its variance."""
    n0, n1 = change.compared_before, change.compared_since
    if not (n0 and n1):
        return 0.0, 0.0
    total, n = change.distance_before + change.distance_since, n0 + n1
    spread = change.squares - total * total / n
    return change.distance_since - n1 * total / n, n0 * n1 * spread / (n * (n - 1))


def rose_with_every_partner(ranking: Sequence[RaterChange]) -> bool:
    """The Mantel–Haenszel test within partners, whichever one partner is left out.

    Several partners may worsen at once. So a rise must also remain without the worst third.
    """
    rises = sorted(rise for rise in map(rise_of, ranking) if rise[1])
    excess, variance = sum(e for e, _ in rises), sum(v for _, v in rises)
    rest = rises[: len(rises) - len(rises) // 3]
    return (
        len(rises) > 1
        and all(excess - e > CONVINCING * math.sqrt(max(variance - v, 0.0)) for e, v in rises)
        and sum(e for e, _ in rest) > REMAINING * math.sqrt(sum(v for _, v in rest))
    )
