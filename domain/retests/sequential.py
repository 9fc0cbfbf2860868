"""The test that decides a retest. It may be looked at after every rating.

It bets on each rating. If the rater is as they were, a new label is as likely to be above the old
one as below it, and as likely to move towards the reference as away from it. Bets on any of those
four directions are then fair, so their winnings seldom grow large, however long they run.
docs/reference/retests.md gives the formulas.
"""

from typing import NamedTuple

from verdict_ledger.domain.retests.events import Drawn, RetestResult

# The shares of its winnings that each of three gamblers stakes on every rating.
STAKES = (0.2, 0.5, 0.8)
# A change smaller than this may pass as none.
MARGIN = 0.15
# All the retests of an unchanged rater together have at most this chance of finding a change.
FALSE_FINDINGS = 0.06
# The winnings that rule out a change as large as the margin, in one direction.
RULED_OUT = 20
# With no reference, this share of a difference may be new error.
UNEXPLAINED = 0.75


class RetestScale(NamedTuple):
    """The scale that is tested."""

    size: int
    ordered: bool


class Movement(NamedTuple):
    """How a new rating differs from the old one. Each part is from -1 to 1."""

    # Up the scale.
    shift: float
    # Away from the reference.
    error: float
    # A difference that no reference can judge.
    unexplained: float


def movement(old: Drawn, label: int, verdict: int | None, scale: RetestScale) -> Movement:
    """How the new `label` and `verdict` differ from the old ones."""
    flip = 0 if verdict is None or old.verdict is None else verdict - old.verdict
    ordered = scale.ordered or scale.size <= 2

    def distance(one: int, other: int) -> int:
        return abs(one - other) if ordered else int(one != other)

    size: float = 1 if flip else distance(label, old.label)
    if ordered and size and not flip:
        size = min(1, 2 * size / (scale.size - 1))
    shift = size * _sign(label - old.label) if ordered else flip
    if old.reference is None:
        return Movement(shift, 0, UNEXPLAINED * size)
    further = distance(label, old.reference) - distance(old.label, old.reference)
    return Movement(shift, size * _sign(further), 0)


def _sign(value: int) -> int:
    return (value > 0) - (value < 0)


class _Bet:
    """Three gamblers who bet on one direction of change, each with one of the `STAKES`."""

    def __init__(self) -> None:
        self._winnings = [1.0] * len(STAKES)

    def settle(self, gain: float) -> float:
        """Pay this gain on each unit staked, and return the mean winnings."""
        self._winnings = [w * (1 + s * gain) for w, s in zip(self._winnings, STAKES, strict=True)]
        return sum(self._winnings) / len(STAKES)


class SequentialTest:
    def __init__(self, scale: RetestScale, margin: float, number: int) -> None:
        """`margin` is for draws that were not balanced. It is the rater's `number`th retest."""
        self._scale, self._margin = scale, margin
        self._threshold = number * (number + 1) / FALSE_FINDINGS
        # Bets that the rater has changed: up, down, away from the reference and towards it.
        self._on_change = [_Bet() for _ in range(4)]
        # Bets that the change in each direction is under the margin. A bet is dropped once it has
        # won enough to rule its direction out.
        self._against_change = {direction: _Bet() for direction in range(4)}
        self.result: RetestResult = "unsettled"
        self.ratings = 0

    def add(self, old: Drawn, label: int, verdict: int | None) -> None:
        """Count one rating. The first result is final, so ratings after it are ignored."""
        if self.result != "unsettled":
            return
        self.ratings += 1
        shift, error, unexplained = movement(old, label, verdict, self._scale)
        margin = MARGIN if old.balanced else self._margin
        changes = shift, -shift, unexplained + error, unexplained - error
        self._against_change = {
            direction: bet
            for direction, bet in self._against_change.items()
            if bet.settle(margin - changes[direction]) < RULED_OUT
        }
        gains = zip(self._on_change, (shift, -shift, error, -error), strict=True)
        if sum(bet.settle(gain) for bet, gain in gains) / 4 >= self._threshold:
            self.result = "changed"
        elif not self._against_change:
            self.result = "unchanged"
