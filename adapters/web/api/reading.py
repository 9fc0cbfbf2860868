"""The API's routes that only read. Each gives the JSON of the command of the same name."""

from fastapi import Response

from verdict_ledger.adapters.web.access import Admitted, api_router
from verdict_ledger.adapters.web.api.bodies import PAGE, CardPage, Limit, LogPage, Offset, Where
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.rubrics.model import Kind, Status
from verdict_ledger.projections.agreement.report import Agreement, Basis
from verdict_ledger.projections.cards.card import Card
from verdict_ledger.projections.cards.queue import Queue
from verdict_ledger.projections.cards.summary import Summary
from verdict_ledger.projections.cards.tasks import Task
from verdict_ledger.projections.drift.report import DriftReport
from verdict_ledger.projections.reports.coverage import Coverage, CoverageSummary
from verdict_ledger.projections.reports.gaps import Gaps
from verdict_ledger.projections.reports.overview import Overview
from verdict_ledger.projections.reports.why import Why
from verdict_ledger.services.proofs.receipts import Receipt
from verdict_ledger.services.rubrics.methods import RubricVersion

router = api_router("Reading")
Text = str | None


@router.get("/me", response_model=User)
def me(visitor: Admitted) -> Response:
    return answer(visitor.user)


@router.get("/rubrics", response_model=list[RubricVersion])
def rubrics(visitor: Admitted, as_of: Text = None) -> Response:
    return answer(visitor.ledger.rubrics(as_of=as_of))


@router.get("/next", response_model=Task | None)
def next_task(
    visitor: Admitted,
    rubric: Text = None,
    after: Text = None,
    needed_only: bool = False,
) -> Response:
    """An item to rate blind, held for the user, or null. `after` is the last one, rated or skipped.

    When nothing needs the user, the item is marked `extra`. With `needed_only` there is none.
    """
    return answer(visitor.ledger.next_task(rubric=rubric, after=after, needed_only=needed_only))


@router.get("/card", response_model=Card)
def card(visitor: Admitted, item: str, rubric: Text = None, as_of: Text = None) -> Response:
    return answer(visitor.card(item, rubric, as_of))


@router.get("/why", response_model=Why)
def why(visitor: Admitted, item: str, rubric: Text = None, as_of: Text = None) -> Response:
    return answer(visitor.why(item, rubric, as_of))


@router.get("/receipt", response_model=Receipt)
def receipt(
    visitor: Admitted,
    item: str,
    rubric: Text = None,
    as_of: Text = None,
    without_text: bool = False,
) -> Response:
    return answer(visitor.receipt(item, rubric, as_of, without_text))


@router.get("/coverage", response_model=Coverage)
def coverage(
    visitor: Admitted, item: str, rubric: str = "coverage", as_of: Text = None
) -> Response:
    # Here, because the rubric has a default.
    visitor.must_see(item, rubric)
    return answer(visitor.ledger.coverage(item, rubric=rubric, as_of=as_of))


@router.get("/cards", response_model=CardPage)
def cards(
    visitor: Admitted,
    where: Where,
    rubric: Text = None,
    status: Status | None = None,
    search: Text = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
    as_of: Text = None,
) -> Response:
    found = visitor.cards(
        where,
        rubric=rubric,
        status=status,
        search=search,
        limit=limit + 1,
        offset=offset,
        as_of=as_of,
    )
    return answer(CardPage(found[:limit], len(found) > limit))


@router.get("/queue", response_model=Queue)
def queue(
    visitor: Admitted,
    rubric: Text = None,
    limit: Limit = PAGE,
    offset: Offset = 0,
    as_of: Text = None,
) -> Response:
    return answer(visitor.queue(rubric=rubric, limit=limit, offset=offset, as_of=as_of))


@router.get("/log", response_model=LogPage)
def log(
    visitor: Admitted,
    item: Text = None,
    rubric: Text = None,
    after: Offset = 0,
    limit: Limit = PAGE,
    as_of: Text = None,
) -> Response:
    """For the next page, give the last position as `after`.

    The Senate's events are left out unless the user may see the Senate.
    """
    found = visitor.log(item=item, rubric=rubric, after=after, limit=limit + 1, as_of=as_of)
    return answer(LogPage(found[:limit], len(found) > limit))


@router.get("/status", response_model=Summary)
def status(visitor: Admitted, where: Where, as_of: Text = None) -> Response:
    return answer(visitor.ledger.summary(where=where, as_of=as_of))


@router.get("/overview", response_model=Overview)
def overview(
    visitor: Admitted, rubric: Text = None, dimension: Text = None, as_of: Text = None
) -> Response:
    return answer(visitor.ledger.overview(rubric=rubric, dimension=dimension, as_of=as_of))


@router.get("/gaps", response_model=Gaps)
def gaps(visitor: Admitted, rubric: str = "evidence", as_of: Text = None) -> Response:
    return answer(visitor.ledger.gaps(rubric=rubric, as_of=as_of))


@router.get("/coverage-summary", response_model=CoverageSummary)
def coverage_summary(visitor: Admitted, rubric: str = "coverage", as_of: Text = None) -> Response:
    return answer(visitor.ledger.coverage_summary(rubric=rubric, as_of=as_of))


@router.get("/agreement", response_model=Agreement)
def agreement(
    visitor: Admitted,
    rubric: str,
    where: Where,
    dimension: Text = None,
    raters: Text = None,
    kind: Kind | None = None,
    basis: Basis = "independent",
    group_by: Text = None,
    round: Text = None,
    as_of: Text = None,
) -> Response:
    """`raters` is a list of names with commas between them."""
    return answer(
        visitor.ledger.agreement(
            rubric,
            dimension=dimension,
            raters=raters,
            kind=kind,
            basis=basis,
            where=where,
            group_by=group_by,
            round=round,
            as_of=as_of,
        )
    )


@router.get("/drift", response_model=DriftReport)
def drift(visitor: Admitted, rubric: Text = None, as_of: Text = None) -> Response:
    return answer(visitor.ledger.drift(rubric=rubric, as_of=as_of))
