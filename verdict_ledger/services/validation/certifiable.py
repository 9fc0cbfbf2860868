"""`Ledger`'s method that says what `certify` would do."""

from collections.abc import Mapping
from dataclasses import dataclass

from verdict_ledger.core.service import Service
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.judges.gates import check_minimum
from verdict_ledger.projections.judges.standing import Certificate
from verdict_ledger.projections.judges.validation import Validation, validate
from verdict_ledger.services.validation.certifying import decide
from verdict_ledger.services.validation.evidence import gather, subject_of
from verdict_ledger.services.validation.seen import evidence_id


@dataclass(frozen=True, slots=True)
class Certifiable:
    validation: Validation
    # For `certify`, which then refuses if the evidence is no longer this.
    seen: str
    # Why it would be refused, or else the certificate that it would only repeat.
    obstacle: str | None = None
    certificate: Certificate | None = None


class Foreseeing(Service):
    def certifiable(
        self,
        rubric: str,
        *,
        judge: str | None = None,
        trial: str | None = None,
        round: str | None = None,
        where: Mapping[str, str] | None = None,
        min_sensitivity: float | None = None,
        min_specificity: float | None = None,
    ) -> Certifiable:
        """What `validate` gives, and whether `certify` would record it. It records nothing."""
        minimums = {"sensitivity": min_sensitivity, "specificity": min_specificity}
        for name, least in minimums.items():
            check_minimum(f"min_{name}", least)
        with self._session.reading() as now:
            evidence = gather(now, subject_of(now, rubric, judge, trial), round, where)
            found = validate(evidence.framer, evidence.frame, evidence.setting, minimums)
            try:
                decided = decide(now, evidence, minimums)
            except Refused as refusal:
                return Certifiable(found, evidence_id(found), refusal.message)
            repeated = decided if isinstance(decided, Certificate) else None
            return Certifiable(found, evidence_id(found), None, repeated)
