"""The headline of each web page about judges. `sentences` has the details under it."""

from collections.abc import Sequence

from verdict_ledger.domain.text import counted
from verdict_ledger.projections.drift.plain_words import why_lapsed
from verdict_ledger.projections.judges.sentences import share
from verdict_ledger.projections.judges.standing import JudgeStanding
from verdict_ledger.projections.judges.trials import TrialComparison
from verdict_ledger.projections.judges.validation import Estimate, Measured, Validation

# A trial is called better or worse only if its p-value is below this.
_SIGNIFICANCE = 0.05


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


def errors(validation: Validation) -> str:
    sensitivity, specificity = validation.sensitivity.value, validation.specificity.value
    if validation.too_little_data or sensitivity is None or specificity is None:
        return "People have checked too few of its verdicts to say how often it is wrong."
    return (
        f"It rejects {share(1 - sensitivity)} of what people approve, and approves "
        f"{share(1 - specificity)} of what people reject.{_sampling_warning(validation)}"
    )


def rate(estimate: Estimate) -> str:
    judged = (
        "" if estimate.judged is None else f" The judge itself approved {share(estimate.judged)}."
    )
    if estimate.too_little_data or estimate.rate.value is None:
        return f"People have checked too few items to say what share they would approve.{judged}"
    if estimate.basis == "all" and not estimate.undecided:
        return f"People approve {share(estimate.rate.value)} of these items.{judged}"
    corrected = f"People would approve about {share(estimate.rate.value)} of these items."
    return corrected + judged + _sampling_warning(estimate)


def _sampling_warning(measured: Measured) -> str:
    return " That may be far out, as the check was no random sample." * (
        measured.basis == "convenience"
    )


def trial(comparison: TrialComparison) -> str:
    if comparison.judge is None or not comparison.compared:
        return "There is nothing to compare this trial with."
    if not comparison.flips:
        return f"The trial gives the same verdicts as {comparison.judge}."
    better, worse = comparison.tested or (comparison.better, comparison.worse)
    if comparison.p_value is None or comparison.p_value >= _SIGNIFICANCE:
        return f"The trial is not shown to be better or worse than {comparison.judge}."
    how = "more" if better > worse else "less"
    return f"The trial agrees with people {how} often than {comparison.judge} does."
