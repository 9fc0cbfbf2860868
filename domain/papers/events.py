"""The events by which a person merges and separates papers. Each is in an item's stream."""

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import EventsWithdrawn, ItemEvent, ItemSubmitted


class PaperJoined(ItemEvent):
    """A person merged the paper `other` into this one.

    `content` is the other paper's citation. Copies of the other paper's events follow this event.
    """

    topic = "paper.joined.v1"
    free_text = ItemSubmitted.free_text | {"reason": blanks.words}
    clear_text = ("other", *ItemSubmitted.clear_text)
    rubric_version: int
    other: str
    reason: str
    content: Content | None = None


class PaperMerged(EventsWithdrawn):
    """A person merged this paper into the paper `other`, so nothing is left under this id.

    The events at `positions`, and the `revisions`, no longer count here.
    """

    topic = "paper.merged.v1"
    clear_text = ("case", "other")
    other: str


class PaperSplit(PaperMerged):
    """The events at `positions` leave this paper for the paper `other`.

    A person split a record off, or undid a merge.
    """

    topic = "paper.split.v1"


class PaperRestored(ItemEvent):
    """This paper's merge into another was undone, so it is as it was before the merge."""

    topic = "paper.restored.v1"


class PapersSeparated(ItemEvent):
    """A person found that this paper is not the same as the paper `other`.

    `seen_by` names those who had rated the two while they were merged, and so could see the ratings
    of both.
    """

    topic = "paper.separated.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("other", "seen_by")
    other: str
    reason: str
    seen_by: list[str] | None = None
