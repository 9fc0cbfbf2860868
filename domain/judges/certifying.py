"""When evidence is good enough for a certificate. The gates are apart, in `gates`."""

from collections.abc import Callable, Sequence
from hashlib import sha256

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.errors import Conflict, Refused
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.judges import versions
from verdict_ledger.domain.judges.certificates import Standing, may_lapse
from verdict_ledger.domain.judges.events import Basis, JudgeCertified, Strata, Version
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.domain.rubrics.scoring import Scorer

DRAW_ANEW = remedy("Draw a new sample with ", Job("round open"), ".")


def evidence_id(version: Version, strata: Strata, basis: Basis) -> str:
    evidence = version.model_dump_json() + strata.model_dump_json() + basis
    return sha256(evidence.encode()).hexdigest()[:16]


def check_seen(evidence: str, seen: str | None) -> None:
    """A signer answers for the evidence that they saw, and for no other."""
    if seen not in (None, evidence):
        raise Conflict(
            "The judge's version or the counts have changed since you saw them. Read the figures "
            "again."
        )


def check_frame(strata: Strata, drawn: RoundOpened | None) -> None:
    if drawn and drawn.named is not None:
        raise Refused(
            f"The frame of round {drawn.round} was chosen by status or by ids, so it stands for "
            "no other items and certifies nothing."
        )
    for verdict, stratum in zip(("approved", "rejected"), strata.each, strict=False):
        if not stratum.items:
            raise Refused(
                f"A stratum is empty: the judge {verdict} nothing in this frame, so it "
                "certifies nothing."
            )


def check_not_suspended(judge: str, governance: Governance) -> None:
    if case := governance.suspended_in(judge):
        raise Refused(
            f"{judge} was suspended by the Senate in {case}, so cannot be certified. A motion to "
            "reinstate lifts that."
        )


def check_in_force(event: JudgeCertified, rubric: Scorer, alerts: Sequence[Alert]) -> None:
    """Refuse a certificate that would lapse at once."""
    if not event.trial and versions.is_outdated(event.version, rubric):
        raise Refused(
            f"{event.rater} last rated under an earlier version of the rubric, whose words or rule "
            "are no longer in force." + remedy("Run ", Job("judge", Option("stale")), " first.")
        )
    for alert in alerts:
        if may_lapse(alert, event.rater) and alert.shifted_rater == event.rater:
            raise Refused(
                f"The open alert {alert.id} names {event.rater}. It must be closed first."
            )


def check_after_onset(
    event: JudgeCertified,
    alerts: Sequence[Alert],
    earlier: Sequence[Standing],
    has_verdict_before: Callable[[int], bool],
) -> None:
    """Verdicts from before a judge changed would vouch for those that it gave afterwards."""
    onsets = [alert.onset_position for alert in alerts if alert.shifted_rater == event.rater]
    # An alert can stop naming a judge as evidence comes in, but the lapse that it caused remains.
    for standing in earlier:
        own = standing.record.event
        if (own.rubric, own.rater) == (event.rubric, event.rater):
            onsets += [lapse.onset for lapse in standing.lapses if lapse.cause == "alert"]
    if onsets and has_verdict_before(onset := max(onsets)):
        raise Refused(
            f"An alert named {event.rater}, with its onset at position {onset}. The frame holds "
            "verdicts from before that, which say nothing of the judge since. Certify a new "
            "version, or tag the items that it has rated since then and keep to that tag."
        )


def check_not_lapsed_since(
    event: JudgeCertified, drawn: Record[RoundOpened], earlier: Sequence[Standing]
) -> None:
    """A sample speaks for when it was drawn."""
    for standing in earlier:
        own = standing.record.event
        if (own.rubric, own.rater, own.version) != (event.rubric, event.rater, event.version):
            continue
        for lapse in standing.lapses:
            if lapse.cause != "version" and lapse.position > drawn.position:
                raise Refused(
                    f"The round {drawn.event.round} was drawn before this version's certificate "
                    f"lapsed, at position {lapse.position}. {lapse.text}" + DRAW_ANEW
                )


def repeats(event: JudgeCertified, earlier: Sequence[Standing]) -> Standing | None:
    aside = {"reason": event.reason, "unjudged": event.unjudged}
    same = (s for s in earlier if not s.lapse and s.record.event.model_copy(update=aside) == event)
    return next(same, None)
