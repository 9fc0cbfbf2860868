"""What withdrawing an import removes from each item.

The import's own events stop counting. An item or a revision is removed too if nothing else brought
it, and any later work on it is removed with it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import Any

from verdict_ledger.domain.documents.events import QuotationChecked
from verdict_ledger.domain.drift.observations import PAIRED_RATERS
from verdict_ledger.domain.imports.events import Compared
from verdict_ledger.domain.imports.sources import Imported, causing_events
from verdict_ledger.domain.items import events
from verdict_ledger.domain.items.decide import consequences
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.items.versions import redecide
from verdict_ledger.domain.items.withdrawing import withdrawal
from verdict_ledger.domain.record import Record

Records = list[Record[Any]]
# Importing one of these adds its item, if the ledger lacks it.
_VOTES = (events.RaterScored, events.JudgeRuled, events.LegacyVerdictRecorded)
RATINGS = {*_VOTES, events.TrialRated, events.RetestRated}
_ARRIVALS = (events.ItemFound, events.ItemAdvanced)
# These events apply to the whole item, whichever revision it was at when they were recorded.
_ABOUT_WHOLE_ITEM = (*_ARRIVALS, events.ItemTagged, events.ItemEnrolled)
# The ledger records these by itself, so they do not count as anybody's later work.
_BOOKKEEPING = (
    events.FlagClosed,
    events.ItemMoved,
    events.ItemHeld,
    events.ItemEnrolled,
    QuotationChecked,
)


class ImportWithdrawalRule:
    """The rule that is called on each item, and gives the events that withdraw the import from it.

    Call it on a review's stages in order, since an item that leaves one stage also leaves the later
    ones. It keeps totals as it goes.
    """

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
        self._repeats_found: dict[tuple[int, int], bool] = {}
        # The streams of the items that were removed altogether, and how many ratings were removed.
        self.left: set[str] = set()
        self.ratings = 0
        self.retests: set[str] = set()
        # What others had recorded on an item or a revision that was removed.
        self.later_work: Records = []
        # How many items keep a text of this import's, because another import brought it too.
        self.shared = 0
        # By rubric and pair of raters, the position of each comparison that was removed.
        self._compared: dict[tuple[str, str, str], list[int]] = defaultdict(list)

    @property
    def compared(self) -> list[Compared]:
        return [
            Compared(rubric=rubric, raters=raters, count=len(positions), last=max(positions))
            for (rubric, *raters), positions in sorted(self._compared.items())
        ]

    def __call__(self, item: Item) -> Iterator[events.ItemEvent]:
        causes = causing_events(item)
        imported = {
            r.position for r in item.records if self._is_from_import(item, causes[r.position])
        }
        if not imported:
            return
        imported |= self._texts_kept_earlier(item, causes) if self._withdrawn else set()
        removed_revisions, kept = self._revisions_and_texts(item, imported, causes)
        whole_item = len(removed_revisions) == len(item.revisions)
        removed = [
            record
            for record in item.records
            if record.position not in kept
            and (
                record.position in imported
                or whole_item
                or (
                    record.event.revision in removed_revisions
                    and not _outlasts_its_revision(item, record)
                )
            )
        ]
        self.shared += not imported.isdisjoint(kept)
        self.ratings += sum(type(record.event) in RATINGS for record in removed)
        self.retests.update(r.event.trial for r in removed if type(r.event) is events.RetestRated)
        self.later_work += [r for r in removed if self._is_later_work(r, causes[r.position])]
        if not removed:
            return
        self._note_comparisons(item, removed)
        version, positions = item.latest.rating_version, [record.position for record in removed]
        yield withdrawal(
            item, positions, self._reason, revisions=removed_revisions, number=self._chosen.number
        )
        if not item.revisions:
            self.left.add(item.stream)
            return
        # A later rubric version was applied only to the removed revision, so apply it again.
        if item.latest.rating_version < version:
            yield from filter(None, [redecide(item.latest, version)])
        for revision in item.revisions:
            yield from consequences(revision)

    def _note_comparisons(self, item: Item, removed: Records) -> None:
        gone = {(r.event.revision, r.event.rater) for r in removed if type(r.event) in _VOTES}
        for revision in item.revisions:
            panel = sorted(islice(revision.raters, PAIRED_RATERS))
            for first, second in combinations(panel, 2):
                if (revision.number, first) in gone or (revision.number, second) in gone:
                    at = max(revision.raters[first].position, revision.raters[second].position)
                    self._compared[item.rubric, first, second].append(at)

    def _is_from_import(self, item: Item, cause: Record[Any]) -> bool:
        if type(cause.event) is events.ItemAdvanced:
            return stream_of(cause.event.stage, item.id) in self.left
        return self._chosen.made(cause)

    def _is_later_work(self, record: Record[Any], cause: Record[Any]) -> bool:
        event = record.event
        if record.position != cause.position or type(event) in _BOOKKEEPING:
            return False
        if type(event) is events.FlagRaised:
            return event.reason == "manual"
        return not any(each.made(record) for each in (self._chosen, *self._withdrawn))

    def _texts_kept_earlier(self, item: Item, causes: Mapping[int, Record[Any]]) -> set[int]:
        """The positions of texts that an earlier withdrawal kept because others relied on them."""
        counting = {record.position for record in item.records}
        texts = (r.position for r in item.records if isinstance(r.event, events.ItemSubmitted))
        return {
            position
            for position in texts
            if causes[position].position not in counting
            or any(each.made(causes[position]) for each in self._withdrawn)
        }

    def _revisions_and_texts(
        self, item: Item, imported: set[int], causes: Mapping[int, Record[Any]]
    ) -> tuple[list[int], set[int]]:
        """The revisions to remove, and the positions of the texts that stay for others' work."""
        by_revision: dict[int, Records] = defaultdict(list)
        for record in item.records:
            by_revision[record.event.revision].append(record)
        texts = {number: _first_text(records) for number, records in by_revision.items()}
        others = {
            n: [r for r in each if r.position not in imported] for n, each in by_revision.items()
        }
        with_text = {
            number
            for number, text in texts.items()
            if text and self._others_gave_text(others[number], causes[text.position])
        }
        # If another search or the stage before also brought the item, it would have given the item
        # a text had there been none. So the first text stays.
        arrivals = (
            r for r in item.records if type(r.event) in _ARRIVALS and r.position not in imported
        )
        if (arrival := next(arrivals, None)) and all(n > arrival.event.revision for n in with_text):
            with_text.add(1)
        staying = set(with_text)
        if any(_adds_its_item(r) for r in others[1] if _comes_before(r, texts[1])):
            staying.add(1)
        for number, records in by_revision.items():
            # A revision that a round began has the same text as the revision before it.
            if type(records[0].event) is events.ItemEnrolled and number - 1 in staying:
                staying.add(number)
        kept = {text.position for number in with_text if (text := texts[number])}
        return sorted(by_revision.keys() - staying), kept

    def _others_gave_text(self, others: Records, source: Record[Any]) -> bool:
        """Whether the author of any of these events gave the text that `source` brought."""
        return any(
            isinstance(record.event, events.ItemSubmitted)
            or (record.import_id and self._repeated_text_of(record.import_id, source))
            for record in others
        )

    def _repeated_text_of(self, import_id: int, source: Record[Any]) -> bool:
        """Whether that import skipped texts because the import of `source` had recorded them."""
        if not (samples := self._repeated_texts.get(import_id)):
            return False
        first = next((i for i in (self._chosen, *self._withdrawn) if i.made(source)), None)
        if first and (key := (import_id, first.number)) not in self._repeats_found:
            self._repeats_found[key] = any(map(first.made, samples))
        return bool(first and self._repeats_found[key])


def _first_text(records: Records) -> Record[Any] | None:
    return next((r for r in records if isinstance(r.event, events.ItemSubmitted)), None)


def _comes_before(record: Record[Any], text: Record[Any] | None) -> bool:
    """Whether the event preceded the text. A vote after the text is later work on that text."""
    return text is None or record.position < text.position


def _adds_its_item(record: Record[Any]) -> bool:
    return record.originator_version == 1 or bool(record.origin and type(record.event) in _VOTES)


def _outlasts_its_revision(item: Item, record: Record[Any]) -> bool:
    if type(record.event) is events.ItemEnrolled and record.event.revision == 1:
        # Joining a round at revision 1 begins no revision, even if an earlier withdrawal has left
        # it as the item's first event.
        return True
    begins_it = record.position == item.revisions[record.event.revision - 1].began
    return type(record.event) in _ABOUT_WHOLE_ITEM and not begins_it
