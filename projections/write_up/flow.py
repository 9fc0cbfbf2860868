"""How many items came to a stage, by which way, and what became of them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from verdict_ledger.domain.imports.searches import SearchDescribed
from verdict_ledger.domain.items.outcomes import reason_dimensions
from verdict_ledger.domain.reporting import means_not_retrieved
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.write_up.stage_facts import Course, EventsAt, StageFacts


@dataclass(frozen=True, slots=True)
class Search:
    # The name under which it was first imported.
    file: str
    # Those in the file, and the duplicates that were `removed` before it was imported.
    records: int
    removed: int
    source: str | None
    # A day, such as 2026-03-01.
    searched: str | None
    other_method: bool


@dataclass(frozen=True, slots=True)
class Flow:
    """docs/reference/methods.md gives the sums that hold between these."""

    rubric: str
    items: int
    approved: int
    rejected: int
    open: int
    # The two kinds of rejected item.
    not_retrieved: int
    excluded: int
    # Rejected items by reason, the commonest first. The next two are the rest of them.
    reasons: dict[str, int]
    reasons_differ: int
    without_reason: int
    # The open items, by status.
    pending: int
    disputed: int
    scored: int
    searches: list[Search]
    # Each of these two includes the duplicates that were `removed` before an import.
    records: int
    duplicates: int
    removed: int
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
    excluded_by_models: int
    # Whether the rubric has an approval rule, and whether it asks why an item is rejected.
    decides: bool
    asks_reason: bool

    @property
    def only_scores(self) -> bool:
        return not (self.decides or self.approved or self.rejected)


class Entry(NamedTuple):
    """All that the flow of a stage needs to know of one item."""

    course: Course
    # Its status in the stage before, if it is there.
    earlier: Status | None
    # Whether it counts among the papers that only other methods found.
    by_other_methods: bool


def read_searches(
    facts: StageFacts, told: Mapping[str, SearchDescribed], events_at: EventsAt, since: int
) -> dict[str, Search]:
    """Those that were first imported at the position `since` or later, in that order."""
    # Two facts with one position are of the same record.
    places = {search: {*found} for (search,), found in facts.details["found"].items()}
    first = {at: search for search, found in places.items() if (at := min(found)) >= since}
    searches = {}
    for record in sorted(events_at([*first]), key=lambda record: record.position):
        search = first[record.position]
        about = told.get(search) or SearchDescribed(rubric="", search=search)
        searches[search] = Search(
            file=record.event.file,
            records=len(places[search]) + (about.removed or 0),
            removed=about.removed or 0,
            source=about.source,
            searched=about.searched,
            other_method=bool(about.other_method),
        )
    return searches


def count_flow(
    scorer: Scorer,
    entries: Mapping[Entry, int],
    searches: Mapping[str, Search],
    approved_before: int,
) -> Flow:
    rubric, counts, reasons = scorer.rubric, Counter[str](), Counter[str]()
    for (course, earlier, by_other_methods), count in entries.items():
        counts[course.status] += count
        # An imported table may bring an approved item here before anyone advances it.
        if earlier == "approved":
            counts["taken_on"] += count
        elif rubric.follows in course.advanced_from:
            counts["lost_approval"] += count
        else:
            # A record from another method is a duplicate if a database found the paper too.
            kinds = {searches[name].other_method for name in course.searches if name in searches}
            counts["found" if by_other_methods in kinds else "direct"] += count
            counts["bypassed"] += count * (earlier is not None)
        if course.status == "approved" and earlier not in (None, "approved"):
            counts["approved_only_here"] += count
        if len(course.reasons) == 1:
            reasons[course.reasons[0]] += count
        counts["reasons_differ"] += count * (len(course.reasons) > 1)
        counts["not_retrieved"] += count * course.not_retrieved
        if course.by_models:
            counts[f"{course.status} by models"] += count
            counts["not_retrieved by models"] += count * course.not_retrieved
    records = sum(search.records for search in searches.values())
    return Flow(
        rubric=rubric.name,
        items=sum(entries.values()),
        approved=counts["approved"],
        rejected=counts["rejected"],
        open=counts["pending"] + counts["disputed"] + counts["scored"],
        not_retrieved=counts["not_retrieved"],
        excluded=counts["rejected"] - counts["not_retrieved"],
        reasons=commonest_first(reasons),
        reasons_differ=counts["reasons_differ"],
        without_reason=counts["rejected"] - reasons.total() - counts["reasons_differ"],
        pending=counts["pending"],
        disputed=counts["disputed"],
        scored=counts["scored"],
        searches=[*searches.values()],
        records=records,
        duplicates=records - counts["found"],
        removed=sum(search.removed for search in searches.values()),
        follows=rubric.follows,
        taken_on=counts["taken_on"],
        waiting=approved_before - counts["taken_on"],
        lost_approval=counts["lost_approval"],
        direct=counts["direct"],
        bypassed=counts["bypassed"],
        approved_only_here=counts["approved_only_here"],
        approved_by_models=counts["approved by models"],
        rejected_by_models=counts["rejected by models"],
        excluded_by_models=counts["rejected by models"] - counts["not_retrieved by models"],
        decides=bool(rubric.approve),
        asks_reason=bool(reason_dimensions(scorer)),
    )


def commonest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def by_source(searches: Iterable[Search]) -> list[tuple[str, int]]:
    found = Counter[str]()
    for search in searches:
        found[search.source or search.file] += search.records
    return list(found.items())


def reason_counts(flow: Flow) -> list[tuple[str, int]]:
    """Every excluded item under one heading, or nothing where no reason is asked for."""
    if not (flow.asks_reason or flow.reasons or flow.reasons_differ):
        return []
    given = [(words, n) for words, n in flow.reasons.items() if not means_not_retrieved(words)]
    rest = {
        "raters gave different reasons": flow.reasons_differ,
        "no reason recorded": flow.without_reason,
    }
    return given + [(words, n) for words, n in rest.items() if n]


def open_counts(flow: Flow) -> list[tuple[str, int]]:
    parts = {
        "awaiting ratings": flow.pending,
        "in dispute": flow.disputed,
        "scored with no decision": flow.scored,
    }
    return [(words, count) for words, count in parts.items() if count]
