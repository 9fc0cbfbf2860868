"""When evidence is good enough for a certificate. `gates` says whether a minimum is reached."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.errors import Conflict, Refused
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.judges import versions
from verdict_ledger.domain.judges.certificates import (
    CertificateState,
    certificates_for,
    could_name_judge,
)
from verdict_ledger.domain.judges.events import Basis, Interval, JudgeCertified, Strata, Version
from verdict_ledger.domain.judges.gates import Gate, NotCertified
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, Message, Option, at_position, position_text, remedy
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.domain.rubrics.scoring import Scorer

DRAW_ANEW = remedy("Draw a new sample with ", Job("round open"), ".")
NOTHING_CERTIFIED = "Nothing was certified."
_TOO_WEAK = ("too_little_data", "unsampled", "convenience")
_FROM_BEFORE = (
    ". These items have verdicts from before that, which say nothing of the judge since. Certify a "
    "new version, or tag the items that it has rated since then and keep to that tag."
)


@dataclass(frozen=True, slots=True)
class JudgeHistory:
    """What the rules for certifying need to know about the rest of the ledger."""

    # The rubric as it is now, and all of its alerts.
    rubric: Scorer
    alerts: Sequence[Alert]
    # The version with which the judge last rated.
    in_force: Version | None
    certificates: Sequence[CertificateState]
    # The opening of the round that the evidence comes from, if that is a random sample.
    sample: Record[RoundOpened] | None
    # The text of each caution on the evidence, by its code.
    cautions: Mapping[str, str]
    # Whether the judge gave any of the frame's verdicts before a position.
    has_verdict_before: Callable[[int], bool]
    # Whether the judge's latest share of approvals is still unlike that certificate's.
    is_still_moved: Callable[[CertificateState], bool]


def decide(event: JudgeCertified, history: JudgeHistory) -> CertificateState | None:
    """Refuse a certificate that the judge's history rules out.

    Returns the valid certificate that the event would only repeat, if there is one.
    """
    if repeated := _repeated(event, history.certificates):
        return repeated
    # If the judge has yet to rate with this version, as with most trials, its alerts do not apply.
    if history.in_force == event.version:
        _check_would_not_lapse(event, history.rubric, history.alerts)
        _check_after_onset(event, history)
        _check_after_change(event, history)
    if history.sample:
        _check_not_lapsed_since(event, history.sample, history.certificates)
    if "moved" in history.cautions:
        raise Refused(history.cautions["moved"] + DRAW_ANEW)
    return None


def evidence_id(version: Version, strata: Strata, basis: Basis) -> str:
    evidence = version.model_dump_json() + strata.model_dump_json() + basis
    return sha256(evidence.encode()).hexdigest()[:16]


def check_seen(evidence: str, seen: str | None) -> None:
    """Refuse if the evidence has changed since the signer read it."""
    if seen not in (None, evidence):
        raise Conflict(
            "The judge's version or the counts have changed since you saw them. Read the figures "
            "again."
        )


def check_passes(
    strata: Strata,
    rates: Sequence[Interval],
    gates: list[Gate],
    cautions: Mapping[str, str],
    describe: Callable[[Gate], str],
) -> None:
    """Refuse evidence that is too weak or that misses a minimum, and give every cause."""
    causes = [text for code, text in cautions.items() if code in _TOO_WEAK]
    if not strata.rated and "beyond" in cautions:
        causes = [cautions["beyond"]]
    # `decide` refuses for these two obstacles whether or not a minimum was set.
    refused_by_decide = ("moved", "outdated")
    causes += [
        describe(g) for g in gates if g.result != "passed" and g.obstacle not in refused_by_decide
    ]
    if not causes and any(rate.value is None for rate in rates):
        causes.append("Too little data: people gave every item the same verdict.")
    if causes:
        raise NotCertified(Message(NOTHING_CERTIFIED, *(" " + c for c in causes)), gates)


def check_frame(strata: Strata, drawn: RoundOpened | None) -> None:
    if not strata.rated:
        return  # `check_passes` refuses this, and can say why the frame is empty.
    if drawn and drawn.named is not None:
        raise Refused(
            f"The round {drawn.round} was drawn from items chosen by status or by ids, so it "
            "stands for no other items and certifies nothing."
        )
    for verdict, stratum in zip(("approved", "rejected"), strata.each, strict=False):
        if not stratum.items:
            raise Refused(
                f"The judge {verdict} none of these items. A certificate needs evidence on both "
                "of its verdicts."
            )


def check_not_suspended(judge: str, governance: Governance) -> None:
    if case := governance.suspended_in(judge):
        raise Refused(
            f"{judge} was suspended by the Senate in {case}, so cannot be certified. A motion to "
            "reinstate lifts that."
        )


def _check_would_not_lapse(event: JudgeCertified, rubric: Scorer, alerts: Sequence[Alert]) -> None:
    """Refuse a certificate that would lapse at once."""
    if not event.trial and versions.is_outdated(event.version, rubric):
        raise Refused(
            f"{event.rater} last rated under an earlier version of the rubric, whose words or rule "
            "are no longer in force." + remedy("Run ", Job("judge", Option("stale")), " first.")
        )
    for alert in alerts:
        if could_name_judge(alert, event.rater) and alert.shifted_rater == event.rater:
            raise Refused(
                f"The open alert {alert.id} names {event.rater}. It must be closed first."
            )


def _check_after_onset(event: JudgeCertified, history: JudgeHistory) -> None:
    """Verdicts from before a judge changed must not vouch for those that it gave afterwards."""
    onsets = [
        alert.onset_position for alert in history.alerts if alert.shifted_rater == event.rater
    ]
    # An alert can stop naming a judge as evidence comes in, but the lapse that it caused remains.
    for standing in history.certificates:
        if standing.is_for(event.rubric, event.rater):
            onsets += [lapse.onset for lapse in standing.lapses if lapse.cause == "alert"]
    if onsets and history.has_verdict_before(onset := max(onsets)):
        raise Refused(
            f"An alert named {event.rater}, with its onset " + at_position(onset) + _FROM_BEFORE
        )


def _check_after_change(event: JudgeCertified, history: JudgeHistory) -> None:
    """Refuse verdicts from before a model changed under its name, which keeps its version."""
    for standing in _certificates_of_version(event, history.certificates):
        if not standing.retested or standing.retested.event.result != "changed":
            continue
        onset = max(lapse.onset for lapse in standing.lasting if lapse.cause == "share")
        if history.is_still_moved(standing) and history.has_verdict_before(onset):
            raise Refused(
                f"The retest {standing.retested.event.retest} found that {event.rater} changed, "
                "from " + position_text(onset) + _FROM_BEFORE
            )


def _certificates_of_version(
    event: JudgeCertified, certificates: Sequence[CertificateState]
) -> list[CertificateState]:
    of_judge = certificates_for(certificates, event.rubric, event.rater)
    return [standing for standing in of_judge if standing.record.event.version == event.version]


def _check_not_lapsed_since(
    event: JudgeCertified, drawn: Record[RoundOpened], earlier: Sequence[CertificateState]
) -> None:
    """A sample that was drawn before a lapse shows nothing about the judge since that lapse."""
    for standing in _certificates_of_version(event, earlier):
        for lapse in [
            *standing.lasting,
            *(restoration.lapse for restoration in standing.restorations),
        ]:
            # Other causes do not discredit the sample. Nor does a lapse that the sample caused.
            discredits = lapse.cause in ("alert", "share", "round") and lapse.round != event.round
            if discredits and lapse.position > drawn.position:
                raise Refused(
                    f"The round {drawn.event.round} was drawn before this version's certificate "
                    "lapsed, " + at_position(lapse.position) + f". {lapse.text}" + DRAW_ANEW
                )


def _repeated(
    event: JudgeCertified, earlier: Sequence[CertificateState]
) -> CertificateState | None:
    """The valid certificate that says the same, apart from its reason and its count of unjudged."""
    ignored = {name: getattr(event, name) for name in ("reason", "unjudged", "follows_version")}
    # A trial's certificate may wait for its version, so another one answering does not end it.
    unlapsed = (s for s in earlier if not (s.lasting if event.trial else s.lapses))
    return next((s for s in unlapsed if s.record.event.model_copy(update=ignored) == event), None)
