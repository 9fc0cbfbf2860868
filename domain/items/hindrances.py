"""What would stop a person from rating or reconciling an item, whatever scores they gave."""

from typing import Literal

from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.reconciling import may_reconcile
from verdict_ledger.domain.items.state import Revision

Action = Literal["rate", "reconcile"]
Hindrances = dict[Action, str]
_ACTIONS: tuple[Action, ...] = ("rate", "reconcile")


def hindrances_to(by: str, revision: Revision, governance: Governance) -> Hindrances:
    found: Hindrances = {}
    if (name := spelling_among(by, revision.raters)) and revision.raters[name].kind == "judge":
        found["rate"] = f"{name} rated this item as a judge, so cannot rate it as a person."
    if not may_reconcile(revision, by):
        found["reconcile"] = (
            f"{by} rated this item, and its rubric needs someone else to reconcile it."
        )
    for action in _ACTIONS:
        try:
            governance.check_not_suspended(by, action)
        except Refused as refusal:
            found[action] = refusal.message
    return found
