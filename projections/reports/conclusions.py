"""The sentences that say why an item has its status."""

from collections import defaultdict

from verdict_ledger.domain.exact import exact
from verdict_ledger.domain.items.answers import facts_of, next_action_of
from verdict_ledger.domain.items.flags import doubts
from verdict_ledger.domain.items.reconciling import contradicts_itself
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.status import (
    composite_of,
    composite_of_rater,
    counting_raters,
    differences,
    reconciled_scores,
    status_of,
)
from verdict_ledger.domain.research.coverage import FIT_THOUGH_SHORT, FIT_TO_FINALIZE
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Assessment, Scorer
from verdict_ledger.domain.rubrics.vocabulary import status_word
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.cards.flag_words import FLAG_WORDS


def conclusion(revision: Revision) -> str:
    if revision.awaits:
        return (
            f"{decision(revision)} It keeps version {revision.version} of the rubric until it is "
            f"re-rated for version {revision.awaits}."
        )
    return decision(revision)


def next_action_note(item: Item) -> str | None:
    """A sentence on whether an answer can be final, if its status alone does not say."""
    revision = item.latest
    if not revision.scorer.rules.grades_answers:
        return None
    action = next_action_of(revision, facts_of(item)["refuted"])
    if action == "finalize" and status_of(revision) == "rejected":
        return f"It is {FIT_THOUGH_SHORT}."
    if action == "verify_and_correct" and exact(revision.factuality or 0) >= FIT_TO_FINALIZE:
        cause, step = "A fact in it was refuted", "verify and correct"
    elif action == "verify_and_correct":
        cause, step = f"Its factuality is {revision.factuality}", "verify and correct"
    elif action == "review" and status_of(revision) != "disputed":
        reasons = "; ".join(FLAG_WORDS[reason].lower() for reason in doubts(revision))
        cause, step = f"It is in doubt ({reasons})", "review"
    else:
        return None
    return f"{cause}, so the next action is to {step} it."


def decision(revision: Revision) -> str:
    """Why the revision has its status, in a sentence."""
    status, raters = status_of(revision), counting_raters(revision)
    if record := revision.reconciliation:
        return _reconciled(revision, record.by)
    if status == "pending":
        return f"It is pending because {_what_is_awaited(revision)}."
    if status == "scored":
        return f"It is scored by {listed([r.name for r in raters])}. The rubric gives no verdict."
    if status == "disputed" and len({rater.verdict for rater in raters}) == 1:
        return (
            f"It is disputed because the raters differ on {listed(differences(revision))}, and "
            "this rubric needs final scores to settle that."
        )
    if status == "disputed":
        sides = [
            f"{listed([r.name for r in raters if r.verdict == verdict])} "
            f"{_worded(verdict, revision)} it"
            for verdict in reversed(VERDICTS)
        ]
        return f"It is disputed because {' but '.join(sides)}, and nobody has reconciled it."
    reasons = []
    if legacy := [rater.name for rater in raters if rater.legacy]:
        reasons.append(f"a legacy verdict by {listed(legacy)} stands, with no scores behind it")
    scored = [rater for rater in raters if not rater.legacy]
    raters_by_grounds = defaultdict(list)
    for rater in scored:
        raters_by_grounds[_grounds(rater.current, revision.scorer)].append(rater.name)
    reasons += [
        grounds.replace("{}", listed(names), 1) for grounds, names in raters_by_grounds.items()
    ]
    return f"It is {_worded(status, revision)} because {'; '.join(reasons)}."


def _worded(status: str, revision: Revision) -> str:
    return status_word(status, revision.scorer.rubric)


def _grounds(scores: Assessment, scorer: Scorer) -> str:
    """Why these scores give their verdict, with {} in place of the raters' names.

    If the approval rule is a single choice among words, the text names the choice.
    """
    [first, *others] = scores.checks
    if not others and isinstance(first.value, str):
        given = [
            f"{n}: {label_text(v)}" for n, v in scores.scores.items() if n in scorer.conditions
        ]
        return f"{{}} chose {first.value}" + f" ({', '.join(given)})" * bool(given)
    if failed := [check.clause for check in scores.checks if not check.holds]:
        return f"the scores by {{}} fail on {listed(failed)}"
    return "the scores by {} meet every clause"


def _reconciled(revision: Revision, by: str) -> str:
    assert revision.reconciliation
    event, status = revision.reconciliation.event, status_of(revision)
    then = revision.versions[event.rubric_version - 1]
    before = then.assess(event.scores or {}, has_plan=revision.has_plan).verdict
    because = f"It is {_worded(status, revision)} because"
    if event.verdict:
        sentence = f"{because} {by} reconciled it and stated that verdict."
        if not contradicts_itself(revision):
            return sentence
        other = VERDICTS[status != "approved"]
        since = f" under version {revision.version} of the rubric" * (before != other)
        return f"{sentence} Its final scores alone would have it {_worded(other, revision)}{since}."
    if before and before != status:
        return (
            f"{because} version {revision.version} of the rubric decides its final "
            f"scores anew. When {by} gave them, under version {event.rubric_version}, they had "
            f"it {_worded(before, revision)}."
        )
    return f"{because} {by} reconciled it and gave its final scores."


def composite_basis(revision: Revision) -> str | None:
    final, show_composite = reconciled_scores(revision), revision.scorer.show
    if final and final.composite is not None:
        return "The card's composite is that of the reconciled scores."
    each = [c for c in map(composite_of_rater, revision.raters.values()) if c is not None]
    if len(each) < 2 or (composite := composite_of(revision)) is None:
        return None
    parts = listed([show_composite(one) for one in each])
    return f"The card's composite, {show_composite(composite)}, is the exact mean of {parts}."


def _what_is_awaited(revision: Revision) -> str:
    raters, policy = counting_raters(revision), revision.scorer.policy
    people = sum(rater.kind == "human" for rater in raters)
    if not revision.raters and revision.failures:
        return f"the call to {listed(list(revision.failures))} failed, and nobody else has rated it"
    if not revision.raters and revision.heard_from:
        return "every rating of it was retracted"
    if not revision.raters:
        return "nobody has rated it" if revision.number == 1 else "nobody has rated this revision"
    lacks = [
        f"{rater.name} has yet to give {listed(list(rater.current.missing))}"
        for rater in revision.raters.values()
        if not (rater.current.complete or rater.legacy)
    ]
    if raters and len(raters) < policy.min_ratings:
        lacks.append(f"it has {len(raters)} of the {policy.min_ratings} ratings that it needs")
    if people < policy.min_human_ratings:
        needed = counted(policy.min_human_ratings, "rating")
        lacks.append(f"it needs {needed} by a person and has {people}")
    return "; ".join(lacks)
