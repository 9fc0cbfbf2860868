"""The factor by which each observation multiplies each monitor's score.

docs/reference/drift.md gives the formula, and the symbols d, e, q and φ. A factor depends on the
earlier observations, but not on the score. So numpy works out the factors of a whole batch at once,
for all the series of one dimension. The sums are of whole numbers, so the factors are the same to
the last bit however the log is split into batches.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verdict_ledger.domain.drift.monitors import (
    DRIFT_WARM_UP,
    FLOOR_WARM_UP,
    SHIFT,
    WINDOW,
    MonitorName,
)
from verdict_ledger.domain.drift.series import ZERO, Baseline

Array = NDArray[Any]
# The least share of chance disagreement that `drift` and `exact` expect.
LEAST_Q = 0.05


def unpack(texts: Iterable[str]) -> Array:
    """The numbers that are packed in these strings, one to a character, as one array."""
    return np.frombuffer("".join(texts).encode("utf-16-le"), "<u2").astype(np.intp) - ZERO


def pack(numbers: Array) -> str:
    return (numbers + ZERO).astype("<u2").tobytes().decode("utf-16-le")


def distances(labels: int, *, squared: bool) -> Array:
    """The distance d for each cell."""
    xs, ys = np.divmod(np.arange(labels * labels), labels)
    return np.asarray((xs - ys) ** 2 if squared else xs != ys, np.intp)


class NewCells:
    """The new cells of several baselines on one scale, laid end to end. `series` defines a cell.

    Each array has an entry for each new cell, in its last axis. An entry describes the cells that
    came before that one in its own baseline.
    """

    def __init__(self, baselines: Sequence[Baseline], new: Sequence[str], labels: int) -> None:
        self._baselines, self._labels, self._cells = baselines, labels, unpack(new)
        self._lengths = np.array([len(cells) for cells in new])
        self._starts = self._lengths.cumsum() - self._lengths
        owners = np.arange(len(baselines))
        # The tables of all the baselines, end to end. For each entry: its baseline, its cell and
        # its count.
        self._owners = owners.repeat([len(b.cells) for b in baselines])
        self._known = unpack([b.cells for b in baselines])
        self._counts = np.array([count for b in baselines for count in b.counts], np.intp)
        self._n = self._running_sums(np.ones_like(self._cells), [b.count for b in baselines])
        # A short window is padded with a dummy cell, whose labels are one past the last. Each new
        # cell then pushes exactly one cell out of its window.
        sides = np.append(np.divmod(np.arange(labels**2), labels), [[labels], [labels]], axis=1)
        padding = chr(ZERO + labels**2)
        windows = [b.window.rjust(WINDOW, padding) for b in baselines]
        leaving = ((old + cells)[: len(cells)] for old, cells in zip(windows, new, strict=True))
        self._entering = sides.take(self._cells, axis=1)
        self._leaving = sides.take(unpack(leaving), axis=1)
        # For each side and baseline, how often each label was given before this batch.
        self._given = self._label_counts(self._owners, sides[:, self._known], self._counts)
        self._given_lately = self._label_counts(
            owners.repeat(WINDOW), sides.take(unpack(windows), axis=1), None
        )

    def tables(self) -> list[tuple[str, list[int]]]:
        """Each baseline's `cells` and `counts`, once the new cells are added."""
        size, owners = self._labels**2, np.arange(len(self._baselines) + 1)
        old = self._owners * size + self._known
        new = (owners[:-1] * size).repeat(self._lengths) + self._cells
        keys, counts = np.unique(np.append(old, new), return_counts=True)
        counts[keys.searchsorted(old)] += self._counts - 1
        cells, totals = pack(keys % size), counts.tolist()
        bounds = pairwise(keys.searchsorted(owners * size).tolist())
        return [(cells[start:end], totals[start:end]) for start, end in bounds]

    def factors(
        self, same_reruns: Array, kappa_floor: float, *, ordered: bool
    ) -> dict[MonitorName, Array]:
        """Each monitor's factors, with 0 where it passes over the observation.

        The same judge on the same item is no new evidence of how well the two sides agree. So the
        floor monitor passes over `same_reruns`, and they do not count towards its warm-up.
        """
        warm = self._n >= DRIFT_WARM_UP
        repeated = self._running_sums(same_reruns, [b.same_reruns for b in self._baselines])
        fresh = (self._n - repeated >= FLOOR_WARM_UP) & (same_reruns == 0)
        # With two labels the two distances are the same, and the squared one is quicker.
        weighted = self._history(squared=ordered or self._labels == 2)
        found: dict[MonitorName, Array] = {
            "drift": self._factors_of(*weighted, warm),
            "floor": self._factors_of(*weighted, fresh, 1 - kappa_floor),
        }
        if ordered and self._labels > 2:
            found["exact"] = self._factors_of(*self._history(squared=False), warm)
        return found

    def _factors_of(
        self,
        d: Array,
        sum_d: Array,
        typical_miss: Array,
        chance: Array,
        e: Array,
        active: Array,
        fixed_q: float | None = None,
    ) -> Array:
        # With no chance disagreement yet there is nothing to bet on, and the result is not used.
        with np.errstate(divide="ignore", invalid="ignore"):
            q = np.maximum(self._n * sum_d / chance, LEAST_Q) if fixed_q is None else fixed_q
            expected = q * e
            bet = SHIFT / (q * np.maximum(typical_miss - expected, 2.0 * SHIFT * e))
            return np.where(active & (chance > 0.0), 1.0 + bet * (d - expected), 0.0)

    def _history(self, *, squared: bool) -> tuple[Array, Array, Array, Array, Array]:
        """For each new cell: d, Σd, φ, n²·e over all earlier cells, and e over the window."""
        d = distances(self._labels, squared=squared)
        sum_d = self._sum_of(d)
        miss = (self._sum_of(d * d) + 1.0) / (sum_d + 1.0)
        # Each of these has two rows: one over all earlier cells, and one over the window.
        n, scale = np.stack([self._n, np.minimum(self._n, WINDOW)]), np.arange(self._labels)
        if squared:
            # Over all ways to draw an x and a y, Σ(x − y)² is n·Σ(x² + y²) − Σx·Σ2y.
            (x, y), (xx, yy) = self._sums_by_side(scale), self._sums_by_side(scale**2)
            chance = n * (xx + yy) - x * (2.0 * y)
        else:
            # All ways to draw an x and a y, less those that draw the same label twice.
            chance = n * n
            for label in scale:
                x, y = self._sums_by_side(scale == label)
                chance -= x * y
        return d[self._cells], sum_d, miss, chance[0], chance[1] / np.maximum(n[1] * n[1], 1.0)

    def _sum_of(self, by_cell: Array) -> Array:
        """For each new cell, the sum of a value over the earlier cells of its baseline."""
        weights = by_cell[self._known] * self._counts
        before = np.bincount(self._owners, weights, len(self._baselines))
        return self._running_sums(by_cell[self._cells], before)

    def _sums_by_side(self, by_label: Array) -> Array:
        """For each side, the sum of a value of its labels: overall, and over the window."""
        values = np.append(by_label, 0)
        entering = values[self._entering]
        steps = np.stack([entering, entering - values[self._leaving]], axis=1)
        before = np.stack([self._given @ values, self._given_lately @ values], axis=1)
        return self._running_sums(steps, before)

    def _running_sums(self, steps: Array, before: Any) -> Array:
        """The sum of the earlier steps in the same baseline, added to that baseline's `before`."""
        sums = steps.cumsum(axis=-1) - steps
        offsets = np.asarray(before, float) - sums[..., self._starts]
        result: Array = offsets.repeat(self._lengths, axis=-1)
        result += sums
        return result

    def _label_counts(self, owners: Array, sides: Array, counts: Array | None) -> Array:
        shape = len(self._baselines), self._labels + 1
        each = [
            np.bincount(owners * shape[1] + side, counts, shape[0] * shape[1]) for side in sides
        ]
        return np.array(each, np.intp).reshape(2, *shape)
