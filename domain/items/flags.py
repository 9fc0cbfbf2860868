"""Which flags a revision should have open, and the events that bring it there."""

from itertools import chain
from operator import itemgetter

from verdict_ledger.domain.exact import exact
from verdict_ledger.domain.items.aspects import differing
from verdict_ledger.domain.items.events import (
    FlagClosed,
    FlagRaised,
    FlagReason,
    ItemEvent,
    JudgeRuled,
)
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.items.status import differences, reconciled_scores, status_of
from verdict_ledger.domain.research.aspects import entries_in, status_in
from verdict_ledger.domain.research.coverage import (
    AspectStatus,
    misstates,
    too_uncovered_to_approve,
)
from verdict_ledger.domain.rubrics import codes
from verdict_ledger.domain.rubrics.model import Verdict, label_text
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Assessment, Scorer
from verdict_ledger.domain.text import counted, listed

_RECONCILIATION = "the reconciliation"
# How many raters on each side a flag's note names.
NAMED = 20


def review_flags(revision: Revision) -> list[ItemEvent]:
    raters = revision.raters
    too_few = len(raters) < 2 and not (revision.reconciliation or revision.open_flags)
    # A judge may contradict itself, but a person needs someone to differ from.
    if too_few and (not raters or next(iter(raters.values())).kind == "human"):
        return []
    final = reconciled_scores(revision)
    verdicts: set[str | None] = {status_of(revision)} if revision.reconciliation else set()
    inconsistent = False
    for stance, _ in revision.tally.counts(_stance, revision):
        if stance:
            verdicts.add(stance[0])
            inconsistent |= stance[1]
    differ, gap = "approved" in verdicts and "rejected" in verdicts, _has_gap(revision, final)
    aspects = _aspects_in_dispute(revision) if revision.scorer.rules.grades_answers else []
    if not (differ or gap or inconsistent or aspects or revision.open_flags):
        return []

    number, already = revision.number, revision.open_flags
    events: list[ItemEvent] = [
        FlagClosed(revision=number, reason=reason)
        for reason in already
        if (reason == "verdicts_differ" and not differ)
        or (reason == "score_gap" and not gap)
        or (reason == "judge_inconsistent" and not inconsistent)
        or (reason == "aspects_differ" and not aspects)
    ]
    if differ and "verdicts_differ" not in already:
        note = _describe_verdicts(revision)
        events.append(FlagRaised(revision=number, reason="verdicts_differ", note=note))
    if gap and not differ and "score_gap" not in already:
        note = _describe_gaps(revision, final)
        events.append(FlagRaised(revision=number, reason="score_gap", note=note))
    if inconsistent and "judge_inconsistent" not in already:
        note = next(filter(None, (_inconsistency(revision, r) for r in _unsettled(revision))))
        events.append(FlagRaised(revision=number, reason="judge_inconsistent", note=note))
    if aspects and "aspects_differ" not in already:
        note = _describe_aspects(revision, aspects)
        events.append(FlagRaised(revision=number, reason="aspects_differ", note=note))
    return events


def doubts(revision: Revision) -> list[FlagReason]:
    """The flags that hold an answer back, with any that an earlier release did not know to raise.

    A gap between scores that give one verdict does not.
    """
    due = [event.reason for event in review_flags(revision) if isinstance(event, FlagRaised)]
    return [reason for reason in (*revision.open_flags, *due) if reason != "score_gap"]


def _unsettled(revision: Revision) -> list[Rater]:
    """A reconciliation has settled all before it, so only later ratings can reopen anything."""
    return [rater for name, rater in revision.raters.items() if name in revision.unsettled]


def _stance(revision: Revision, rater: Rater) -> tuple[Verdict | None, bool] | None:
    """An unsettled rater's verdict, and whether they contradict themselves."""
    if rater.name not in revision.unsettled:
        return None
    return rater.verdict, rater.kind == "judge" and bool(_inconsistency(revision, rater))


def _footprint(revision: Revision, rater: Rater) -> codes.Footprint:
    return rater.current.footprint if rater.name in revision.unsettled else codes.NO_FOOTPRINT


def _has_gap(revision: Revision, final: Assessment | None) -> bool:
    if revision.scorer.policy.consensus:
        return bool(differences(revision, final))
    footprints = map(itemgetter(0), revision.tally.counts(_footprint, revision))
    return codes.any_gap(chain([final.footprint], footprints) if final else footprints)


