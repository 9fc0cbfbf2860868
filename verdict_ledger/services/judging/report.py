"""What a judge's run did."""

from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.items.events import Failure
from verdict_ledger.domain.retests.events import RetestResult

# The name of a judge that is given none.
DEFAULT_JUDGE = "judge"


@dataclass(frozen=True, slots=True)
class FailedCall:
    """A call to a judge that gave no rating.

    `failure` is `unusable`, `refused`, `cut_off` or `no_reply`, and `detail` says what happened.
    """

    item: str
    rater: str
    failure: Failure
    detail: str


@dataclass(frozen=True, slots=True)
class PromptPreview:
    """The first prompt that a dry run would send, and the JSON Schema for its reply."""

    item: str
    messages: list[dict[str, str]]
    schema: dict[str, Any]


@dataclass(frozen=True, slots=True)
class LapseRetest:
    """A retest that a run held because the judge's share of approvals moved, and its cost.

    - `certificate`: The position of the lapsed certificate.
    - `result`: None if nothing is settled yet. `unchanged` means that the certificate is restored.
    - `calls`, `prompt_tokens`, `completion_tokens`: The cost, on top of the run's own.
    """

    retest: str
    rater: str
    certificate: int
    result: RetestResult | None
    calls: int
    prompt_tokens: int
    completion_tokens: int


@dataclass(slots=True)
class JudgeReport:
    """What a run of a judge did or, in a dry run, would do.

    - `planned`, `remaining`: The calls that were due within the limit, and those left for later.
    - `judged`, `failed`: The calls that gave a rating, and those that did not.
    - `repaired`: How many of the ratings needed a second reply.
    - `already_judged`: Items that were skipped because the judge had rated them.
    - `without_content`: Items that were skipped because they have no text to judge. Of those,
      `without_full_text` has the ids of the papers that wait for a full text.
    - `preview`: In a dry run, the first prompt.
    - `stale`: Items that are still rated under other wording or documents after this run.
    - `adapted`: A sentence for each setting that a model refused, and what was sent in its place.
    - `result`: What the retest has found, if `trial` names a retest.
    - `retests`: The retests that the run held because a certificate had lapsed.
    - `at_risk`: With `uncovered`, how many of the judge's decisions are still at risk.
    - `asked_before`: With `uncovered`, the items that were skipped because an earlier such run
      asked this model about them.
    """

    rubric: str
    dry_run: bool
    planned: int = 0
    remaining: int = 0
    judged: int = 0
    repaired: int = 0
    failed: int = 0
    already_judged: int = 0
    without_content: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    failures: list[FailedCall] = field(default_factory=list)
    preview: PromptPreview | None = None
    trial: str | None = None
    stale: int = 0
    adapted: list[str] = field(default_factory=list)
    result: RetestResult | None = None
    retests: list[LapseRetest] = field(default_factory=list)
    at_risk: int | None = None
    asked_before: int = 0
    cautions: list[str] = field(default_factory=list)
    without_full_text: list[str] = field(default_factory=list)
