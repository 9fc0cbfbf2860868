"""How many items came to a stage, by which way, and what became of them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from verdict_ledger.domain.items.events import ItemAdvanced, ItemFound
from verdict_ledger.domain.items.outcomes import reason_dimensions, reasons_for
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import counting_raters, status_of
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer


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


class FlowCounter:
    def __init__(self, scorer: Scorer, before: Mapping[str, Status]) -> None:
        """`before` has the status of each item of the stage before."""
        self._scorer, self._before = scorer, before
        self.statuses: dict[str, Status] = {}
        self._counts, self._reasons, self._records = Counter[str](), Counter[str](), Counter[str]()
        self._files: dict[str, tuple[int, str]] = {}

    def see(self, item: Item) -> None:
        revision, counts = item.latest, self._counts
        status = self.statuses[item.id] = status_of(revision)
        counts[status] += 1
        counts[self._way_in(item)] += 1
        earlier = self._before.get(item.id, "approved")
        counts["approved_only_here"] += status == "approved" and earlier != "approved"
        if status in VERDICTS and not revision.reconciliation:
            by_models = all(rater.kind == "judge" for rater in counting_raters(revision))
            counts[f"{status}_by_models"] += by_models
        if status == "rejected":
            if len(reasons := reasons_for(revision)) == 1:
                self._reasons.update(reasons)
            else:
                counts["reasons_differ" if reasons else "without_reason"] += 1

    def _way_in(self, item: Item) -> str:
        found = advanced = False
        for record in item.records:
            if type(event := record.event) is ItemFound:
                found, first = True, (record.position, event.file)
                self._records[event.search] += 1
                self._files[event.search] = min(first, self._files.get(event.search, first))
            elif type(event) is ItemAdvanced:
                advanced |= event.stage == self._scorer.rubric.follows
        # An imported table may bring an approved item here before anyone advances it.
        if (earlier := self._before.get(item.id)) == "approved":
            return "taken_on"
        if advanced:
            return "lost_approval"
        self._counts["bypassed"] += earlier is not None
        return "found" if found else "direct"

    def flow(self) -> Flow:
        counts, rubric = self._counts, self._scorer.rubric
        searches = sorted(self._files, key=self._files.__getitem__)
        return Flow(
            rubric=rubric.name,
            items=len(self.statuses),
            approved=counts["approved"],
            rejected=counts["rejected"],
            open=counts["pending"] + counts["disputed"] + counts["scored"],
            reasons=commonest_first(self._reasons),
            reasons_differ=counts["reasons_differ"],
            without_reason=counts["without_reason"],
            pending=counts["pending"],
            disputed=counts["disputed"],
            scored=counts["scored"],
            searches=[Search(self._files[key][1], self._records[key]) for key in searches],
            records=self._records.total(),
            duplicates=self._records.total() - counts["found"],
            follows=rubric.follows,
            taken_on=counts["taken_on"],
            waiting=sum(s == "approved" for s in self._before.values()) - counts["taken_on"],
            lost_approval=counts["lost_approval"],
            direct=counts["direct"],
            bypassed=counts["bypassed"],
            approved_only_here=counts["approved_only_here"],
            approved_by_models=counts["approved_by_models"],
            rejected_by_models=counts["rejected_by_models"],
            decides=bool(rubric.approve),
            asks_reason=bool(reason_dimensions(self._scorer)),
        )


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
