"""Exact arithmetic. Only display rounds."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

# Scores give the same few fractions again and again, and making one is slow.
_fraction = lru_cache(maxsize=20_000)(Fraction)


def exact(number: float) -> Fraction:
    """The decimal that was written, so that 0.1 is one tenth and not the nearest double."""
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


def total(values: Sequence[Fraction], divided_by: int = 1) -> Fraction:
    """The sum, reduced once at the end, which is several times as fast as adding in turn."""
    numerator, denominator = 0, 1
    for value in values:
        top, bottom = value.as_integer_ratio()
        numerator, denominator = numerator * bottom + top * denominator, denominator * bottom
    return _fraction(numerator, denominator * divided_by)


def mean(values: Sequence[Fraction]) -> Fraction | None:
    return total(values, len(values)) if values else None


def show(value: Fraction, places: int, thresholds: Iterable[Fraction] = ()) -> str:
    """Round half up, with more digits wherever rounding would land on or cross a threshold."""
    limits = [limit for limit in thresholds if limit != value]
    while True:
        units = math.floor(value * 10**places + Fraction(1, 2))
        rounded = Fraction(units, 10**places)
        if all((rounded - limit) * (value - limit) > 0 for limit in limits):
            return f"{Decimal(f'{units}e-{places}'):f}"
        places += 1


def approximate(value: Fraction | None) -> float | None:
    return None if value is None else float(value)
