"""What the terminal and the pages say about certificates and the decisions they cover."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from verdict_ledger.domain.items.tags import Wanted
from verdict_ledger.domain.judges.certificates import FROM_THE_START, CertificateState
from verdict_ledger.domain.judges.events import Basis, Interval, JudgeCertified, Version
from verdict_ledger.domain.judges.verdicts import Reliance
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Message, at_position, joined, position_text
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.judges.sentences import figure, scope
from verdict_ledger.projections.phrases import Facts, with_model, with_text

if TYPE_CHECKING:
    from verdict_ledger.projections.judges.standing import Certificate, JudgeStanding, Revocation

NO_JUDGES = "No judge has rated anything."
AT_RISK = "A decision is at risk if it rests only on ratings that no certificate covers."


def at_risk(judge: "JudgeStanding") -> str:
    return (
        f"{counted(judge.at_risk, 'decision')} at risk: "
        f"{counted(judge.approvals_at_risk, 'approval')} and "
        f"{counted(judge.rejections_at_risk, 'rejection')}"
    )


def faults_of(judge: "JudgeStanding") -> list[str]:
    """Why a judge fails `judges --check`. Empty if it passes."""
    who, faults = f"{judge.judge} under rubric {judge.rubric}", []
    if judge.certificate != "valid":
        faults.append(f"{who} has no valid certificate.")
    if judge.refuted_by:
        faults.append(f"Round {judge.refuted_by} puts {judge.judge} below its minimums.")
    if judge.at_risk:
        faults.append(f"{who} has {at_risk(judge)}.")
    return faults


def is_certified(certificate: "Certificate") -> str:
    judge = with_model(certificate.judge, certificate.model)
    return f"{judge} is certified under rubric {certificate.rubric}{_only_for(certificate.where)}."


def _only_for(where: Wanted | None) -> str:
    return f", only for items{scope(where)}" if where else ""


def certificate_facts(certificate: "Certificate") -> Facts:
    sample = f", from the round {certificate.round}" if certificate.round else ""
    decided, rated = certificate.strata.decided, certificate.strata.rated
    blind = f"{certificate.blind_ratings:,} of their {certificate.ratings:,} ratings"
    return with_text(
        (
            "Signed",
            f"by {certificate.by} " + at_position(certificate.position) + f": {certificate.reason}",
        ),
        ("Sensitivity", figure(certificate.sensitivity)),
        ("Specificity", figure(certificate.specificity)),
        ("Intervals", f"{certificate.confidence:.0%}"),
        ("Minimums", minimums(certificate.min_sensitivity, certificate.min_specificity)),
        ("Evidence", f"people decided {decided:,} of {rated:,} items{sample}"),
        ("Blind", f"the web app kept {blind} blind"),
        ("Other rounds", listed(certificate.earlier_rounds)),
        ("Other trials", listed(certificate.earlier_trials)),
        (
            "Restored",
            listed([at_position(r.position) + f" by {r.retest}" for r in certificate.restorations]),
        ),
    )


def certificate_notes(certificate: "Certificate") -> list[str]:
    later = (
        f"It is valid once {certificate.judge} rates with the version of trial {certificate.trial}."
    )
    return [
        text
        for text in (
            left_out(certificate.unjudged),
            later * (not certificate.in_force and not certificate.lapse),
        )
        if text
    ]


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


def refuted(position: int, name: str, interval: Interval, minimum: float, sampling: Basis) -> str:
    warning = " They are not known to be a random sample." * (sampling == "convenience")
    return Message(
        f"People's labels now put its {name} at {figure(interval)}, below the minimum of "
        f"{100 * minimum:.10g}% that was certified ",
        at_position(position),
        f".{warning}",
    )


def waiting(event: JudgeCertified) -> str:
    return (
        f"The version of trial {event.trial} is certified, but the judge has yet to rate with it."
    )


def of_other_model(certificate: "Certificate", answering: Version | None) -> str:
    if not answering or certificate.model in (None, answering.model):
        return ""
    return f"The certificate is for {certificate.model}. "


def lapsed(certificate: "Certificate") -> str:
    if not (lapse := certificate.lapse):
        return ""
    parts: list[str] = ["It lapsed " + at_position(lapse.position) + f". {lapse.text}"]
    if certificate.awaits_version:
        parts.append("It is valid again once the certified version answers.")
    if certificate.retest:
        parts.append(retested(certificate.retest, certificate.retest_result))
    if certificate.revoked_because is not None:
        ended = (
            "The reason" if lapse.cause in ("revoked", "withdrawn") else "It then lost all cover"
        )
        parts.append(f"{ended}: {certificate.revoked_because}")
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


def revoked(revocation: "Revocation") -> str:
    judge = f"{revocation.judge} under rubric {revocation.rubric}"
    if not revocation.certificates:
        return f"Every certificate of {judge} was revoked already. Nothing was recorded."
    return f"Revoked {counted(len(revocation.certificates), 'certificate')} of {judge}."


def covered(standing: CertificateState) -> str:
    record, onset = standing.record, standing.uncovered_from
    later = " It lapsed later, for ratings from " + position_text(onset) + "." if onset else ""
    for restoration in standing.restorations[-1:]:
        later = (
            f" The retest {restoration.retest} restored it "
            + at_position(restoration.position)
            + "."
            + later
        )
    signed = "The certificate signed " + at_position(record.position)
    return signed + f" covers this rating, with {error_rates(record.event)}." + later


def uncovered(
    certificates: list[CertificateState], rating: Reliance, tags: Mapping[str, str]
) -> str:
    why = why_uncovered(certificates, rating, tags)
    return "No certificate covers this rating" + (": " + why if why else ".")


def why_uncovered(
    certificates: list[CertificateState], rating: Reliance, tags: Mapping[str, str]
) -> str:
    """Why none of a judge's certificates covers a rating. Empty if it has never had one."""
    for standing in reversed(certificates):
        if standing.is_of(rating, tags) and standing.lasting:
            onset = standing.uncovered_from or FROM_THE_START
            since = "" if onset == FROM_THE_START else ", for ratings from " + position_text(onset)
            reaching = (lapse for lapse in standing.lasting if lapse.onset <= rating.position)
            cause = min(reaching, key=lambda lapse: lapse.position).text
            return "the one for its version has lapsed" + since + f". {cause}"
    if any(standing.version == rating.version for standing in certificates):
        return "its version is certified only for items with other tags."
    return "only another version of this judge was certified." if certificates else ""
