"""Bringing an item to a later rubric version. Scores that it lacks are never guessed."""

from verdict_ledger.domain.items.events import ItemEvent, ItemHeld, ItemMoved
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.items.status import reconciled_scores
from verdict_ledger.domain.rubrics.changes import reworded
from verdict_ledger.domain.rubrics.scoring import Assessment, Scorer


def redecide(revision: Revision, version: int) -> ItemEvent | None:
    """What adopting a version does to an item's latest revision."""
    if revision.version == version:
        return None
    if fits(revision, version):
        return ItemMoved(revision=revision.number, rubric_version=version)
    if revision.awaits == version:
        return None
    return ItemHeld(revision=revision.number, rubric_version=version)


def saw_other_wording(revision: Revision, rater: Rater, version: int) -> bool:
    """Whether the rater's latest rating was given under other wording than this version has."""
    if rater.legacy:
        return False
    seen = revision.versions[rater.ratings[-1].event.rubric_version - 1]
    return reworded(seen.rubric, revision.versions[version - 1].rubric)


def fits(revision: Revision, version: int) -> bool:
    """Whether the revision can move to this version without being re-rated.

    It can if each rater's scores suffice for the version, or a new rater has taken their place.
    """
    new = revision.versions[version - 1]
    if revision.reconciliation and (before := reconciled_scores(revision)):
        final = revision.reconciliation.event
        after = revision.assess(final.scores or {}, final.rubric_version, new)
        suffice = _scores_suffice(revision, before, after, new)
        if suffice and after.complete and final.rubric_version >= version:
            return True
        if not suffice and not final.verdict:
            return False
    if version == revision.awaits:
        shortfalls = revision.tally.counts(_shortfall_for_awaited, revision)
        return sum(shortfall * raters for shortfall, raters in shortfalls) <= 0
    return sum(_shortfall(revision, rater, version) for rater in revision.raters.values()) <= 0


def _shortfall_for_awaited(revision: Revision, rater: Rater) -> int:
    return _shortfall(revision, rater, revision.rating_version)


def _shortfall(revision: Revision, rater: Rater, version: int) -> int:
    """1 for a rater whose scores do not suffice, −1 for a new rater who can stand in, or else 0."""
    if rater.legacy:
        return 0
    new = revision.versions[version - 1]
    after = revision.merged(rater.in_effect, new)
    suffice = _scores_suffice(revision, rater.current, after, new)
    if rater.ratings[0].event.rubric_version >= version:
        return -(suffice and after.complete)
    return int(not suffice)


def _scores_suffice(revision: Revision, before: Assessment, after: Assessment, new: Scorer) -> bool:
    """Whether scores that were carried over to a new version answer all that it asks."""
    added = new.scales.keys() - revision.scorer.scales.keys()
    kept = before.scores.keys() & new.scales.keys()
    wanted = (added | kept) - new.waived(after.scores, revision.has_plan)
    return wanted <= after.scores.keys() and (after.complete or not before.complete)
