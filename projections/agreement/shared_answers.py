"""Widening the intervals of agreement on aspects, since the aspects of one answer are alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from verdict_ledger.domain.agreement.jackknife import widened

if TYPE_CHECKING:
    from verdict_ledger.projections.agreement.report import Agreement


def with_clustered_intervals(found: "Agreement", without: Sequence["Agreement"]) -> "Agreement":
    """`without` has the same agreement, measured with each block of items left out in turn."""
    groups = [{group.title: group for group in each.groups} for each in without]
    pairs = [{tuple(pair.raters): pair.kappa for pair in each.pairs} for each in without]
    return replace(
        found,
        coefficients={
            key: widened(
                figure,
                [each.coefficients.get(key) for each in without],
                lowest=0.0 if key == "percent" else -1.0,
            )
            for key, figure in found.coefficients.items()
        },
        groups=[widened(g, [each.get(g.title) for each in groups]) for g in found.groups],
        pairs=[
            replace(p, kappa=widened(p.kappa, [each.get(tuple(p.raters)) for each in pairs]))
            for p in found.pairs
        ],
    )
