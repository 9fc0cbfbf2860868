"""Recording a certificate, and looking at it again."""

from dataclasses import dataclass, replace

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.access.blindness import rated_blind
from verdict_ledger.domain.access.events import USERS_STREAM
from verdict_ledger.domain.agreement.coefficients import Z
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.judges import accuracy, certifying
from verdict_ledger.domain.judges.accuracy import LATER_Z
from verdict_ledger.domain.judges.events import CERTIFICATES_STREAM, JudgeCertified
from verdict_ledger.domain.judges.gates import NotCertified, too_little
from verdict_ledger.domain.judges.verdicts import Answer
from verdict_ledger.domain.remedies import Message
from verdict_ledger.projections.drift.table import read_alerts
from verdict_ledger.projections.judges import sentences
from verdict_ledger.projections.judges.frame import Frame, Framer, strata_of
from verdict_ledger.projections.judges.standing import Certificate, JudgeStanding, certificate_of
from verdict_ledger.projections.judges.subject import Subject, judge_in_force, judges_of
from verdict_ledger.projections.judges.validation import Validation
from verdict_ledger.projections.rounds.table import rounds_of
from verdict_ledger.services.validation.evidence import Evidence

_ANSWERS: tuple[Answer, ...] = ("approved", "rejected", "failed")
_TOO_WEAK = ("too_little_data", "unsampled", "convenience")


@dataclass(frozen=True, slots=True)
class Certifiable:
    validation: Validation
    # For `certify`, which then refuses if the evidence is no longer this.
    seen: str
    # Why it would be refused, or else the certificate that it would only repeat.
    obstacle: str | None = None
    certificate: Certificate | None = None


def foresee(now: LedgerView, evidence: Evidence, minimums: dict[str, float | None]) -> Certifiable:
    found = evidence.validation(minimums)
    try:
        decided = _decide(now, evidence, minimums)
    except Refused as refusal:
        return Certifiable(found, _evidence_id(found), refusal.message)
    repeated = decided if isinstance(decided, Certificate) else None
    return Certifiable(found, _evidence_id(found), None, repeated)


def certify(
    work: UnitOfWork,
    evidence: Evidence,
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
    evidence: Evidence,
    minimums: dict[str, float | None],
    reason: str = "",
    seen: str | None = None,
) -> JudgeCertified | Certificate:
    """The event to record, or else the certificate that it would repeat."""
    framer, opened = evidence.framer, evidence.opened
    found = evidence.validation(minimums)
    certifying.check_seen(_evidence_id(found), seen)
    certifying.check_not_suspended(found.judge, now.governance)
    if found.strata.rated:
        certifying.check_frame(found.strata, framer.round if framer.random else None)
    _check_passes(found)
    ratings, blind = _count_blind(now, framer)
    event = JudgeCertified(
        rubric=found.rubric,
        rater=found.judge,
        trial=found.trial,
        version=found.version,
        where=found.where or None,
        basis=found.basis,
        round=found.round,
        strata=found.strata,
        sensitivity=found.sensitivity,
        specificity=found.specificity,
        min_sensitivity=minimums["sensitivity"],
        min_specificity=minimums["specificity"],
        ratings=ratings,
        blind_ratings=blind,
        earlier_rounds=[r.key for r in rounds_of(now.store, found.rubric) if r.key != found.round],
        earlier_trials=[
            name
            for name, trial in now.trials.items()
            if trial.event.definition.name == found.rubric and name != found.trial
        ],
        reason=reason,
        unjudged=found.unjudged or None,
        confidence=found.confidence if evidence.setting.later_sample else None,
    )
    if standing := certifying.repeats(event, now.certificates):
        return certificate_of(standing)
    # A trial's version is mostly yet to come, and then nothing that the judge did tells against it.
    if judges_of(now.store, found.rubric).get(found.judge) == found.version:
        alerts = read_alerts(now.store, found.rubric)
        certifying.check_in_force(event, now.versions(found.rubric)[-1], alerts)
        certifying.check_after_onset(event, alerts, now.certificates, framer.has_verdict_before)
    if opened and framer.random:
        certifying.check_not_lapsed_since(event, opened, now.certificates)
    for caution in found.cautions:
        if caution.code == "moved":
            raise Refused(caution.text + certifying.DRAW_ANEW)
    return event


def with_refutations(now: LedgerView, judge: JudgeStanding) -> JudgeStanding:
    """What people's later labels say against its certificates.

    Only a random round fails the check, since other labels may have been chosen for being errors.
    """
    cautions, refuted_by = [], None
    for one in {str(c.where): c for c in judge.certificates if c.in_force and not c.lapse}.values():
        subject = judge_in_force(now.store, one.rubric, one.judge)
        audit = _latest_audit(now, subject, one)
        if audit and (below := _below_minimums(one, audit[1], LATER_Z)):
            refuted_by = audit[0]
            cautions += [f"In round {refuted_by}: {sentence}" for sentence in below]
            continue
        frames = (_frame(now, subject, one, name) for name in dict.fromkeys([one.round, None]))
        cautions += next(filter(None, (_below_minimums(one, frame, Z) for frame in frames)), [])
    return replace(judge, cautions=cautions, refuted_by=refuted_by)


def _frame(now: LedgerView, subject: Subject, one: Certificate, round: str | None) -> Frame:
    opened = now.round(round)[0] if round else None
    return Framer(now.store, now.items, subject, opened, one.where).count()


def _latest_audit(now: LedgerView, subject: Subject, one: Certificate) -> tuple[str, Frame] | None:
    """The last random round since the certificate of which people have rated enough."""
    for row in reversed(rounds_of(now.store, one.rubric)):
        if row.random and row.position > one.position:
            frame = _frame(now, subject, one, row.key)
            if frame.basis == "random" and not too_little(strata_of(frame.whole)):
                return row.key, frame
    return None


def _below_minimums(one: Certificate, frame: Frame, z: float) -> list[str]:
    strata, whole = strata_of(frame.whole), frame.basis == "all"
    return [
        sentences.refuted(one.position, measure.__name__, found, least, frame.basis)
        for measure, least in (
            (accuracy.sensitivity, one.min_sensitivity),
            (accuracy.specificity, one.min_specificity),
        )
        if least and (found := measure(strata, z, whole=whole)).high < least
    ]


def _evidence_id(found: Validation) -> str:
    return certifying.evidence_id(found.version, found.strata, found.basis)


def _check_passes(found: Validation) -> None:
    causes = [caution.text for caution in found.cautions if caution.code in _TOO_WEAK]
    if not found.strata.rated:
        causes = [caution.text for caution in found.cautions if caution.code == "beyond"] or causes
    # These two are refused with or without gates, once the other checks are made.
    later = ("moved", "outdated")
    gates = [gate for gate in found.gates if gate.result != "passed" and gate.obstacle not in later]
    causes += [sentences.gate(gate, found) for gate in gates]
    if not causes and None in (found.sensitivity.value, found.specificity.value):
        causes.append("Too little data: people gave every item the same verdict.")
    if causes:
        raise NotCertified(
            Message("Nothing was certified.", *(" " + c for c in causes)), found.gates
        )


def _count_blind(now: LedgerView, framer: Framer) -> tuple[int, int]:
    users, streams = (
        now.log.streams([USERS_STREAM]),
        [s for a in _ANSWERS for s in framer.streams(a)],
    )
    blind = [
        rated_blind(rater.ratings[0], item.records, users)
        for item in now.items(streams)
        for rater in framer.revision_of(item).raters.values()
        if rater.kind == "human"
    ]
    return len(blind), sum(blind)
