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
    "Count the items that the user has rated under each rubric, and those that need them.",
)
router.query(
    "/progress",
    "see progress",
    Ledger.progress,
    "Count what is left to do, by stage, round and rater.",
)
router.command(
    "/retract-all",
    "retract all of a rater's work",
    Ledger.retract_all,
    Leaver,
    "Retract all of a rater's ratings, or those since a date or from one model.",
)
router.query(
    "/imports",
    "list imports",
    Ledger.imports,
    "List every import that recorded anything, in order.",
)
router.command(
    "/imports/withdraw",
    "withdraw an import",
    Visitor.withdraw_import,
    WrongImport,
    "Withdraw an import, so that it no longer counts. Its events stay in the history.",
)
router.query(
    "/methods",
    "publish",
    Ledger.methods,
    """Draft the methods section, in `markdown`, with the facts behind it.

    `since` gives the form for an updated review, in which the papers from that position or date on
    are new.
    """,
)


@router.post("/finish", "rate")
def finish(visitor: Admitted, body: Finishing | None = None) -> Finished:
    """Record that the user has finished rating a stage, or with no body every stage.

    They are then no longer blind there. This cannot be undone.
    """
    return visitor.ledger.finish(rubric=body.rubric if body else None)
