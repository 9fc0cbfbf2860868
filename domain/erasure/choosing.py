"""Which texts an erasure takes: those that were asked for, and the ledger's copies of them."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import Any

from verdict_ledger.domain.erasure.blanks import ERASED, RULING
from verdict_ledger.domain.erasure.reasons import FIXED_REASONS, name_in, reason_repeats_text
from verdict_ledger.domain.erasure.texts import (
    FIELDS,
    Path,
    Text,
    clear_words,
    field_at,
    strings_in,
    texts_of,
)
from verdict_ledger.domain.errors import InvalidInput, NotFound, bad_option, quoted
from verdict_ledger.domain.items.conversations import words_in
from verdict_ledger.domain.items.events import (
    ItemEnrolled,
    ItemFound,
    ItemSubmitted,
    JudgeRuled,
    Rating,
    TrialRated,
)
from verdict_ledger.domain.keyboard import as_typed
from verdict_ledger.domain.papers.events import PaperJoined
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.research.catalogue import (
    CatalogueRecorded,
    RowsNumbered,
    SourceDescribed,
)
from verdict_ledger.domain.senate.events import MotionProposed
from verdict_ledger.domain.text import check_reason, check_text, listed

# A shorter text may turn up inside another by chance, so that is no sign of a copy.
SHORTEST_QUOTATION = 20
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')


def searchable(text: str) -> str:
    return " ".join(as_typed(text).split())


def _searchable_forms(value: object) -> str:
    """A value's words as they stand, and unescaped: prompts are JSON, and abstracts may be HTML."""
    raw = "\0".join(strings_in(value))
    if "\\" in raw:
        raw += "\0" + _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), raw)
    if "&" in raw:
        raw += "\0" + html.unescape(raw)
    return searchable(raw)


def check_erasure(
    item: object, position: object, matching: object, document: object, reason: object
) -> str:
    """Check an erasure's arguments, and return the reason as it is to be stored."""
    if (item, position, matching) == (None, None, None):
        if document is None:
            options = Option("position"), ", ", Option("matching"), " or ", Option("document")
            raise InvalidInput("Nothing is chosen." + remedy("Give an item, ", *options, "."))
    elif document is not None:
        raise bad_option("document", "goes alone, with no item, position or words to match.")
    if position is not None and (type(position) is not int or position < 1):
        raise InvalidInput(f"position cannot be {quoted(position)}. They count from 1.", "position")
    checked_reason = check_reason(reason)
    if matching is not None:
        if not (words := searchable(check_text(matching, "matching"))):
            raise InvalidInput("matching is empty, and would erase every text.", "matching")
        if words in searchable(checked_reason) and checked_reason not in FIXED_REASONS:
            raise reason_repeats_text()
        # A name may be typed in lower case, so both are compared in title case. The leading word
        # keeps the name from being taken for the start of a sentence.
        if name := name_in(f"of {searchable(checked_reason).title()}", [f"of {words.title()}"]):
            raise reason_repeats_text(name)
    return checked_reason


def check_fields(field: object) -> frozenset[str]:
    """Check the `field` argument, which is one name, several or None."""
    names = field if isinstance(field, list | tuple) else [] if field is None else [field]
    for name in names:
        if name not in FIELDS:
            raise InvalidInput(
                f"field cannot be {quoted(name)}. Choose from {listed([*FIELDS], 'or')}.", "field"
            )
    return frozenset(map(str, names))


