"""Recording or revoking a certificate, and checking it against later labels."""

from dataclasses import dataclass, replace
from functools import partial

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.access.blindness import rated_blind
from verdict_ledger.domain.access.events import USERS_STREAM
from verdict_ledger.domain.agreement.coefficients import Z
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.judges import certifying
from verdict_ledger.domain.judges.accuracy import LATER_Z
from verdict_ledger.domain.judges.certificates import certificates_for
from verdict_ledger.domain.judges.events import CERTIFICATES_STREAM, JudgeCertified
from verdict_ledger.domain.judges.gates import below_minimums, is_audit, resized_to
from verdict_ledger.domain.judges.revoking import certificates_to_revoke, revocations
from verdict_ledger.domain.judges.verdicts import Answer
from verdict_ledger.domain.record import Record
from verdict_ledger.projections.drift.table import read_alerts
from verdict_ledger.projections.judges import certificate_sentences, sentences
from verdict_ledger.projections.judges.cautions import JudgeEvidence, restored
from verdict_ledger.projections.judges.frame import Frame, Framer, strata_of
from verdict_ledger.projections.judges.lapses import present_tracking
from verdict_ledger.projections.judges.standing import (
    Certificate,
    JudgeStanding,
    Revocation,
    certificate_of,
    decisions_at_risk,
)
from verdict_ledger.projections.judges.subject import Subject, judge_in_force, judges_of
from verdict_ledger.projections.judges.validation import Validation, validate
from verdict_ledger.projections.rounds.table import rounds_of

_ANSWERS: tuple[Answer, ...] = ("approved", "rejected", "failed")


@dataclass(frozen=True, slots=True)
class Certifiable:
    """What `certify` would do now.

    - `seen`: A digest of the evidence. Give it to `certify`, which then refuses if the evidence has
      changed.
    - `obstacle`: Why `certify` would be refused, or None.
    - `certificate`: The valid certificate that `certify` would only repeat, or None.
    """

    validation: Validation
    seen: str
    obstacle: str | None = None
    certificate: Certificate | None = None


def preview_certify(
    now: LedgerView, evidence: JudgeEvidence, minimums: dict[str, float | None]
) -> Certifiable:
    """What `certify` would do with this evidence, without recording anything."""
    validation = validate(evidence, minimums)
    try:
        decided = _decide(now, evidence, minimums)
    except Refused as refusal:
        return Certifiable(validation, _evidence_id(validation), refusal.message)
    repeated = decided if isinstance(decided, Certificate) else None
    return Certifiable(validation, _evidence_id(validation), None, repeated)


def certify(
    work: UnitOfWork,
    evidence: JudgeEvidence,
    minimums: dict[str, float | None],
    reason: str,
    seen: str | None = None,
) -> Certificate:
    if isinstance(event := _decide(work.view, evidence, minimums, reason, seen), Certificate):
        return event
    work.append(CERTIFICATES_STREAM, event)
    work.flush()
    return certificate_of(work.view.certificates[-1])


def _decide(
    now: LedgerView,
    evidence: JudgeEvidence,
    minimums: dict[str, float | None],
    reason: str = "",
    seen: str | None = None,
) -> JudgeCertified | Certificate:
    """The event to record, or else the certificate that it would repeat."""
    framer, validation = evidence.framer, validate(evidence, minimums)
    sample = framer.opened if framer.random else None
    cautions = {caution.code: caution.text for caution in validation.cautions}
    certifying.check_seen(_evidence_id(validation), seen)
    certifying.check_not_suspended(validation.judge, now.governance)
    certifying.check_frame(validation.strata, sample.event if sample else None)
    rates, describe = (
        (validation.sensitivity, validation.specificity),
        partial(sentences.gate, measured=validation),
    )
    certifying.check_passes(validation.strata, rates, validation.gates, cautions, describe)
    ratings, blind = _count_blind(now, framer)
    event = JudgeCertified(
        rubric=validation.rubric,
        rater=validation.judge,
        trial=validation.trial,
        version=validation.version,
        where=validation.where or None,
        basis=validation.basis,
        round=validation.round,
        strata=validation.strata,
        sensitivity=validation.sensitivity,
        specificity=validation.specificity,
        min_sensitivity=minimums["sensitivity"],
        min_specificity=minimums["specificity"],
        ratings=ratings,
        blind_ratings=blind,
        earlier_rounds=[
            r.key for r in rounds_of(now.store, validation.rubric) if r.key != validation.round
        ],
        earlier_trials=[
            name
            for name, trial in now.trials.items()
            if trial.event.definition.name == validation.rubric and name != validation.trial
        ],
        reason=reason,
        unjudged=validation.unjudged or None,
        confidence=validation.confidence if evidence.later_sample else None,
        follows_version=True,
    )
    history = certifying.JudgeHistory(
        rubric=now.versions(validation.rubric)[-1],
        alerts=read_alerts(now.store, validation.rubric),
        in_force=judges_of(now.store, validation.rubric).get(validation.judge),
        certificates=now.certificates,
        sample=sample,
        cautions=cautions,
        has_verdict_before=framer.has_verdict_before,
        is_still_moved=lambda standing: present_tracking(now.current, standing).is_still_moved,
    )
    repeated = certifying.decide(event, history)
    return certificate_of(repeated) if repeated else event


