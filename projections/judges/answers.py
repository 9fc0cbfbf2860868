"""The sentence that opens each of the judges' pages. `sentences` has the figures behind it."""

from collections.abc import Sequence

from verdict_ledger.domain.text import counted
from verdict_ledger.projections.drift.plain_words import why_lapsed
from verdict_ledger.projections.judges.sentences import share
from verdict_ledger.projections.judges.standing import JudgeStanding
from verdict_ledger.projections.judges.trials import TrialComparison
from verdict_ledger.projections.judges.validation import Estimate, Measured, Validation

# A trial is called better or worse only if its test is below this.
_CONVINCING = 0.05


def trust(judges: Sequence[JudgeStanding]) -> str:
    states = [judge.certificate for judge in judges]
    if lapsed := states.count("lapsed"):
        whose = "its certificate" if lapsed == 1 else "their certificates"
        return f"{counted(lapsed, 'judge')} {_has(lapsed)} lost {whose}."
    if unchecked := states.count("none"):
        return f"{counted(unchecked, 'judge')} {_has(unchecked)} no certificate yet."
    if any(judge.cautions or judge.suspended for judge in judges):
        return "Every judge is certified, but see the warnings below."
    return "Every judge is certified."


def _has(count: int) -> str:
    return "has" if count == 1 else "have"


def cause_of_lapse(judge: JudgeStanding) -> str:
    return why_lapsed(lapse.cause) if (lapse := judge.last_lapse) else ""


def errors(found: Validation) -> str:
    finds, clears = found.sensitivity.value, found.specificity.value
    if found.too_little_data or finds is None or clears is None:
        return "People have checked too few of its verdicts to say how often it is wrong."
    return (
        f"It rejects {share(1 - finds)} of what people approve, and approves "
        f"{share(1 - clears)} of what people reject.{_rough(found)}"
    )


def rate(found: Estimate) -> str:
    own = "" if found.judged is None else f" The judge itself approved {share(found.judged)}."
    if found.too_little_data or found.rate.value is None:
        return f"People have checked too few items to say what share they would approve.{own}"
    if found.basis == "all" and not found.undecided:
        return f"People approve {share(found.rate.value)} of these items.{own}"
    estimate = f"People would approve about {share(found.rate.value)} of these items."
    return estimate + own + _rough(found)


def _rough(found: Measured) -> str:
    return " That may be far out, as the check was no random sample." * (
        found.basis == "convenience"
    )


def trial(found: TrialComparison) -> str:
    if found.judge is None or not found.compared:
        return "There is nothing to compare this trial with."
    if not found.flips:
        return f"The trial gives the same verdicts as {found.judge}."
    better, worse = found.tested or (found.better, found.worse)
    if found.p_value is None or found.p_value >= _CONVINCING:
        return f"The trial is not shown to be better or worse than {found.judge}."
    how = "more" if better > worse else "less"
    return f"The trial agrees with people {how} often than {found.judge} does."
