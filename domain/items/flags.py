"""Which flags a revision should have open, and the events that raise or close them."""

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
# The most raters, aspects or scores that a flag's note lists.
_MOST_NAMED = 20


def review_flags(revision: Revision) -> list[ItemEvent]:
    """The events that raise each flag whose cause is there, and close each whose cause has gone."""
    raters = revision.raters
    too_few = len(raters) < 2 and not (revision.reconciliation or revision.open_flags)
    # A judge may contradict itself, but a person needs someone to differ from.
    if too_few and (not raters or next(iter(raters.values())).kind == "human"):
        return []
    final = reconciled_scores(revision)
    verdicts: set[str | None] = {status_of(revision)} if revision.reconciliation else set()
    inconsistent = False
    for stance, _ in revision.tally.counts(_verdict_and_fault, revision):
        if stance:
            verdicts.add(stance[0])
            inconsistent |= stance[1]
    differ, gap = "approved" in verdicts and "rejected" in verdicts, _has_gap(revision, final)
    aspects = _aspects_in_dispute(revision) if revision.scorer.rules.grades_answers else []
    if not (differ or gap or inconsistent or aspects or revision.open_flags):
        return []

    number, open_flags = revision.number, revision.open_flags
    events: list[ItemEvent] = [
        FlagClosed(revision=number, reason=reason)
        for reason in open_flags
        if (reason == "verdicts_differ" and not differ)
        or (reason == "score_gap" and not gap)
        or (reason == "judge_inconsistent" and not inconsistent)
        or (reason == "aspects_differ" and not aspects)
    ]
    if differ and "verdicts_differ" not in open_flags:
        note = _describe_verdicts(revision)
        events.append(FlagRaised(revision=number, reason="verdicts_differ", note=note))
    if gap and not differ and "score_gap" not in open_flags:
        note = _describe_gaps(revision, final)
        events.append(FlagRaised(revision=number, reason="score_gap", note=note))
    if inconsistent and "judge_inconsistent" not in open_flags:
        note = next(
            filter(None, (_inconsistency(revision, r) for r in _unsettled_raters(revision)))
        )
        events.append(FlagRaised(revision=number, reason="judge_inconsistent", note=note))
    if aspects and "aspects_differ" not in open_flags:
        note = _describe_aspects(revision, aspects)
        events.append(FlagRaised(revision=number, reason="aspects_differ", note=note))
    return events


def doubts(revision: Revision) -> list[FlagReason]:
    """The reasons of the flags that keep an answer from being final.

    These include flags that are due but that an earlier release did not raise. `score_gap` is left
    out, since those scores give the same verdict.
    """
    due = [event.reason for event in review_flags(revision) if isinstance(event, FlagRaised)]
    return [reason for reason in (*revision.open_flags, *due) if reason != "score_gap"]


def _unsettled_raters(revision: Revision) -> list[Rater]:
    """Those who have rated since the last reconciliation. Only their ratings can raise a flag."""
    return [rater for name, rater in revision.raters.items() if name in revision.unsettled]


def _verdict_and_fault(revision: Revision, rater: Rater) -> tuple[Verdict | None, bool] | None:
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


def _aspect_statuses(revision: Revision, rater: Rater) -> tuple[tuple[int, AspectStatus], ...]:
    return (
        tuple(rater.aspects.items()) if rater.aspects and rater.name in revision.unsettled else ()
    )


def _aspects_in_dispute(revision: Revision) -> list[int]:
    return differing(map(itemgetter(0), revision.tally.counts(_aspect_statuses, revision)))


def _describe_aspects(revision: Revision, places: list[int]) -> str:
    """Name aspects by number. This note cannot be erased, so it must not hold their words."""
    raters, parts = _unsettled_raters(revision)[::-1], []
    for place in places[:_MOST_NAMED]:
        first = {r.aspects[place]: r.name for r in raters if r.aspects and place in r.aspects}
        given = ", ".join(f"{name} gave {status}" for status, name in reversed(first.items()))
        parts.append(f"aspect {place + 1}: {given}")
    return "; ".join(
        parts + [f"and {len(places) - _MOST_NAMED:,} more"] * (len(places) > _MOST_NAMED)
    )


def _inconsistency(revision: Revision, judge: Rater) -> str | None:
    """A flag's note on how the judge contradicts its own scores, or None if it does not."""
    event = judge.ratings[-1].event if judge.ratings else None
    if not isinstance(event, JudgeRuled):
        return None
    # A later rubric cannot make a judge contradict itself, so use the one that it was given.
    scorer = revision.versions[event.rubric_version - 1]
    if event.stated_verdict is None and not scorer.rules.grades_answers:
        return None
    assessment = revision.merged(judge.in_effect, scorer)
    if assessment.verdict and event.stated_verdict not in (None, assessment.verdict):
        stated, computed = event.stated_verdict, assessment.verdict
        return f"{judge.name} said {stated}, but its own scores give {computed}"
    return (
        _coverage_inconsistency(judge, event, assessment, scorer)
        if scorer.rules.grades_answers
        else None
    )


def _coverage_inconsistency(
    judge: Rater, event: JudgeRuled, assessment: Assessment, scorer: Scorer
) -> str | None:
    faults, stated = [], event.stated_composite
    if (
        stated is not None
        and assessment.composite is not None
        and scorer.threshold is not None
        and misstates(exact(stated), assessment.composite, scorer.threshold)
    ):
        faults.append(f"stated an overall of {stated}")
    # Count the judge's entries even if they name no aspect of the plan.
    statuses = [*map(status_in, entries_in(event.details))] or [*(judge.aspects or {}).values()]
    if assessment.verdict == "approved" and (uncovered := too_uncovered_to_approve(statuses)):
        faults.append(f"found {uncovered:,} of {counted(len(statuses), 'aspect')} not covered")
    if not faults:
        return None
    computed = (
        assessment.verdict if assessment.composite is None else scorer.show(assessment.composite)
    )
    return f"{judge.name} {listed(faults)}, but its own scores give {computed}"


def _describe_verdicts(revision: Revision) -> str:
    raters, sides = _unsettled_raters(revision), []
    for verdict in reversed(VERDICTS):
        names = [rater.name for rater in raters if rater.verdict == verdict]
        if revision.reconciliation and status_of(revision) == verdict:
            names.insert(0, _RECONCILIATION)
        if len(names) > _MOST_NAMED + 1:
            names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED:,} others"]
        sides.append(f"{listed(names)} {verdict}")
    return "; ".join(sides)


def _describe_gaps(revision: Revision, final: Assessment | None) -> str:
    assessments = [(rater.name, rater.current) for rater in _unsettled_raters(revision)]
    if final:
        assessments.append((_RECONCILIATION, final))
    if revision.scorer.policy.consensus:
        return "; ".join(
            _describe_scores_on(name, assessments) for name in differences(revision, final)
        )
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


def _describe_scores_on(dimension: str, assessments: list[tuple[str, Assessment]]) -> str:
    first = {
        a.scores[dimension]: name for name, a in reversed(assessments) if dimension in a.scores
    }
    given = [f"{name} gave {label_text(score)}" for score, name in reversed(first.items())]
    return f"{dimension}: {', '.join(given[:_MOST_NAMED])}"
