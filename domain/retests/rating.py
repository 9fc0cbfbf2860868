"""The rules for a rating that is given in a retest."""

from collections.abc import Sequence

from verdict_ledger.domain.errors import InvalidInput, Refused
from verdict_ledger.domain.handles import handle_key
from verdict_ledger.domain.items.commands import Command, Rate, RecordFailure
from verdict_ledger.domain.items.events import RetestFailed, RetestRated, TrialEvent, alike
from verdict_ledger.domain.items.revisions import revision_seen
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.judges.trials import trial_event
from verdict_ledger.domain.remedies import Message, Option
from verdict_ledger.domain.retests.outcome import ratings_in
from verdict_ledger.domain.retests.state import Retest, Retests, find_retest, unended_of


def retest_meant(
    retests: Retests, item: Item, command: Command, actor: str, channel: str
) -> Retest | None:
    """The retest that a rating or a failure goes into, if any.

    A program that rates whatever it is offered need not know of retests. So a person's own rating
    of an item of their retest goes into it, unless it is typed in a terminal or imported.
    """
    if not (retests and isinstance(command, Rate | RecordFailure)):
        return None
    if command.trial is not None:
        return find_retest(retests, command.trial)
    if channel == "cli" or command.origin or isinstance(command, RecordFailure):
        return None
    is_own = command.rater_kind == "human" and handle_key(command.rater) == handle_key(actor)
    return retest_asking(unended_of(retests, actor), item) if is_own else None


def retest_asking(retests: Sequence[Retest], item: Item) -> Retest | None:
    """Of a person's retests that drew this item, the first in which they have yet to rate it."""
    asking = [retest for retest in retests if retest.can_ask_about(item)]
    return min(asking, key=lambda retest: bool(ratings_in(retest, item)), default=None)


def rate_again(item: Item, command: Rate | RecordFailure, retest: Retest) -> TrialEvent | None:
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
    """The one that was drawn, if that has the text that the command is about."""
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
