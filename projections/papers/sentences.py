"""What the terminal and the pages both say of duplicates."""

from collections.abc import Iterator

from verdict_ledger.domain.documents.words import Marked, marked
from verdict_ledger.domain.items.papers import Paper
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.papers.duplicates import Duplicates, FileRecord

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
            yield heading, *marked(one, other)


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
