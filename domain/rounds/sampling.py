"""Drawing a sample that anyone can draw again from the log."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from heapq import nsmallest

from verdict_ledger.domain.items.evolving import as_it_was
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.status import status_of
from verdict_ledger.domain.items.tags import has_tags
from verdict_ledger.domain.judges.verdicts import judge_verdicts, verdict_by
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rounds.events import RoundOpened
from verdict_ledger.domain.rubrics.scoring import VERDICTS

# Each id of a frame, with the judge's verdict on it if the sample is balanced.
Frame = Mapping[str, str | None]


def draw(root: bytes, frame: Frame, size: int, *, balanced: bool) -> list[str]:
    """Draw the lowest hashes. They stay in hash order, which does not show the judge's verdicts."""
    if not balanced:
        return _lowest_hashes(root, frame, size)
    rejected, approved = ([item for item in frame if frame[item] == v] for v in VERDICTS)
    approvals = min(len(approved), max(size // 2, size - len(rejected)))
    both = _lowest_hashes(root, approved, approvals) + _lowest_hashes(
        root, rejected, size - approvals
    )
    return _lowest_hashes(root, both, size)


def _lowest_hashes(root: bytes, items: Iterable[str], count: int) -> list[str]:
    return nsmallest(count, items, key=lambda item: sha256(root + item.encode()).digest())


class Redraw:
    """Works a recorded sample out again, from the items' events alone."""

    def __init__(self, opened: Record[RoundOpened]) -> None:
        self.opened, self.frame = opened, dict[str, str | None]()
        self._named = None if opened.event.named is None else set(opened.event.named)

    def see(self, item: Item) -> bool:
        """Add an item to the frame if it belonged there at the opening, and say if it did."""
        event, then = self.opened.event, as_it_was(item, self.opened.position)
        if not then.revisions or (self._named is not None and item.id not in self._named):
            return False
        revision, balance = then.latest, event.balance
        if has_tags(revision.tags, event.where) and event.status in (None, status_of(revision)):
            verdicts = judge_verdicts(revision) if balance else ()
            verdict = verdict_by(verdicts, balance.judge, balance.version) if balance else None
            if not balance or verdict in VERDICTS:
                self.frame[item.id] = verdict
        return item.id in self.frame

    def follows_from(self, root: bytes) -> bool:
        """Whether this root and the frame that was seen give the recorded sample."""
        event, frame = self.opened.event, self.frame
        approved = sum(verdict == "approved" for verdict in frame.values())
        return (
            len(frame) == event.frame
            and approved == (event.balance.approved if event.balance else 0)
            and draw(root, frame, len(event.items), balanced=bool(event.balance)) == event.items
        )
