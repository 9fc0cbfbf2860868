"""The API's routes for rubrics, the Senate and erasure. A rubric comes as text, not a path."""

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


def _rubric(toml: str) -> Rubric:
    return parse_rubric(check_text(toml, "toml"))


def _blinded(visitor: Visitor, view: SenateView) -> SenateView:
    return replace(view, cases=[visitor.blinded(case) for case in view.cases])


@router.post("/replay", "replay")
def replay(
    visitor: Admitted, body: bodies.Candidate, trial: str | None = None, as_of: bodies.AsOf = None
) -> Replay:
    """Show what another version of a rubric would decide from the stored scores.

    It records nothing. With `trial`, that trial's ratings take the place of the judge's.
    """
    return visitor.ledger.replay(_rubric(body.toml), trial=trial, as_of=as_of)


@router.post("/adopt", "adopt")
def adopt(visitor: Admitted, body: bodies.Adopting) -> Adoption:
    """Adopt a rubric or its next version, and decide the items again as its replay shows."""
    return visitor.ledger.adopt(_rubric(body.toml), **body.model_dump(exclude={"toml"}))


@router.post("/checkpoint", "sign a checkpoint")
def checkpoint(visitor: Admitted) -> Checkpoint:
    """Sign a checkpoint of the log, with the key of the account that runs the server."""
    return visitor.ledger.checkpoint()


@router.post("/acknowledge", "acknowledge alerts")
def acknowledge(visitor: Admitted, body: bodies.AboutAlerts) -> list[Alert]:
    """Close drift alerts that no member of the Senate can vote on. It needs a `reason`."""
    closed = visitor.ledger.acknowledge(*body.alerts, reason=body.reason or "")
    return [as_raised(alert) for alert in closed] if visitor.totals_hidden else closed


@router.get("/senate", "see the Senate")
def senate(visitor: Admitted, as_of: bodies.AsOf = None) -> SenateView:
    """List the Senate's members, the suspended raters and every case."""
    return _blinded(visitor, visitor.ledger.senate(as_of=as_of))


@router.get("/senate/dossier", "see the Senate")
def dossier(visitor: Admitted, case: str, as_of: bodies.AsOf = None) -> Dossier:
    """Give one case with its evidence. A blind rater gets it without totals or unrated items."""
    return visitor.blinded(visitor.ledger.dossier(case, as_of=as_of))


router.query(
    "/senate/flips",
    "see a motion's flips",
    Ledger.flips,
    """List every item whose status an amendment would have changed when it was proposed.

    `motion` is the motion's position. The default is the case's last amendment.
    """,
)


@router.post("/senate/seat", "seat members")
def seat(visitor: Admitted, body: bodies.Seats) -> SenateView:
    """Seat members in the Senate. They vote in cases that are opened from now on."""
    return _blinded(visitor, visitor.ledger.seat(*body.members))


@router.post("/senate/unseat", "seat members")
def unseat(visitor: Admitted, body: bodies.Member) -> SenateView:
    """Unseat a member of the Senate. Votes that they have cast stand."""
    return _blinded(visitor, visitor.ledger.unseat(body.member, lapsing=body.lapsing))


@router.post("/senate/open", "open a case")
def open_case(visitor: Admitted, body: bodies.NewCase) -> CaseView:
    """Open a case on some `alerts`, a closed `case`, a judge's `lapse`, or a `reason` alone."""
    about = body.alerts if body.case is None else [*body.alerts, body.case]
    return visitor.blinded(visitor.ledger.open_case(*about, reason=body.reason, lapse=body.lapse))


@router.post("/senate/propose", "propose and vote")
def propose(visitor: Admitted, body: bodies.Proposal) -> CaseView:
    """Propose a motion in a case, as a member of the Senate."""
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
    """Vote on a case's pending motion. The deciding vote also puts the motion into effect."""
    return visitor.blinded(visitor.ledger.vote(**dict(body)))


router.command(
    "/erase",
    "erase",
    Ledger.erase,
    bodies.Erase,
    """Remove text for good, while decisions and proofs still hold.

    Check three lists in the reply. `beyond_reach` and `in_names` say where the words remain.
    `to_clear` has the SQL that a shared server's owner must run to clear its files.
    """,
)
