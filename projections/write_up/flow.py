"""How many items came to a stage, by which way, and what became of them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from verdict_ledger.domain.items.outcomes import reason_dimensions
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.cards.table import CARDS
from verdict_ledger.projections.engine.store import AnyOf, Store
from verdict_ledger.projections.write_up.item_facts import Fact
from verdict_ledger.projections.write_up.stage_facts import EventsAt, StageFacts, item_fact_in


@dataclass(frozen=True, slots=True)
class Search:
    # The name under which it was first imported.
    file: str
    records: int


@dataclass(frozen=True, slots=True)
class Flow:
    """docs/methods.md gives the sums that hold between these."""

    rubric: str
    items: int
    approved: int
    rejected: int
    open: int
    # Rejected items by reason, the commonest first. The next two are the rest of them.
    reasons: dict[str, int]
    reasons_differ: int
    without_reason: int
    # The open items, by status.
    pending: int
    disputed: int
    scored: int
    searches: list[Search]
    records: int
    duplicates: int
    follows: str | None
    # Of the items that the stage before approves, those that are here and those that are not.
    taken_on: int
    waiting: int
    # Advanced, and no longer approved in the stage before.
    lost_approval: int
    # Those that came from no search file and no earlier stage.
    direct: int
    # Those that were never advanced, and that the stage before has but does not approve.
    bypassed: int
    # Approved, although the stage before has them and does not approve them.
    approved_only_here: int
    # Decided with no person's rating or reconciliation.
    approved_by_models: int
    rejected_by_models: int
    # Whether the rubric has an approval rule, and whether it asks why an item is rejected.
    decides: bool
    asks_reason: bool

    @property
    def only_scores(self) -> bool:
        return not (self.decides or self.approved or self.rejected)


def read_flow(
    store: Store, scorer: Scorer, stages: Mapping[str, StageFacts], events_at: EventsAt
) -> Flow:
    """`stages` has the facts of this stage, and of the one that it follows."""
    rubric, counts = scorer.rubric, Counter[str]()
    facts = stages[rubric.name]
    if follows := rubric.follows:
        items = _with_earlier_status(store, rubric.name, follows)
    else:
        items = Counter({(fact, None): count for fact, count in facts.counts["item"].items()})
    for ((status, found, *advanced_from), earlier), count in items.items():
        counts[status] += count
        # An imported table may bring an approved item here before anyone advances it.
        if earlier == "approved":
            counts["taken_on"] += count
        elif follows in advanced_from:
            counts["lost_approval"] += count
        else:
            counts["found" if found else "direct"] += count
            counts["bypassed"] += count * (earlier is not None)
        if status == "approved" and earlier not in (None, "approved"):
            counts["approved_only_here"] += count
    reasons = {given[0]: n for given, n in facts.counts["reasons"].items() if len(given) == 1}
    differ = sum(n for given, n in facts.counts["reasons"].items() if len(given) > 1)
    searches = {min(places): len({*places}) for places in facts.details["found"].values()}
    return Flow(
        rubric=rubric.name,
        items=facts.total("item"),
        approved=counts["approved"],
        rejected=counts["rejected"],
        open=counts["pending"] + counts["disputed"] + counts["scored"],
        reasons=commonest_first(reasons),
        reasons_differ=differ,
        without_reason=counts["rejected"] - sum(reasons.values()) - differ,
        pending=counts["pending"],
        disputed=counts["disputed"],
        scored=counts["scored"],
        searches=[Search(r.event.file, searches[r.position]) for r in events_at([*searches])],
        records=sum(searches.values()),
        duplicates=sum(searches.values()) - counts["found"],
        follows=follows,
        taken_on=counts["taken_on"],
        waiting=stages[follows].approved() - counts["taken_on"] if follows else 0,
        lost_approval=counts["lost_approval"],
        direct=counts["direct"],
        bypassed=counts["bypassed"],
        approved_only_here=counts["approved_only_here"],
        approved_by_models=facts.counts["by_models"]["approved",],
        rejected_by_models=facts.counts["by_models"]["rejected",],
        decides=bool(rubric.approve),
        asks_reason=bool(reason_dimensions(scorer)),
    )


def _with_earlier_status(
    store: Store, rubric: str, follows: str
) -> Counter[tuple[Fact, Status | None]]:
    """A stage's items, counted by their `item` fact and by their status in the stage before."""
    rows = store.tally(CARDS, ("item", "facts"), {"rubric": rubric})
    streams = AnyOf([stream_of(follows, item) for item, _ in rows])
    earlier = {row[0]: row[1] for row in store.tally(CARDS, ("item", "status"), {"key": streams})}
    return Counter((item_fact_in(facts), earlier.get(item)) for item, facts in rows)


def commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def by_name(flow: Flow) -> list[tuple[str, int]]:
    found = Counter[str]()
    for search in flow.searches:
        found[search.file] += search.records
    return list(found.items())


def reason_counts(flow: Flow) -> list[tuple[str, int]]:
    """Every rejected item under one heading, or nothing where no reason is asked for."""
    if not (flow.asks_reason or flow.reasons or flow.reasons_differ):
        return []
    rest = {
        "raters gave different reasons": flow.reasons_differ,
        "no reason recorded": flow.without_reason,
    }
    return [*flow.reasons.items(), *((words, n) for words, n in rest.items() if n)]


def open_counts(flow: Flow) -> list[tuple[str, int]]:
    parts = {
        "awaiting ratings": flow.pending,
        "in dispute": flow.disputed,
        "scored with no decision": flow.scored,
    }
    return [(words, count) for words, count in parts.items() if count]
