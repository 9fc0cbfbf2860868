"""A signer answers for the evidence that they saw, and for no other."""

from hashlib import sha256

from verdict_ledger.domain.errors import Conflict
from verdict_ledger.projections.judges.validation import Validation


def evidence_id(found: Validation) -> str:
    evidence = found.version.model_dump_json() + found.strata.model_dump_json() + found.basis
    return sha256(evidence.encode()).hexdigest()[:16]


def check_seen(found: Validation, seen: str | None) -> None:
    if seen not in (None, evidence_id(found)):
        raise Conflict(
            "The judge's version or the counts have changed since you saw them. Read the figures "
            "again."
        )
