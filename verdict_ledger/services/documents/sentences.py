"""What the terminal and the pages say about attaching and detaching."""

from collections.abc import Iterator

from verdict_ledger.domain.remedies import Message, Option, remedy
from verdict_ledger.domain.text import counted, some_of
from verdict_ledger.services.documents.attaching import AttachedFile
from verdict_ledger.services.documents.methods import Detached

_OUTCOMES = {
    "attached": "attached",
    "replaced": "attached in place of an earlier file of that name",
    "updated": "its text was here already, and its name or paper is now recorded",
    "unchanged": "attached already",
}


def about_file(file: AttachedFile) -> str:
    if file.error:
        return file.error
    if file.outcome == "erased":
        return f"{file.file}: its text was erased from this ledger, so it is not attached again."
    if file.outcome == "detached":
        left_out = f"{file.file}: it was detached or replaced, so it is left out."
        return left_out + remedy("To bring it back, use ", Option("again"), ".")
    paper = (
        f"It is the paper {file.paper}."
        if file.paper
        else "It matches no paper, so it is kept under its name alone."
    )
    head = f"{file.file} ({counted(file.pages, 'page')}): {_OUTCOMES[file.outcome]}. {paper}"
    return Message(head, *_cautions(file))


def _cautions(file: AttachedFile) -> Iterator[str]:
    if file.candidates:
        yield f" It may be {some_of(file.candidates, 5, 'or')}, but that is not sure."
        yield remedy("Attach it again with ", Option("paper"), " to say which paper it is.")
    if file.scanned_pages:
        pages = some_of([*map(str, file.scanned_pages)], 10)
        yield f" These pages are only pictures, so nothing can be found on them: {pages}."
    if file.shares_name:
        yield " Another document has that name too, so claims should name the paper instead."


def detached_text(done: Detached) -> str:
    if not done.recorded:
        return f"{done.file} was detached already, and nothing was recorded."
    return f"{done.file} is detached, and {counted(done.claims, 'claim')} checked again without it."
