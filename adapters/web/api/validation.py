"""The API's routes for rounds, stages, trials, validation and certificates."""

from pydantic import Field, StrictBool, StrictFloat, StrictInt

from verdict_ledger.adapters.web.api.bodies import Body
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.ledger import Ledger

router = ApiRouter("Validating")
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


router.query("/rounds", "see progress", Ledger.rounds)
router.query("/round", "see progress", Ledger.round, name="show_round")
router.command("/round/open", "run rounds and stages", Ledger.open_round, Opening)
router.command("/round/close", "run rounds and stages", Ledger.close_round, Named)
router.command("/advance", "run rounds and stages", Ledger.advance, Advancing)
router.query("/trials", "see the judges", Ledger.trials)
router.query("/trial", "see the judges", Ledger.trial)
router.query(
    "/validate",
    "see the judges",
    Ledger.validate,
    description="A gate that does not pass is no error: read `gates`.",
)
router.query("/estimate", "see the judges", Ledger.estimate)
router.command("/certify", "certify", Ledger.certify, Certifying)
router.query("/judges", "see the judges", Ledger.judges)
