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
# The most entries in one page of a list, or in one request.
MOST = 1_000
Offset = Annotated[int, Query(ge=0, lt=2**53, description="How many entries to skip.")]
After = Annotated[int, Query(ge=0, lt=2**53, description="Only the events after this position.")]
Limit = Annotated[int, Query(ge=1, le=MOST, description="The most entries to give, up to 1,000.")]
AsOf = Annotated[
    str | None, Query(description="A position, time or date to answer as of. The default is now.")
]


@dataclass(frozen=True, slots=True)
class Error:
    """Why a request was refused, and the parameter or field at fault, if there is one."""

    error: str
    field: str | None


@dataclass(frozen=True, slots=True)
class CardPage:
    """One page of cards. `more` is whether another page follows."""

    entries: list[Card]
    more: bool


@dataclass(frozen=True, slots=True)
class LogPage:
    """One page of events. `more` is whether another page follows."""

    entries: list[LogEntry]
    more: bool


@dataclass(frozen=True, slots=True)
class Result:
    """What came of one command. `recorded` is false for a repeat, which records nothing."""

    recorded: bool
    position: int | None


@dataclass(frozen=True, slots=True)
class ResultWithCard(Result):
    """What came of a command, with the item's card, or null if the user is still blind to it."""

    card: Card | None


class Body(BaseModel):
    """A request's JSON body. An unknown field is refused, so that a misspelling is noticed."""

    model_config = ConfigDict(extra="forbid")


class AboutItem(Body):
    item: str = Field(description="The item's id.")
    rubric: str = Field(description="The rubric's name.")


class Submission(AboutItem):
    type: Literal["submit"] = "submit"
    text: str | None = Field(
        None, description="What is to be rated: a claim, an abstract or an answer."
    )
    evidence: str | None = Field(None, description="The quotation that supports a claim.")
    requirement: str | None = Field(
        None, description="The id of the requirement that a claim addresses."
    )
    source: str | None = Field(None, description="The paper or file that a claim comes from.")
    query: str | None = Field(None, description="The question that an answer replies to.")
    plan: list[dict[str, Any] | str] | None = Field(
        None, description="The aspects that an answer should cover."
    )
    details: dict[str, Any] | None = Field(None, description="Anything else to keep with the item.")
    messages: list[Any] | None = Field(None, description="A conversation, in the OpenAI chat form.")
    tags: dict[str, str] | None = Field(None, description="Tags to set, by name.")
    system: str | None = Field(
        None,
        description="The model or release that gave this answer. The item's id becomes "
        "SYSTEM/ITEM.",
    )


class Tagging(AboutItem):
    type: Literal["tag"] = "tag"
    tags: dict[str, str] = Field(
        description="The tags to set, by name. An empty value removes that tag."
    )
    create: bool = Field(False, description="Add the item if it does not exist.")


class AboutRevision(AboutItem):
    revision: int | None = Field(
        None, description="The revision of the item that you saw. Default: the latest."
    )


class ByJudge(AboutRevision):
    prompt_id: str | None = Field(None, description="Names the version of a judge's prompt.")
    messages: list[Any] | None = Field(None, description="What the judge's model was sent.")
    reply: str | None = Field(None, description="What the judge's model sent back.")


class Rating(ByJudge):
    type: Literal["rate"] = "rate"
    scores: Scores = Field(
        {}, description="The score for each dimension. It may be empty if `aspects` is given."
    )
    aspects: dict[str, str] | list[str | None] | None = Field(
        None,
        description="Statuses for the aspects of the plan: a list with one for each, or an object "
        'keyed by their words or as "#2".',
    )
    kind: Kind | None = Field(
        None, description="Default: judge for a pipeline or with a model, and otherwise human."
    )
    rater: str | None = Field(
        None, description="A judge's name. A person always rates as themself."
    )
    note: str | None = Field(None, description="The rater's reasons.")
    model: str | None = Field(None, description="The model that gave a judge's rating.")
    run: str | None = Field(None, description="A label for the run that gave it.")
    stated_verdict: Verdict | None = Field(
        None,
        description="The verdict that the rater stated. The rubric still decides from the scores.",
    )
    stated_composite: StrictFloat | None = Field(
        None, description="The composite that the rater stated."
    )
    details: dict[str, Any] | None = Field(
        None, description="Anything else to keep with the rating."
    )
    rated_at: datetime | None = Field(None, description="When the rating was given. Default: now.")
    trial: str | None = Field(
        None, description="The trial or retest that this rating goes into. It then decides nothing."
    )
    seen: StrictInt | None = Field(
        None,
        ge=0,
        le=10**15,
        description="The `position` that `next` gave. You get 409 if the item's text or rubric "
        "has changed since.",
    )


