"""What the terminal and the pages say about validation, trials and certificates, as plain text."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from verdict_ledger.domain.items.tags import Wanted, each_wanted
from verdict_ledger.domain.judges.certificates import FROM_THE_START, Standing
from verdict_ledger.domain.judges.events import Basis, Interval, JudgeCertified, Stratum, Version
from verdict_ledger.domain.judges.gates import Gate, Obstacle
from verdict_ledger.domain.judges.verdicts import Reliance
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Message, at_position, joined, position_text
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.judges.trials import TrialComparison
from verdict_ledger.projections.judges.validation import Estimate, GroupRate, Measured
from verdict_ledger.projections.phrases import Facts, with_model, with_text

if TYPE_CHECKING:
    from verdict_ledger.projections.judges.standing import Certificate, JudgeStanding, Revocation

NO_JUDGES = "No judge has rated anything."
NO_TRIALS = "No trial has been run."
AT_RISK = "A decision is at risk if it rests only on ratings that no certificate covers."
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
    """A share is never rounded to 0% or 100%."""
    if value is None:
        return "-"
    if 1e-12 < value < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= value < 1 - 1e-12 else f"{value:z.1%}"


def figure(found: Interval, *, too_little: bool = False) -> str:
    bounds = f"{share(found.low)} to {share(found.high)}"
    return f"{TOO_LITTLE if too_little or found.value is None else share(found.value)} ({bounds})"


def points(found: Interval | None, *, too_little: bool = False) -> str:
    if found is None:
        return ""
    value = TOO_LITTLE if too_little or found.value is None else f"{100 * found.value:+z.1f}"
    return f"{value} ({100 * found.low:+z.1f} to {100 * found.high:+z.1f})"


def scope(where: Wanted | None) -> str:
    return f" with {listed(each_wanted(where))}" if where else ""


def subject(found: Measured) -> str:
    who = f"Trial {found.trial}" if found.trial else found.judge
    return f"{with_model(who, found.model)} under rubric {found.rubric}"


def basis(found: Measured) -> str:
    return f"{found.basis}: {checked(found)}"


def checked(found: Measured) -> str:
    """Which items people rated, as a clause."""
    frame = counted(found.frame, "item") + scope(found.where)
    told: dict[Basis, str] = {
        "all": f"people rated every item that this version gave a verdict on, out of {frame}",
        "random": f"the round {found.round} gave people {found.items:,} of {frame}",
        "convenience": f"people were given {found.items:,} of {frame}",
    }
    return told[found.basis]


def brackets(found: Measured) -> str:
    later = ", since this version has had an earlier sample" * (found.confidence > 0.95)
    return f"The brackets hold {found.confidence:.0%} intervals{later}."


def at_risk(judge: "JudgeStanding") -> str:
    return (
        f"{counted(judge.at_risk, 'decision')} at risk: "
        f"{counted(judge.approvals_at_risk, 'approval')} and "
        f"{counted(judge.rejections_at_risk, 'rejection')}"
    )


def faults_of(judge: "JudgeStanding") -> list[str]:
    """Why it fails a build's check, if it does."""
    who, faults = f"{judge.judge} under rubric {judge.rubric}", []
    if judge.certificate != "valid":
        faults.append(f"{who} has no valid certificate.")
    if judge.refuted_by:
        faults.append(f"Round {judge.refuted_by} puts {judge.judge} below its minimums.")
    if judge.at_risk:
        faults.append(f"{who} has {at_risk(judge)}.")
    return faults


def strata(found: Measured) -> list[tuple[str, Stratum]]:
    return [
        (name + " or withdrew" * bool(name == "failed" and found.withdrawn), stratum)
        for name, stratum in found.strata
        if stratum.items or name != "failed"
    ]


def difference(found: Estimate, group: GroupRate) -> str:
    thin = any(g.too_little_data for g in found.groups if g.group in (found.against, group.group))
    return points(group.difference, too_little=thin)


def is_certified(found: "Certificate") -> str:
    judge = with_model(found.judge, found.model)
    return f"{judge} is certified under rubric {found.rubric}{_only_for(found.where)}."


def _only_for(where: Wanted | None) -> str:
    return f", only for items{scope(where)}" if where else ""


