"""An item's single score on each dimension, for a table of results."""

from verdict_ledger.domain.items.state import Revision
from verdict_ledger.domain.rubrics.model import Scores


def standing_scores(revision: Revision) -> Scores:
    """The reconciled score, or else the one that all who gave it agree on.

    A dimension whose `when` these scores do not meet has none, so that an included paper never
    carries one rater's reason for excluding it.
    """
    scorer, final = revision.scorer, revision.reconciliation
    raters = [rater for rater in revision.raters.values() if not rater.legacy]
    stated = final.event.verdict if final else None
    upheld = [rater for rater in raters if stated in (None, rater.verdict)]
    # A stated verdict settles the decision that a reason depends on, even with no final scores.
    decisions = {name for when in scorer.conditions.values() for name in when}
    decisions.intersection_update(scorer.rubric.approve)
    scores: Scores = {}
    for name in scorer.scales:
        by_rater = (rater.current.scores for rater in (upheld if name in decisions else raters))
        if len(given := {of_rater[name] for of_rater in by_rater if name in of_rater}) == 1:
            scores[name] = given.pop()
    scores |= (final.event.scores or {}) if final else {}
    unasked = scorer.unasked(scores)
    return {name: score for name, score in scores.items() if name not in unasked}
