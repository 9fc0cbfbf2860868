"""What the terminal and the pages say about validation and trials, as plain text."""

from verdict_ledger.domain.items.tags import Wanted, each_wanted
from verdict_ledger.domain.judges.events import Basis, Interval, Stratum
from verdict_ledger.domain.judges.gates import Gate, Obstacle
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.judges.trials import TrialComparison
from verdict_ledger.projections.judges.validation import Estimate, GroupRate, Measured
from verdict_ledger.projections.phrases import Facts, with_model, with_text

NO_TRIALS = "No trial has been run."
UNDECIDED = "tied or unfinished"
JUDGED = "the share that the judge approved"
RATE = "the share that people would approve"
TOO_LITTLE = "too little data"
MISTAKES = {
    "missed": "People approved these, and the judge rejected them.",
    "wrongly_approved": "People rejected these, and the judge approved them.",
}
MEANINGS = {
    "sensitivity": "of what people approve, the share that the judge approves",
    "specificity": "of what people reject, the share that the judge rejects",
}
_OBSTACLES: dict[Obstacle, str] = {
    "convenience": "no gate passes on a convenience sample",
    "beyond": "the chosen items go beyond {covered}",
    "moved": "the judge approves another share of the chosen items beyond {covered}",
    "outdated": "the rubric's words or rule have changed since the judge rated",
    "changed": "people's labels may be about earlier answers",
    "versions": "different versions of the judge gave the verdicts",
    "unpaired": "inputs that the new system lacks, or that have another query, count against it",
    "uncertified": "no valid certificate covers all of the judge's verdicts",
}


def share(value: float | None) -> str:
    """A share as a percentage. One that is near 0% or 100% is never rounded to it."""
    if value is None:
        return "-"
    if 1e-12 < value < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= value < 1 - 1e-12 else f"{value:z.1%}"


def figure(interval: Interval, *, too_little: bool = False) -> str:
    bounds = f"{share(interval.low)} to {share(interval.high)}"
    value = TOO_LITTLE if too_little or interval.value is None else share(interval.value)
    return f"{value} ({bounds})"


def points(interval: Interval | None, *, too_little: bool = False) -> str:
    """A difference and its interval, in percentage points."""
    if interval is None:
        return ""
    value = TOO_LITTLE if too_little or interval.value is None else f"{100 * interval.value:+z.1f}"
    return f"{value} ({100 * interval.low:+z.1f} to {100 * interval.high:+z.1f})"


def scope(where: Wanted | None) -> str:
    return f" with {listed(each_wanted(where))}" if where else ""


def subject(measured: Measured) -> str:
    who = f"Trial {measured.trial}" if measured.trial else measured.judge
    return f"{with_model(who, measured.model)} under rubric {measured.rubric}"


def basis(measured: Measured) -> str:
    return f"{measured.basis}: {checked(measured)}"


def checked(measured: Measured) -> str:
    """Which items people rated, as a clause."""
    frame = counted(measured.frame, "item") + scope(measured.where)
    clauses: dict[Basis, str] = {
        "all": f"people rated every item that this version gave a verdict on, out of {frame}",
        "random": f"the round {measured.round} gave people {measured.items:,} of {frame}",
        "convenience": f"people were given {measured.items:,} of {frame}",
    }
    return clauses[measured.basis]


def brackets(measured: Measured) -> str:
    later = ", since this version has had an earlier sample" * (measured.confidence > 0.95)
    return f"The brackets hold {measured.confidence:.0%} intervals{later}."


def strata(measured: Measured) -> list[tuple[str, Stratum]]:
    return [
        (name + " or withdrew" * bool(name == "failed" and measured.withdrawn), stratum)
        for name, stratum in measured.strata
        if stratum.items or name != "failed"
    ]


def difference(estimate: Estimate, group: GroupRate) -> str:
    too_little = any(
        g.too_little_data for g in estimate.groups if g.group in (estimate.against, group.group)
    )
    return points(group.difference, too_little=too_little)


def obstacle(name: Obstacle, covered: str = "") -> str:
    return _OBSTACLES[name].format(covered=covered)


def gate(check: Gate, measured: Measured) -> str:
    name = "The judged rate" if check.figure == "judged" else check.figure.capitalize()
    minimum = f"{100 * check.minimum:.10g}%"
    if check.result == "passed":
        return f"{name} passes: its lower bound is at least {minimum}."
    if check.result == "failed":
        return f"{name} fails: its upper bound is below {minimum}."
    unsettled = f"{name} is not shown to be at least {minimum}"
    if check.obstacle:
        covered = f"those that round {measured.round} was drawn from"
        if measured.basis != "random":
            covered = "those that the judge has rated"
        return f"{unsettled}, since {obstacle(check.obstacle, covered)}."
    text = f"{unsettled}: {TOO_LITTLE}."
    if check.figure == "judged":
        return f"{text} It needs verdicts on more items."
    if check.more_labels is None:
        return f"{text} The labels so far cannot say how many more would settle it."
    text += f" At these rates, about {counted(check.more_labels, 'more label')} would settle it."
    if measured.basis == "random" and check.more_labels > measured.undecided:
        size = measured.strata.decided + check.more_labels
        return f"{text} A round cannot grow, so that takes a new sample of {size:,}."
    return text


def trial_facts(trial: TrialComparison) -> Facts:
    failed = f", and {trial.failures:,} failed" * bool(trial.failures)
    return with_text(
        ("Model", trial.model),
        ("Its rubric", "; ".join(trial.changes)),
        ("Verdicts", f"{trial.items:,}{failed}"),
    )


def comparison(trial: TrialComparison) -> str:
    if trial.judge is None:
        return "There is no one judge in force to compare it with."
    if not trial.compared:
        return f"It shares no item with {trial.judge}."
    return (
        f"Of {counted(trial.compared, 'item')} that {trial.judge} rated too, it gives another "
        f"verdict on {len(trial.flips):,}."
    )


def against_people(trial: TrialComparison) -> str:
    if not (decided := trial.better + trial.worse):
        return "People have decided none of those, so nothing shows which is better."
    counts = (
        f"People have decided {decided:,} of those: the trial is better on {trial.better:,} and "
        f"worse on {trial.worse:,}."
    )
    if trial.p_value is None:
        return (
            f"{counts} There is no test, since people have not rated all of the items or all of a "
            "simple random round. These counts may favour either judge."
        )
    in_round = ""
    if trial.tested:
        better, worse = trial.tested
        in_round = f" on the round {trial.round} alone, where that is {better:,} and {worse:,},"
    return f"{counts} McNemar's exact test{in_round} gives p = {trial.p_value:.2g}."
