"""What may be asked of the Senate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.senate.motions import MotionKind


@dataclass(frozen=True, slots=True)
class Seat:
    member: str


@dataclass(frozen=True, slots=True)
class Unseat:
    member: str


@dataclass(frozen=True, slots=True)
class OpenCase:
    alerts: Sequence[str] = ()
    reason: str | None = None
    # In place of alerts: a closed case, or a judge whose certificate has lapsed.
    follows: str | None = None
    lapse: str | None = None


@dataclass(frozen=True, slots=True)
class Acknowledge:
    alerts: Sequence[str]
    reason: str


@dataclass(frozen=True, slots=True)
class Propose:
    case: str
    by: str
    motion: MotionKind
    reason: str | None = None
    # For `redo`, `suspend` and `reinstate`.
    rater: str | None = None
    # For `amend`: the new version, and its replay as the voters are shown it.
    rubric: Rubric | None = None
    from_now: bool = False
    replay: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Vote:
    case: str
    by: str
    yes: bool
    reason: str | None = None
    # The position of the motion that the voter read.
    motion: int | None = None
    # The case's `evidence_id` when the voter read it.
    evidence_id: str | None = None


SenateCommand = Seat | Unseat | OpenCase | Acknowledge | Propose | Vote