class ChosenTexts:
    """The texts that are to go, by their event's position."""

    def __init__(self, matching: str | None, fields: Collection[str] = ()) -> None:
        self._fields = fields
        self._matching = None if matching is None else searchable(matching)
        self.texts: dict[int, list[Text]] = {}
        self.records: dict[int, Record[Any]] = {}
        # Where the words that were searched for stand in an id, a handle, a tag or the like.
        self.in_names: list[int] = []
        # Whether some text has already gone from the events that were considered.
        self.any_erased = False

    def matches(self, value: object) -> bool:
        return self._matching is not None and self._matching in _searchable_forms(value)

    def consider(self, record: Record[Any]) -> None:
        """Take a record's texts: all, or those that match and are in the chosen fields."""
        texts = (
            t
            for t in _erasable_texts(record)
            if not self._fields or field_at(t.path) in self._fields
        )
        self.take(record, (t for t in texts if not self._matching or self.matches(t.value)))
        self.any_erased |= record.erased
        name = record.originator_id.partition("/")[2]
        if self._matching and self.matches(
            [name, record.by, record.origin, record.key, *clear_words(record.event)]
        ):
            self.in_names.append(record.position)

    def check_reason(self, reason: str) -> None:
        """Refuse a reason that quotes a chosen text, or shares a name or a number with one."""
        if reason in FIXED_REASONS:
            return
        wording, texts = (
            searchable(reason),
            [text for of_event in self.texts.values() for text in of_event],
        )
        quotations = _quotations(_quotable(texts))
        if any(each in wording for each in quotations):
            raise reason_repeats_text()
        # Prompts are left out. They are mostly the rubric's words, and the item's words in them are
        # among the other texts.
        values = [text.value for text in texts if field_at(text.path) != "prompt"]
        if name := name_in(reason, strings_in(values)):
            raise reason_repeats_text(name)

    def check_any(self) -> None:
        if not (self.texts or self.in_names):
            cause = "No text contains that" if self._matching else "There is no text there"
            within = f" in {listed(sorted(self._fields), 'or')}" if self._fields else ""
            again = " Some text has been erased there already." * self.any_erased
            raise NotFound(f"{cause}{within}, so nothing was erased.{again}")

    def add_copies_in_item(self, records: list[Record[Any]], chosen: list[Text]) -> None:
        """Take the copies of `chosen` among one item's events.

        Content carries over to later revisions and goes into prompts, and replies may quote it.
        """
        content = {
            (text.path, _searchable_forms(text.value))
            for text in chosen
            if text.path[0] == "content"
        }
        quotations = _quotations(_quotable(chosen))
        for record in records:
            self.take(
                record,
                (
                    text
                    for text in _erasable_texts(record)
                    if (text.path, forms := _searchable_forms(text.value)) in content
                    or any(quotation in forms for quotation in quotations)
                ),
            )
        # The revision and the name of each field of content that is to go.
        erased_content = {
            (record.event.revision, text.path[1])
            for record in records
            for text in self.texts.get(record.position, ())
            if text.path[0] == "content"
        }
        # A paper's duplicates have the same fields, and the paper would take the text from them.
        paths = {("content", name) for _, name in erased_content}
        for record in (r for r in records if isinstance(r.event, ItemFound | PaperJoined)):
            self.take(record, (text for text in _erasable_texts(record) if text.path in paths))
        for earlier, record in pairwise(records):
            # A revision that a round starts shares the content of the revision before it.
            if isinstance(event := record.event, ItemEnrolled) and (
                event.revision > earlier.event.revision
            ):
                erased_content |= {
                    (event.revision, name)
                    for number, name in erased_content
                    if number == event.revision - 1
                }
        revisions = {revision for revision, _ in erased_content}
        for record in records:
            event, fields = record.event, set()
            if event.revision in revisions or record.position in self.texts:
                fields = {"provenance", "detail"}
            judged = isinstance(event, JudgeRuled | TrialRated)
            if judged and event.provenance and fields and not self._matching:
                # The note and details were read from the reply. With `matching`, they have already
                # been searched.
                fields |= {"note", "details"}
            if (
                isinstance(event, Rating | TrialRated)
                and (event.revision, "plan") in erased_content
            ):
                fields.add("details")
            if (event.revision, "evidence") in erased_content:
                # The matched passages repeat the evidence, as the paper has it.
                fields.add("passages")
            self.take(record, (text for text in _erasable_texts(record) if text.path[0] in fields))

    def add_carried(self, records: Iterable[Record[Any]]) -> None:
        """An event that a merge or a split copied loses the same texts as its original."""
        taken: dict[int, set[Path]] = defaultdict(set)
        for position, texts in self.texts.items():
            taken[self.records[position].given_at].update(text.path for text in texts)
        for record in records:
            self.take(
                record, (t for t in _erasable_texts(record) if t.path in taken[record.given_at])
            )

    def add_copies_elsewhere(self, original: Record[Any], log: Iterable[Record[Any]]) -> None:
        """Take copies in other streams: rulings repeat motions, and prompts quote descriptions."""
        texts = self.texts.get(original.position, [])
        if rulings := {_ruling(original, text) for text in texts} - {None}:
            for record in log:
                self.take(
                    record, (t for t in _erasable_texts(record) if _ruling(record, t) in rulings)
                )
        elif texts and isinstance(original.event, CatalogueRecorded | SourceDescribed):
            self._add_copies_of_description(original, texts, log)

    def _add_copies_of_description(
        self, original: Record[Any], texts: list[Text], log: Iterable[Record[Any]]
    ) -> None:
        event, values = original.event, {_searchable_forms(text.value) for text in texts}
        if isinstance(event, CatalogueRecorded):
            wording = {entry.id: [entry.text, entry.requirement] for entry in event.entries}
            quotations = _quotations(strings_in(list(wording.values())))
        else:
            wording, quotations = {}, _quotations(strings_in([event.review, event.version]))
        # The items that are about one of the catalogue's entries, or drawn from the paper.
        items = set()
        for record in log:
            stream, is_content = record.originator_id, isinstance(record.event, ItemSubmitted)
            content = record.event.content if is_content else None
            if content and (
                content.requirement in wording
                or content.source == original.originator_id.partition("/")[2]
            ):
                items.add(stream)
            for text in (
                _erasable_texts(record)
                if stream == original.originator_id or stream in items
                else ()
            ):
                forms = _searchable_forms(text.value)
                if stream in items:
                    is_copy = text.path[0] == "provenance" or text.path == ("content", "details")
                else:
                    is_copy = forms in values or any(quotation in forms for quotation in quotations)
                self.take(record, [text] if is_copy else [])

    def take(self, record: Record[Any], texts: Iterable[Text]) -> None:
        taken = {text.path for text in self.texts.get(record.position, ())}
        if new := [text for text in texts if text.path not in taken]:
            self.texts.setdefault(record.position, []).extend(new)
            self.records[record.position] = record


