"""Which observations a rating adds, and to which series."""

from collections.abc import Iterator
from itertools import islice

from verdict_ledger.domain.items.events import Rating
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.rubrics import codes
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.rubrics.scoring import Scorer

# Pairs grow with the square of a panel, so only an item's first raters form them.
PAIRED_RATERS = 8


def monitored(scorer: Scorer) -> dict[str, int]:
    """The series of a rubric, each with its place in an assessment's code."""
    return {
        name: index
        for index, name in enumerate(scorer.series)
        if (
            len(scorer.scales) > 1 and scorer.rubric.approve
            if name == VERDICT
            else scorer.scales[name].categories
        )
    }


def pairs_completed(
    revision: Revision, event: Rating, scorer: Scorer
) -> Iterator[tuple[tuple[str, str], str]]:
    """Two names in order, and their codes joined. A series is observed where both have a label."""
    name, panel, raters = (
        event.rater,
        [*islice(revision.heard_from, PAIRED_RATERS)],
        revision.raters,
    )
    if name not in panel:
        return
    new = _newly_said(revision, raters[name], event, scorer)
    for other in panel:
        if other != name and (rater := raters.get(other)):
            theirs = _independent(revision, rater, scorer)
            yield ((name, other), new + theirs) if name < other else ((other, name), theirs + new)


def _independent(revision: Revision, rater: Rater, scorer: Scorer) -> str:
    if scorer is revision.scorer:
        return rater.independent.code
    return revision.independent(rater, scorer).code


def _newly_said(revision: Revision, rater: Rater, event: Rating, scorer: Scorer) -> str:
    """The rater's independent labels, on only those series that this rating has just set."""
    code = _independent(revision, rater, scorer)
    if len(rater.ratings) == 1:
        return code
    if rater.kind == "human":
        return codes.without(code, revision.merged(rater.in_effect[:-1], scorer).code)
    own = revision.assess(event.scores, event.rubric_version, scorer)
    # A judge's re-run is a new verdict only if it touched a score that the rule uses.
    decisive = own.scores.keys() & {*scorer.rubric.approve, *scorer.weights}
    return codes.with_verdict_of(own.code, code if decisive else None)


def comparable(one: Scorer, other: Scorer, dimension: str) -> bool:
    """Whether both versions put ratings of this dimension into the same categories."""
    if dimension == VERDICT:
        return True
    scales = one.scales.get(dimension), other.scales.get(dimension)
    return bool(scales[0] and scales[1] and scales[0].layout == scales[1].layout)
