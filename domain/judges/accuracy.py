"""A judge's error rates, and the rate of approval corrected for them. docs/validation.md explains.

Whatever is unknown counts against a figure in its lower bound, and for it in its upper one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from verdict_ledger.domain.agreement.coefficients import Z
from verdict_ledger.domain.judges.events import Interval, Strata, Stratum

# Each new sample is another chance for a gate to pass by luck. So a version's first sample has 95%
# intervals, and any later one has 99% intervals, which this z gives.
LATER_Z = 2.576


class _Part(NamedTuple):
    """A stratum's size, and the share of it that counts, with that share's bounds."""

    size: int
    share: float
    low: float
    high: float
    # The share of it that people were not given.
    unseen: float


def wilson(hits: float, of: int, z: float) -> tuple[float, float]:
    if not of:
        return 0.0, 1.0
    middle, spread = hits + z * z / 2, z * math.sqrt(hits * (of - hits) / of + z * z / 4)
    low, high = (middle - spread) / (of + z * z), (middle + spread) / (of + z * z)
    return low if hits else 0.0, high if hits < of else 1.0


def _part(stratum: Stratum, z: float, *, most: bool) -> _Part:
    """With `most`, all that people have not decided is taken as approved; otherwise none."""
    if not stratum.labelled:
        return _Part(stratum.items, most, most, most, 0)
    hits, of = stratum.approved + most * stratum.undecided, stratum.labelled
    return _Part(stratum.items, hits / of, *wilson(hits, of, z), max(0.0, 1 - of / stratum.items))


def _approvals(stratum: Stratum) -> float:
    return stratum.items * stratum.approved / stratum.decided if stratum.items else 0.0


def _is_known(strata: Strata) -> bool:
    return bool(strata.rated) and all(s.decided or not s.items for s in strata.each[:2])


def corrected_rate(strata: Strata, z: float = Z, *, finite: bool = True) -> Interval:
    """The share of the frame that people would approve.

    With `finite`, the interval shrinks to nothing as people come to label the whole frame.
    Without it, the frame is itself taken as a sample of the items that might have been.
    """
    if not (total := sum(stratum.items for stratum in strata.each)):
        return Interval(low=0, high=1)
    bounds = []
    for most in (False, True):
        parts = [_part(stratum, z, most=most) for stratum in strata.each]
        sides = [
            ((p.high if most else p.low) - p.share) * p.size * math.sqrt(p.unseen if finite else 1)
            for p in parts
        ]
        approved = sum(p.size * p.share for p in parts)
        if not finite:
            # Other items would also fall differently between the strata.
            sides += [z * math.sqrt(p.size) * (p.share - approved / total) for p in parts]
        bounds.append(approved + (1 if most else -1) * math.hypot(*sides))
    known = [stratum for stratum in strata.each if stratum.decided]
    value = sum(map(_approvals, known)) / sum(s.items for s in known) if _is_known(strata) else None
    return Interval(value=value, low=max(0.0, bounds[0] / total), high=min(1.0, bounds[1] / total))


def difference(group: Strata, against: Strata, z: float = Z) -> Interval:
    """One group's rate less another's.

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
    """Of what people would approve, the share that the judge does. `whole` is for no sample."""
    found, missed, failed = strata.each
    bound = _wilson_low if whole else _mover_low
    value = None
    if _is_known(strata) and (total := _approvals(found) + _approvals(missed)):
        value = _approvals(found) / total
    # The share that is missed has the mirror of this one's bounds.
    low, high = bound([found], [missed, failed], z), 1 - bound([missed], [found, failed], z)
    return Interval(value=value, low=low, high=high)


def specificity(strata: Strata, z: float = Z, *, whole: bool) -> Interval:
    approved, rejected, failed = (
        s.model_copy(update={"approved": s.rejected, "rejected": s.approved}) for s in strata.each
    )
    return sensitivity(Strata(approved=rejected, rejected=approved, failed=failed), z, whole=whole)


def _wilson_low(counted: Sequence[Stratum], others: Sequence[Stratum], z: float) -> float:
    hits = sum(stratum.approved for stratum in counted)
    return wilson(hits, hits + sum(stratum.items - stratum.rejected for stratum in others), z)[0]


def _mover_low(counted: Sequence[Stratum], others: Sequence[Stratum], z: float) -> float:
    """The share s at which the lower bound of (1 − s)·counted − s·others is 0."""
    ours = [_part(stratum, z, most=False) for stratum in counted]
    theirs = [_part(stratum, z, most=True) for stratum in others]
    a, b = (sum(p.size * p.share for p in parts) for parts in (ours, theirs))
    down = math.hypot(*(p.size * (p.share - p.low) for p in ours))
    up = math.hypot(*(p.size * (p.high - p.share) for p in theirs))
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
