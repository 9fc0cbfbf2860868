"""The API's routes for sharing out work, for taking some back, and for writing a review up."""

from verdict_ledger.adapters.web.access import Admitted
from verdict_ledger.adapters.web.api.bodies import Finishing, Leaver, WrongImport
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.ledger import Ledger
from verdict_ledger.services.work import Finished

router = ApiRouter("Reviews")

router.query(
    "/workload",
    "rate",
    Ledger.workload,
    description="Counts of the user's own work. It holds no item.",
)
router.query("/progress", "see progress", Ledger.progress)
router.command("/retract-all", "retract all of a rater's work", Ledger.retract_all, Leaver)
router.query("/imports", "list imports", Ledger.imports)
router.command("/imports/withdraw", "withdraw an import", Visitor.withdraw_import, WrongImport)
router.query(
    "/methods",
    "publish",
    Ledger.methods,
    description="A draft of the methods section, in `markdown`, with the facts behind it.",
)


@router.post("/finish", "rate")
def finish(visitor: Admitted, body: Finishing | None = None) -> Finished:
    """The user has finished a stage for good, or with no body every stage."""
    return visitor.ledger.finish(rubric=body.rubric if body else None)