def _erasable_texts(record: Record[Any]) -> list[Text]:
    """An event's texts. Row checksums are left out, since they go only with their items."""
    return [] if isinstance(record.event, RowsNumbered) else texts_of(record.event)


def _quotable(texts: Iterable[Text]) -> Iterator[str]:
    """What someone might quote whole: a text, or one turn of a conversation."""
    for text in texts:
        if isinstance(text.value, str):
            yield text.value
        elif text.path == ("content", "messages"):
            yield from words_in(text.value)


def _quotations(texts: Iterable[str]) -> set[str]:
    return {quotation for text in texts if len(quotation := searchable(text)) >= SHORTEST_QUOTATION}


def _ruling(record: Record[Any], text: Text) -> tuple[str, str] | None:
    """The case and the reason, if this is a motion's reason or a ruling that repeats one."""
    if isinstance(record.event, MotionProposed):
        return record.event.case, text.value
    found = RULING.match(text.value) if isinstance(text.value, str) else None
    return (found[2], found[3]) if found else None


def rows_without(event: RowsNumbered, numbers: set[str]) -> RowsNumbered | None:
    """The event with these rows' checksums erased, or None if it holds none of them."""
    if all(event.rows.get(number, ERASED) == ERASED for number in numbers):
        return None
    rows = {number: ERASED if number in numbers else row for number, row in event.rows.items()}
    return RowsNumbered(columns=event.columns, rows=rows)
