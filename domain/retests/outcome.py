"""What a retest has found so far, worked out from its items' events."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from verdict_ledger.domain.documents.library import Library
from verdict_ledger.domain.drift.observations import scale_of
from verdict_ledger.domain.items.events import RetestRated
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.judges.versions import other_prompt
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.retests.events import RetestEnded, RetestResult
from verdict_ledger.domain.retests.sequential import RetestScale, SequentialTest
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.domain.rubrics.codes import category_in
from verdict_ledger.domain.rubrics.model import Scores
from verdict_ledger.domain.rubrics.scoring import Assessment, Scorer

# How far to look for unrated items. A judge is asked about this many at once, at most, which
# bounds what is paid for after the result.
DUE_AT_ONCE = 8


@dataclass(slots=True)
class RetestOutcome:
    """What a retest has found so far, and what is to be rated next."""

    result: RetestResult = "unsettled"
    # How many ratings counted, and the position of the latest of them.
    ratings: int = 0
    position: int = 0
    # How many of those went from each old label to each new one.
    table: Counter[tuple[int, int]] = field(default_factory=Counter)
    passed_over: int = 0
    # The streams of the next few items to rate. There are none once it has ended.
    due: list[str] = field(default_factory=list)
    # The models that gave those ratings, if they are not the one that the judge was using.
    other_models: set[str] = field(default_factory=set)

    @property
    def open(self) -> bool:
        return bool(self.due)


def outcome_of(
    retest: Retest, scorer: Scorer, items: Iterable[Item], library: Library | None = None
) -> RetestOutcome:
    """Run the test over a retest's ratings so far.

    `items` come in the order drawn, and are read only as far as they are needed. `library` is given
    if the rubric reads full texts.
    """
    event, outcome = retest.event, RetestOutcome()
    labels, ordered = scale_of(scorer, event.dimension)
    test = SequentialTest(RetestScale(len(labels), ordered), event.margin, event.number)
    place = scorer.series.index(event.dimension)
    for item in items:
        records = ratings_in(retest, item)
        new = _whole_rating(retest.revision_of(item), records, scorer)
        if not new and retest.can_ask_about(item) and not retest.has_lost_text(item, library):
            outcome.due.append(item.stream)
        elif outcome.due:
            # Only the first unbroken run counts, so that nobody can pick which items to answer.
            continue
        elif not new or (label := category_in(new.code, place)) is None:
            outcome.passed_over += 1
        else:
            old, first = retest.drawn[item.stream], records[0]
            test.add(old, label, category_in(new.code, 0))
            outcome.table[old.label, label] += 1
            outcome.position = max(outcome.position, first.position)
            if event.model and first.event.model not in (None, event.model):
                outcome.other_models.add(first.event.model)
            elif event.version and (prompt := other_prompt(first.event, event.version)):
                outcome.other_models.add(
                    f"{first.event.model or 'a model'} with a new prompt, {prompt}"
                )
        if test.result != "unsettled" or len(outcome.due) == DUE_AT_ONCE:
            break
    outcome.result, outcome.ratings = test.result, test.ratings
    if retest.ended:
        outcome.due = []
    return outcome


def ratings_in(retest: Retest, item: Item) -> list[Record[Any]]:
    return [
        r for r in item.records if type(r.event) is RetestRated and r.event.trial == retest.name
    ]


def _whole_rating(
    revision: Revision | None, records: list[Record[Any]], scorer: Scorer
) -> Assessment | None:
    """The first score that was given on each dimension, once there is one on them all."""
    if not (revision and records):
        return None
    scores: Scores = {}
    for record in reversed(records):
        scores |= record.event.scores
    assessed = scorer.assess(scores, has_plan=revision.has_plan)
    return assessed if assessed.complete else None


def ending(retest: Retest, outcome: RetestOutcome, reason: str | None = None) -> RetestEnded | None:
    """The event that ends a retest, if it has nothing more to ask or is closed with a `reason`."""
    if retest.ended or (outcome.open and reason is None):
        return None
    return RetestEnded(
        retest=retest.name,
        result=outcome.result,
        ratings=outcome.ratings,
        reason=reason if outcome.open else None,
    )
