"""The events by which a person merges and separates papers. Each is in an item's stream."""

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import EventsWithdrawn, ItemEvent, ItemSubmitted


class PaperJoined(ItemEvent):
    """A person found that another paper is this one. Copies of that one's events follow."""

    topic = "paper.joined.v1"
    free_text = ItemSubmitted.free_text | {"reason": blanks.words}
    clear_text = ("other", *ItemSubmitted.clear_text)
    rubric_version: int
    other: str
    reason: str
    content: Content | None = None


class PaperMerged(EventsWithdrawn):
    """This paper goes on as the other, so nothing is left of it here."""

    topic = "paper.merged.v1"
    clear_text = ("case", "other")
    other: str


class PaperSplit(PaperMerged):
    """Some of this paper's events were of another paper, and leave it."""

    topic = "paper.split.v1"


class PaperRestored(ItemEvent):
    """Undoes the merge before it: the paper is again as it was then."""

    topic = "paper.restored.v1"


class PapersSeparated(ItemEvent):
    """A person found that this paper and the other are two."""

    topic = "paper.separated.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("other", "seen_by")
    other: str
    reason: str
    # Those who had rated the two while they were one, and so could see what others said of both.
    seen_by: list[str] | None = None