class JudgeFailure(ByJudge):
    type: Literal["failure"] = "failure"
    failure: Failure = Field(description="The kind of failure.")
    detail: str = Field(description="What went wrong, in words.")
    rater: str | None = Field(None, description="The judge's name. Default: the user's.")
    model: str | None = None
    run: str | None = None
    trial: str | None = Field(None, description="The trial or retest that the call was for.")


class Factuality(AboutRevision):
    type: Literal["factuality"] = "factuality"
    score: StrictFloat = Field(description="The verifier's score, from 0 to 1.")
    note: str | None = None
    supported: list[str] | None = Field(
        None, description="The facts that it found to be supported."
    )
    refuted: list[str] | None = Field(None, description="The facts that it refuted.")
    unclear: list[str] | None = Field(None, description="The facts that it could not settle.")


class Retraction(AboutRevision):
    type: Literal["retract"] = "retract"
    rater: str = Field(description="Whose rating to retract.")
    reason: str = Field(description="Why, for whoever audits this later.")


class Flag(AboutRevision):
    type: Literal["flag"] = "flag"
    reason: str = Field(description="What the doubt is.")


class Reconciliation(AboutRevision):
    type: Literal["reconcile"] = "reconcile"
    reason: str = Field(description="Why, for whoever audits this later.")
    verdict: Verdict | None = Field(None, description="The final verdict.")
    scores: Scores | None = Field(None, description="The final score for each dimension.")
    seen: int | None = Field(
        None,
        description="The `position` of the card that you read. You get 409 if it has changed "
        "since.",
    )


Entry = (
    Submission | Tagging | Rating | JudgeFailure | Factuality | Retraction | Flag | Reconciliation
)


class Batch(Body):
    commands: list[Annotated[Entry, Field(discriminator="type")]] = Field(
        min_length=1,
        max_length=MOST,
        description="The commands, in order. Each has a `type`, and the body of the route of that "
        "name.",
    )


class Candidate(Body):
    toml: str = Field(description="The text of a rubric file.")


class Adopting(Candidate):
    reason: str = Field(description="Why, for whoever audits this later.")
    from_now: bool = Field(
        False, description="Existing items keep the rubric version that they have."
    )
    replacing: int | None = Field(
        None,
        description="The `version` that a replay gave. You get 409 if another has been adopted "
        "since.",
    )


class Seats(Body):
    members: list[str] = Field(
        min_length=1, max_length=MOST, description="The names of those to seat."
    )


class Member(Body):
    member: str = Field(description="The name of the member to unseat.")
    lapsing: list[str] | None = Field(
        None, description="The cases that may lapse as a result. You get 409 if any other would."
    )


class AboutAlerts(Body):
    alerts: list[str] = Field([], description="The alerts' ids.")
    reason: str | None = Field(None, description="Why, for whoever audits this later.")


class NewCase(AboutAlerts):
    case: str | None = Field(
        None, description="In place of `alerts`: a closed case to take up again."
    )
    lapse: str | None = Field(
        None, description="In place of `alerts`: a judge whose certificate has lapsed."
    )


class Proposal(Body):
    case: str | None = Field(
        description="The case's id. If it is null, a new case is opened on the reason."
    )
    motion: MotionKind = Field(description="The kind of motion.")
    reason: str | None = Field(None, description="Why. For recalibrate, the instruction to raters.")
    rater: str | None = Field(None, description="For redo, suspend or reinstate: whom it is about.")
    toml: str | None = Field(None, description="For amend: the text of the new rubric file.")
    from_now: bool = Field(
        False, description="For amend: existing items keep the rubric version that they have."
    )
    trial: str | None = Field(None, description="For amend: a trial to replay it with.")
    replacing: int | None = Field(None, description="For amend: the version that was replayed.")


class Ballot(Body):
    case: str = Field(description="The case's id.")
    yes: StrictBool = Field(description="Whether the vote is in favour.")
    reason: str | None = Field(None, description="Why, for whoever audits this later.")
    motion: int | None = Field(
        None,
        description="The position of the motion that you read. You get 409 if another is pending.",
    )
    evidence_id: str | None = Field(
        None,
        description="The case's `evidence_id` when you read it. You get 409 if the evidence has "
        "grown since.",
    )


