"""How a stage was rated: by whom and how blind, with its conflicts and retractions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.access.blindness import rated_blind
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.events import ItemReconciled, RaterScored, RatingRetracted
from verdict_ledger.domain.items.outcomes import Ending, conflict_on
from verdict_ledger.domain.items.reconciling import contradicts_itself
from verdict_ledger.domain.items.state import Item, Rater
from verdict_ledger.domain.items.status import counting_raters, status_of
from verdict_ledger.domain.items.versions import read_other_words
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.scoring import VERDICTS
from verdict_ledger.projections.write_up.flow import commonest_first


@dataclass(frozen=True, slots=True)
class Person:
    """Their complete, unretracted ratings of items' latest revisions, and how each was given."""

    rater: str
    items: int
    blind: int
    imported: int
    other: int


@dataclass(frozen=True, slots=True)
class Reconciler:
    # None for reconciliations that were imported, since the log names only who imported them.
    by: str | None
    items: int
    # How many of those they had rated themselves.
    own: int


@dataclass(frozen=True, slots=True)
class Conflicts:
    """On items' latest revisions, whether settled or not."""

    items: int
    on_verdict: int
    endings: dict[Ending, int]
    settled_by: list[Reconciler]
    # Those on revisions that have since been replaced.
    earlier: int
    # Those of `items` that arose, or arose again, after a reconciliation.
    late: int


@dataclass(frozen=True, slots=True)
class Retractions:
    by_rater: dict[str, int]
    reasons: dict[str, int]


@dataclass(frozen=True, slots=True)
class Conduct:
    # Items with a complete rating, and with two or more, by anyone.
    rated: int
    compared: int
    people: list[Person]
    # At each index, how many items were rated by that many people.
    people_per_item: list[int]
    # People's ratings that lack a score, and those that differ from what they first gave.
    unfinished: int
    changed: int
    # Complete ratings that were given under other descriptions than the rubric now has.
    reworded: int
    conflicts: Conflicts
    # Items with no conflict whose scores were far enough apart to be flagged.
    score_gaps: int
    # The final words that settled no conflict.
    other_reconciliations: list[Reconciler]
    retractions: Retractions
    # Reconciled against every rater's verdict, and against the reconciliation's own scores.
    overruled: int
    contradicted: int
    # How many items each earlier version of the rubric still decides. Keys are text, as in JSON.
    by_earlier_version: dict[str, int]
    # Items with several revisions, and those that are decided but have an open flag.
    revised: int
    flagged: int


class ConductCounter:
    def __init__(self, users: Sequence[Record[Any]]) -> None:
        self._users = users
        self._counts, self._panels, self._endings = (
            Counter[str](),
            Counter[int](),
            Counter[Ending](),
        )
        self._people: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._settled: defaultdict[str | None, Counter[bool]] = defaultdict(Counter)
        self._ruled: defaultdict[str | None, Counter[bool]] = defaultdict(Counter)
        self._behind = Counter[int]()
        self._retracted, self._reasons = Counter[str](), Counter[str]()

    def see(self, item: Item) -> None:
        revision, counts = item.latest, self._counts
        raters = counting_raters(revision)
        people = [rater for rater in raters if rater.kind == "human"]
        self._panels[len(people)] += 1
        for person in people:
            self._people[person.name][self._how(item, person)] += 1
            first, current = person.independent.scores, person.current.scores
            counts["changed"] += any(current.get(n, first[n]) != first[n] for n in first)
        begun = sum(rater.kind == "human" for rater in revision.raters.values())
        counts["unfinished"] += begun - len(people)
        latest = len(item.versions)
        counts["reworded"] += sum(read_other_words(revision, rater, latest) for rater in raters)
        counts["rated"] += bool(raters)
        counts["compared"] += len(raters) > 1
        counts["revised"] += revision.number > 1
        if revision.version < len(item.versions):
            self._behind[revision.version] += 1
        if revision.reconciliation:
            verdicts = {rater.verdict for rater in raters} - {None}
            counts["overruled"] += bool(verdicts) and status_of(revision) not in verdicts
            counts["contradicted"] += contradicts_itself(revision)
        counts["flagged"] += bool(revision.open_flags) and status_of(revision) in VERDICTS
        self._see_conflicts(item)
        for record in item.records:
            if type(event := record.event) is RatingRetracted:
                self._retracted[event.rater] += 1
                self._reasons[event.reason] += 1

    def _how(self, item: Item, person: Rater) -> str:
        if (first := person.ratings[0]).channel == "import":
            return "imported"
        if not rated_blind(first, item.records, self._users):
            return "other"
        # Whoever rates again, after a retraction or a revision, could see what others had said.
        again = any(
            type(record.event) is RaterScored and record.event.rater == person.name
            for record in item.records[: first.originator_version - 1]
        )
        return "other" if again else "blind"

    def _see_conflicts(self, item: Item) -> None:
        *earlier, revision = item.revisions
        self._counts["earlier"] += sum(bool(conflict_on(item, old)) for old in earlier)
        ended_by = None
        if conflict := conflict_on(item, revision):
            self._endings[conflict.ending] += 1
            self._counts["on_verdict"] += conflict.on_verdict
            self._counts["late"] += conflict.late
            ended_by = conflict.ended_by
        else:
            self._counts["gaps"] += any(
                f.raised.event.reason == "score_gap" for f in revision.flags
            )
        final = revision.reconciliation
        for tally, record in (
            (self._settled, ended_by),
            (self._ruled, None if final is ended_by else final),
        ):
            if record and isinstance(record.event, ItemReconciled):
                by = None if record.channel == "import" else record.by
                tally[by][bool(by and spelling_among(by, revision.heard_from))] += 1

    def conduct(self) -> Conduct:
        counts = self._counts
        return Conduct(
            rated=counts["rated"],
            compared=counts["compared"],
            people=[
                Person(name, ways.total(), ways["blind"], ways["imported"], ways["other"])
                for name, ways in sorted(self._people.items())
            ],
            people_per_item=[self._panels[n] for n in range(max(self._panels, default=0) + 1)],
            unfinished=counts["unfinished"],
            changed=counts["changed"],
            reworded=counts["reworded"],
            conflicts=Conflicts(
                self._endings.total(),
                counts["on_verdict"],
                dict(sorted(self._endings.items())),
                _reconcilers(self._settled),
                counts["earlier"],
                counts["late"],
            ),
            score_gaps=counts["gaps"],
            other_reconciliations=_reconcilers(self._ruled),
            retractions=Retractions(
                commonest_first(self._retracted), commonest_first(self._reasons)
            ),
            revised=counts["revised"],
            overruled=counts["overruled"],
            contradicted=counts["contradicted"],
            by_earlier_version={str(number): n for number, n in sorted(self._behind.items())},
            flagged=counts["flagged"],
        )


def _reconcilers(tally: dict[str | None, Counter[bool]]) -> list[Reconciler]:
    found = [Reconciler(by, own.total(), own[True]) for by, own in tally.items()]
    return sorted(found, key=lambda one: (-one.items, one.by or ""))
