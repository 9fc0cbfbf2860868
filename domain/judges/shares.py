"""Whether the share of items that a judge approves has moved, and where to."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK
from verdict_ledger.domain.judges.events import Share, Strata

STANDARD_ERRORS, LEAST_MOVE = 4, 0.15
# A new share rests on at least this many ratings, so that a short lucky streak is not taken for it.
LEAST_FOR_A_SHARE = 50


def has_moved(approved: int, rated: int, approved_since: int, rated_since: int) -> bool:
    """Whether the share has moved too far to be luck, and far enough to matter."""
    before, pooled = approved / rated, (approved + approved_since) / (rated + rated_since)
    move = abs(approved_since / rated_since - before)
    error = math.sqrt(pooled * (1 - pooled) * (1 / rated + 1 / rated_since))
    return move > STANDARD_ERRORS * error and move > min(LEAST_MOVE, before / 2, (1 - before) / 2)


def shows_a_move(approved: int, rated: int, verdicts: Collection[bool]) -> bool:
    return bool(verdicts) and has_moved(approved, rated, sum(verdicts), len(verdicts))


@dataclass(slots=True)
class Move:
    """The ratings that lapsed a certificate, kept so that withdrawing them can end the lapse."""

    # The usual share until then.
    approved: int
    rated: int
    # Whether each is an approval, by position. A withdrawal removes it.
    verdicts: dict[int, bool]
    # Whether any of them has been withdrawn.
    is_reduced: bool = False

    def is_undone(self, latest: Collection[bool]) -> bool:
        """Whether, after withdrawals, neither its own verdicts nor the latest show a move."""
        return self.is_reduced and not any(
            shows_a_move(self.approved, self.rated, verdicts)
            for verdicts in (self.verdicts.values(), latest)
        )


def differs_from_frame(frame: Strata, approved: int, rated: int) -> bool:
    """Whether the judge's share of approvals on some other items is unlike that on a frame."""
    if not frame.rated or rated < LEAST_TO_CHECK:
        return False
    return has_moved(frame.approved.items, frame.rated, approved, rated)


def share_since_move(verdicts: str, before: float) -> Share:
    """The share since the likeliest point of change. `verdicts` has a 1 for each approval.

    The stretch that lapsed a certificate mostly begins before the change. Its own share would lie
    between the old and the new, and the next stretch would lapse the certificate again.
    """

    def surprise(rated: int) -> float:
        approved = verdicts.count("1", -rated)
        expected = ((approved, rated * before), (rated - approved, rated * (1 - before)))
        return sum(n * math.log(n / max(usual, 1e-9)) for n, usual in expected if n)

    rated = max(range(LEAST_FOR_A_SHARE, len(verdicts) + 1), key=surprise)
    return Share(approved=verdicts.count("1", -rated), rated=rated)
