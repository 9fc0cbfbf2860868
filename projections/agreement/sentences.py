"""What the terminal and the pages say about agreement, and how they write its figures."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from verdict_ledger.domain.agreement.cautions import IN_GENERAL, LEAST_TO_CHECK, first_few
from verdict_ledger.domain.agreement.coefficients import NAMES, Coefficient
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.agreement.report import Agreement

NO_OVERLAP = "No two raters have rated the same item yet."
TOO_FEW = f"under {LEAST_TO_CHECK} items"
INTERVAL = "95% interval"
KAPPA_EXPLAINED = (
    "Kappa is agreement beyond chance: 1 is perfect, and 0 is no better than guessing. "
    "The true value probably lies within its interval."
)
BASES = {
    "independent": "independent: each person's first rating, and each judge's latest",
    "current": "current: everyone's latest rating, which may follow discussion",
    "first": "first: each person's very first rating, retracted or not, and each judge's latest",
}
POOLED = "all raters pooled"
MAIN_FIGURES = 6


class LeadFigure(NamedTuple):
    """A figure to show first. `who` is empty unless there are both people and judges."""

    who: str
    items: int
    coefficient: str
    figure: Coefficient


def number(value: float | None, places: int = 2, blank: str = "-") -> str:
    return blank if value is None else f"{value:z,.{places}f}"


def interval(coefficient: Coefficient, places: int = 3, blank: str = "-") -> str:
    if coefficient.low is None:
        return blank
    return f"{number(coefficient.low, places)} to {number(coefficient.high, places)}"


def table_axes(raters: Iterable[str]) -> str:
    first, second = raters
    return f"{first} in rows, {second} in columns"


def leads(found: Agreement) -> list[LeadFigure]:
    """The figures to show first: each group's, or else the lead coefficient."""
    return [
        LeadFigure(g.title, g.items, g.coefficient, Coefficient(g.value, g.low, g.high, g.reason))
        for g in found.groups
    ] or [LeadFigure("", found.items, found.lead, found.coefficients[found.lead])]


def weighted(coefficient: str) -> str:
    """The name of a kappa, which says "unweighted" if it has no weights."""
    return NAMES[coefficient] + (", unweighted" if coefficient == "cohen" else "")


def first_scores(found: Agreement) -> str:
    return f"on first scores, before {counted(found.retractions, 'retraction')}"


def with_figures(measured: Iterable[Agreement]) -> list[Agreement]:
    """Those that have something to show. After retractions, that may be only first scores."""
    return [found for found in measured if found.items or found.first]


def main_figures(measured: Iterable[Agreement]) -> list[tuple[str, LeadFigure]]:
    """The lead figures, each with its dimension.

    If there are too many, each dimension keeps only its first, which is the people's.
    """
    by_dimension = {
        found.dimension: [lead for lead in leads(found) if lead.items >= LEAST_TO_CHECK]
        or leads(found)[:1]
        for found in measured
        if found.items
    }
    most = None if sum(map(len, by_dimension.values())) <= MAIN_FIGURES else 1
    return [
        (dimension, lead) for dimension, figures in by_dimension.items() for lead in figures[:most]
    ]


def in_brief(measured: list[Agreement], floor: float) -> str:
    """A sentence on whether the main figures reach the rubric's floor, and which do not."""
    main = main_figures(measured)
    known = [(dimension, lead) for dimension, lead in main if _is_known(lead)]
    if not known:
        return "It is too early to say how well the raters agree." if main else NO_OVERLAP
    dimensions = list(dict.fromkeys(dimension for dimension, _ in known))
    low = list(dict.fromkeys(dimension for dimension, lead in known if _is_below(lead, floor)))
    named = low or dimensions
    where = "every dimension" if named == dimensions and named[2:] else first_few(named)
    stands = "is below" if low else "reaches"
    text = f"Over all ratings so far, agreement {stands} the floor of {floor:g} on {where}."
    groups_below = {
        lead.who: None for one in measured for lead in leads(one) if _is_below(lead, floor)
    }
    if groups_below and not low:
        text = f"{text[:-1]}, except for {first_few(list(groups_below))}."
    return text


def _is_below(lead: LeadFigure, floor: float) -> bool:
    return _is_known(lead) and (lead.figure.value or 0) < floor


def _is_known(lead: LeadFigure) -> bool:
    return lead.items >= LEAST_TO_CHECK and lead.figure.value is not None


def cautions_once(parts: Mapping[str, Agreement], without: Collection[str] = ()) -> list[str]:
    """Each kind of caution once. One that applies to only some of the parts names them."""
    by_code: dict[str, dict[str, str]] = {code: {} for code in IN_GENERAL}
    for name, found in parts.items():
        for caution in found.cautions:
            by_code[caution.code][name] = caution.text
    lines = []
    for code, texts in by_code.items():
        if code not in without and (distinct := set(texts.values())):
            text = distinct.pop() if len(distinct) == 1 else IN_GENERAL[code]
            where = "" if len(texts) == len(parts) else f" This is so of {first_few(list(texts))}."
            lines.append(text + where)
    return lines


def overview_cautions(measured: list[Agreement]) -> list[str]:
    return cautions_once({found.dimension: found for found in with_figures(measured) or measured})
