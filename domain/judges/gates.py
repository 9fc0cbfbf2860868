"""Whether a figure is shown to reach a minimum, and what it would take to tell."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK
from verdict_ledger.domain.agreement.coefficients import Z
from verdict_ledger.domain.errors import Refused, bad_option, quoted
from verdict_ledger.domain.judges.accuracy import LATER_Z, sensitivity, specificity
from verdict_ledger.domain.judges.events import Basis, Interval, Strata, Stratum
from verdict_ledger.domain.remedies import Option

Result = Literal["passed", "failed", "unsettled"]
# Why more labels would not settle a gate. `Gate` explains each.
Obstacle = Literal[
    "convenience", "beyond", "moved", "outdated", "changed", "versions", "uncertified", "unpaired"
]
# Gives a figure from the counts and a z.
Measure = Callable[[Strata, float], Interval]
MOST_LABELS = 1_000_000


@dataclass(frozen=True, slots=True)
class Gate:
    """Whether a figure is shown to reach a minimum.

    `result` is `passed` if the lower bound meets the minimum, `failed` if the upper bound is below
    it, and otherwise `unsettled`. An unsettled gate may have `more_labels`: about how many more
    items people must decide, at the rates seen so far. If no number would settle it, `obstacle` may
    say why:

    - `convenience`: People's labels are not a random sample.
    - `beyond`: Some of the chosen items are outside the frame that the sample was drawn from.
    - `moved`: The judge approves a different share of the items outside the frame.
    - `outdated`: The rubric's wording or rule has changed since the judge last rated.
    - `changed`: The judge changed its verdict on checked items that have no text, so they may be
      new answers.
    - `versions`: Different versions of the judge gave the verdicts.
    - `uncertified`: No valid certificate covers all of the verdicts, or the judge is suspended.
    - `unpaired`: The gate would not pass if the inputs that the new system lacks, or that have
      another query, had all got worse.
    """

    figure: str
    minimum: float
    result: Result
    more_labels: int | None = None
    obstacle: Obstacle | None = None


class NotCertified(Refused):
    """The evidence does not support a certificate. `gates` says how each minimum fared."""

    def __init__(self, message: str, gates: list[Gate]) -> None:
        super().__init__(message)
        self.gates = gates


def check_minimum(name: str, value: float | None, lowest: int = 0) -> None:
    if value is not None and not (type(value) in (int, float) and lowest <= value <= 1):
        allowed = f"a share from {lowest} to 1, such as {-0.05 if lowest else 0.9}"
        raise bad_option(name, f"cannot be {quoted(value)}. Give {allowed}.")


def check_judged(judged: bool, name: str, minimum: float | None) -> None:
    """Without a minimum, a build that asked for this gate would pass with nothing checked."""
    if judged and minimum is None:
        why = ", since it only says which figure the gate is on."
        raise bad_option("judged", "needs ", Option(name, "X"), why, field=name)


def too_little(strata: Strata) -> bool:
    return strata.decided < LEAST_TO_CHECK


def gate(
    figure: str,
    minimum: float,
    measure: Measure,
    strata: Strata,
    basis: Basis,
    z: float = Z,
    obstacle: Obstacle | None = None,
) -> Gate:
    """Check a figure against a minimum. If that is unsettled, estimate the labels it needs."""
    if obstacle := "convenience" if basis == "convenience" else obstacle:
        return Gate(figure, minimum, "unsettled", obstacle=obstacle)
    interval = measure(strata, z)
    if (result := _result(minimum, interval, strata)) != "unsettled" or interval.value is None:
        return Gate(figure, minimum, result)

    def settled(labels: int, z: float = LATER_Z) -> bool:
        grown = _grown(strata, labels / strata.decided, with_frame=basis == "all")
        return _result(minimum, measure(grown, z), grown) != "unsettled"

    # Finishing the items that people already have is not a new sample, so z stays the same.
    unfinished = sum(stratum.undecided for stratum in strata.each)
    if unfinished and settled(strata.decided + unfinished, z):
        return Gate(figure, minimum, result, unfinished)
    # People who rate everything can be given more items, but a sample's frame is fixed.
    most = MOST_LABELS if basis == "all" else strata.rated
    least = unfinished + 1
    more = least + bisect_left(range(strata.decided + least, most + 1), True, key=settled)
    return Gate(figure, minimum, result, more if strata.decided + more <= most else None)


def gate_on(
    figure: str,
    minimum: float,
    interval: Interval | None,
    too_little_data: bool,
    obstacle: Obstacle | None,
) -> Gate:
    """A gate on an interval that is already worked out. It gives no count of labels needed."""
    if obstacle or too_little_data or interval is None:
        return Gate(figure, minimum, "unsettled", obstacle=obstacle)
    return Gate(figure, minimum, _compare_with_minimum(minimum, interval))


def is_audit(strata: Strata, basis: Basis) -> bool:
    """Whether later labels can refute a certificate.

    Only a random sample can, since other labels may have been chosen for being errors.
    """
    return basis == "random" and not too_little(strata)


def below_minimums(
    minimums: tuple[float | None, float | None], strata: Strata, basis: Basis, z: float
) -> Iterator[tuple[str, Interval, float]]:
    """Each figure that later labels put wholly below its minimum: name, interval and minimum."""
    for measure, minimum in zip((sensitivity, specificity), minimums, strict=True):
        if minimum and (interval := measure(strata, z, whole=basis == "all")).high < minimum:
            yield measure.__name__, interval, minimum


def resized_to(strata: Strata, evidence: Strata) -> Strata:
    """The same labels, with each stratum as large as in `evidence`, or as its labels need.

    This keeps items that only the judge has rated since from moving any figure.
    """
    approved, rejected, failed = (
        now.model_copy(update={"items": max(then.items, now.labelled)})
        for now, then in zip(strata.each, evidence.each, strict=True)
    )
    return Strata(approved=approved, rejected=rejected, failed=failed)


def _result(minimum: float, interval: Interval, strata: Strata) -> Result:
    return "unsettled" if too_little(strata) else _compare_with_minimum(minimum, interval)


def _compare_with_minimum(minimum: float, interval: Interval) -> Result:
    # Allow for floating-point error in a bound that equals the minimum.
    if interval.low >= minimum - 1e-12:
        return "passed"
    return "failed" if interval.high < minimum - 1e-12 else "unsettled"


def _grown(strata: Strata, times: float, *, with_frame: bool) -> Strata:
    """The strata with `times` as many labels at the same rates, and a larger frame if asked.

    Counts stay fractions here, since rounding would change the rates.
    """

    def grown(s: Stratum) -> Stratum:
        factor = times if with_frame or not s.decided else min(times, s.items / s.decided)
        counts = {"approved": s.approved * factor, "rejected": s.rejected * factor, "undecided": 0}
        size = (
            s.decided * factor
            if with_frame and s.decided
            else s.items * (factor if with_frame else 1)
        )
        return s.model_copy(update=counts | {"items": size})

    return strata.model_copy(update={name: grown(stratum) for name, stratum in strata})
