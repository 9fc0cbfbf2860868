"""What the terminal and the pages both say of duplicates."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.papers.duplicates import Duplicates, FileRecord

# Some words, and whether the other paper differs there.
Marked = list[tuple[str, bool]]
_FIELDS = {
    "title": "Title",
    "authors": "Authors",
    "year": "Year",
    "journal": "Journal",
    "volume": "Volume",
    "issue": "Issue",
    "pages": "Pages",
    "doi": "DOI",
    "pmid": "PubMed id",
    "abstract": "Abstract",
}
# Marking takes time in the square of the length, so a longer text is shown without marks.
_MOST_WORDS = 2_000


def summary(found: Duplicates) -> str:
    waiting = f"{counted(found.total_suspects, 'pair')} may be one paper, and a person must say."
    merged = f"{counted(found.total_groups, 'paper')} had more than one record."
    return f"{waiting if found.total_suspects else 'No suspected duplicates are waiting.'} {merged}"


def record_text(record: FileRecord) -> str:
    return f"record {record.record} of {record.file}" if record.record else record.file


def citation_text(paper: Paper | None) -> str:
    if paper is None:
        return "No citation"
    place = ":".join(filter(None, [paper.volume, paper.pages]))
    parts = [paper.title, paper.authors and paper.authors[0], paper.year, paper.journal, place]
    return " | ".join(part for part in parts if isinstance(part, str) and part)


def side_by_side(papers: list[Paper | None]) -> Iterator[tuple[str, Marked, Marked]]:
    """Each field that either paper has, with the words in which they differ marked."""
    for field, heading in _FIELDS.items():
        values = (getattr(paper, field, None) or "" for paper in papers)
        one, other = ("; ".join(value) if isinstance(value, list) else value for value in values)
        if one or other:
            yield heading, *_marked(one, other)


def _marked(one: str, other: str) -> tuple[Marked, Marked]:
    """Case and punctuation are no difference, and nor is a field that one of them lacks."""
    sides = [re.findall(r"\W*\w+(?:\W+$)?", text) or [text] for text in (one, other)]
    if not (one and other) or max(map(len, sides)) > _MOST_WORDS:
        return [(one, False)], [(other, False)]
    mine, theirs = ([re.sub(r"\W", "", word).casefold() for word in side] for side in sides)
    changes = SequenceMatcher(None, mine, theirs, autojunk=False).get_opcodes()
    return (
        [("".join(sides[0][a:b]), kind != "equal") for kind, a, b, _, _ in changes if b > a],
        [("".join(sides[1][a:b]), kind != "equal") for kind, _, _, a, b in changes if b > a],
    )


def settled_text(outcome: str, items: list[str], recorded: bool) -> str:
    first, second = items
    return {
        "merged": f"{second} is now part of {first}.",
        "kept_apart": f"{first} and {second} stay two papers.",
        "merge_undone": f"The merge is undone, and {second} is a paper of its own again.",
        "withdrawn": f"The merge is undone. The import that had brought {second} has been "
        f"withdrawn, so it is in no list now, and its ratings have left {first}.",
        "split_off": f"That record has left {first}, and is now the paper {second}.",
    }[outcome] + " That was so already, and nothing was recorded." * (not recorded)
