"""Jackknife intervals for units that come in clusters, such as the aspects of one answer.

The figure is worked out again with each block of clusters left out in turn. How far it moves gives
its standard error, however alike the units within a cluster are.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import pvariance
from typing import TypeVar

from verdict_ledger.domain.agreement.coefficients import NO_OVERLAP, Coefficient, Z
from verdict_ledger.domain.agreement.groups import GroupAgreement

# Clusters are dealt into this many blocks, which bounds the work.
BLOCKS = 40
ONE_ANSWER = "The aspects of so few answers give no interval."

Figure = TypeVar("Figure", Coefficient, GroupAgreement)


def widened(figure: Figure, without: Sequence[Figure | None], lowest: float = -1.0) -> Figure:
    """The figure with its interval widened to cover the jackknife's.

    `without` has the figure with each block left out, or None if nothing is left to compare.
    """
    if figure.value is None or figure.low is None or figure.high is None:
        return figure
    if any(each is None or each.reason == NO_OVERLAP for each in without):
        return replace(figure, low=None, high=None, reason=figure.reason or ONE_ANSWER)
    values = [each.value for each in without if each and each.value is not None]
    margin = Z * math.sqrt((len(values) - 1) * pvariance(values)) if values else 0.0
    return replace(
        figure,
        low=min(figure.low, max(lowest, figure.value - margin)),
        high=max(figure.high, min(1.0, figure.value + margin)),
    )
