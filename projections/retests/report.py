"""A retest as it is shown."""

from dataclasses import dataclass, replace
from datetime import datetime

from verdict_ledger.domain.drift.observations import scale_of
from verdict_ledger.domain.retests.events import RetestResult
from verdict_ledger.domain.retests.outcome import RetestOutcome
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.domain.rubrics.scoring import Scorer


@dataclass(frozen=True, slots=True)
class RetestView:
    """A retest, with its result so far.

    - `dimension`: the dimension that is tested, or `verdict`.
    - `before`: the earlier ratings are from before this position. If there is an `alert`, this is
      its onset.
    - `number`: 1 for the first retest of this person or this version of a judge, and so on.
    - `items`: the sample, in the order drawn. It has `drawn` items, out of `frame` that were
      eligible.
    - `referenced`: how many of them have another person's label to compare with.
    - `balanced`: how many were drawn by a coin toss between the other people's two verdicts.
    - `open`: whether the rater is still being asked.
    - `result`: `changed`, `unchanged` or `unsettled`.
    - `ratings`: how many ratings have counted.
    - `passed_over`: how many items were skipped because they can no longer be rated or compared.
    - `table`: how often each old label (the rows) became each new label (the columns), in the order
      of `labels`.
    - `model`, `other_models`: the model that the judge was using, and any others that answered.
    - `position`: where it was opened.
    - `closed_by`, `reason`: who closed it early, and why.
    """

    retest: str
    rubric: str
    rater: str
    kind: Kind
    dimension: str
    before: int
    alert: str | None
    number: int
    items: list[str]
    drawn: int
    frame: int
    referenced: int
    balanced: int
    open: bool
    result: RetestResult
    ratings: int
    passed_over: int
    labels: list[str]
    table: list[list[int]]
    model: str | None
    other_models: list[str]
    opened_by: str
    opened_at: datetime
    position: int
    closed_by: str | None
    reason: str | None


def retest_view(retest: Retest, scorer: Scorer, outcome: RetestOutcome) -> RetestView:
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
    """The retest for a blind reader. Even a balanced draw hints at each item's verdict."""
    return replace(found, items=[], balanced=0, table=[])
