"""Which flags a revision should have open, and the events that bring it there."""

from itertools import chain
from operator import itemgetter

from verdict_ledger.domain.items.events import FlagClosed, FlagRaised, ItemEvent, JudgeRuled
from verdict_ledger.domain.items.state import Rater, Revision
from verdict_ledger.domain.items.status import differences, reconciled_scores, status_of
from verdict_ledger.domain.rubrics import codes
from verdict_ledger.domain.rubrics.model import Verdict, label_text
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Assessment
from verdict_ledger.domain.text import listed

_RECONCILIATION = "the reconciliation"
# How many raters on each side a flag's note names.
NAMED = 20


def review_flags(revision: Revision) -> list[ItemEvent]:
    lone = len(revision.raters) == 1 and not (revision.reconciliation or revision.open_flags)
    if lone and next(iter(revision.raters.values())).kind == "human":
        return []
    final = None
    verdicts: set[str | None] = set()
    if revision.reconciliation:
        final = reconciled_scores(revision)
        verdicts.add(status_of(revision))
    inconsistent = False
    for stance, _ in revision.tally.counts(_stance, revision):
        if stance:
            verdicts.add(stance[0])
            inconsistent |= stance[1]
    differ, gap = "approved" in verdicts and "rejected" in verdicts, _has_gap(revision, final)
    if not (differ or gap or inconsistent or revision.open_flags):
        return []

    number, already = revision.number, revision.open_flags
    events: list[ItemEvent] = [
        FlagClosed(revision=number, reason=reason)
        for reason in already
        if (reason == "verdicts_differ" and not differ)
        or (reason == "score_gap" and not gap)
        or (reason == "judge_inconsistent" and not inconsistent)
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
    return events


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


def _inconsistency(revision: Revision, judge: Rater) -> str | None:
    event = judge.ratings[-1].event if judge.ratings else None
    if not isinstance(event, JudgeRuled) or event.stated_verdict is None:
        return None
    # A later rubric cannot make a judge contradict itself, so use the one that it was given.
    computed = revision.merged(judge.in_effect, revision.versions[event.rubric_version - 1]).verdict
    if computed in (None, event.stated_verdict):
        return None
    return f"{judge.name} said {event.stated_verdict}, but its own scores give {computed}"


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
