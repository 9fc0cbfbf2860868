"""Checking agreement against a minimum, for `agreement --min`."""

from typing import Literal, NamedTuple

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK
from verdict_ledger.domain.agreement.coefficients import NAMES
from verdict_ledger.domain.agreement.groups import PEOPLE
from verdict_ledger.projections.agreement.report import Agreement
from verdict_ledger.projections.agreement.sentences import LeadFigure, leads, number


class MinimumCheck(NamedTuple):
    result: Literal["passed", "failed", "unsettled"]
    text: str


def check_minimum(found: Agreement, minimum: float) -> list[MinimumCheck]:
    """Check the lead coefficient or, with people and judges, each group that includes people.

    A pooled figure could pass only because the judges agree with each other.
    """
    figures = leads(found)
    if found.groups:
        grouped = zip(figures, found.groups, strict=True)
        figures = [lead for lead, group in grouped if PEOPLE in group.between]
    return [_check(found, lead, minimum) for lead in figures]


def _check(found: Agreement, lead: LeadFigure, minimum: float) -> MinimumCheck:
    value = lead.figure.value
    cannot = "Cannot check the minimum" + f" for {lead.who}" * bool(lead.who)
    if value is None:
        return MinimumCheck("unsettled", f"{cannot}: {lead.figure.reason}")
    if lead.items < LEAST_TO_CHECK:
        needs = f"{LEAST_TO_CHECK} {found.unit}s with two or more ratings"
        return MinimumCheck("unsettled", f"{cannot}: it needs {needs}, and has {lead.items}.")
    # A kappa of exactly 0.6 can come out a hair below it in floating point.
    passed = value >= minimum - 1e-12
    # Enough places to show which side of the minimum it is on.
    places = next((n for n in range(3, 12) if (round(value, n) >= minimum) == passed), 12)
    who = f", {lead.who}," * bool(lead.who)
    return MinimumCheck(
        "passed" if passed else "failed",
        f"{NAMES[lead.coefficient]} on {found.dimension}{who} is {number(value, places)}, "
        f"{'which meets' if passed else 'below'} the minimum of {minimum}.",
    )
