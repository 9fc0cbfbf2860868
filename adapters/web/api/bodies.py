"""The API's requests and replies, where they are not `Ledger`'s own results."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, StrictInt

from verdict_ledger.domain.items.events import Failure
from verdict_ledger.domain.items.tags import Scope, read_wanted
from verdict_ledger.domain.rubrics.model import Kind, Scores, Status, Verdict
from verdict_ledger.domain.senate.motions import MotionKind
from verdict_ledger.projections.cards.card import Card
from verdict_ledger.projections.reports.narration import LogEntry

PAGE = 50
MOST = 1_000
Offset = Annotated[int, Query(ge=0, lt=2**53)]
Limit = Annotated[int, Query(ge=1, le=MOST)]


@dataclass(frozen=True, slots=True)
class Error:
    error: str
    field: str | None


@dataclass(frozen=True, slots=True)
class CardPage:
    entries: list[Card]
    more: bool


@dataclass(frozen=True, slots=True)
class LogPage:
    entries: list[LogEntry]
    more: bool


@dataclass(frozen=True, slots=True)
class Result:
    # False for a repeat, which records nothing.
    recorded: bool
    position: int | None


@dataclass(frozen=True, slots=True)
class ResultWithCard(Result):
    # None for a rater who has yet to finish the item.
    card: Card | None


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class AboutItem(Body):
    item: str
    rubric: str


class Submission(AboutItem):
    type: Literal["submit"] = "submit"
    text: str | None = None
    evidence: str | None = None
    requirement: str | None = None
    source: str | None = None
    query: str | None = None
    plan: list[dict[str, Any] | str] | None = None
    details: dict[str, Any] | None = None
    messages: list[Any] | None = Field(None, description="A conversation, in the OpenAI chat form.")
    tags: dict[str, str] | None = None
    system: str | None = Field(None, description="Whose output it is. Its id becomes SYSTEM/ITEM.")


class Tagging(AboutItem):
    type: Literal["tag"] = "tag"
    tags: dict[str, str] = Field(description="An empty value removes that tag.")
    create: bool = Field(False, description="Add the item if it does not exist.")


class AboutRevision(AboutItem):
    revision: int | None = Field(None, description="The one that was seen. Default: the latest.")


class ByJudge(AboutRevision):
    prompt_id: str | None = Field(None, description="Names the version of a judge's prompt.")
    messages: list[Any] | None = Field(None, description="What its model was sent.")
    reply: str | None = Field(None, description="What its model sent back.")


class Rating(ByJudge):
    type: Literal["rate"] = "rate"
    scores: Scores = Field({}, description="It may be empty if aspects are given.")
    aspects: dict[str, str] | list[str | None] | None = Field(
        None, description='Statuses of the plan\'s aspects: by words or as "#2", or one for each.'
    )
    kind: Kind | None = Field(
        None, description="Default: judge for a pipeline or with a model, and otherwise human."
    )
    rater: str | None = Field(
        None, description="A judge's name. A person always rates as themself."
    )
    note: str | None = None
    model: str | None = None
    run: str | None = None
    stated_verdict: Verdict | None = None
    stated_composite: StrictFloat | None = None
    details: dict[str, Any] | None = None
    rated_at: datetime | None = None
    trial: str | None = Field(None, description="For a judge: the trial, which decides nothing.")
    seen: StrictInt | None = Field(
        None, ge=0, le=10**15, description="The task's position. A newer text or rubric refuses it."
    )


class JudgeFailure(ByJudge):
    type: Literal["failure"] = "failure"
    failure: Failure
    detail: str
    rater: str | None = None
    model: str | None = None
    run: str | None = None
    trial: str | None = None


class Factuality(AboutRevision):
    type: Literal["factuality"] = "factuality"
    score: StrictFloat
    note: str | None = None
    supported: list[str] | None = None
    refuted: list[str] | None = None
    unclear: list[str] | None = None


class Retraction(AboutRevision):
    type: Literal["retract"] = "retract"
    rater: str
    reason: str


class Flag(AboutRevision):
    type: Literal["flag"] = "flag"
    reason: str


class Reconciliation(AboutRevision):
    type: Literal["reconcile"] = "reconcile"
    reason: str
    verdict: Verdict | None = None
    scores: Scores | None = None
    seen: int | None = Field(None, description="The card's position. Anything newer refuses it.")


Entry = (
    Submission | Tagging | Rating | JudgeFailure | Factuality | Retraction | Flag | Reconciliation
)


class Batch(Body):
    commands: list[Annotated[Entry, Field(discriminator="type")]] = Field(
        min_length=1, max_length=MOST
    )


class Candidate(Body):
    toml: str = Field(description="The text of a rubric file.")


class Adopting(Candidate):
    reason: str
    from_now: bool = False
    replacing: int | None = Field(None, description="The replay's version. A later one refuses it.")


class Seats(Body):
    members: list[str] = Field(min_length=1, max_length=MOST)


class Member(Body):
    member: str
    lapsing: list[str] | None = Field(None, description="The only cases that may lapse.")


class AboutAlerts(Body):
    alerts: list[str] = []
    reason: str | None = None


class NewCase(AboutAlerts):
    case: str | None = Field(None, description="In place of alerts: a closed case to follow.")
    lapse: str | None = Field(None, description="Or a judge whose certificate has lapsed.")


class Proposal(Body):
    case: str | None = Field(description="If null, one is opened on the reason.")
    motion: MotionKind
    reason: str | None = None
    rater: str | None = None
    toml: str | None = Field(None, description="For amend: the text of the new rubric file.")
    from_now: bool = False
    trial: str | None = Field(None, description="For amend: a trial to replay it with.")
    replacing: int | None = Field(None, description="For amend: the version that was replayed.")


class Ballot(Body):
    case: str
    yes: StrictBool
    reason: str | None = None
    motion: int | None = Field(None, description="The position of the motion that was read.")
    evidence_id: str | None = Field(
        None, description="The case's, as read. A later one refuses it."
    )


class Erase(Body):
    item: str | None = None
    rubric: str | None = None
    position: StrictInt | None = None
    matching: str | None = None
    document: str | None = None
    field: str | list[str] | None = None
    reason: str
    dry_run: StrictBool = False


class Named(Body):
    name: str


class Opening(Named):
    rubric: str
    items: tuple[str, ...] = ()
    where: Scope | None = None
    status: Status | None = None
    sample: StrictInt | None = None
    balance: str | None = Field(None, description="A judge's name.")
    raters: tuple[str, ...] = ()
    ratings: StrictInt | None = None
    again: StrictBool = False
    reason: str | None = None


class Advancing(Body):
    rubric: str


class Revoking(Body):
    rubric: str
    reason: str
    judge: str | None = None


class Certifying(Body):
    rubric: str
    reason: str
    judge: str | None = None
    trial: str | None = None
    round: str | None = None
    where: Scope | None = None
    min_sensitivity: StrictFloat | None = None
    min_specificity: StrictFloat | None = None


class Finishing(Body):
    rubric: str | None = None


class Leaver(Body):
    rater: str
    reason: str
    rubric: str | None = None
    since: StrictInt | str | None = None
    model: str | None = None
    dry_run: StrictBool = False
    seen: StrictInt | None = None


class WrongImport(Body):
    which: StrictInt | str
    reason: str
    dry_run: StrictBool = False
    with_later_work: StrictBool = False
    seen: StrictInt | None = None


def read_where(
    where: Annotated[list[str] | None, Query(description="NAME=VALUE")] = None,
) -> Scope:
    return read_wanted(where or ())


# The query's `where`, which may be given several times.
Where = Annotated[Scope, Depends(read_where)]