def certificate_facts(found: "Certificate") -> Facts:
    sample = f", from the round {found.round}" if found.round else ""
    decided, rated = found.strata.decided, found.strata.rated
    blind = f"{found.blind_ratings:,} of their {found.ratings:,} ratings"
    return with_text(
        ("Signed", f"by {found.by} " + at_position(found.position) + f": {found.reason}"),
        ("Sensitivity", figure(found.sensitivity)),
        ("Specificity", figure(found.specificity)),
        ("Intervals", f"{found.confidence:.0%}"),
        ("Minimums", minimums(found.min_sensitivity, found.min_specificity)),
        ("Evidence", f"people decided {decided:,} of {rated:,} items{sample}"),
        ("Blind", f"the web app kept {blind} blind"),
        ("Other rounds", listed(found.earlier_rounds)),
        ("Other trials", listed(found.earlier_trials)),
        (
            "Restored",
            listed([at_position(r.position) + f" by {r.retest}" for r in found.restorations]),
        ),
    )


def certificate_notes(found: "Certificate") -> list[str]:
    later = f"It is valid once {found.judge} rates with the version of trial {found.trial}."
    return [
        text
        for text in (left_out(found.unjudged), later * (not found.in_force and not found.lapse))
        if text
    ]


def obstacle(name: Obstacle, covered: str = "") -> str:
    return _OBSTACLES[name].format(covered=covered)


def gate(found: Gate, on: Measured) -> str:
    name = "The judged rate" if found.figure == "judged" else found.figure.capitalize()
    least = f"{100 * found.minimum:.10g}%"
    if found.result == "passed":
        return f"{name} passes: its lower bound is at least {least}."
    if found.result == "failed":
        return f"{name} fails: its upper bound is below {least}."
    unsettled = f"{name} is not shown to be at least {least}"
    if found.obstacle:
        covered = f"those that round {on.round} was drawn from"
        if on.basis != "random":
            covered = "those that the judge has rated"
        return f"{unsettled}, since {obstacle(found.obstacle, covered)}."
    text = f"{unsettled}: {TOO_LITTLE}."
    if found.figure == "judged":
        return f"{text} It needs verdicts on more items."
    if found.more_labels is None:
        return f"{text} The labels so far cannot say how many more would settle it."
    text += f" At these rates, about {counted(found.more_labels, 'more label')} would settle it."
    if on.basis == "random" and found.more_labels > on.undecided:
        size = on.strata.decided + found.more_labels
        return f"{text} A round cannot grow, so that takes a new sample of {size:,}."
    return text


def error_rates(event: JudgeCertified) -> str:
    return f"sensitivity {figure(event.sensitivity)} and specificity {figure(event.specificity)}"


def minimums(sensitivity: float | None, specificity: float | None) -> str:
    given = {"sensitivity": sensitivity, "specificity": specificity}
    parts = [f"{name} {100 * least:.10g}%" for name, least in given.items() if least is not None]
    return listed(parts) or "none was set"


def certified(record: Record[JudgeCertified]) -> str:
    event = record.event
    unchecked = " No minimum was set." * (event.min_sensitivity is event.min_specificity is None)
    figures = f"{error_rates(event)}.{unchecked} {left_out(event.unjudged)}".rstrip()
    signed = f"{record.by} certified it " + at_position(record.position)
    return signed + f"{_only_for(event.where)}: {figures}"


def left_out(unjudged: int | None) -> str:
    if not unjudged:
        return ""
    return f"Its evidence leaves out {counted(unjudged, 'item')} that this version had not rated."


def refuted(position: int, name: str, now: Interval, minimum: float, on: Basis) -> str:
    chance = " They are not known to be a random sample." * (on == "convenience")
    return Message(
        f"People's labels now put its {name} at {figure(now)}, below the minimum of "
        f"{100 * minimum:.10g}% that was certified ",
        at_position(position),
        f".{chance}",
    )


def waiting(event: JudgeCertified) -> str:
    return (
        f"The version of trial {event.trial} is certified, but the judge has yet to rate with it."
    )


def of_other_model(found: "Certificate", answering: Version | None) -> str:
    if not answering or found.model in (None, answering.model):
        return ""
    return f"The certificate is for {found.model}. "


