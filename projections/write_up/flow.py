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
    """One literature search.

    `file` is the name under which it was first imported, and `searched` is a day, such as
    2026-03-01. `records` counts those in the file, plus the duplicates that were `removed` before
    the import. `other_method` is true if it was not a search of a database or a register.
    """

    file: str
    records: int
    removed: int
    source: str | None
    searched: str | None
    other_method: bool


@dataclass(frozen=True, slots=True)
class Flow:
    """How many items came to one stage of a review, how they came, and what became of them.

    These sums always hold:

    - `items` = `records` - `duplicates` + `direct` + `taken_on` + `lost_approval`
    - `items` = `approved` + `rejected` + `open`
    - `open` = `pending` + `disputed` + `scored`
    - `rejected` = `excluded` + `not_retrieved`
    - `rejected` = the sum of `reasons` + `reasons_differ` + `without_reason`
    - `taken_on` + `waiting` = `approved` in the stage that this one `follows`

    The other names mean:

    - `records` came from search files. Both it and `duplicates` include the duplicates that were
      `removed` before an import.
    - `direct` items came from no search file and no earlier stage.
    - `lost_approval` items were advanced, and are no longer approved in the stage before.
    - `bypassed` items were never advanced. The stage before has them, and does not approve them.
    - `approved_only_here` items are approved, although the stage before has them and does not
      approve them.
    - `reasons` counts the rejected items by reason, the commonest first. `reasons_differ` counts
      those whose raters never settled on one.
    - The three counts that end in `_by_models` are of items that were decided with no person's
      rating or reconciliation.
    - `decides` is true if the rubric has an approval rule, and `asks_reason` if it asks why an item
      is rejected.
    """

    rubric: str
    items: int
    approved: int
    rejected: int
    open: int
    not_retrieved: int
    excluded: int
    reasons: dict[str, int]
    reasons_differ: int
    without_reason: int
    pending: int
    disputed: int
    scored: int
    searches: list[Search]
    records: int
    duplicates: int
    removed: int
    follows: str | None
    taken_on: int
    waiting: int
    lost_approval: int
    direct: int
    bypassed: int
    approved_only_here: int
    approved_by_models: int
    rejected_by_models: int
    excluded_by_models: int
    decides: bool
    asks_reason: bool

    @property
    def only_scores(self) -> bool:
        return not (self.decides or self.approved or self.rejected)


class FlowEntry(NamedTuple):
    """All that the flow of a stage needs to know of one item."""

    course: Course
    # Its status in the stage before, if it is there.
    earlier: Status | None
    # Whether it counts among the papers that only other methods found.
    by_other_methods: bool


def read_searches(
    facts: StageFacts, descriptions: Mapping[str, SearchDescribed], events_at: EventsAt, since: int
) -> dict[str, Search]:
    """The searches that were first imported at the position `since` or later, oldest first."""
    # Two facts with one position are of the same record.
    places = {search: {*found} for (search,), found in facts.details["found"].items()}
    first = {at: search for search, found in places.items() if (at := min(found)) >= since}
    searches = {}
    for record in sorted(events_at([*first]), key=lambda record: record.position):
        search = first[record.position]
        description = descriptions.get(search) or SearchDescribed(rubric="", search=search)
        searches[search] = Search(
            file=record.event.file,
            records=len(places[search]) + (description.removed or 0),
            removed=description.removed or 0,
            source=description.source,
            searched=description.searched,
            other_method=bool(description.other_method),
        )
    return searches


def count_flow(
    scorer: Scorer,
    entries: Mapping[FlowEntry, int],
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
    """The number excluded for each reason, or nothing if the rubric asks for no reason."""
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
