"""The event that accounts for missing text."""

from collections.abc import Collection

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.record import Event

ERASURES_STREAM = "erasures"


class TextErased(Event):
    """Texts were erased, for this `reason`.

    `commitments` lists the salted hashes of those texts, by the position of the event that held
    them. The event never records what the texts said, or the words that were searched for.
    """

    topic = "text.erased.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("commitments",)

    reason: str
    commitments: dict[str, list[str]]

    @property
    def positions(self) -> list[int]:
        return [int(position) for position in self.commitments]

    def only(self, positions: Collection[int]) -> "TextErased":
        """A copy that lists only the events at these positions."""
        listed = {
            at: commitments for at, commitments in self.commitments.items() if int(at) in positions
        }
        return self.model_copy(update={"commitments": listed})
