"""Which flags a revision should have open, and the events that bring it there."""

from collections.abc import Collection

from verdict_ledger.domain.item import Rater, Revision
from verdict_ledger.domain.item_events import FlagClosed, FlagRaised, ItemEvent, JudgeRuled
from verdict_ledger.domain.rubric import label_text
from verdict_ledger.domain.scoring import FIRST_CODE, NO_CODE, VERDICTS, Assessment
from verdict_ledger.domain.standing import reconciled_scores, status_of
from verdict_ledger.domain.text import listed

_RECONCILIATION = "the reconciliation"


def review_flags(revision: Revision) -> list[ItemEvent]:
    raters: Collection[Rater] = revision.raters.values()
    final = None
    verdicts: set[str | None] = set()
    if revision.reconciliation:
        # It has settled all that was said before it, so only later ratings can reopen anything.
        raters = [rater for rater in raters if rater.position > revision.reconciliation.position]
        final = reconciled_scores(revision)
        verdicts.add(status_of(revision))
    given, clashes = (final.given, final.clashes) if final else (0, 0)
    inconsistent = None
    for rater in raters:
        verdicts.add(rater.verdict)
        given |= rater.current.given
        clashes |= rater.current.clashes
        if rater.kind == "judge":
            inconsistent = inconsistent or _inconsistency(revision, rater)
    differ = "approved" in verdicts and "rejected" in verdicts
    gap = given & clashes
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
        note = _describe_verdicts(revision, raters)
        events.append(FlagRaised(revision=number, reason="verdicts_differ", note=note))
    if gap and not differ and "score_gap" not in already:
        note = _describe_gaps(revision, raters, final)
        events.append(FlagRaised(revision=number, reason="score_gap", note=note))
    if inconsistent and "judge_inconsistent" not in already:
        events.append(FlagRaised(revision=number, reason="judge_inconsistent", note=inconsistent))
    return events


def _inconsistency(revision: Revision, judge: Rater) -> str | None:
    event = judge.ratings[-1].event if judge.ratings else None
    if not isinstance(event, JudgeRuled) or event.stated_verdict is None:
        return None
    # A later rubric cannot make a judge contradict itself, so use the one that it was given.
    computed = revision.merged(judge.ratings, revision.versions[event.rubric_version - 1]).verdict
    if computed in (None, event.stated_verdict):
        return None
    return f"{judge.name} said {event.stated_verdict}, but its own scores give {computed}"


def _describe_verdicts(revision: Revision, raters: Collection[Rater]) -> str:
    sides = []
    for verdict in reversed(VERDICTS):
        names = [rater.name for rater in raters if rater.verdict == verdict]
        if revision.reconciliation and status_of(revision) == verdict:
            names.insert(0, _RECONCILIATION)
        sides.append(f"{listed(names)} {verdict}")
    return "; ".join(sides)


def _describe_gaps(revision: Revision, raters: Collection[Rater], final: Assessment | None) -> str:
    voices = [(rater.name, rater.current) for rater in raters]
    if final:
        voices.append((_RECONCILIATION, final))
    gaps = []
    for index, (dimension, scale) in enumerate(revision.scorer.scales.items(), 1):
        given = [
            (ord(code) - FIRST_CODE, name, assessment.scores[dimension])
            for name, assessment in voices
            if (code := assessment.code[index]) != NO_CODE
        ]
        if given:
            low, high = min(given), max(given)
            if revision.scorer.is_gap(scale, low[0], high[0]):
                gaps.append(
                    f"{dimension}: {low[1]} gave {label_text(low[2])}, "
                    f"{high[1]} gave {label_text(high[2])}"
                )
    return "; ".join(gaps)
