"""The rules for content: what starts a revision, and which one a command is about."""

from dataclasses import replace
from functools import partial

from verdict_ledger.domain.errors import Conflict, InvalidInput, NotFound
from verdict_ledger.domain.items.commands import AboutRevision, RaiseFlag, Rate, Submit
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.conversations import checked_messages
from verdict_ledger.domain.items.duplicates import imported_before, is_content_of
from verdict_ledger.domain.items.events import ItemEvent, ItemRevised, ItemSubmitted
from verdict_ledger.domain.items.evolving import as_it_was
from verdict_ledger.domain.items.papers import filled, paper_of
from verdict_ledger.domain.items.state import Item, Revision
from verdict_ledger.domain.items.systems import is_output
from verdict_ledger.domain.items.tags import changes
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.research.catalogue import requirement_id
from verdict_ledger.domain.text import check_data


def check_content(content: Content) -> None:
    for field, value in content.__dict__.items():
        if value is not None:
            (checked_messages if field == "messages" else check_data)(value, field)
    if content.is_empty:
        raise InvalidInput(
            "text is empty. Give the claim, answer or conversation that is to be rated.", "text"
        )
    for number, step in enumerate(content.plan or (), 1):
        if not isinstance(step.get("aspect"), str) or not step["aspect"].strip():
            raise InvalidInput(f"Entry {number} of the plan needs an aspect, as text.", "plan")


def submit(item: Item, command: Submit) -> ItemEvent | None:
    given = command.content
    if given.requirement and (named := requirement_id(given.requirement)) != given.requirement:
        given = given.model_copy(update={"requirement": named or None})
    earlier = item.revisions[-1].content if item.revisions else None
    if item.erased and earlier:
        given = given.without(given.erased())
        if imported_before(item, command, ItemSubmitted, partial(_says_nothing_new, given)):
            return None
    content = given.laid_over(earlier) if earlier else given
    if item.erased and content.is_empty:
        raise InvalidInput(
            f"The text of {item.id!r} was erased, so a new revision of it would have none."
            + remedy("Give new text with ", Job("submit"), "."),
            "text",
        )
    check_content(content)
    if not item.revisions:
        return ItemSubmitted(revision=1, rubric_version=len(item.versions), content=content)
    if content == earlier:
        return None
    held = imported_before(item, command, ItemSubmitted, partial(_says_nothing_new, given))
    if held and not _comes_back(item, command):
        return None
    latest = item.latest
    if earlier is None or given.restates(earlier):
        return ItemSubmitted(revision=latest.number, rubric_version=latest.version, content=content)
    version = latest.rating_version
    return ItemRevised(revision=latest.number + 1, rubric_version=version, content=content)


def _comes_back(item: Item, command: Submit) -> bool:
    """Whether an earlier text is the item's again, and is not just an old file imported again.

    A tag's new value shows that, as when night 3 gives the same answer as night 1. So does a file
    of a system's outputs, which gets this far only if the user has said to revise them.
    """
    if not (command.origin and is_earlier_text(item, command.content)):
        return False
    if is_output(command.origin.tags or {}):
        return True
    tagged = changes(item, replace(command, tags=command.origin.tags))
    return bool(tagged and not tagged.tags.keys().isdisjoint(item.latest.tags))


def is_earlier_text(item: Item, content: Content) -> bool:
    """Whether it is an earlier revision's, and not the latest one's."""
    same = [bool(r.content and content.restates(r.content)) for r in item.revisions]
    return any(same) and not same[-1]


def _says_nothing_new(given: Content, event: ItemSubmitted) -> bool:
    return given.laid_over(event.content) == event.content


def revision_seen(item: Item, command: AboutRevision) -> Revision:
    latest, seen = item.latest, command.revision
    if seen is None:
        return latest
    for revision in reversed(item.revisions):
        content = revision.content
        if revision.number == seen or (
            content and isinstance(seen, Content) and is_content_of(item, seen, content)
        ):
            return revision
    which = f"revision {seen}" if isinstance(seen, int) else "revision with that content"
    raise NotFound(f"{item.id!r} has no {which}. Its latest is revision {latest.number}.")


def check_as_seen(item: Item, command: Rate | RaiseFlag) -> None:
    """Others' ratings, and a new source or details, leave an item as its author saw it."""
    if command.seen is None:
        return
    now, earlier = item.latest, as_it_was(item, command.seen).revisions
    if not earlier or _shown(earlier[-1]) != _shown(now):
        raise Conflict(
            "The item changed while you had it open. Read it as it is now, and try again."
        )
    if isinstance(command, Rate) and earlier[-1].rating_version != now.rating_version:
        raise Conflict("The rubric changed while you were rating. Check your scores against it.")


def _shown(revision: Revision) -> tuple[object, ...]:
    # An item that had only an id gets its first text within the same revision.
    return revision.number, revision.content and revision.content.substance


def changed_after_rating(item: Item) -> list[str]:
    """Which of the source and details differ from when the ratings that stand were given.

    Neither starts a revision, so the decision stays. Nor does an abstract that a duplicate brought.
    """
    revision = item.latest
    final, now = revision.reconciliation, revision.content
    given = [final.position] if final else [rater.position for rater in revision.raters.values()]
    if not (now and given):
        return []
    rated_at = min(given)
    earlier = (record.event for record in reversed(item.records) if record.position < rated_at)
    # An item that had only an id when it was rated has gained its text, and has changed nothing.
    then = next((event.content for event in earlier if isinstance(event, ItemSubmitted)), now)
    if then is not now and paper_of(now):
        then = as_it_was(item, rated_at).latest.content or now
        if filled(then, now) == now:
            return ["abstract"] * (then.text != now.text)
    return [name for name in ("source", "details") if getattr(then, name) != getattr(now, name)]
