"""The API's routes for rounds, stages, trials, validation and certificates."""

from verdict_ledger.adapters.web.api.bodies import Advancing, Certifying, Named, Opening, Revoking
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.ledger import Ledger

router = ApiRouter("Validating")

router.query("/rounds", "see progress", Ledger.rounds)
router.query("/round", "see progress", Ledger.round, name="show_round")
router.command("/round/open", "run rounds", Ledger.open_round, Opening)
router.command("/round/close", "run rounds", Ledger.close_round, Named)
router.command("/advance", "advance", Visitor.advance, Advancing)
router.query("/trials", "see the judges", Ledger.trials)
router.query("/trial", "see the judges", Ledger.trial)
router.query(
    "/validate",
    "see the judges",
    Ledger.validate,
    description="A gate that does not pass is no error: read `gates`.",
)
router.query("/estimate", "see the judges", Ledger.estimate)
router.query(
    "/compare",
    "see the judges",
    Ledger.compare,
    description="A gate that does not pass is no error: read `gates`.",
)
router.query("/systems", "see the judges", Ledger.systems)
router.command("/certify", "certify", Ledger.certify, Certifying)
router.command("/certify/revoke", "certify", Ledger.revoke_certificate, Revoking)
router.query("/judges", "see the judges", Ledger.judges)
