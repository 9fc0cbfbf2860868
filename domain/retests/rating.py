"""The rules for a rating that is given in a retest."""

from collections.abc import Sequence

from verdict_ledger.domain.errors import InvalidInput, Refused
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.commands import Command, Rate, RecordFailure
from verdict_ledger.domain.items.content import alike
from verdict_ledger.domain.items.events import RetestFailed, RetestRated, TrialEvent
from verdict_ledger.domain.items.revisions import revision_seen
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.judges.trials import trial_event
from verdict_ledger.domain.remedies import Message, Option
from verdict_ledger.domain.retests.outcome import ratings_in
from verdict_ledger.domain.retests.state import Retest, Retests, find_retest


def names_no_retest(command: Command, actor: str, channel: str) -> bool:
    """Whether this is a person's own rating that names no retest, and so may answer an open one.

    A program that rates whatever it is offered need not know of retests. A rating that is imported
    or typed in a terminal was not offered, so it goes into a retest only if it names one.
    """
    if channel == "cli" or command.origin or type(command) is not Rate or command.trial is not None:
        return False
    return command.rater_kind == "human" and handle_key(str(command.rater)) == handle_key(actor)


def retest_named_by(retests: Retests, command: Command) -> Retest | None:
    name = command.trial if isinstance(command, Rate | RecordFailure) else None
    return None if name is None else find_retest(retests, name)


def retest_asking(retests: Sequence[Retest], item: Item) -> Retest | None:
    """Of a person's retests that drew this item, the first in which they have yet to rate it."""
    asking = [retest for retest in retests if retest.can_ask_about(item)]
    return min(asking, key=lambda retest: bool(ratings_in(retest, item)), default=None)


def rate_again(item: Item, command: Rate | RecordFailure, retest: Retest) -> TrialEvent | None:
    """The event for a rating or a failed call in a retest, or None if there is nothing to add."""
    event = retest.event
    if not retest.is_of(command.rater):
        raise Refused(f"The retest {retest.name!r} is of {event.rater}, not of {command.rater}.")
    # An import takes a trial's ratings to be a judge's, unless it is told otherwise.
    kind = command.rater_kind if isinstance(command, Rate) else "judge"
    if kind != event.kind and not command.origin:
        raise InvalidInput(f"{event.rater} is a {event.kind}, so give that as the kind.", "kind")
    if item.stream not in retest.drawn:
        raise Refused(f"{item.id!r} under {item.rubric} is not in the retest {retest.name!r}.")
    revision, scorer = _revision(item, command, retest), item.versions[event.rubric_version - 1]
    kinds = RetestRated, RetestFailed
    found = trial_event(item, revision, command, retest.name, scorer, kinds)
    if found and retest.was_closed:
        raise Refused(f"The retest {retest.name!r} was closed, so it takes no more ratings.")
    return found


def _revision(item: Item, command: Rate | RecordFailure, retest: Retest) -> Revision:
    """The revision that was drawn. A command that is about other text is refused."""
    if not (drawn := retest.revision_of(item)):
        raise Refused(
            f"The earlier rating of {item.id!r} is withdrawn, so the retest passes it over."
        )
    seen = drawn.content and revision_seen(item, command).content
    if seen and drawn.content and not alike(seen, drawn.content):
        about = f"The retest {retest.name!r} is about revision {drawn.number} of {item.id!r}"
        how = "If that is what was rated, give its text, or name it with "
        raise Refused(Message(f"{about}, which has other text. {how}", Option("revision"), "."))
    return drawn
