"""A round's own events. Each of its items has an `ItemEnrolled` too."""

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Data, Status

ROUND_STREAMS = "round/"


class Balance(Data):
    """The strata of a balanced sample, as they were drawn."""

    judge: str
    # The id of the judge's version.
    version: str
    # How many of the frame it had approved and rejected.
    approved: int
    rejected: int


class RoundOpened(Event):
    topic = "round.opened.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("round", "rubric", "items", "where", "named", "balance", "raters")
    round: str
    rubric: str
    items: list[str]
    # How many items were chosen, before any sample was drawn from them.
    frame: int
    where: Scope | None = None
    status: Status | None = None
    # If it was chosen by ids or by status, a sample's whole frame.
    named: list[str] | None = None
    random: bool = False
    balance: Balance | None = None
    ratings: int
    raters: list[str] | None = None
    again: bool = False
    reason: str | None = None

    @property
    def is_pilot(self) -> bool:
        """Whether several people rate a plain sample. Its items then give nothing away."""
        chosen = self.where or self.status or self.named or self.balance
        return self.random and not chosen and self.ratings > 1


class RoundClosed(Event):
    topic = "round.closed.v1"
    clear_text = ("round",)
    round: str
