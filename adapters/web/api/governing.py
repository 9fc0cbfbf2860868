"""The API's routes for rubrics and the Senate. A rubric comes as text, never as a path."""

from dataclasses import replace

from fastapi import Response

from verdict_ledger.adapters.web.access import Admitted, api_router
from verdict_ledger.adapters.web.api import bodies
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.domain.text import check_text
from verdict_ledger.projections.drift.blinded import as_raised
from verdict_ledger.projections.drift.dossier import Dossier
from verdict_ledger.projections.replay.report import Flip, Replay
from verdict_ledger.projections.reports.senate import CaseView, SenateView
from verdict_ledger.services.erasure import Erasure
from verdict_ledger.services.proofs.methods import Checkpoint
from verdict_ledger.services.rubrics.methods import Adoption

router = api_router("Governing")


def _rubric(toml: str) -> Rubric:
    return parse_rubric(check_text(toml, "toml"))


def _senate(visitor: Visitor, view: SenateView) -> Response:
    return answer(replace(view, cases=[visitor.blinded(case) for case in view.cases]))


@router.post("/replay", response_model=Replay)
def replay(
    visitor: Admitted, body: bodies.Candidate, trial: str | None = None, as_of: str | None = None
) -> Response:
    """It writes nothing."""
    return answer(visitor.ledger.replay(_rubric(body.toml), trial=trial, as_of=as_of))


@router.post("/adopt", response_model=Adoption)
def adopt(visitor: Admitted, body: bodies.Adopting) -> Response:
    return answer(visitor.ledger.adopt(_rubric(body.toml), **body.model_dump(exclude={"toml"})))


@router.post("/checkpoint", response_model=Checkpoint)
def checkpoint(visitor: Admitted) -> Response:
    return answer(visitor.ledger.checkpoint())


@router.post("/erase", response_model=Erasure)
def erase(visitor: Admitted, body: bodies.Erase) -> Response:
    return answer(visitor.ledger.erase(**dict(body)))


@router.post("/acknowledge", response_model=list[Alert])
def acknowledge(visitor: Admitted, body: bodies.AboutAlerts) -> Response:
    closed = visitor.ledger.acknowledge(*body.alerts, reason=body.reason or "")
    return answer([as_raised(alert) for alert in closed] if visitor.has_work else closed)


@router.get("/senate", response_model=SenateView)
def senate(visitor: Admitted, as_of: str | None = None) -> Response:
    return _senate(visitor, visitor.ledger.senate(as_of=as_of))


@router.get("/senate/dossier", response_model=Dossier)
def dossier(visitor: Admitted, case: str, as_of: str | None = None) -> Response:
    return answer(visitor.blinded(visitor.ledger.dossier(case, as_of=as_of)))


@router.get("/senate/flips", response_model=list[Flip])
def flips(
    visitor: Admitted,
    case: str,
    motion: int | None = None,
) -> Response:
    return answer(visitor.ledger.flips(case, motion=motion))


@router.post("/senate/seat", response_model=SenateView)
def seat(visitor: Admitted, body: bodies.Seats) -> Response:
    return _senate(visitor, visitor.ledger.seat(*body.members))


@router.post("/senate/unseat", response_model=SenateView)
def unseat(visitor: Admitted, body: bodies.Member) -> Response:
    return _senate(visitor, visitor.ledger.unseat(body.member, lapsing=body.lapsing))


@router.post("/senate/open", response_model=CaseView)
def open_case(
    visitor: Admitted,
    body: bodies.AboutAlerts,
) -> Response:
    return answer(visitor.blinded(visitor.ledger.open_case(*body.alerts, reason=body.reason)))


@router.post("/senate/propose", response_model=CaseView)
def propose(visitor: Admitted, body: bodies.Proposal) -> Response:
    rubric = None
    if body.toml is not None:
        # Its replay counts flips, which a chosen threshold could narrow down to one item.
        visitor.must_see_totals()
        rubric = _rubric(body.toml)
    given = {name: value for name, value in body if name != "toml"}
    return answer(visitor.blinded(visitor.ledger.propose(**given, rubric=rubric)))


@router.post("/senate/vote", response_model=CaseView)
def vote(visitor: Admitted, body: bodies.Ballot) -> Response:
    return answer(visitor.blinded(visitor.ledger.vote(**dict(body))))