class Erase(Body):
    item: str | None = Field(None, description="Erase the texts of the item with this id.")
    rubric: str | None = Field(None, description="Look only at this rubric's items.")
    position: StrictInt | None = Field(
        None, description="Erase the texts of the event at this position."
    )
    matching: str | None = Field(None, description="Erase each text that holds these words.")
    document: str | None = Field(
        None, description="Erase this attached document, given its file's name or its digest."
    )
    field: str | list[str] | None = Field(
        None, description='Only this field or these fields, such as "note".'
    )
    reason: str = Field(description="Why. This is recorded, so keep the erased text out of it.")
    dry_run: StrictBool = Field(False, description="Work out the effect, and record nothing.")


class Named(Body):
    name: str = Field(description="The name of the round or retest.")


class Opening(Named):
    rubric: str = Field(description="The rubric whose items it takes.")
    items: tuple[str, ...] = Field((), description="Only the items with these ids.")
    where: Scope | None = Field(
        None, description="Only items with these tags. A list means any of those values."
    )
    status: Status | None = Field(None, description="Only items with this status.")
    sample: StrictInt | None = Field(
        None, description="How many of the chosen items to draw at random. Default: all."
    )
    balance: str | None = Field(
        None, description="Draw half from this judge's approvals, and half from its rejections."
    )
    raters: tuple[str, ...] = Field((), description="Only these people take part. Default: anyone.")
    ratings: StrictInt | None = Field(
        None,
        description="How many people must rate each item. Default: as many as the rubric needs.",
    )
    again: StrictBool = Field(False, description="Make each item pending, to be rated afresh.")
    reason: str | None = Field(None, description="What the round is for.")


class Advancing(Body):
    rubric: str = Field(description="The stage that the items go on to.")


class Revoking(Body):
    rubric: str
    reason: str = Field(description="Why, for whoever audits this later.")
    judge: str | None = Field(
        None, description="The judge's name. Default: the rubric's only judge."
    )


class Certifying(Body):
    rubric: str
    reason: str = Field(description="Why, for whoever audits this later.")
    judge: str | None = Field(
        None, description="The judge's name. Default: the rubric's only judge."
    )
    trial: str | None = Field(None, description="Certify this trial's version of the judge.")
    round: str | None = Field(None, description="Take the people's labels from this round.")
    where: Scope | None = Field(
        None, description="Only items with these tags. A list means any of those values."
    )
    min_sensitivity: StrictFloat | None = Field(None, description="A gate, from 0 to 1.")
    min_specificity: StrictFloat | None = Field(None, description="A gate, from 0 to 1.")


class Finishing(Body):
    rubric: str | None = Field(None, description="The stage. Default: every stage, later ones too.")


class Leaver(Body):
    """Which of a rater's ratings to retract."""

    rater: str = Field(description="The person or judge whose ratings are retracted.")
    reason: str = Field(description="Why, for whoever audits this later.")
    rubric: str | None = Field(None, description="Only their ratings under this rubric.")
    since: StrictInt | str | None = Field(
        None, description="Only the items that they have rated from this position or date on."
    )
    model: str | None = Field(None, description="Only the ratings that came from this model.")
    dry_run: StrictBool = Field(False, description="Work out the effect, and record nothing.")
    seen: StrictInt | None = Field(
        None, description="A dry run's `as_of`. You get 409 if they have rated more since."
    )


class WrongImport(Body):
    """Which import to withdraw."""

    which: StrictInt | str = Field(
        description="The import's number, or the name of one of its files."
    )
    reason: str = Field(description="Why, for whoever audits this later.")
    dry_run: StrictBool = Field(False, description="Work out the effect, and record nothing.")
    with_later_work: StrictBool = Field(
        False, description="Also withdraw later work that rests on the import."
    )
    seen: StrictInt | None = Field(
        None, description="A dry run's `as_of`. You get 409 if work that it did not show would go."
    )


def read_where(
    where: Annotated[
        list[str] | None,
        Query(description="Only items with this tag, as `NAME=VALUE`. Repeat it for several."),
    ] = None,
) -> Scope:
    return read_wanted(where or ())


# The query's `where`, which may be given several times.
Where = Annotated[Scope, Depends(read_where)]
