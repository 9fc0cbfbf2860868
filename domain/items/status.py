"""An item's status and composite, from each rater's current rating."""

from fractions import Fraction

from verdict_ledger.domain.items.content import Content, TextKind
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.items.systems import SYSTEM
from verdict_ledger.domain.rubrics.model import Scores, Status, Verdict
from verdict_ledger.domain.rubrics.scoring import Assessment, Scorer

# The formula would give these scores 2.62 and reject every legacy claim, so 3.0 is fixed.
LEGACY_COMPOSITE = Fraction(3)
LEGACY_SCORES: Scores = {
    "strength_score": 3,
    "rigor_score": 3,
    "relevance_score": 3,
    "directness": 2,
    "is_recent": False,
    "reproducibility_score": 3,
}


def reconciled_scores(revision: Revision) -> Assessment | None:
    if revision.reconciliation is None or not (event := revision.reconciliation.event).scores:
        return None
    return revision.assess(event.scores, event.rubric_version, revision.scorer)


def counting_raters(revision: Revision) -> list[Rater]:
    """The raters who count towards the status: those with a legacy verdict or complete scores."""
    return [rater for rater in revision.raters.values() if rater.current.complete or rater.legacy]


def status_of(revision: Revision) -> Status:
    if revision.reconciliation:
        final = reconciled_scores(revision)
        return revision.reconciliation.event.verdict or (final and final.verdict) or "scored"
    raters = people = legacy = 0
    verdicts = set()
    for vote, count in revision.tally.counts(_vote, revision):
        if vote:
            verdict, is_person, is_legacy = vote
            raters, people = raters + count, people + count * is_person
            legacy += count * is_legacy
            verdicts.add(verdict)
    if not raters:
        return "pending"
    # No later policy re-decides a claim that rests on legacy verdicts alone.
    if legacy < raters:
        policy = revision.scorer.policy
        if raters < policy.min_ratings or people < policy.min_human_ratings:
            return "pending"
        if policy.consensus and differences(revision):
            return "disputed"
        if not revision.scorer.rubric.approve:
            return "scored"
    return "disputed" if len(verdicts) > 1 else verdicts.pop() or "scored"


def _vote(revision: Revision, rater: Rater) -> tuple[Verdict | None, bool, bool] | None:
    """A rater's verdict, whether they are a person, and whether it is a legacy verdict."""
    if rater.legacy:
        return rater.verdict, rater.kind == "human", True
    return (rater.current.verdict, rater.kind == "human", False) if rater.current.complete else None


def differences(revision: Revision, final: Assessment | None = None) -> list[str]:
    """The dimensions on which unsettled raters, and any final scores, are not all the same."""
    scores = [
        found.scores for found, _ in revision.tally.counts(_unsettled_scores, revision) if found
    ]
    scores += [final.scores] if final else []
    return [n for n in revision.scorer.scales if len({s[n] for s in scores if n in s}) > 1]


def _unsettled_scores(revision: Revision, rater: Rater) -> Assessment | None:
    return rater.current if rater.name in revision.unsettled else None


def composite_of_rater(rater: Rater) -> Fraction | None:
    if rater.legacy:
        return LEGACY_COMPOSITE if rater.verdict == "approved" else None
    return rater.current.composite


def composite_of(revision: Revision) -> Fraction | None:
    final = reconciled_scores(revision)
    if final and final.composite is not None:
        return final.composite
    return revision.tally.mean(_composite, revision)


def is_mean_nobody_gave(revision: Revision, composite: Fraction | None) -> bool:
    """Whether the item's composite is a mean that no rater or reconciler gave."""
    final = reconciled_scores(revision)
    if composite is None or (final and final.composite is not None):
        return False
    return composite not in map(composite_of_rater, revision.raters.values())


def _composite(revision: Revision, rater: Rater) -> Fraction | None:
    return composite_of_rater(rater) if rater.legacy else rater.current.composite


def needs_a_person(revision: Revision, composite: Fraction | None) -> bool:
    """Whether the composite is borderline, and no person has rated or reconciled the item.

    A legacy verdict's imputed scores do not make an item borderline.
    """
    if composite is None or revision.reconciliation:
        return False
    scored = False
    for rater in revision.raters.values():
        if rater.current.complete and rater.kind == "human":
            return False
        scored = scored or (rater.current.complete and not rater.legacy)
    return scored and revision.scorer.is_borderline(composite)


def asked_of_raters(revision: Revision, scorer: Scorer | None = None) -> list[str]:
    """The dimensions to rate now. Those about a missing plan or answer are left out."""
    scorer, content = scorer or revision.rating_scorer, revision.content
    if content is None:
        return list(scorer.scales)
    present = {"has_plan": bool(content.plan), "has_text": content.has_text}
    return [name for name in scorer.scales if scorer.rules.asks(name, **present)]


def kind_of_text(revision: Revision) -> TextKind:
    """What to call the item's text. It is plain `text` if nothing shows it to be more."""
    content = revision.content or Content()
    if content.query or content.plan or content.messages or SYSTEM in revision.tags:
        return "answer"
    is_claim = content.evidence or content.requirement or revision.scorer.rubric.reply == "evidence"
    return "claim" if is_claim else "text"


def scores_so_far(revision: Revision, rater: Rater) -> Scores:
    """A rater's latest scores, on the scales of the version that new ratings are given under."""
    if revision.awaits is None:
        return rater.current.scores
    return revision.merged(rater.in_effect, revision.versions[revision.awaits - 1]).scores


def has_finished(revision: Revision, name: str | None) -> bool:
    """Whether a rater has given every score that is asked, and so may see what others said."""
    if name not in revision.raters:
        return False
    scorer, scores = revision.rating_scorer, scores_so_far(revision, revision.raters[name])
    if len(scores) == len(scorer.scales):
        return True
    return scores.keys() >= set(asked_of_raters(revision)) - scorer.unasked(scores)


def finished_raters(revision: Revision) -> list[str]:
    return [name for name in revision.raters if has_finished(revision, name)]


def ratings_needed(revision: Revision, status: Status, composite: Fraction | None) -> int:
    """How many more people the rubric needs to rate the item. Rounds may ask for more."""
    if revision.awaits or needs_a_person(revision, composite):
        return 1
    if status != "pending":
        return 0
    raters, policy = counting_raters(revision), revision.scorer.policy
    people = sum(rater.kind == "human" for rater in raters)
    return max(1, policy.min_ratings - len(raters), policy.min_human_ratings - people)
