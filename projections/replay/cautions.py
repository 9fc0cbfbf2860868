"""What a new version of a rubric would do that its counts of statuses do not show."""

from collections.abc import Iterable, Sequence

from verdict_ledger.domain.agreement.cautions import Caution, first_few
from verdict_ledger.domain.judges.certificates import CertificateState
from verdict_ledger.domain.judges.versions import is_outdated
from verdict_ledger.domain.rubrics.model import COMPOSITE
from verdict_ledger.domain.rubrics.ranges import best_composite
from verdict_ledger.domain.rubrics.scoring import Scorer


def adoption_cautions(candidate: Scorer, certificates: Iterable[CertificateState]) -> list[Caution]:
    return [*_unreachable(candidate), *_lapsing(candidate, certificates)]


def _unreachable(candidate: Scorer) -> list[Caution]:
    if candidate.threshold is None or (best := best_composite(candidate)) >= candidate.threshold:
        return []
    others = " that meets the other clauses" * (len(candidate.rubric.approve) > 1)
    text = (
        f"No score can reach the threshold of {candidate.rubric.approve[COMPOSITE]}: the highest "
        f"composite{others} is {candidate.show(best)}. Every complete rating rejects its item."
    )
    return [Caution("unreachable_threshold", text)]


def _lapsing(candidate: Scorer, certificates: Iterable[CertificateState]) -> list[Caution]:
    valid = (each.record.event for each in certificates if each.is_valid)
    judges = {
        certified.rater
        for certified in valid
        if certified.rubric == candidate.rubric.name and is_outdated(certified.version, candidate)
    }
    return [
        Caution(
            "certificate_lapses",
            f"The certificate of {judge} lapses with this version, because it was earned under "
            "other wording, weights or approval rule. The judge must be certified again.",
        )
        for judge in sorted(judges)
    ]


def lost_claim_cautions(requirements: Sequence[str]) -> list[Caution]:
    if not requirements:
        return []
    text = (
        f"Quality rises for {first_few(list(requirements))} because weaker claims lose their "
        "approval. Quality is the mean of the approved claims, so it can rise on less evidence."
    )
    return [Caution("quality_by_losing_claims", text)]
