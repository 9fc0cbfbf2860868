"""Which of a rater's earlier items a retest asks about, and in what order.

Items are never chosen by the rater's old label. A sample that is rich in their rarer label is rich
in their slips, which they would not repeat, and so would show a change where there is none.
"""

from collections import deque
from collections.abc import Sequence
from hashlib import sha256
from math import sqrt
from typing import NamedTuple

from verdict_ledger.domain.retests.events import Drawn
from verdict_ledger.domain.retests.sequential import MARGIN

FEWEST_ITEMS = 30
MOST_ITEMS = 400
# If the other people's rarer verdict has less than this share, the draw is balanced.
RARE = 0.25
# How many standard errors apart two shares must be to count as different.
_CLEARLY_DIFFERENT = 3


class EarlierRating(NamedTuple):
    """An item that the rater rated before. `Drawn` explains its fields."""

    item: str
    rated_at: int
    label: int
    verdict: int | None
    reference: int | None
    # The lower median of the other people's first verdicts.
    others_verdict: int | None


class Sample(NamedTuple):
    drawn: list[Drawn]
    margin: float


def draw(seed: bytes, frame: Sequence[EarlierRating]) -> Sample:
    """Draw a sample from the `frame` of eligible items.

    The same seed and frame give the same one.
    """
    if _others_followed_the_verdict(frame):
        frame = [one._replace(reference=None, others_verdict=None) for one in frame]
    shuffled = sorted(frame, key=lambda one: sha256(seed + one.item.encode()).digest())
    by_verdict = [deque(one for one in shuffled if one.others_verdict == side) for side in (0, 1)]
    is_rare = min(map(len, by_verdict)) < RARE * sum(map(len, by_verdict))
    drawn = []
    for place, one in enumerate(shuffled[:MOST_ITEMS]):
        tossed = False
        # An item that nobody else rated is in neither queue, and keeps its place.
        if is_rare and one.others_verdict is not None:
            tossed = all(by_verdict)
            coin = sha256(b"coin %d " % place + seed).digest()[0] % 2
            one = (by_verdict[coin] or by_verdict[1 - coin]).popleft()
        fields = one._asdict()
        del fields["others_verdict"]
        drawn.append(Drawn(**fields, balanced=tossed))
    return Sample(drawn, _margin(frame))


def _margin(frame: Sequence[EarlierRating]) -> float:
    """The largest change that may pass as none.

    It shrinks if a verdict is rare. Where one item in twenty is approved, a rater who stopped
    approving altogether would change only 5% of the verdicts.
    """
    verdicts = [one.verdict if one.others_verdict is None else one.others_verdict for one in frame]
    counts = verdicts.count(0), verdicts.count(1)
    return min(MARGIN, min(counts) / sum(counts) / 2) if any(counts) else MARGIN


def _others_followed_the_verdict(frame: Sequence[EarlierRating]) -> bool:
    """Whether the rater's verdict decided which items others rated, as in a balanced round.

    The references are then dropped, since using them would choose items by the rater's old label.
    """
    checked = [[one.reference is not None for one in frame if one.verdict == v] for v in (0, 1)]
    if not all(checked):
        return False
    share = sum(map(sum, checked)) / sum(map(len, checked))
    error = sqrt(share * (1 - share) * sum(1 / len(side) for side in checked))
    rejected, approved = (sum(side) / len(side) for side in checked)
    return abs(rejected - approved) > _CLEARLY_DIFFERENT * error
