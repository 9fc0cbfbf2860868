"""What withdrawing an import takes from each item.

Its own events go. An item or a revision goes too if nothing else brought it, and with it goes any
later work on it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import Any

from verdict_ledger.domain.documents.events import QuotationChecked
from verdict_ledger.domain.drift.observations import PAIRED_RATERS
from verdict_ledger.domain.imports.events import Compared
from verdict_ledger.domain.imports.sources import Imported, leaders
from verdict_ledger.domain.items import events
from verdict_ledger.domain.items.decide import consequences
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.items.versions import redecide
from verdict_ledger.domain.items.withdrawing import withdrawal
from verdict_ledger.domain.record import Record

Records = list[Record[Any]]
# An imported one adds its item, if the ledger lacks it.
_VOTES = (events.RaterScored, events.JudgeRuled, events.LegacyVerdictRecorded)
RATINGS = {*_VOTES, events.TrialRated, events.RetestRated}
_ARRIVALS = (events.ItemFound, events.ItemAdvanced)
# These hold for the item, whichever revision it was at.
_OF_THE_ITEM = (*_ARRIVALS, events.ItemTagged, events.ItemEnrolled)
# The ledger's own bookkeeping, which is nobody's work.
_BOOKKEEPING = (
    events.FlagClosed,
    events.ItemMoved,
    events.ItemHeld,
    events.ItemEnrolled,
    QuotationChecked,
)


class Withdrawing:
    """A sweep's rule. Give it a review's stages in order, since an item leaves the later too."""

    def __init__(
        self,
        chosen: Imported,
        imports: Sequence[Imported],
        repeated_texts: Mapping[int, Records],
        reason: str,
    ) -> None:
        """`repeated_texts` has, by `import_id`, an event of each import whose texts it repeated."""
        self._chosen, self._reason = chosen, reason
        self._withdrawn = [each for each in imports if each.withdrawn]
        self._repeated_texts = repeated_texts
        self._same_texts: dict[tuple[int, int], bool] = {}
        # The streams of the items that have left, and how many ratings have gone.
        self.left: set[str] = set()
        self.ratings = 0
        self.retests: set[str] = set()
        # What others recorded on an item or a revision that has gone.
        self.later_work: Records = []
        # How many items keep a text of this import's, because another import brought it too.
        self.shared = 0
        # By rubric and pair of raters, the position of each comparison that has gone.
        self._compared: dict[tuple[str, str, str], list[int]] = defaultdict(list)

    @property
    def compared(self) -> list[Compared]:
        return [
            Compared(rubric=rubric, raters=raters, count=len(positions), last=max(positions))
            for (rubric, *raters), positions in sorted(self._compared.items())
        ]

    def __call__(self, item: Item) -> Iterator[events.ItemEvent]:
        leader = leaders(item)
        own = {r.position for r in item.records if self._is_own(item, leader[r.position])}
        if not own:
            return
        own |= self._left_over(item, leader) if self._withdrawn else set()
        gone, kept = self._revisions_and_texts(item, own, leader)
        everything = len(gone) == len(item.revisions)
        going = [
            record
            for record in item.records
            if record.position not in kept
            and (
                record.position in own
                or everything
                or (record.event.revision in gone and not _outlasts_its_revision(item, record))
            )
        ]
        self.shared += not own.isdisjoint(kept)
        self.ratings += sum(type(record.event) in RATINGS for record in going)
        self.retests.update(r.event.trial for r in going if type(r.event) is events.RetestRated)
        self.later_work += [r for r in going if self._is_later_work(r, leader[r.position])]
        if not going:
            return
        self._note_comparisons(item, going)
        version, positions = item.latest.rating_version, [record.position for record in going]
        yield withdrawal(item, positions, self._reason, revisions=gone, number=self._chosen.number)
        if not item.revisions:
            self.left.add(item.stream)
            return
        # An adoption reached only the revision that has now given way.
        if item.latest.rating_version < version:
            yield from filter(None, [redecide(item.latest, version)])
        for revision in item.revisions:
            yield from consequences(revision)

    def _note_comparisons(self, item: Item, going: Records) -> None:
        gone = {(r.event.revision, r.event.rater) for r in going if type(r.event) in _VOTES}
        for revision in item.revisions:
            panel = sorted(islice(revision.raters, PAIRED_RATERS))
            for first, second in combinations(panel, 2):
                if (revision.number, first) in gone or (revision.number, second) in gone:
                    at = max(revision.raters[first].position, revision.raters[second].position)
                    self._compared[item.rubric, first, second].append(at)

    def _is_own(self, item: Item, leader: Record[Any]) -> bool:
        if type(leader.event) is events.ItemAdvanced:
            return stream_of(leader.event.stage, item.id) in self.left
        return self._chosen.made(leader)

    def _is_later_work(self, record: Record[Any], leader: Record[Any]) -> bool:
        event = record.event
        if record.position != leader.position or type(event) in _BOOKKEEPING:
            return False
        if type(event) is events.FlagRaised:
            return event.reason == "manual"
        return not any(each.made(record) for each in (self._chosen, *self._withdrawn))

    def _left_over(self, item: Item, leader: Mapping[int, Record[Any]]) -> set[int]:
        """The texts that an earlier withdrawal left for others' sake."""
        counting = {record.position for record in item.records}
        texts = (r.position for r in item.records if isinstance(r.event, events.ItemSubmitted))
        return {
            position
            for position in texts
            if leader[position].position not in counting
            or any(each.made(leader[position]) for each in self._withdrawn)
        }

    def _revisions_and_texts(
        self, item: Item, own: set[int], leader: Mapping[int, Record[Any]]
    ) -> tuple[list[int], set[int]]:
        """The revisions that go, and the positions of the texts that stay for others' sake."""
        by_revision: dict[int, Records] = defaultdict(list)
        for record in item.records:
            by_revision[record.event.revision].append(record)
        texts = {number: _first_text(records) for number, records in by_revision.items()}
        others = {n: [r for r in each if r.position not in own] for n, each in by_revision.items()}
        with_text = {
            number
            for number, text in texts.items()
            if text and self._gave(others[number], leader[text.position])
        }
        # Another search, or the stage before, would have given it a text if it had had none.
        arrivals = (r for r in item.records if type(r.event) in _ARRIVALS and r.position not in own)
        if (arrival := next(arrivals, None)) and all(n > arrival.event.revision for n in with_text):
            with_text.add(1)
        staying = set(with_text)
        if any(_adds_its_item(r) for r in others[1] if _comes_before(r, texts[1])):
            staying.add(1)
        for number, records in by_revision.items():
            # A second look is at the text of the revision before.
            if type(records[0].event) is events.ItemEnrolled and number - 1 in staying:
                staying.add(number)
        kept = {text.position for number in with_text if (text := texts[number])}
        return sorted(by_revision.keys() - staying), kept

    def _gave(self, others: Records, source: Record[Any]) -> bool:
        """Whether the author of any of these events gave the text that `source` brought."""
        return any(
            isinstance(record.event, events.ItemSubmitted)
            or (record.import_id and self._repeated(record.import_id, source))
            for record in others
        )

    def _repeated(self, import_id: int, source: Record[Any]) -> bool:
        if not (samples := self._repeated_texts.get(import_id)):
            return False
        first = next((i for i in (self._chosen, *self._withdrawn) if i.made(source)), None)
        if first and (key := (import_id, first.number)) not in self._same_texts:
            self._same_texts[key] = any(map(first.made, samples))
        return bool(first and self._same_texts[key])


def _first_text(records: Records) -> Record[Any] | None:
    return next((r for r in records if isinstance(r.event, events.ItemSubmitted)), None)


def _comes_before(record: Record[Any], text: Record[Any] | None) -> bool:
    """A vote that names only an id, and comes after the text, is later work on that text."""
    return text is None or record.position < text.position


def _adds_its_item(record: Record[Any]) -> bool:
    return record.originator_version == 1 or bool(record.origin and type(record.event) in _VOTES)


def _outlasts_its_revision(item: Item, record: Record[Any]) -> bool:
    if type(record.event) is events.ItemEnrolled and record.event.revision == 1:
        # It is no second look, even if an earlier withdrawal has left it as the first event.
        return True
    begins_it = record.position == item.revisions[record.event.revision - 1].began
    return type(record.event) in _OF_THE_ITEM and not begins_it
