"""The pages on which an admin previews an erasure, by item or by words, and carries it out."""

import re
from dataclasses import dataclass
from typing import Any

from fastapi import Response

from verdict_ledger.adapters.web.outcomes import RESULT, FormResult
from verdict_ledger.adapters.web.pages.forms import Form, require, whole_number
from verdict_ledger.adapters.web.replies import Browsing, PageVisitor
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.domain.erasure.choosing import ChosenTexts, check_erasure
from verdict_ledger.domain.erasure.reasons import FIXED_REASONS
from verdict_ledger.domain.erasure.texts import strings_in
from verdict_ledger.domain.errors import NotFound
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.reports.narration import LogEntry
from verdict_ledger.services import erasure_sentences as sentences
from verdict_ledger.services.cards import entries_at
from verdict_ledger.services.erasure import Erasure

REASONS = [(reason, reason.capitalize(), None) for reason in FIXED_REASONS]
# The most events to list. A common word may be in every event of the ledger.
LISTED = 50
_EXCERPT = 300


@dataclass(frozen=True)
class WordSearch(FormResult):
    """Words to look for. They are kept in memory, to stay out of the browser's history."""

    words: str = ""


@dataclass(frozen=True)
class TextToErase:
    field: str
    whole: str
    # The start of it, or the part around the words: before them, the words, and after them.
    excerpt: tuple[str, str, str]
    # True if it lacks the words, but repeats or was drawn from a text that has them.
    is_copy: bool


@router.get("/why/erase", "erase")
def preview(
    visitor: Browsing,
    item: str,
    rubric: str | None = None,
    position: int | None = None,
    field: str | None = None,
) -> Response:
    why = visitor.why(item, rubric)
    about = {"item": item, "rubric": why.card.rubric, "position": position, "field": field}
    erasure = _dry_run(visitor, **about, every_stage=True)
    return _page(visitor, "erase", erasure, why=why, position=position, field=field)


@router.post("/why/erase", "erase")
def erase(
    visitor: Browsing,
    form: Form,
    item: str,
    rubric: str,
    position: int | None = None,
    field: str | None = None,
) -> Response:
    require_consent(form)
    erasure = visitor.ledger.erase(
        item,
        rubric=rubric,
        position=position,
        field=field,
        reason=form["reason"],
        seen=whole_number(form, "seen"),
        every_stage=True,
    )
    return report_erasure(visitor, erasure, "/why", item=item, rubric=rubric)


@router.post("/erase/find", "erase")
def find(visitor: Browsing, form: Form) -> Response:
    require(form, {"matching": "Give the words to look for."})
    check_erasure(None, None, form["matching"], None, FIXED_REASONS[0])
    return visitor.show(WordSearch(words=form["matching"].strip()), "/erase")


@router.get("/erase", "erase")
def preview_words(visitor: Browsing) -> Response:
    outcomes, user = visitor.state.outcomes, visitor.user.name
    outcome = outcomes.find(user, visitor.request.query_params.get(RESULT))
    words = outcome.words if isinstance(outcome, WordSearch) else ""
    if outcome and outcome.refused and outcome.refused.form == "erase":
        words = outcome.refused.typed.get("matching", "")
    seen = visitor.ledger.position()
    erasure = _dry_run(visitor, matching=words) if words else None
    named = entries_at(visitor.ledger, erasure.in_names[:LISTED]) if erasure else []
    page = _page(visitor, "erase_words", erasure, words, seen=seen, named=named)
    if words and not (erasure and (erasure.texts or erasure.beyond_reach or erasure.in_names)):
        # Someone who checks that a name has gone must not leave it in the server's memory.
        outcomes.forget_all_but(user, None)
    return page


@router.post("/erase", "erase")
def erase_words(visitor: Browsing, form: Form) -> Response:
    require_consent(form)
    words, seen = form.get("matching", ""), whole_number(form, "seen")
    try:
        erasure = visitor.ledger.erase(matching=words, reason=form["reason"], seen=seen)
    except NotFound:
        # A refusal would keep the form, and so the words, for the next page.
        return visitor.done("No text holds those words any more, so nothing was erased.", "/erase")
    return report_erasure(visitor, erasure, "/erase")


def require_consent(form: dict[str, str]) -> None:
    require(form, {"reason": "Choose a reason.", "sure": "Tick the box if you are sure."})


def report_erasure(
    visitor: PageVisitor, erasure: Erasure, path: str, /, **query: object
) -> Response:
    """Say what was erased, and drop all kept searches and forms, which may hold the text."""
    for user in visitor.user_names:
        visitor.state.outcomes.forget_all_but(user, None)
    notice = [sentences.totals(erasure)]
    if erasure.cleared:
        notice.append(f"{sentences.CLEARED}.")
    if erasure.to_clear:
        notice.append(f"{sentences.TO_CLEAR}: {' '.join(erasure.to_clear)}")
    if erasure.texts:
        notice.append(f"{sentences.KEPT_ELSEWHERE}.")
    if erasure.beyond_reach:
        notice.append(f"{sentences.beyond_reach_on_a_page(erasure)}.")
    if erasure.in_names:
        events = counted(len(erasure.in_names), "event")
        notice.append(f"The words stay in an id, a name, a tag or the like, in {events}.")
    return visitor.done(" ".join(notice), path, **query)


def _dry_run(visitor: PageVisitor, **chosen: Any) -> Erasure | None:
    try:
        return visitor.ledger.erase(**chosen, reason=FIXED_REASONS[0], dry_run=True)
    except NotFound:
        return None


def _page(
    visitor: PageVisitor, template: str, erasure: Erasure | None, words: str = "", **values: Any
) -> Response:
    shown = erasure.erased[: LISTED if words else None] if erasure else []
    fields = {event.position: event.fields for event in shown}
    entries = sorted(entries_at(visitor.ledger, [*fields]), key=lambda entry: entry.position)
    return visitor.page(
        template,
        erasure=erasure,
        words=words,
        to_erase=[(entry, _texts(entry, fields[entry.position], words)) for entry in entries],
        reasons=REASONS,
        sentences=sentences,
        **values,
    )


def _texts(entry: LogEntry, paths: list[str], words: str) -> list[TextToErase]:
    """An event's texts to erase, one for each field. A document's pages are joined into one."""
    by_field: dict[str, list[str]] = {}
    for path in paths:
        by_field.setdefault(sentences.field_name(path), []).append(_text_at(entry.data, path))
    found, choice = [], ChosenTexts(words or None)
    for field, parts in by_field.items():
        text = "\n\n".join(parts)
        is_copy = bool(words) and not choice.matches(text)
        found.append(TextToErase(field, text, _excerpt(text, words), is_copy))
    return found


def _excerpt(text: str, words: str) -> tuple[str, str, str]:
    """The text around the words, in three parts. Words that are spelt otherwise are not marked."""
    found = re.search(r"\s+".join(map(re.escape, words.split())), text, re.IGNORECASE)
    start, end = found.span() if found else (0, 0)
    first = max(0, start - _EXCERPT // 2)
    last = end + _EXCERPT - (start - first)
    before, after = "…" * (first > 0) + text[first:start], text[end:last] + "…" * (last < len(text))
    return before, text[start:end], after


def _text_at(data: Any, field: str) -> str:
    for step in field.split("."):
        data = data[int(step) if isinstance(data, list) else step]
    if isinstance(data, dict):
        return "\n".join(f"{name}: {'; '.join(strings_in(value))}" for name, value in data.items())
    return "\n".join(strings_in(data))
