"""Recording a certificate, and looking at it again."""

from collections.abc import Iterator
from dataclasses import dataclass

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.access.blindness import rated_blind
from verdict_ledger.domain.access.events import USERS_STREAM
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.judges import accuracy, certifying
from verdict_ledger.domain.judges.events import CERTIFICATES_STREAM, JudgeCertified
from verdict_ledger.domain.judges.gates import NotCertified
from verdict_ledger.domain.judges.verdicts import Answer
from verdict_ledger.domain.remedies import Message
from verdict_ledger.projections.drift.table import read_alerts
from verdict_ledger.projections.judges import sentences
from verdict_ledger.projections.judges.frame import Framer, strata_of
from verdict_ledger.projections.judges.standing import Certificate, JudgeStanding, certificate_of
from verdict_ledger.projections.judges.subject import judge_in_force, judges_of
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


def refutations(now: LedgerView, judge: JudgeStanding) -> Iterator[str]:
    """Labels do not lapse a certificate, since they may have been chosen for being errors."""
    live = {str(c.where): c for c in judge.certificates if c.in_force and not c.lapse}
    for one in live.values():
        subject = judge_in_force(now.store, one.rubric, one.judge)
        for sample in dict.fromkeys([one.round, None]):
            frame = Framer(
                now.store, now.items, subject, now.round(sample)[0] if sample else None, one.where
            ).count()
            strata = strata_of(frame.whole)
            below = [
                sentences.refuted(one.position, measure.__name__, found, least, frame.basis)
                for measure, least in (
                    (accuracy.sensitivity, one.min_sensitivity),
                    (accuracy.specificity, one.min_specificity),
                )
                if least and (found := measure(strata, whole=frame.basis == "all")).high < least
            ]
            if below:
                yield from below
                break


def _evidence_id(found: Validation) -> str:
    return certifying.evidence_id(found.version, found.strata, found.basis)


def _check_passes(found: Validation) -> None:
    causes = [caution.text for caution in found.cautions if caution.code in _TOO_WEAK]
    if not found.strata.rated:
        causes = [caution.text for caution in found.cautions if caution.code == "beyond"] or causes
    # A share that has moved is refused with or without gates, once the other checks are made.
    gates = [gate for gate in found.gates if gate.result != "passed" and gate.obstacle != "moved"]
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
