"""What a judge's run did."""

from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.items.events import Failure
from verdict_ledger.domain.retests.events import Result

# The name of a judge that is given none.
DEFAULT_JUDGE = "judge"


@dataclass(frozen=True, slots=True)
class FailedCall:
    item: str
    rater: str
    failure: Failure
    detail: str


@dataclass(frozen=True, slots=True)
class Preview:
    item: str
    messages: list[dict[str, str]]
    schema: dict[str, Any]


@dataclass(frozen=True, slots=True)
class LapseRetest:
    """A retest that the run held by itself, with what it cost on top of the run's own calls."""

    retest: str
    rater: str
    # The position of the lapsed certificate.
    certificate: int
    # None if it has settled nothing yet. `unchanged` has restored the certificate.
    result: Result | None
    calls: int
    prompt_tokens: int
    completion_tokens: int


@dataclass(slots=True)
class JudgeReport:
    rubric: str
    dry_run: bool
    # Calls that were due, within the limit, and those that the limit left for later.
    planned: int = 0
    remaining: int = 0
    judged: int = 0
    # Of those judged, how many needed a second reply.
    repaired: int = 0
    failed: int = 0
    # Items that the judge had rated before, and items with no text to judge.
    already_judged: int = 0
    without_content: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    failures: list[FailedCall] = field(default_factory=list)
    # In a dry run: the first prompt.
    preview: Preview | None = None
    trial: str | None = None
    # Items that the judge last rated under other words or documents, and that this run leaves so.
    stale: int = 0
    # A sentence for each setting that a model refused, and that the run did without.
    adapted: list[str] = field(default_factory=list)
    # If the trial is a retest: what it has found.
    result: Result | None = None
    retests: list[LapseRetest] = field(default_factory=list)
    # With `uncovered`: the judge's decisions that are still at risk afterwards, and how many of the
    # chosen ones were left alone because such a run has asked this model about them before.
    at_risk: int | None = None
    asked_before: int = 0
    cautions: list[str] = field(default_factory=list)
    # Of those without content, the papers that were skipped because no full text is attached.
    without_full_text: list[str] = field(default_factory=list)