def revoke(work: UnitOfWork, rubric: str, judge: str | None, reason: str) -> Revocation:
    work.view.check_rubric(rubric)
    certificates = certificates_to_revoke(work.view.certificates, rubric, judge)
    events, name = revocations(certificates, "revoked", reason), certificates[0].record.event.rater
    for event in events:
        work.append(CERTIFICATES_STREAM, event)
    work.flush()
    at_risk = decisions_at_risk(work.view.store, rubric, work.view.certificates)[name]
    return Revocation(rubric, name, [event.certificate for event in events], len(at_risk))


def with_cautions(now: LedgerView, judge: JudgeStanding) -> JudgeStanding:
    """The judge's standing, with cautions from restorations and from people's later labels."""
    certificates = certificates_for(now.certificates, judge.rubric, judge.judge)
    cautions, refuted_by = [], None
    if certificates and judge.certificate != "valid":
        refuted_by = next((lapse.round for lapse in certificates[-1].lasting if lapse.round), None)
    # Of several certificates for the same tags, only the latest is checked.
    for standing in {str(s.record.event.where): s for s in certificates if s.is_valid}.values():
        record, subject = standing.record, judge_in_force(now.store, judge.rubric, judge.judge)
        if standing.unchecked:
            cautions.append(restored(judge.judge, standing.unchecked))
        audit = _latest_audit(now, subject, record)
        if audit and (below := _refutations(record, audit[1], LATER_Z)):
            refuted_by = audit[0]
            cautions += [f"In round {refuted_by}: " + sentence for sentence in below]
            continue
        for name in dict.fromkeys([record.event.round, None]):
            if below := _refutations(record, _frame(now, subject, record.event, name), Z):
                cautions += below
                break
    return replace(judge, cautions=cautions, refuted_by=refuted_by)


def _frame(now: LedgerView, subject: Subject, event: JudgeCertified, round: str | None) -> Frame:
    opened = now.round(round)[0] if round else None
    return Framer(now.store, now.items, subject, opened, event.where or {}).count()


def _latest_audit(
    now: LedgerView, subject: Subject, certified: Record[JudgeCertified]
) -> tuple[str, Frame] | None:
    """The last random round since the certificate of which people have rated enough."""
    for row in reversed(rounds_of(now.store, subject.rubric)):
        if row.random and row.position > certified.position:
            frame = _frame(now, subject, certified.event, row.key)
            if is_audit(strata_of(frame.whole), frame.basis):
                return row.key, frame
    return None


def _refutations(certified: Record[JudgeCertified], frame: Frame, z: float) -> list[str]:
    minimums = certified.event.min_sensitivity, certified.event.min_specificity
    strata = strata_of(frame.whole)
    if frame.basis == "convenience":
        strata = resized_to(strata, certified.event.strata)
    below = below_minimums(minimums, strata, frame.basis, z)
    return [
        certificate_sentences.refuted(certified.position, *figure, frame.basis) for figure in below
    ]


def _evidence_id(validation: Validation) -> str:
    return certifying.evidence_id(validation.version, validation.strata, validation.basis)


def _count_blind(now: LedgerView, framer: Framer) -> tuple[int, int]:
    """How many first ratings people gave on the frame's items, and how many were blind."""
    users = now.log.streams([USERS_STREAM])
    streams = [stream for answer in _ANSWERS for stream in framer.streams(answer)]
    blind = [
        rated_blind(rater.ratings[0], item.history, users)
        for item in now.items(streams)
        for rater in framer.revision_of(item).raters.values()
        if rater.kind == "human"
    ]
    return len(blind), sum(blind)
