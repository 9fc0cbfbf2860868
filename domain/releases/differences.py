"""The difference between two systems' shares of approvals, paired by input.

An unknown verdict counts against the new system in the lower bound, and for it in the upper.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from verdict_ledger.domain.agreement.coefficients import Z
from verdict_ledger.domain.judges.accuracy import wilson
from verdict_ledger.domain.judges.events import Interval


class AnswerVerdict(NamedTuple):
    """One answer's verdict, and its place in a random sample."""

    input: str
    # None if it has no verdict, or if nobody was asked for one.
    approved: bool | None
    # Its stratum in a random sample's frame, or None if it is in no frame.
    stratum: Hashable = None
    drawn: bool = False


@dataclass(frozen=True, slots=True)
class Rates:
    """Two systems' shares of approvals, each as a mean over the inputs.

    `difference` is `new` minus `old`, with a 95% interval.
    """

    old: float | None
    new: float | None
    difference: Interval


def paired(old: Sequence[AnswerVerdict], new: Sequence[AnswerVerdict]) -> Rates:
    """Compare two lists on the same inputs. The values omit an input with a verdict missing."""
    before, after = shares(old, None)[0], shares(new, None)[0]
    low, high = _bounds(old, new, unknown=False)[0], _bounds(old, new, unknown=True)[1]
    bounds = {"low": max(-1.0, min(low, high)), "high": min(1.0, max(low, high))}
    if not (known := [name for name in before if name in after]):
        return Rates(None, None, Interval(**bounds))
    # A sample's weights can carry a rate a little past its ends.
    was, now = (min(1.0, max(0.0, fmean(map(s.__getitem__, known)))) for s in (before, after))
    return Rates(was, now, Interval(value=now - was, **bounds))


def rate_of(marks: Sequence[AnswerVerdict]) -> Interval:
    """One system's rate, with Wilson's interval. Answers to one input are alike, so count once."""
    known, worst, best = (shares(marks, unknown)[0].values() for unknown in (None, False, True))
    return Interval(
        value=fmean(known) if known else None,
        low=wilson(sum(worst), len(worst), Z)[0],
        high=wilson(sum(best), len(best), Z)[1],
    )


def with_unknown_verdicts(
    marks: Sequence[AnswerVerdict], inputs: Collection[str]
) -> list[AnswerVerdict]:
    """The same marks, with each of these inputs present but without a verdict."""
    return [
        *(m for m in marks if m.input not in inputs),
        *(AnswerVerdict(name, None) for name in inputs),
    ]


def _bounds(
    old: Sequence[AnswerVerdict], new: Sequence[AnswerVerdict], *, unknown: bool
) -> tuple[float, float]:
    """Bonett and Price's interval. `unknown` is what the new system's unknowns are taken as."""
    (before, old_variance), (after, new_variance) = shares(old, not unknown), shares(new, unknown)
    d, size = [after[name] - before[name] for name in before], len(before) + 2
    centre = math.fsum(d) / size
    variance = ((math.fsum(x * x for x in d) + 2) / size - centre * centre) / size
    margin = Z * math.sqrt(variance + old_variance + new_variance)
    return centre - margin, centre + margin


def shares(marks: Sequence[AnswerVerdict], unknown: bool | None) -> tuple[dict[str, float], float]:
    """Each input's share of approvals, and the variance that thinly labelled strata add.

    A missing verdict is taken as `unknown`, or left out if that is None.
    """
    counts: dict[str, list[float]] = defaultdict(list)
    strata: dict[Hashable, list[tuple[str, bool | None]]] = defaultdict(list)
    for mark in marks:
        approved = unknown if mark.approved is None else mark.approved
        if mark.stratum is not None:
            strata[mark.stratum].append((mark.input, approved if mark.drawn else None))
        elif approved is not None:
            counts[mark.input].append(approved)
    variance = 0.0
    for members in strata.values():
        labels = [label for _, label in members if label is not None]
        size, n, share = len(members), len(labels), fmean(labels) if labels else 0.5
        variance += (size / len(marks)) ** 2 * (1 - n / size) / (n + 2) ** 2
        for name, label in members:
            counts[name].append(share if label is None else share + size / n * (label - share))
    return {name: fmean(values) for name, values in counts.items()}, variance
