"""A judge's error rates, and its approval rate corrected for them.

docs/reference/validation.md gives the method. An unknown verdict counts against a figure in its
lower bound, and for it in its upper bound.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from verdict_ledger.domain.agreement.coefficients import Z
from verdict_ledger.domain.judges.events import Interval, Strata, Stratum

# Each new sample is another chance for a gate to pass by luck. So a version's first sample has 95%
# intervals, and any later one has 99% intervals, which this z gives.
LATER_Z = 2.576


class _StratumShare(NamedTuple):
    """A stratum's size, and the share of it that people approve, with that share's bounds."""

    size: int
    share: float
    low: float
    high: float
    # The share of the stratum that people were not given.
    unlabelled: float


def wilson(hits: float, total: int, z: float) -> tuple[float, float]:
    """Wilson's score interval for `hits` out of `total`."""
    if not total:
        return 0.0, 1.0
    middle, spread = hits + z * z / 2, z * math.sqrt(hits * (total - hits) / total + z * z / 4)
    low, high = (middle - spread) / (total + z * z), (middle + spread) / (total + z * z)
    return low if hits else 0.0, high if hits < total else 1.0


def _stratum_share(stratum: Stratum, z: float, *, upper: bool) -> _StratumShare:
    """For the `upper` bound, undecided items count as approved. For the lower, as rejected."""
    if not stratum.labelled:
        return _StratumShare(stratum.items, upper, upper, upper, 0)
    hits, total = stratum.approved + upper * stratum.undecided, stratum.labelled
    return _StratumShare(
        stratum.items, hits / total, *wilson(hits, total, z), max(0.0, 1 - total / stratum.items)
    )


def _estimated_approvals(stratum: Stratum) -> float:
    return stratum.items * stratum.approved / stratum.decided if stratum.items else 0.0


def _can_estimate(strata: Strata) -> bool:
    return bool(strata.rated) and all(s.decided or not s.items for s in strata.each[:2])


def corrected_rate(strata: Strata, z: float = Z, *, finite: bool = True) -> Interval:
    """The share of the frame that people would approve.

    With `finite`, the interval shrinks to nothing as people come to label the whole frame.
    Without it, the frame is itself taken as a sample of the items that might have been.
    """
    if not (total := sum(stratum.items for stratum in strata.each)):
        return Interval(low=0, high=1)
    bounds = []
    for upper in (False, True):
        parts = [_stratum_share(stratum, z, upper=upper) for stratum in strata.each]
        sides = [
            ((part.high if upper else part.low) - part.share)
            * part.size
            * math.sqrt(part.unlabelled if finite else 1)
            for part in parts
        ]
        approved = sum(part.size * part.share for part in parts)
        if not finite:
            # Other items would also fall differently between the strata.
            sides += [z * math.sqrt(part.size) * (part.share - approved / total) for part in parts]
        bounds.append(approved + (1 if upper else -1) * math.hypot(*sides))
    known = [stratum for stratum in strata.each if stratum.decided]
    value = (
        sum(map(_estimated_approvals, known)) / sum(s.items for s in known)
        if _can_estimate(strata)
        else None
    )
    return Interval(value=value, low=max(0.0, bounds[0] / total), high=min(1.0, bounds[1] / total))


def difference(group: Strata, against: Strata, z: float = Z) -> Interval:
    """One group's rate minus another's.

    It has no finite correction. With one, labelling every item would shrink the interval to
    nothing, and the slightest difference between two systems would look certain.
    """
    one, other = (corrected_rate(strata, z, finite=False) for strata in (group, against))
    if one.value is None or other.value is None:
        return Interval(low=one.low - other.high, high=one.high - other.low)
    value = one.value - other.value
    return Interval(
        value=value,
        low=value - math.hypot(one.value - one.low, other.high - other.value),
        high=value + math.hypot(one.high - one.value, other.value - other.low),
    )


def sensitivity(strata: Strata, z: float = Z, *, whole: bool) -> Interval:
    """Of the items that people would approve, the share that the judge approves.

    `whole` says that people rated every item, and not a sample.
    """
    found, missed, failed = strata.each
    bound = _wilson_low if whole else _mover_low
    value = None
    if _can_estimate(strata) and (
        total := _estimated_approvals(found) + _estimated_approvals(missed)
    ):
        value = _estimated_approvals(found) / total
    # The upper bound is 1 minus the lower bound of the share that the judge missed.
    low, high = bound([found], [missed, failed], z), 1 - bound([missed], [found, failed], z)
    return Interval(value=value, low=low, high=high)


def specificity(strata: Strata, z: float = Z, *, whole: bool) -> Interval:
    """The same as sensitivity, with approvals and rejections swapped."""
    approved, rejected, failed = (
        s.model_copy(update={"approved": s.rejected, "rejected": s.approved}) for s in strata.each
    )
    return sensitivity(Strata(approved=rejected, rejected=approved, failed=failed), z, whole=whole)


def _wilson_low(counted: Sequence[Stratum], others: Sequence[Stratum], z: float) -> float:
    hits = sum(stratum.approved for stratum in counted)
    return wilson(hits, hits + sum(stratum.items - stratum.rejected for stratum in others), z)[0]


def _mover_low(counted: Sequence[Stratum], others: Sequence[Stratum], z: float) -> float:
    """The share s at which the lower bound of (1 − s)·counted − s·others is 0."""
    counted_parts = [_stratum_share(stratum, z, upper=False) for stratum in counted]
    other_parts = [_stratum_share(stratum, z, upper=True) for stratum in others]
    a, b = (sum(p.size * p.share for p in parts) for parts in (counted_parts, other_parts))
    down = math.hypot(*(p.size * (p.share - p.low) for p in counted_parts))
    up = math.hypot(*(p.size * (p.high - p.share) for p in other_parts))
    if not a:
        return 0.0
    # In the odds t = s / (1 − s) this is a quadratic, of which the smaller root is wanted.
    spare = a * a - down * down
    return spare / (spare + a * b + math.sqrt(b * b * down * down + up * up * spare))


def mcnemar(better: int, worse: int) -> float:
    """The exact two-sided chance of so uneven a split, if neither judge is the better."""
    n, k = better + worse, min(better, worse)
    whole = math.lgamma(n + 1) - n * math.log(2)
    terms = (math.exp(whole - math.lgamma(i + 1) - math.lgamma(n - i + 1)) for i in range(k + 1))
    return min(1.0, 2 * math.fsum(terms))
