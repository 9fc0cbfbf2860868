"""Which search each record counts towards, so that none counts twice in the flow."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256

from verdict_ledger.domain.items.events import ItemFound
from verdict_ledger.domain.items.state import Item


class EarlierSearches:
    def __init__(self, file: str) -> None:
        self._file = file
        self._files: dict[str, str] = {}
        # The items that each earlier file of this name brought.
        self._namesakes: dict[str, set[str]] = defaultdict(set)

    def see(self, item: Item) -> None:
        for record in item.records:
            if isinstance(event := record.event, ItemFound):
                self._files[event.search] = event.file
                if event.file == self._file:
                    self._namesakes[event.search].add(item.id)

    def sort_out(self, digests: Mapping[str, Sequence[bytes]]) -> tuple[dict[str, str], list[str]]:
        """From the digests of each item's records: each item's search, and notes for the report.

        A file that was mended or has grown holds an earlier search whole. Only the rest is new.
        """

        def digest(items: Iterable[str]) -> str:
            return sha256(b"".join(sorted(d for i in items for d in digests[i]))).hexdigest()[:32]

        if (whole := digest(digests)) in self._files:
            note = f"It was imported before, as {self._files[whole]}, and no record counts twice."
            return dict.fromkeys(digests, whole), [note]
        searches: dict[str, str] = {}
        for search, items in sorted(self._namesakes.items(), key=lambda pair: -len(pair[1])):
            if digest(own := (items & digests.keys()) - searches.keys()) == search:
                searches |= dict.fromkeys(own, search)
        notes = []
        if searches:
            before = sum(len(digests[item]) for item in searches)
            notes.append(f"Of its records, {before:,} came with it before, and do not count twice.")
        elif self._namesakes:
            notes.append(
                "A different file of this name was imported before. Each counts as a search of "
                "its own, so the records that they share count twice, once as duplicates."
            )
        rest = digests.keys() - searches.keys()
        return searches | dict.fromkeys(rest, digest(rest)), notes
