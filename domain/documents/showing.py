"""What raters and judges are shown of an item's documents, and what a call's record keeps."""

import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from verdict_ledger.domain.documents.events import QuotationChecked
from verdict_ledger.domain.documents.library import Document, Library
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.errors import Conflict
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.events import Provenance
from verdict_ledger.domain.items.state import Item

_MEANINGS = {
    "found": "The evidence is in the paper, word for word.",
    "near": "The evidence is not in the paper word for word. It differs from the passage.",
    "not_found": "The evidence is not in the paper, apart from any sentence with a passage.",
}


class ShownToJudge(NamedTuple):
    """What goes to a judge with an item, apart from the documents' text."""

    # None unless the rubric reads full texts.
    documents: list[Document] | None = None
    check: QuotationChecked | None = None

    @property
    def digests(self) -> list[str]:
        """The digests of all the documents from which the judge is sent any text."""
        check = self.check
        quoted = [check.sha256] if check and check.sha256 and check.result != "unchecked" else []
        return sorted({*(document.sha256 for document in self.documents or ()), *quoted})

    @property
    def lacks_full_text(self) -> bool:
        return self.documents == []


class ShownContent(Content):
    """An item's content, with what the ledger adds for a judge."""

    full_text: str | None = None
    quotation: dict[str, Any] | None = None


def check_as_seen(item: Item, library: Library, seen: int) -> None:
    """Refuse a rating if the paper's documents have changed since the position `seen`."""
    if item.latest.rating_scorer.rubric.reads and library.changed_at(item.id) > seen:
        raise Conflict(
            "The paper's full text changed while you had it open. Read it as it is now, and try "
            "again."
        )


def full_text(documents: Sequence[Document], pages_of: Callable[[str], list[str]]) -> str:
    return "\n\n".join(
        f"[{document.file}, page {number}]\n{page}"
        for document in documents
        for number, page in enumerate(pages_of(document.sha256), 1)
    )


def quotation_shown(check: QuotationChecked | None) -> dict[str, Any] | None:
    if check is None or check.result == "unchecked":
        return None
    passages = [one for one in check.passages or () if one.context not in (None, ERASED)]
    return {
        "result": check.result,
        "meaning": _MEANINGS[check.result],
        "passages": [{"page": one.page, "in_context": one.context} for one in passages],
    }


def as_json(value: object) -> str:
    """JSON with every < escaped, so that an item's text cannot close the tag around it."""
    return json.dumps(value, indent=1, ensure_ascii=False).replace("<", "\\u003c")


def as_recorded(call: Provenance, text: str | None, digests: list[str]) -> Provenance:
    """The call as the log keeps it, with the documents' digests in place of their text.

    The log holds each text once. If the call kept a copy, every later rating of the paper would
    load that copy with the item's events.
    """
    mark = f"[Here the full text was sent. SHA-256: {', '.join(digests)}]"
    spellings = [as_json(text)[1:-1], text] if text else []

    def without_text(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: without_text(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [*map(without_text, value)]
        for spelling in spellings if isinstance(value, str) else ():
            value = value.replace(spelling, mark)
        return value

    exchanges = [
        e.model_copy(update={"messages": without_text(e.messages)}) for e in call.exchanges
    ]
    return call.model_copy(update={"exchanges": exchanges, "documents": digests})
