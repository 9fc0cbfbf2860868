"""The public surface as lines of `place: fact`, and what counts as breaking a released one."""

from enum import Enum
from pathlib import Path

RELEASED = Path(__file__).with_name("released.txt")
DEMAND = ": demands "


class Surface:
    """A promise must stay true. A demand may be dropped, but only something new may make one."""

    def __init__(self):
        self.promises = set()
        # Each demand, with the promise whose users would have to meet it.
        self.demands = {}

    def promise(self, place, fact):
        self.promises.add(line := f"{place}: {fact}")
        return line

    def demand(self, place, what, of):
        self.demands[f"{place}{DEMAND}{what}"] = of

    def default(self, place, value):
        if (shown := _shown(value)) is not None:
            self.promise(place, f"defaults to {shown}")

    def choices(self, place, values):
        for value in values:
            self.promise(place, f"may be {_shown(value)}")

    def lines(self):
        return sorted([*self.promises, *self.demands], key=lambda line: line.split(": ", 1))

    def breaks(self, released):
        lost = [line for line in released - self.promises if DEMAND not in line]
        new = [line for line, of in self.demands.items() if of in released and line not in released]
        return sorted([f"no longer {line}" for line in lost] + [f"newly {line}" for line in new])


def read_released():
    return set(RELEASED.read_text(encoding="utf-8").splitlines())


def _shown(value):
    """Objects and functions have no spelling that a new field or a move would leave alone."""
    if isinstance(value, Enum):
        value = value.value
    if isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(_shown(member) or '...' for member in value)}]"
    return repr(value) if isinstance(value, str | bytes | int | float | dict | None) else None
