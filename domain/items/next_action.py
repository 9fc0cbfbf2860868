"""What to do next about an answer to a query."""

from verdict_ledger.domain.exact import exact
from verdict_ledger.domain.items.answers import facts_of
from verdict_ledger.domain.items.flags import doubts
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import composite_of, status_of
from verdict_ledger.domain.research.coverage import NextAction, next_action


def next_action_of(item: Item) -> NextAction | None:
    revision = item.latest
    status = status_of(revision)
    if revision.reconciliation:
        rejected = status == "rejected"
    else:
        people = (rater for rater in revision.raters.values() if rater.kind == "human")
        rejected = any(person.verdict == "rejected" for person in people)
    return next_action(
        composite_of(revision),
        None if revision.factuality is None else exact(revision.factuality),
        refuted=bool(facts_of(item)["refuted"]),
        doubted=status == "disputed" or bool(doubts(revision)),
        rejected=rejected,
    )
