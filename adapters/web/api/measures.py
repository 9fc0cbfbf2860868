"""The API's routes for agreement and drift."""

from fastapi import Response

from verdict_ledger.adapters.web.access import Admitted, api_router
from verdict_ledger.adapters.web.api.bodies import Where
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.domain.rubrics.model import Kind
from verdict_ledger.projections.agreement.report import Agreement, Basis
from verdict_ledger.projections.drift.report import DriftReport

router = api_router("Reading")
Text = str | None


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
