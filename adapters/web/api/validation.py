"""The API's routes for rounds, stages, trials, validation and certificates."""

from fastapi import Response
from pydantic import Field, StrictBool, StrictFloat, StrictInt

from verdict_ledger.adapters.web.access import Admitted, api_router
from verdict_ledger.adapters.web.api.bodies import Body, Where
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.projections.judges.standing import Certificate, Judges
from verdict_ledger.projections.judges.trials import Trial, TrialComparison
from verdict_ledger.projections.judges.validation import Estimate, Validation
from verdict_ledger.projections.rounds.report import Round
from verdict_ledger.services.stages import Advanced

router = api_router("Validating")
Text = str | None


class Named(Body):
    name: str


class Opening(Named):
    rubric: str
    items: tuple[str, ...] = ()
    where: dict[str, str] | None = None
    status: Status | None = None
    sample: StrictInt | None = None
    balance: Text = Field(None, description="A judge's name.")
    raters: tuple[str, ...] = ()
    ratings: StrictInt | None = None
    again: StrictBool = False
    reason: Text = None


class Advancing(Body):
    rubric: str


class Certifying(Body):
    rubric: str
    reason: str
    judge: Text = None
    trial: Text = None
    round: Text = None
    where: dict[str, str] | None = None
    min_sensitivity: StrictFloat | None = None
    min_specificity: StrictFloat | None = None


@router.get("/rounds", response_model=list[Round])
def rounds(visitor: Admitted, rubric: Text = None, as_of: Text = None) -> Response:
    return answer(visitor.ledger.rounds(rubric=rubric, as_of=as_of))


@router.get("/round", response_model=Round)
def show_round(visitor: Admitted, name: str, as_of: Text = None) -> Response:
    return answer(visitor.ledger.round(name, as_of=as_of))


@router.post("/round/open", response_model=Round)
def open_round(visitor: Admitted, body: Opening) -> Response:
    return answer(visitor.ledger.open_round(**dict(body)))


@router.post("/round/close", response_model=Round)
def close_round(visitor: Admitted, body: Named) -> Response:
    return answer(visitor.ledger.close_round(body.name))


@router.post("/advance", response_model=Advanced)
def advance(visitor: Admitted, body: Advancing) -> Response:
    return answer(visitor.ledger.advance(body.rubric))


@router.get("/trials", response_model=list[Trial])
def trials(visitor: Admitted, rubric: Text = None, as_of: Text = None) -> Response:
    return answer(visitor.ledger.trials(rubric=rubric, as_of=as_of))


@router.get("/trial", response_model=TrialComparison)
def trial(visitor: Admitted, name: str, as_of: Text = None) -> Response:
    return answer(visitor.ledger.trial(name, as_of=as_of))


@router.get("/validate", response_model=Validation)
def validate(
    visitor: Admitted,
    rubric: str,
    where: Where,
    judge: Text = None,
    trial: Text = None,
    round: Text = None,
    min_sensitivity: float | None = None,
    min_specificity: float | None = None,
    as_of: Text = None,
) -> Response:
    """A gate that does not pass is no error: read `gates`."""
    return answer(
        visitor.ledger.validate(
            rubric,
            judge=judge,
            trial=trial,
            round=round,
            where=where,
            min_sensitivity=min_sensitivity,
            min_specificity=min_specificity,
            as_of=as_of,
        )
    )


@router.get("/estimate", response_model=Estimate)
def estimate(
    visitor: Admitted,
    rubric: str,
    where: Where,
    judge: Text = None,
    round: Text = None,
    group_by: Text = None,
    against: Text = None,
    min: float | None = None,
    as_of: Text = None,
) -> Response:
    return answer(
        visitor.ledger.estimate(
            rubric,
            judge=judge,
            round=round,
            where=where,
            group_by=group_by,
            against=against,
            min=min,
            as_of=as_of,
        )
    )


@router.post("/certify", response_model=Certificate)
def certify(visitor: Admitted, body: Certifying) -> Response:
    return answer(visitor.ledger.certify(**dict(body)))


@router.get("/judges", response_model=Judges)
def judges(
    visitor: Admitted,
    rubric: Text = None,
    judge: Text = None,
    at_risk: bool = False,
    as_of: Text = None,
) -> Response:
    return answer(visitor.ledger.judges(rubric=rubric, judge=judge, at_risk=at_risk, as_of=as_of))
