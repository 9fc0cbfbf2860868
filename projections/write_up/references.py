"""A review's papers as the rows of a list of references."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import reduce
from typing import Any

from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.papers import Paper, paper_of, with_gaps_filled
from verdict_ledger.projections.write_up.reviews import PaperStanding

_CITATION = ("title", "authors", "year", "journal", "volume", "issue", "pages", "doi", "pmid")
COLUMNS = ["item", *_CITATION, "stage", "status", "reason", "study", "abstract"]


def reference_row(paper: PaperStanding, contents: Iterable[Content | None]) -> dict[str, Any]:
    """`contents` are the paper's in each stage, the last stage first."""
    return asdict(_citation([content for content in contents if content])) | {
        "item": paper.item,
        "stage": paper.stage,
        "status": paper.status,
        "reason": "; ".join(paper.reasons) or None,
        "study": paper.study,
    }


def _citation(contents: list[Content]) -> Paper:
    """Join a paper's fields from all its stages.

    An earlier stage may have more of them, as when a later search brought a duplicate.
    """
    text, papers = "", list[Paper]()
    for content in contents:
        legible = content.without(erased := content.erased())
        papers += filter(None, [paper_of(legible)])
        text = text or legible.text or ""
        # What was erased in one stage must not come back from another.
        if erased:
            break
    title, _, rest = text.strip().partition("\n")
    return reduce(with_gaps_filled, papers or [Paper(title.strip(), rest.strip() or None)])
