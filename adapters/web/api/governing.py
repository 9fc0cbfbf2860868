"""The API's routes for rubrics and the Senate. A rubric comes as text, never as a path."""

from dataclasses import replace

from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.api import bodies
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.domain.text import check_text
from verdict_ledger.ledger import Ledger
from verdict_ledger.projections.drift.blinded import as_raised
from verdict_ledger.projections.drift.dossier import Dossier
from verdict_ledger.projections.replay.report import Replay
from verdict_ledger.projections.reports.senate import CaseView, SenateView
from verdict_ledger.services.proofs.methods import Checkpoint
from verdict_ledger.services.rubrics.methods import Adoption

router = ApiRouter("Governing")

router.command("/erase", "erase", Ledger.erase, bodies.Erase)
router.query("/senate/flips", "see a motion's flips", Ledger.flips)


def _rubric(toml: str) -> Rubric:
    return parse_rubric(check_text(toml, "toml"))


def _blinded(visitor: Visitor, view: SenateView) -> SenateView:
    return replace(view, cases=[visitor.blinded(case) for case in view.cases])


@router.post("/replay", "replay")
def replay(
    visitor: Admitted, body: bodies.Candidate, trial: str | None = None, as_of: str | None = None
) -> Replay:
    """It writes nothing."""
    return visitor.ledger.replay(_rubric(body.toml), trial=trial, as_of=as_of)


@router.post("/adopt", "adopt")
def adopt(visitor: Admitted, body: bodies.Adopting) -> Adoption:
    return visitor.ledger.adopt(_rubric(body.toml), **body.model_dump(exclude={"toml"}))


@router.post("/checkpoint", "sign a checkpoint")
def checkpoint(visitor: Admitted) -> Checkpoint:
    return visitor.ledger.checkpoint()


@router.post("/acknowledge", "acknowledge alerts")
def acknowledge(visitor: Admitted, body: bodies.AboutAlerts) -> list[Alert]:
    closed = visitor.ledger.acknowledge(*body.alerts, reason=body.reason or "")
    return [as_raised(alert) for alert in closed] if visitor.has_work else closed


@router.get("/senate", "see the Senate")
def senate(visitor: Admitted, as_of: str | None = None) -> SenateView:
    return _blinded(visitor, visitor.ledger.senate(as_of=as_of))


@router.get("/senate/dossier", "see the Senate")
def dossier(visitor: Admitted, case: str, as_of: str | None = None) -> Dossier:
    return visitor.blinded(visitor.ledger.dossier(case, as_of=as_of))


@router.post("/senate/seat", "seat members")
def seat(visitor: Admitted, body: bodies.Seats) -> SenateView:
    return _blinded(visitor, visitor.ledger.seat(*body.members))


@router.post("/senate/unseat", "seat members")
def unseat(visitor: Admitted, body: bodies.Member) -> SenateView:
    return _blinded(visitor, visitor.ledger.unseat(body.member, lapsing=body.lapsing))


@router.post("/senate/open", "open a case")
def open_case(visitor: Admitted, body: bodies.NewCase) -> CaseView:
    about = body.alerts if body.case is None else [*body.alerts, body.case]
    return visitor.blinded(visitor.ledger.open_case(*about, reason=body.reason, lapse=body.lapse))


@router.post("/senate/propose", "propose and vote")
def propose(visitor: Admitted, body: bodies.Proposal) -> CaseView:
    rubric = None
    if body.toml is not None:
        # An amendment's replay counts the items that would flip. A blind rater could choose a
        # threshold that flips just one item, and so learn how others rated it.
        visitor.must_see_totals()
        rubric = _rubric(body.toml)
    given = {name: value for name, value in body if name != "toml"}
    return visitor.blinded(visitor.ledger.propose(**given, rubric=rubric))


@router.post("/senate/vote", "propose and vote")
def vote(visitor: Admitted, body: bodies.Ballot) -> CaseView:
    return visitor.blinded(visitor.ledger.vote(**dict(body)))
