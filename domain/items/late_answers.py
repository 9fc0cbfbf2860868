"""Refusing a rating that could be about more than one of an item's texts.

A model's answer, or a file of ratings, can arrive after the item has been given new text. It must
not be taken to be about the new text.
"""

from collections.abc import Callable
from itertools import takewhile

from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.items.answers import next_action_of
from verdict_ledger.domain.items.commands import AboutRevision
from verdict_ledger.domain.items.content import alike
from verdict_ledger.domain.items.events import (
    FactualityRecorded,
    ItemEnrolled,
    ItemEvent,
    JudgeRuled,
    LegacyVerdictRecorded,
    Rating,
    TrialRated,
)
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.remedies import Message, Option, remedy

_BY_MODELS = (JudgeRuled, LegacyVerdictRecorded, TrialRated)


def check_revision_is_clear(item: Item, command: AboutRevision, event: ItemEvent) -> None:
    names_revision = command.revision is not None or getattr(command, "seen", None) is not None
    if names_revision or (command.origin and command.origin.keeps_text):
        return
    if isinstance(event, FactualityRecorded):
        unverified = _revisions_after_last(item, lambda revision: revision.factuality is not None)
        waiting = list(filter(_may_need_verifying, unverified))
        doubt = "none of them is verified"
    elif isinstance(event, Rating) and event.round:
        waiting = item.revisions[_revision_enrolled(item, event.round) - 1 :][::-1]
        doubt = f"its text has changed since round {event.round} was opened"
    elif isinstance(event, _BY_MODELS) or (isinstance(event, Rating) and command.origin):
        rater, trial = event.rater, getattr(event, "trial", None)
        waiting = _revisions_after_last(
            item, lambda r: rater in (*r.heard_from, *r.raters) or trial in r.trials
        )
        doubt = f"none of them is rated by {rater}"
    else:
        return
    # A round that asks for fresh ratings starts a revision with the same text. That is not
    # ambiguous.
    latest = item.latest
    if all(_same_text(revision, latest) for revision in waiting):
        return
    cause = (
        f"This could be about any of revisions {waiting[-1].number} to {latest.number} of "
        f"{item.id!r}: {doubt}."
    )
    if command.origin:
        raise Refused(
            f"{cause} Put the text that was rated in the file."
            + remedy("If it was the latest, give ", Option("keep_text"), ".")
        )
    raise Refused(Message(f"{cause} Say which with ", Option("revision"), "."))


def _revisions_after_last(item: Item, answered: Callable[[Revision], bool]) -> list[Revision]:
    """The revisions after the last one that was answered, latest first."""
    return list(takewhile(lambda revision: not answered(revision), reversed(item.revisions)))


def _revision_enrolled(item: Item, round: str) -> int:
    events = (record.event for record in item.records)
    return next(e.revision for e in events if isinstance(e, ItemEnrolled) and e.round == round)


def _may_need_verifying(revision: Revision) -> bool:
    """A plan has no facts, and a draft that was sent back for more work goes to no verifier."""
    has_answer = bool(revision.content and revision.content.has_text)
    return has_answer and next_action_of(revision, refuted=[]) in (None, "verify_facts")


def _same_text(one: Revision, other: Revision) -> bool:
    return not (one.content and other.content) or alike(one.content, other.content)