def lapsed(found: "Certificate") -> str:
    if not (lapse := found.lapse):
        return ""
    parts: list[str] = ["It lapsed " + at_position(lapse.position) + f". {lapse.text}"]
    if found.awaits_version:
        parts.append("It is valid again once the certified version answers.")
    if found.retest:
        parts.append(retested(found.retest, found.retest_result))
    if found.revoked_because is not None:
        ended = (
            "The reason" if lapse.cause in ("revoked", "withdrawn") else "It then lost all cover"
        )
        parts.append(f"{ended}: {found.revoked_because}")
    return joined(" ", parts)


def retested(retest: str, result: str | None) -> str:
    if result == "changed":
        return f"The retest {retest} found that the judge changed, so the lapse is final."
    if result == "unchanged":
        return f"The retest {retest} found the judge unchanged, so its certificate is restored."
    return f"The retest {retest} ended with no result, so the lapse stands."


def uncertified(judge: str, model: str) -> str:
    return (
        f"No certificate holds for {with_model(judge, model)}, so its new answers are uncovered "
        "too. Ask a certified model instead, or have people check a random sample of these "
        "answers and certify it, which takes no further calls."
    )


def revoked(found: "Revocation") -> str:
    judge = f"{found.judge} under rubric {found.rubric}"
    if not found.certificates:
        return f"Every certificate of {judge} was revoked already. Nothing was recorded."
    return f"Revoked {counted(len(found.certificates), 'certificate')} of {judge}."


def covered(standing: Standing) -> str:
    record, onset = standing.record, standing.uncovered_from
    later = " It lapsed later, for ratings from " + position_text(onset) + "." if onset else ""
    for one in standing.restorations[-1:]:
        later = f" The retest {one.retest} restored it " + at_position(one.position) + "." + later
    signed = "The certificate signed " + at_position(record.position)
    return signed + f" covers this rating, with {error_rates(record.event)}." + later


def uncovered(theirs: list[Standing], rating: Reliance, tags: Mapping[str, str]) -> str:
    why = why_uncovered(theirs, rating, tags)
    return "No certificate covers this rating" + (": " + why if why else ".")


def why_uncovered(theirs: list[Standing], rating: Reliance, tags: Mapping[str, str]) -> str:
    """Empty if the judge has never been certified."""
    for standing in reversed(theirs):
        if standing.is_of(rating, tags) and standing.lasting:
            onset = standing.uncovered_from or FROM_THE_START
            since = "" if onset == FROM_THE_START else ", for ratings from " + position_text(onset)
            reaching = (lapse for lapse in standing.lasting if lapse.onset <= rating.position)
            cause = min(reaching, key=lambda lapse: lapse.position).text
            return "the one for its version has lapsed" + since + f". {cause}"
    if any(standing.version == rating.version for standing in theirs):
        return "its version is certified only for items with other tags."
    return "only another version of this judge was certified." if theirs else ""


def trial_facts(found: TrialComparison) -> Facts:
    failed = f", and {found.failures:,} failed" * bool(found.failures)
    return with_text(
        ("Model", found.model),
        ("Its rubric", "; ".join(found.changes)),
        ("Verdicts", f"{found.items:,}{failed}"),
    )


def comparison(found: TrialComparison) -> str:
    if found.judge is None:
        return "There is no one judge in force to compare it with."
    if not found.compared:
        return f"It shares no item with {found.judge}."
    return (
        f"Of {counted(found.compared, 'item')} that {found.judge} rated too, it gives another "
        f"verdict on {len(found.flips):,}."
    )


def against_people(found: TrialComparison) -> str:
    if not (decided := found.better + found.worse):
        return "People have decided none of those, so nothing shows which is better."
    counts = (
        f"People have decided {decided:,} of those: the trial is better on {found.better:,} and "
        f"worse on {found.worse:,}."
    )
    if found.p_value is None:
        return (
            f"{counts} There is no test, since people have not rated all of the items or all of a "
            "simple random round. These counts may favour either judge."
        )
    on = ""
    if found.tested:
        better, worse = found.tested
        on = f" on the round {found.round} alone, where that is {better:,} and {worse:,},"
    return f"{counts} McNemar's exact test{on} gives p = {found.p_value:.2g}."
