"""Reporting a job of several passes over the log as one figure, for one progress bar."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from verdict_ledger.adapters.postgres.log import PAGE

# Called during long work with how much is done, and how much there is.
Progress = Callable[[int, int], None]


def split_progress(
    progress: Progress | None, events: int, weights: Sequence[int]
) -> list[Progress]:
    """A callback for each pass. Together they move `progress` from 0 to the number of `events`.

    Each weight is roughly that pass's share of the time.
    """
    if progress is None:
        return [_ignore for _ in weights]
    if events <= PAGE:
        # A job this short needs no bar, so only its longest pass reports, in one step.
        longest = weights.index(max(weights))
        return [progress if index == longest else _ignore for index in range(len(weights))]
    bounds = [events * weight // sum(weights) for weight in accumulate(weights, initial=0)]
    return [_scaled(progress, start, end, events) for start, end in pairwise(bounds)]


def _scaled(progress: Progress, start: int, end: int, whole: int) -> Progress:
    return lambda done, total: progress(start + (end - start) * min(done, total) // total, whole)


def _ignore(done: int, total: int) -> None:
    pass
