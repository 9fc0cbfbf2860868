"""What every reader of a search gives: a citation, with any notes in which a tool kept votes."""

import re
from dataclasses import dataclass

from verdict_ledger.adapters.files.searches.records import Citation
from verdict_ledger.adapters.files.searches.tagged import DASH

# The logs of Rayyan and Covidence name a record without its prefix.
_PREFIXED = re.compile(r"(?:rayyan-|#)(\d+)")
_SCOPUS_ID = re.compile(r"\b2-s2\.0-\d+")
_PUBMED_LINK = re.compile(r"(?:PUBMED |pubmed\.ncbi\.nlm\.nih\.gov/|nih\.gov/pubmed/)(\d+)")
# Rayyan divides the parts of its notes with this.
BETWEEN_NOTES = " | "


@dataclass(slots=True, kw_only=True)
class NotedCitation(Citation):
    notes: str = ""
    # What a table has in ASReview's column of labels.
    label: str = ""


def other_ids(*given: str, links: str = "", pmid: str = "") -> list[str]:
    """The ids by which votes may name a record, apart from its PubMed id."""
    ids = [*map(str.strip, given), *_SCOPUS_ID.findall(links)[:1]]
    ids += [found[1] for each in ids if (found := _PREFIXED.fullmatch(each))]
    return [each for each in dict.fromkeys(ids) if each and each != pmid]


def pmid_in(link: str) -> str:
    return found[1] if (found := _PUBMED_LINK.search(link)) else ""


def pages_of(first: str, last: str = "", article_number: str = "") -> str:
    first, last = re.sub(f"{DASH}+", "-", first.strip()), last.strip()
    if first and last and last != first and "-" not in first:
        return f"{first}-{last}"
    return first or article_number
