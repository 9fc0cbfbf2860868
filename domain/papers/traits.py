"""A paper's fields without the ways in which databases differ, ready to be compared."""

import html
import re
import unicodedata
from sys import intern
from typing import Any, NamedTuple

from verdict_ledger.domain.items.papers import Paper

# Comparing two titles takes time in the square of their length, so only this much is compared.
COMPARED_CHARACTERS = 600
ABSTRACT_CHARACTERS = 100
_MARKUP = re.compile(r"</?[a-z]{1,8}>", re.I)
_ACCENTS = re.compile("[\u0300-\u036f]")
# Other scripts' marks stay, since one can be all that tells two words apart.
_WORD = re.compile(r"\d+|(?:[^\W\d_]|[\u0900-\u0e7f\u3099\u309a])+")
_SPELT_OUT = str.maketrans(
    {
        "\N{GREEK SMALL LETTER ALPHA}": " alpha ",
        "β": " beta ",
        "\N{GREEK SMALL LETTER GAMMA}": " gamma ",
        "δ": " delta ",
        "κ": " kappa ",
        "&": " and ",
        "ø": "o",
        "ł": "l",
        "æ": "ae",
    }
)
# What databases add at a title's end: "[Spanish]", "[Review] [45 refs]", "(author's transl)".
_ADDED = re.compile(
    r"(?:\[(?:[A-Z][a-z]+(?:, [A-Z][a-z]+)*|\d+ refs|\d+|see comments?|abstract)\]"
    r"|[\[(](?:Erratum appears|Retraction in|Reprint in|[Aa]uthor's transl).*)[. ]*$"
)
# A notice or a letter repeats the title of the paper that it is about.
_NOTICES = {
    "correction": r"\b(?:errat(?:um|a)|corrigend(?:um|a))\b|^(?:\w+ )?correction\b|\bvol \d+ pg\b"
    r"|\bcorrection$",
    "retraction": r"^retraction\b",
    "reply": r"^(?:authors? (?:s )?|in )?(?:reply|response to (?:the )?(?:letter|comment))\b"
    r"|\b(?:reply|respon(?:se|ds?))$",
    "comment": r"^(?:re|comments? on|commentary on|letter)\b|\b(?:comment|commentary)$",
}
_NOTICE = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _NOTICES.items()))
_INITIALS = re.compile(r"(?:[A-Z][.-]*){1,3}")
_NOBODY = {"anonymous", "anon", "listed", "available", "unknown"}
_NUMBER = re.compile(r"\d{1,9}")
_PAGE = re.compile(r"([a-z]{0,3})0*(\d{1,12})(?:\D{1,6}(\d{1,9}))?")
_SUPPLEMENT = re.compile(r"\bsupp|conference|meeting|congress|\babstracts?\b", re.I)
_SMALL_WORDS = {"the", "of", "and", "for", "in", "on", "de", "la", "des", "der", "fur", "und", "et"}


class Traits(NamedTuple):
    """A paper's fields in the form that is compared. An empty value means that it is not known."""

    # Its words, with a space between them.
    title: str
    # The kind of notice that the title shows it to be, such as "correction" or "reply".
    notice: str
    # The first author's surname and first initial.
    author: str
    initial: str
    year: int
    journal: str
    volume: str
    page: str
    # Conference abstracts are usually in a supplement.
    is_supplement: bool
    # It is in no supplement, and is known to run over more than two pages.
    is_long: bool
    doi: str
    pmid: str
    # The first letters of its abstract.
    opening: str


class Match(NamedTuple):
    """What came of comparing two records. The better of two is the greater."""

    sure: bool
    weight: float
    # The ground names fields and never quotes them, since it cannot be erased.
    ground: str


def bare_title(title: str) -> str:
    """A title without markup, or what a database has added at its end."""
    title = title[:COMPARED_CHARACTERS]
    while (added := _ADDED.search(title)) and added.start():
        title = title[: added.start()]
    return _MARKUP.sub("", html.unescape(title))


def traits_of(paper: Paper) -> Traits:
    title = " ".join(_words(bare_title(paper.title)))
    notice, author = _NOTICE.search(title), surname(paper.authors[0]) if paper.authors else ""
    author = "".join(_words(author))
    volume, page = _NUMBER.search(paper.volume or ""), _PAGE.search((paper.pages or "").lower())
    year = _NUMBER.search(paper.year or "")
    journal = (word for word in _words(paper.journal or "") if word not in _SMALL_WORDS)
    place = " ".join(filter(None, [paper.volume, paper.issue, paper.journal]))
    is_supplement = bool((page and page[1] in ("s", "a", "p")) or _SUPPLEMENT.search(place))
    pages = _last_page(page[2], page[3]) - int(page[2]) + 1 if page and page[3] else 0
    return Traits(
        title,
        (notice and notice.lastgroup) or "",
        "" if author in _NOBODY else author,
        _initial(paper.authors[0]) if paper.authors else "",
        int(year[0]) if year else 0,
        intern(" ".join(journal)),
        intern(volume[0].lstrip("0")) if volume else "",
        page[2] if page else "",
        is_supplement,
        pages > 2 and not is_supplement,
        paper.doi or "",
        paper.pmid or "",
        "".join(_words((paper.abstract or "")[:ABSTRACT_CHARACTERS]))[: ABSTRACT_CHARACTERS // 2],
    )


def _words(text: str) -> list[str]:
    text = _MARKUP.sub("", html.unescape(text[:COMPARED_CHARACTERS])).casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(text.translate(_SPELT_OUT))


def _last_page(first: str, last: str) -> int:
    """PubMed writes 101-109 as 101-9."""
    return int(first[: -len(last)] + last)


def surname(author: str) -> str:
    """The last word of the surname, from `de Vries, Ann`, `de Vries AB` or `Ann de Vries`."""
    words = author.partition(",")[0].split() or [""]
    while "," not in author and len(words) > 1 and _INITIALS.fullmatch(words[-1]):
        words.pop()
    return words[-1]


def _initial(author: str) -> str:
    """The first initial, from `de Vries, Ann` or `de Vries AB`. `Ann de Vries` gives none."""
    given, last = author.partition(",")[2], author.rpartition(" ")[2]
    given = given or (last if " " in author and _INITIALS.fullmatch(last) else "")
    return "".join(_words(given))[:1]


def combined(paper: Traits, duplicate: Traits) -> Traits:
    """A paper takes the fields that it lacks from its duplicates."""
    fields: Any = (value or fallback for value, fallback in zip(paper, duplicate, strict=True))
    return Traits(*fields)
