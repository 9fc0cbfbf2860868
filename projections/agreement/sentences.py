"""What the terminal and the pages say about agreement, and how they write its figures."""

from collections.abc import Iterable

from verdict_ledger.domain.agreement.coefficients import Coefficient

NO_OVERLAP = "No two raters have rated the same item yet."
INTERVAL = "95% interval"
KAPPA_EXPLAINED = (
    "Kappa is agreement beyond chance: 1 is perfect, and 0 is no better than guessing. "
    "The true value probably lies within its interval."
)
BASES = {
    "independent": "independent: each person's first rating, and each judge's latest",
    "current": "current: everyone's latest rating, which may follow discussion",
}


def number(value: float | None, places: int = 2, blank: str = "-") -> str:
    return blank if value is None else f"{value:z,.{places}f}"


def interval(coefficient: Coefficient, places: int = 3, blank: str = "-") -> str:
    if coefficient.low is None:
        return blank
    return f"{number(coefficient.low, places)} to {number(coefficient.high, places)}"


def table_axes(raters: Iterable[str]) -> str:
    first, second = raters
    return f"{first} in rows, {second} in columns"
