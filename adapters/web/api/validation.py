"""The API's routes for rounds, stages, trials, validation and certificates."""

from verdict_ledger.adapters.web.api.bodies import Advancing, Certifying, Named, Opening, Revoking
from verdict_ledger.adapters.web.api.router import ApiRouter
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.ledger import Ledger

router = ApiRouter("Validating")

router.query(
    "/rounds",
    "see progress",
    Ledger.rounds,
    "List every round, open or closed, with how much of it is done.",
)
router.query(
    "/round",
    "see progress",
    Ledger.round,
    "Give the round called `name`, with its items.",
    name="show_round",
)
router.command(
    "/round/open",
    "run rounds",
    Ledger.open_round,
    Opening,
    "Open a round: a set of items that raters get before any others.",
)
router.command(
    "/round/close",
    "run rounds",
    Ledger.close_round,
    Named,
    "Close a round, so that raters no longer get its items first.",
)
router.command(
    "/advance",
    "advance",
    Visitor.advance,
    Advancing,
    """Pass on to a stage the items that the stage before has approved.

    It also flags any item that was passed on earlier and has since lost its approval.
    """,
)
router.query(
    "/trials",
    "see the judges",
    Ledger.trials,
    "List the trials of other judges, models or wordings.",
)
router.query(
    "/trial",
    "see the judges",
    Ledger.trial,
    "Compare the trial called `name` with the judge in force.",
)
router.query(
    "/validate",
    "see the judges",
    Ledger.validate,
    """Measure how often a judge, or a `trial`, is wrong by the people's verdicts.

    `round` takes the people's labels from that round. `min_sensitivity` and `min_specificity` are
    gates, from 0 to 1. A gate that does not pass is not an error, so read `gates` in the reply.
    """,
)
router.query(
    "/estimate",
    "see the judges",
    Ledger.estimate,
    """Estimate the share of items that people would approve, correcting the judge's errors.

    `group_by` names a tag whose values are also estimated apart, and `against` the value to compare
    the others with. `min` is a gate on the rate or, with `judged`, on the share that a certified
    judge approved. A gate that does not pass is not an error, so read `gates` in the reply.
    """,
)
router.query(
    "/compare",
    "see the judges",
    Ledger.compare,
    """Say whether the system `new` is approved more often than `old`, on the same inputs.

    `round` is a random round of people's labels on both; repeat it to give one for each.
    `min_difference` is a gate, such as -0.05, on the corrected difference or, with `judged`, on the
    judge's opinion. A gate that does not pass is not an error, so read `gates` in the reply.
    """,
)
router.query(
    "/systems",
    "see the judges",
    Ledger.systems,
    "List a rubric's systems in order of arrival, with the share that the judge approved.",
)
router.command(
    "/certify",
    "certify",
    Ledger.certify,
    Certifying,
    "Certify a version of a judge. You get 409 if it does not pass its gates.",
)
router.command(
    "/certify/revoke",
    "certify",
    Ledger.revoke_certificate,
    Revoking,
    "Revoke all of a judge's certificates, so that they cover none of its ratings.",
)
router.query(
    "/judges",
    "see the judges",
    Ledger.judges,
    """Say whether each judge's certificate is valid.

    With `at_risk`, it also lists the decisions that no certificate covers.
    """,
)
