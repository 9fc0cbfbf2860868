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
    is_duplicate = imported_before(item, command, ItemSubmitted, partial(_says_nothing_new, given))
    if is_duplicate and not _restores_earlier_text(item, command):
        return None
    latest = item.latest
    if earlier is None or given.restates(earlier):
        return ItemSubmitted(revision=latest.number, rubric_version=latest.version, content=content)
    version = latest.rating_version
    return ItemRevised(revision=latest.number + 1, rubric_version=version, content=content)


def _restores_earlier_text(item: Item, command: Submit) -> bool:
    """Whether a file really gives the item an earlier text again, and is not just an old file.

    A new value for a tag shows that it does, as when a third nightly run gives the same answer as
    the first. So does a file of a system's outputs, which gets this far only if the user asked to
    revise them.
    """
    if not (command.origin and is_earlier_text(item, command.content)):
        return False
    if is_output(command.origin.tags or {}):
        return True
    tagged = changes(item, replace(command, tags=command.origin.tags))
    return bool(tagged and not tagged.tags.keys().isdisjoint(item.latest.tags))


def is_earlier_text(item: Item, content: Content) -> bool:
    """Whether the content is that of an earlier revision, and not that of the latest."""
    same = [bool(r.content and content.restates(r.content)) for r in item.revisions]
    return any(same) and not same[-1]


def _says_nothing_new(given: Content, event: ItemSubmitted) -> bool:
    return given.laid_over(event.content) == event.content


def revision_seen(item: Item, command: AboutRevision) -> Revision:
    """The revision that a command is about."""
    latest, seen = item.latest, command.revision
    if seen is None or seen is latest.content:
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
    """Refuse a command if the text, or a rating's rubric, has changed since `command.seen`.

    Others' ratings, a new source and new details do not count as changes.
    """
    if command.seen is None:
        return
    now, earlier = item.latest, as_it_was(item, command.seen).revisions
    if not earlier or _as_shown(earlier[-1]) != _as_shown(now):
        raise Conflict(
            "The item changed while you had it open. Read it as it is now, and try again."
        )
    if isinstance(command, Rate) and earlier[-1].rating_version != now.rating_version:
        raise Conflict("The rubric changed while you were rating. Check your scores against it.")


def _as_shown(revision: Revision) -> tuple[object, ...]:
    # An item that had only an id gets its first text within the same revision.
    return revision.number, revision.content and revision.content.substance


def changed_after_rating(item: Item) -> list[str]:
    """Which of the source, details and abstract have changed since the ratings that stand.

    None of these changes starts a revision, so the decision stays. An abstract changes only when a
    duplicate record supplies one.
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
