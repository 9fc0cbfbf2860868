"""The API's routes for rubrics and the Senate. A rubric comes as text, never as a path."""

from dataclasses import replace
from typing import Annotated

from fastapi import Response

from verdict_ledger.adapters.web.access import api_needs, guarded_router
from verdict_ledger.adapters.web.api import bodies
from verdict_ledger.adapters.web.replies import answer
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.access.blindness import Shows
from verdict_ledger.domain.agreement.alerts import Alert
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.domain.text import check_text
from verdict_ledger.projections.drift.dossier import Dossier
from verdict_ledger.projections.replay.report import Flip, Replay
from verdict_ledger.projections.reports.senate import CaseView, SenateView
from verdict_ledger.services.erasure import Erasure
from verdict_ledger.services.proofs.methods import Checkpoint
from verdict_ledger.services.rubrics.methods import Adoption

router = guarded_router("Governing")
Admin = Annotated[Visitor, api_needs("administer", Shows.RATED_ITEMS)]
Onlooker = Annotated[Visitor, api_needs("see the Senate", Shows.RATED_ITEMS)]
Member = Annotated[Visitor, api_needs("vote", Shows.RATED_ITEMS)]
Overseer = Annotated[Visitor, api_needs("see the whole", Shows.TOTALS)]


def _rubric(toml: str) -> Rubric:
    return parse_rubric(check_text(toml, "toml"))


def _senate(visitor: Visitor, view: SenateView) -> Response:
    return answer(replace(view, cases=[visitor.blinded(case) for case in view.cases]))


@router.post("/replay", response_model=Replay)
def replay(
    visitor: Overseer, body: bodies.Candidate, trial: str | None = None, as_of: str | None = None
) -> Response:
    """It writes nothing."""
    return answer(visitor.ledger.replay(_rubric(body.toml), trial=trial, as_of=as_of))


@router.post("/adopt", response_model=Adoption)
def adopt(visitor: Admin, body: bodies.Adopting) -> Response:
    visitor.must_see_totals()
    return answer(visitor.ledger.adopt(_rubric(body.toml), **body.model_dump(exclude={"toml"})))


@router.post("/checkpoint", response_model=Checkpoint)
def checkpoint(visitor: Overseer) -> Response:
    return answer(visitor.ledger.checkpoint())


@router.post("/erase", response_model=Erasure)
def erase(visitor: Admin, body: bodies.Erase) -> Response:
    if body.matching is not None:
        # A search would tell what others' notes say.
        visitor.must_see_totals()
    return answer(visitor.ledger.erase(**dict(body)))


@router.post("/acknowledge", response_model=list[Alert])
def acknowledge(visitor: Admin, body: bodies.AboutAlerts) -> Response:
    return answer(visitor.ledger.acknowledge(*body.alerts, reason=body.reason or ""))


@router.get("/senate", response_model=SenateView)
def senate(visitor: Onlooker, as_of: str | None = None) -> Response:
    return _senate(visitor, visitor.ledger.senate(as_of=as_of))


@router.get("/senate/dossier", response_model=Dossier)
def dossier(visitor: Onlooker, case: str, as_of: str | None = None) -> Response:
    return answer(visitor.blinded(visitor.ledger.dossier(case, as_of=as_of)))


@router.get("/senate/flips", response_model=list[Flip])
def flips(
    visitor: Annotated[Visitor, api_needs("see the Senate", Shows.TOTALS)],
    case: str,
    motion: int | None = None,
) -> Response:
    return answer(visitor.ledger.flips(case, motion=motion))


@router.post("/senate/seat", response_model=SenateView)
def seat(visitor: Admin, body: bodies.Seats) -> Response:
    return _senate(visitor, visitor.ledger.seat(*body.members))


@router.post("/senate/unseat", response_model=SenateView)
def unseat(visitor: Admin, body: bodies.Member) -> Response:
    return _senate(visitor, visitor.ledger.unseat(body.member, lapsing=body.lapsing))


@router.post("/senate/open", response_model=CaseView)
def open_case(
    visitor: Annotated[Visitor, api_needs("open cases", Shows.RATED_ITEMS)],
    body: bodies.AboutAlerts,
) -> Response:
    return answer(visitor.blinded(visitor.ledger.open_case(*body.alerts, reason=body.reason)))


@router.post("/senate/propose", response_model=CaseView)
def propose(visitor: Member, body: bodies.Proposal) -> Response:
    rubric = None
    if body.toml is not None:
        # Its replay counts flips, which a chosen threshold could narrow down to one item.
        visitor.must_see_totals()
        rubric = _rubric(body.toml)
    said = {name: value for name, value in body if name != "toml"}
    return answer(visitor.blinded(visitor.ledger.propose(**said, rubric=rubric)))


@router.post("/senate/vote", response_model=CaseView)
def vote(visitor: Member, body: bodies.Ballot) -> Response:
    return answer(visitor.blinded(visitor.ledger.vote(**dict(body))))
