"""Rating blind: what others said of an item stays hidden from a rater until they have rated it."""

from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Any, get_args

from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.access.events import UserRevoked
from verdict_ledger.domain.errors import Forbidden, InvalidInput
from verdict_ledger.domain.items.events import FlagReason, LegacyVerdictRecorded, Rating
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.text import listed

# What a rater who has work left may see of an item that they have rated. Whatever is not listed is
# hidden: tags, trials, the stage before, and rounds, which may be chosen by a tag or a verdict.
# A topic is listed without its version, so that it matches in either stored format.
SHOWN_TOPICS = (
    *("item.submitted.", "item.revised.", "item.found.", "item.moved.", "item.held."),
    *("rating.scored.", "rating.judged.", "rating.legacy.", "rating.retracted.", "judge.failed."),
    *("flag.raised.", "flag.remarked.", "flag.closed.", "item.reconciled."),
    *("factuality.recorded.", "rubric.adopted.", "text.erased.", "item.withdrawn."),
    *("paper.", "quotation.checked."),
)
_SHOWN_EVENT_FIELDS = frozenset(
    """revision rubric_version content search file rater scores aspects verdict note model run
    details blind stated_verdict stated_composite provenance failure detail score supported refuted
    unclear reason case version rubric from_now widening commitments positions revisions
    number record mark ids ground suspects restates other result sha256 among
    passages""".split()  # noqa: SIM905
)
SHOWN_FLAGS = (
    "manual",
    "verdicts_differ",
    "score_gap",
    "aspects_differ",
    "judge_inconsistent",
    "quotation_not_found",
)
HIDDEN_FLAGS = tuple(reason for reason in get_args(FlagReason) if reason not in SHOWN_FLAGS)
_ONCE_DONE = "once you have finished rating"


class Shows(Enum):
    """What a reply can reveal of other people's ratings. Each job of the web app declares one."""

    # Nothing: a rubric, for example, or a task, or the user's own progress.
    NO_RATINGS = auto()
    # The ratings of the item that the query names, which a blind user must have rated.
    ONE_ITEM = auto()
    # Totals give single ratings away, to anyone who watches them change.
    TOTALS = auto()
    # A list, which the route itself narrows to the items that a blind user has rated.
    RATED_ITEMS = auto()


def is_blind(user: User) -> bool:
    """The rater role blinds its holder, whatever other roles they have."""
    return "rater" in user.roles


def may_see_item(user: User, *, rated: bool) -> bool:
    return rated or not is_blind(user)


def may_see_totals(user: User, *, has_work: bool) -> bool:
    return not (has_work and is_blind(user))


def shown_of_event(topic: str, data: Mapping[str, Any]) -> dict[str, Any] | None:
    """An event's fields with the hidden ones as None, or None if the whole event is hidden."""
    names_a_flag = topic.startswith("flag.") and "reason" in data
    if not topic.startswith(SHOWN_TOPICS) or (names_a_flag and data["reason"] not in SHOWN_FLAGS):
        return None
    return {name: value if name in _SHOWN_EVENT_FIELDS else None for name, value in data.items()}


def check_tags(user: User, *, has_work: bool) -> None:
    """Tags are hidden as totals are: those of rated items would teach a rater to guess the rest."""
    if not may_see_totals(user, has_work=has_work):
        raise Forbidden(
            "You rate blind, and this would show tags, rounds, trials or another stage, so it "
            f"opens {_ONCE_DONE}."
        )


def check_item(user: User, *, rated: bool) -> None:
    if not may_see_item(user, rated=rated):
        raise Forbidden("You rate blind, so this opens once you have rated the item.")


def check_withdrawn_item(user: User, *, had_rated: bool, sees_totals: bool) -> None:
    """A withdrawn item stays hidden, since it may be imported again and come to this rater."""
    if not may_see_item(user, rated=had_rated or sees_totals):
        raise Forbidden(
            "This item was withdrawn with its import. You rate blind and had not rated it, so its "
            "history is hidden from you."
        )


def check_totals(user: User, *, has_work: bool) -> None:
    if not may_see_totals(user, has_work=has_work):
        raise Forbidden(f"You rate blind, so this opens {_ONCE_DONE}.")


def check_retest_over(*, hidden: bool) -> None:
    """Whatever their roles, a person who saw an item's ratings could copy their old answer."""
    if hidden:
        raise Forbidden(
            "This could show what was said of the items in your retest, so it opens once that "
            "has ended."
        )


def check_whole_rating(user: User, asked: Collection[str], given: Collection[str]) -> None:
    """A blind rater must give every score at once.

    Otherwise they could give one score, see from the log's next position whether it raised a flag,
    and so learn that it differs from someone else's.
    """
    if is_blind(user) and (missing := [name for name in asked if name not in given]):
        raise InvalidInput(
            f"A blind rating gives every score at once. It lacks {listed(missing)}.", missing[0]
        )


def rated_blind(
    rating: Record[Rating], history: Sequence[Record[Any]], users: Sequence[Record[Any]]
) -> bool:
    """Whether the server kept this rating's author blind.

    `history` has the events of the rating's item, and `users` those of the accounts.
    """
    span = (first_rated_at(history), rating.given_at)
    return could_be_blind(rating) and count_kept_blind(rating.by, [span], users) == 1


def could_be_blind(rating: Record[Rating]) -> bool:
    """Only the server keeps a rater blind, so a rating by any other channel is not blind."""
    return rating.channel in ("web", "api") and getattr(rating.event, "blind", None) is not False


def first_rated_at(history: Sequence[Record[Any]]) -> int:
    return min(r.given_at for r in history if isinstance(r.event, Rating | LegacyVerdictRecorded))


def count_kept_blind(
    user: str, spans: Iterable[Sequence[int]], users: Sequence[Record[Any]]
) -> int:
    """How many of a user's ratings the server kept blind, as far as their roles tell.

    Each span is two positions: an item's first rating by anyone, and this user's rating of it. The
    user must have had the rater role at the span's end, and either that role or no role at all
    throughout it.
    """
    account_events = [record for record in users if record.event.user == user]
    changes = [record.position for record in account_events]
    # The roles that they had before any change, and after each.
    roles_held = [
        (),
        *(() if isinstance(r.event, UserRevoked) else r.event.roles for r in account_events),
    ]
    periods = Counter((bisect(changes, start), bisect(changes, end)) for start, end in spans)
    return sum(
        count
        for (first, last), count in periods.items()
        if roles_held[last]
        and all("rater" in roles or not roles for roles in roles_held[first : last + 1])
    )
