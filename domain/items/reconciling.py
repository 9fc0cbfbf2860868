"""The rules for reconciling, which gives the final word on an item."""

from verdict_ledger.domain.errors import Conflict, InvalidInput, Refused
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.commands import Reconcile
from verdict_ledger.domain.items.events import ItemReconciled
from verdict_ledger.domain.items.outcomes import reason_dimensions
from verdict_ledger.domain.items.ratings import check_verdict
from verdict_ledger.domain.items.revisions import revision_seen
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import reconciled_scores, scores_so_far
from verdict_ledger.domain.rubrics.model import Label, Scores
from verdict_ledger.domain.rubrics.vocabulary import status_word
from verdict_ledger.domain.text import check_reason, listed


def reconcile(item: Item, command: Reconcile, by: str) -> ItemReconciled:
    reason = check_reason(command.reason)
    revision = revision_seen(item, command)
    if command.seen is not None and command.seen != item.position:
        raise Conflict(
            f"{item.id!r} has changed since you looked at it. Look again, then reconcile."
        )
    if not may_reconcile(revision, by):
        raise Refused(
            f"{by} rated {item.id!r}, and this rubric needs someone else to reconcile it."
        )
    if command.verdict is not None:
        check_verdict(command.verdict)
    return ItemReconciled(
        revision=revision.number,
        rubric_version=revision.rating_version,
        reason=reason,
        verdict=command.verdict,
        scores=_final_scores(revision, command) or None,
    )


def may_reconcile(revision: Revision, by: str) -> bool:
    policy = revision.rating_scorer.policy
    return not (policy.independent_reconciler and spelling_among(by, revision.heard_from))


def _unopposed_scores(revision: Revision) -> Scores:
    """Earlier final scores and, on other dimensions, any score that no rater differs from."""
    unopposed = {
        name: next(iter(given))
        for name, given in _scores_given(revision).items()
        if len(given) == 1
    }
    return unopposed | _earlier_final_scores(revision)


def agreed_scores(revision: Revision) -> Scores:
    """Earlier final scores and, on other dimensions, any score that every rater gave.

    Someone who includes a paper is not asked for a reason to exclude it, so they have not agreed to
    the reason that another rater gave.
    """
    by_rater = [
        scores for rater in revision.raters.values() if (scores := scores_so_far(revision, rater))
    ]
    agreed = {
        name: score
        for name, score in _unopposed_scores(revision).items()
        if all(name in scores for scores in by_rater)
    }
    return agreed | _earlier_final_scores(revision)


def _earlier_final_scores(revision: Revision) -> Scores:
    if not (revision.reconciliation and (final := revision.reconciliation.event).scores):
        return {}
    return dict(revision.assess(final.scores, final.rubric_version, revision.rating_scorer).scores)


def contradicts_itself(revision: Revision) -> bool:
    """Whether a reconciliation states one verdict, and its own final scores give the other."""
    stated = revision.reconciliation.event.verdict if revision.reconciliation else None
    final = reconciled_scores(revision)
    return bool(stated and final and final.verdict not in (None, stated))


def _scores_given(revision: Revision) -> dict[str, set[Label]]:
    given: dict[str, set[Label]] = {}
    for rater in revision.raters.values():
        for name, score in scores_so_far(revision, rater).items():
            given.setdefault(name, set()).add(score)
    return given


def _final_scores(revision: Revision, command: Reconcile) -> Scores:
    """The scores that a reconciliation stores. Refuses one that leaves too much unsettled."""
    scorer = revision.rating_scorer
    typed = scorer.read(command.scores or {})
    final = scorer.assess(_unopposed_scores(revision) | typed, has_plan=revision.has_plan)
    unsettled = _scores_given(revision).keys() - final.scores.keys() - scorer.unasked(final.scores)
    if scorer.policy.consensus and (left := [name for name in scorer.scales if name in unsettled]):
        raise InvalidInput(
            f"The raters differ on {listed(left)}, and this rubric needs final scores to "
            "settle that.",
            left[0],
        )
    # This check comes second: under consensus, its advice to give a verdict alone would not work.
    if command.verdict is None and not command.scores:
        raise InvalidInput("A reconciliation needs a verdict, final scores or both.", "verdict")
    if command.verdict is None and final.missing:
        raise InvalidInput(
            f"These scores give no verdict without {listed(list(final.missing))}. "
            "Add them, or state the verdict.",
            final.missing[0],
        )
    # An item that lost its approval has its reason in the stage before.
    rejects = command.verdict == "rejected" and "lost_approval" not in revision.open_flags
    reasons = reason_dimensions(scorer) if rejects else []
    if reasons and {*final.scores, *_scores_given(revision)}.isdisjoint(reasons):
        needed = listed([*scorer.conditions[reasons[0]], reasons[0]])
        raise InvalidInput(
            f"This rubric asks why an item is rejected. Give final scores for {needed}.", reasons[0]
        )
    if (
        command.consistent
        and typed
        and command.verdict
        and final.verdict not in (None, command.verdict)
    ):
        from_scores, stated = (
            status_word(str(v), revision.scorer.rubric) for v in (final.verdict, command.verdict)
        )
        raise InvalidInput(
            f"These final scores would have it {from_scores}, but the verdict is "
            f"{stated}. Change one of them, or confirm that the verdict overrules them.",
            "consistent",
        )
    # A verdict with no scores may overrule the raters, so it does not adopt their scores.
    return dict(final.scores) if typed else {}
