"""Packed forms of a rater's scores, for the work that is done once per rating.

A category is a label's place on its scale, or a number's band. A code has one character for the
verdict and then one for each dimension's category, and each of those places is called a series. A
footprint has a bit for each category of each dimension. No other module knows either layout.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate, compress
from typing import Any, NamedTuple

from verdict_ledger.domain.rubrics.scales import Scale

_FIRST, _NONE = ord("0"), "."
_TO_CATEGORY = bytes((byte - _FIRST) % 256 for byte in range(256))
_ABSENT = _TO_CATEGORY[ord(_NONE)]


def pack(categories: Iterable[int | None]) -> str:
    return "".join([_NONE if at is None else chr(_FIRST + at) for at in categories])


def unpack(code: str) -> list[int | None]:
    return [category_in(code, series) for series in range(len(code))]


def category_in(code: str, series: int) -> int | None:
    return None if code[series] == _NONE else ord(code[series]) - _FIRST


def without(code: str, earlier: str) -> str:
    """The code with only those series for which the earlier code has no category."""
    return "".join(new if old == _NONE else _NONE for new, old in zip(code, earlier, strict=True))


def with_verdict_of(code: str, other: str | None) -> str:
    return (other[0] if other else _NONE) + code[1:]


def across(codes: Iterable[str], width: int) -> list[str]:
    """Turn a code for each rater into a code for each series, with a category for each rater."""
    joined = "".join(codes)
    return [joined[series::width] for series in range(width)]


class SideBySide:
    """Two or more raters' codes on many items, from which each series is cut out in one step."""

    def __init__(self, sides: Iterable[Iterable[str]], width: int) -> None:
        self._sides = ["".join(side).encode("latin-1").translate(_TO_CATEGORY) for side in sides]
        self._width = width

    def series(self, index: int, *beside: Sequence[Any]) -> tuple[Any, ...]:
        """Each side's categories on one series, for the items on which every side has one.

        Each list in `beside` has an entry for each item, and is cut down to the same items.
        """
        sides = [side[index :: self._width] for side in self._sides]
        if _ABSENT not in b"".join(sides):
            return *sides, *beside
        whole = [_ABSENT not in labels for labels in zip(*sides, strict=True)]
        kept = ([*compress(values, whole)] for values in beside)
        return *(bytes(compress(side, whole)) for side in sides), *kept


class Footprint(NamedTuple):
    # The categories that were given, and those that would be a score gap away from them.
    given: int
    far: int


NO_FOOTPRINT = Footprint(0, 0)


def any_gap(footprints: Iterable[Footprint]) -> bool:
    """Whether any two of them are a score gap apart on some dimension."""
    seen = 0
    for given, far in footprints:
        if seen & far:
            return True
        seen |= given
    return False


class Footprints:
    """Makes the footprints of ratings under one rubric."""

    def __init__(self, scales: Iterable[Scale], is_gap: Callable[[Scale, int, int], bool]) -> None:
        self._scales, self._is_gap = list(scales), is_gap
        self._first_bits = [*accumulate((len(s.categories) for s in self._scales), initial=0)]
        self._cached_footprint = cache(self._footprint_of)

    def of(self, categories: Sequence[int | None]) -> Footprint:
        given = far = 0
        for given_bit, far_bits in map(self._cached_footprint, range(len(categories)), categories):
            given, far = given | given_bit, far | far_bits
        return Footprint(given, far)

    def _footprint_of(self, dimension: int, category: int | None) -> Footprint:
        if category is None:
            return NO_FOOTPRINT
        scale, offset = self._scales[dimension], self._first_bits[dimension]
        far = sum(self._is_gap(scale, category, c) << c for c in range(len(scale.categories)))
        return Footprint(1 << (offset + category), far << offset)
