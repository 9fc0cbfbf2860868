"""A retest as it is shown."""

from dataclasses import dataclass, replace
from datetime import datetime

from verdict_ledger.domain.drift.observations import scale_of
from verdict_ledger.domain.retests.events import Result
from verdict_ledger.domain.retests.outcome import Outcome
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.domain.rubrics.scoring import Scorer


@dataclass(frozen=True, slots=True)
class RetestView:
    retest: str
    rubric: str
    rater: str
    kind: Kind
    # The verdict, or the dimension that is tested.
    dimension: str
    # The earlier ratings are from before this position, which is the alert's onset if one is named.
    before: int
    alert: str | None
    # It is the nth retest of this rater, or of this version of a judge.
    number: int
    # In the order drawn. Then how many they are, and how many they were drawn from.
    items: list[str]
    drawn: int
    frame: int
    # How many of the items have a reference, and how many were drawn by the toss of a coin.
    referenced: int
    balanced: int
    # Whether the rater is still being asked.
    open: bool
    result: Result
    # How many ratings count: those that the result took, or else the unbroken run so far.
    ratings: int
    passed_over: int
    # The old labels are the rows, and the new ones the columns.
    labels: list[str]
    table: list[list[int]]
    # The model that the judge was using, and any others that gave this retest's ratings.
    model: str | None
    other_models: list[str]
    opened_by: str
    opened_at: datetime
    position: int
    # If someone closed it early: who, and why.
    closed_by: str | None
    reason: str | None


def retest_view(retest: Retest, scorer: Scorer, outcome: Outcome) -> RetestView:
    event, closing = retest.event, retest.ended if retest.was_closed else None
    labels, _ = scale_of(scorer, event.dimension)
    places = range(len(labels))
    return RetestView(
        retest=event.retest,
        rubric=event.rubric,
        rater=event.rater,
        kind=event.kind,
        dimension=event.dimension,
        before=event.before,
        alert=event.alert,
        number=event.number,
        items=[one.item for one in event.drawn],
        drawn=len(event.drawn),
        frame=event.frame,
        referenced=sum(one.reference is not None for one in event.drawn),
        balanced=sum(one.balanced for one in event.drawn),
        open=outcome.open,
        result=outcome.result,
        ratings=outcome.ratings,
        passed_over=outcome.passed_over,
        labels=list(labels),
        table=[[outcome.table[old, new] for new in places] for old in places],
        model=event.model,
        other_models=sorted(outcome.other_models),
        opened_by=retest.opened.by,
        opened_at=datetime.fromisoformat(retest.opened.recorded_at),
        position=retest.opened.position,
        closed_by=closing.by if closing else None,
        reason=closing.event.reason if closing else None,
    )


def without_labels(found: RetestView) -> RetestView:
    """For a reader who is still blind. A balanced draw tells something of each item's verdict."""
    return replace(found, items=[], balanced=0, table=[])
