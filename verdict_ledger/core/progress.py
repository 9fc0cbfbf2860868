"""Going through a long job in batches, and reporting its progress as one figure."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from verdict_ledger.adapters.postgres.log import PAGE

# Called during long work with how much is done, and how much there is.
Progress = Callable[[int, int], None]
# How many items a long job holds in memory at a time.
ITEMS_AT_ONCE = 1_000
T = TypeVar("T")


def in_batches(items: list[T], progress: Progress | None = None) -> Iterator[list[T]]:
    """Yield the items a batch at a time, and report each batch once the caller has done it."""
    for start in range(0, len(items), ITEMS_AT_ONCE):
        yield (batch := items[start : start + ITEMS_AT_ONCE])
        if progress:
            progress(start + len(batch), len(items))


def split_progress(progress: Progress | None, total: int, weights: Sequence[int]) -> list[Progress]:
    """A callback for each pass of a job. Together they move `progress` from 0 to `total`.

    `total` is the job's size in events or items. Each weight is roughly a pass's share of the time.
    """
    if progress is None or not weights:
        return [_ignore for _ in weights]
    if total <= PAGE or len(weights) == 1:
        # A short job needs no bar, so only its longest pass reports.
        longest = weights.index(max(weights))
        return [progress if index == longest else _ignore for index in range(len(weights))]
    bounds = [total * weight // sum(weights) for weight in accumulate(weights, initial=0)]
    return [_scaled(progress, start, end, total) for start, end in pairwise(bounds)]


def _scaled(progress: Progress, start: int, end: int, whole: int) -> Progress:
    def report(done: int, total: int) -> None:
        progress(end if done >= total else start + (end - start) * done // total, whole)

    return report


def _ignore(done: int, total: int) -> None:
    pass
