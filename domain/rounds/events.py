"""A round's own events. Each of its items has an `ItemEnrolled` too."""

from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.tags import Scope
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.rubrics.model import Data, Status

ROUND_STREAMS = "round/"


class Balance(Data):
    """The two groups that a balanced sample was drawn from.

    `version` is the id of the judge's version. `approved` and `rejected` count the items of the
    frame to which it had given each verdict.
    """

    judge: str
    version: str
    approved: int
    rejected: int


class RoundOpened(Event):
    """A round opens, with its items and how they were chosen.

    `frame` counts the items that were chosen, before any sample was drawn from them. They were
    chosen by their ids, their `status` or their tags. The tags are in `where`, in which a list
    means any of those values. `named` lists a sample's whole frame, if that was chosen by ids or by
    status.

    `random` is whether a sample was drawn. `ratings` is how many people must rate each item, and
    `raters` who may, or null for anyone. With `again`, each item starts a new revision.
    """

    topic = "round.opened.v1"
    free_text = {"reason": blanks.words}
    clear_text = ("round", "rubric", "items", "where", "named", "balance", "raters")
    round: str
    rubric: str
    items: list[str]
    frame: int
    where: Scope | None = None
    status: Status | None = None
    named: list[str] | None = None
    random: bool = False
    balance: Balance | None = None
    ratings: int
    raters: list[str] | None = None
    again: bool = False
    reason: str | None = None

    @property
    def is_pilot(self) -> bool:
        """Whether several people rate a plain sample, whose choice tells a blind rater nothing."""
        chosen = self.where or self.status or self.named or self.balance
        return self.random and not chosen and self.ratings > 1


class RoundClosed(Event):
    """A round closes, so raters no longer get its items first."""

    topic = "round.closed.v1"
    clear_text = ("round",)
    round: str