def _aspects(revision: Revision, rater: Rater) -> tuple[tuple[int, AspectStatus], ...]:
    return (
        tuple(rater.aspects.items()) if rater.aspects and rater.name in revision.unsettled else ()
    )


def _aspects_in_dispute(revision: Revision) -> list[int]:
    return differing(map(itemgetter(0), revision.tally.counts(_aspects, revision)))


def _describe_aspects(revision: Revision, places: list[int]) -> str:
    """By number, since this note cannot be erased and an aspect's words can."""
    raters, parts = _unsettled(revision)[::-1], []
    for place in places[:NAMED]:
        first = {r.aspects[place]: r.name for r in raters if r.aspects and place in r.aspects}
        given = ", ".join(f"{name} gave {status}" for status, name in reversed(first.items()))
        parts.append(f"aspect {place + 1}: {given}")
    return "; ".join(parts + [f"and {len(places) - NAMED:,} more"] * (len(places) > NAMED))


def _inconsistency(revision: Revision, judge: Rater) -> str | None:
    event = judge.ratings[-1].event if judge.ratings else None
    if not isinstance(event, JudgeRuled):
        return None
    # A later rubric cannot make a judge contradict itself, so use the one that it was given.
    scorer = revision.versions[event.rubric_version - 1]
    if event.stated_verdict is None and not scorer.rules.grades_answers:
        return None
    own = revision.merged(judge.in_effect, scorer)
    if own.verdict and event.stated_verdict not in (None, own.verdict):
        return f"{judge.name} said {event.stated_verdict}, but its own scores give {own.verdict}"
    return _at_odds_on_coverage(judge, event, own, scorer) if scorer.rules.grades_answers else None


def _at_odds_on_coverage(
    judge: Rater, event: JudgeRuled, own: Assessment, scorer: Scorer
) -> str | None:
    faults, stated = [], event.stated_composite
    if (
        stated is not None
        and own.composite is not None
        and scorer.threshold is not None
        and misstates(exact(stated), own.composite, scorer.threshold)
    ):
        faults.append(f"stated an overall of {stated}")
    # An entry that names no planned aspect is still the judge's own word.
    statuses = [*map(status_in, entries_in(event.details))] or [*(judge.aspects or {}).values()]
    if own.verdict == "approved" and (uncovered := too_uncovered_to_approve(statuses)):
        faults.append(f"found {uncovered:,} of {counted(len(statuses), 'aspect')} not covered")
    if not faults:
        return None
    give = own.verdict if own.composite is None else scorer.show(own.composite)
    return f"{judge.name} {listed(faults)}, but its own scores give {give}"


def _describe_verdicts(revision: Revision) -> str:
    raters, sides = _unsettled(revision), []
    for verdict in reversed(VERDICTS):
        names = [rater.name for rater in raters if rater.verdict == verdict]
        if revision.reconciliation and status_of(revision) == verdict:
            names.insert(0, _RECONCILIATION)
        if len(names) > NAMED + 1:
            names[NAMED:] = [f"{len(names) - NAMED:,} others"]
        sides.append(f"{listed(names)} {verdict}")
    return "; ".join(sides)


def _describe_gaps(revision: Revision, final: Assessment | None) -> str:
    assessments = [(rater.name, rater.current) for rater in _unsettled(revision)]
    if final:
        assessments.append((_RECONCILIATION, final))
    if revision.scorer.policy.consensus:
        return "; ".join(_all_given(name, assessments) for name in differences(revision, final))
    gaps = []
    for index, (dimension, scale) in enumerate(revision.scorer.scales.items(), 1):
        given = [
            (category, name, assessment.scores[dimension])
            for name, assessment in assessments
            if (category := codes.category_in(assessment.code, index)) is not None
        ]
        if given:
            low, high = min(given), max(given)
            if revision.scorer.is_gap(scale, low[0], high[0]):
                gaps.append(
                    f"{dimension}: {low[1]} gave {label_text(low[2])}, "
                    f"{high[1]} gave {label_text(high[2])}"
                )
    return "; ".join(gaps)


def _all_given(dimension: str, assessments: list[tuple[str, Assessment]]) -> str:
    first = {
        a.scores[dimension]: name for name, a in reversed(assessments) if dimension in a.scores
    }
    given = [f"{name} gave {label_text(score)}" for score, name in reversed(first.items())]
    return f"{dimension}: {', '.join(given[:NAMED])}"
