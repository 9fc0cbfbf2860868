"""Who has finished rating in which stage, and so may see what others said there."""

from dataclasses import dataclass, field

from verdict_ledger.domain.access.events import RaterFinished
from verdict_ledger.domain.handles import handle_key, spelling_among
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import Policy


@dataclass
class Finishes:
    """The finished stages, keyed by a rater's handle key and a rubric. None means every stage."""

    for_good: set[tuple[str, str | None]] = field(default_factory=set)
    # The position at which the stage was last found to need nothing more from the rater.
    for_now: dict[tuple[str, str | None], int] = field(default_factory=dict)

    def copy(self) -> "Finishes":
        return Finishes(set(self.for_good), dict(self.for_now))

    def evolve(self, record: Record[RaterFinished]) -> None:
        key = handle_key(record.event.rater), record.event.rubric
        if record.event.for_now:
            self.for_now[key] = record.position
        else:
            self.for_good.add(key)

    def covers(self, rater: str, rubric: str | None) -> bool:
        """Whether they have finished that stage for good."""
        key = handle_key(rater)
        return (key, None) in self.for_good or (key, rubric) in self.for_good

    def seen_until(self, rater: str, rubric: str) -> int:
        """The position up to which the stage's items were opened to this rater, or 0."""
        return self.for_now.get((handle_key(rater), rubric), 0)

    def opened(self, item: Item, rater: str) -> bool:
        """Whether finishing has let them see an item that they had never rated."""
        if self.covers(rater, item.rubric):
            return True
        was_there = item.records and item.records[0].position < self.seen_until(rater, item.rubric)
        return bool(was_there) and not any(
            spelling_among(rater, revision.heard_from) for revision in item.revisions
        )


def is_decided_by_people(policy: Policy, *, judged: bool) -> bool:
    """Whether a stage's raters may stop being blind once every item has its ratings.

    Where a judge or a single rating decides, people's blind ratings are a check that comes after
    the decision. They must then stay blind even though no item needs them.
    """
    return policy.min_human_ratings > 0 or (policy.min_ratings > 1 and not judged)
