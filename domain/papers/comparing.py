"""Whether two records are of one paper.

A false merge loses a study, so a doubtful pair is only marked as a suspect.
"""

from difflib import SequenceMatcher
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from verdict_ledger.domain.papers.traits import Match, Traits
from verdict_ledger.domain.text import listed

# Scores out of 100. A title that is ALIKE may be a misprint, and a RELATED one a rewording.
ALIKE, RELATED = 90, 70
# A title with fewer letters, such as "Editorial" or "Case report", is shared by many papers.
DISTINCTIVE = 16
_SIMILAR_TITLES = {"alike": "a title much alike", "shorter": "part of the same title"}


def compare(one: Traits, other: Traits) -> Match | None:
    """How well two records match, or None if they are plainly two papers."""
    if one == other and (len(one.title) > DISTINCTIVE or one.opening):
        return Match(True, 200, "the same in every field")
    first, second = one.title.replace(" ", ""), other.title.replace(" ", "")
    likeness = fuzz.ratio(first, second) if first and second else 0
    fields = _fields(one, other)
    same = [name for name, agrees in fields.items() if agrees]
    differ = [name for name, agrees in fields.items() if agrees is False]
    if likeness < RELATED and len(same) < 4 and {"DOI", "PubMed id"}.isdisjoint(same):
        return None
    if not (first and second):
        title = "missing"
    elif first == second or (likeness >= ALIKE - 10 and _only_respelt(one.title, other.title)):
        title = "same" if len(first) >= DISTINCTIVE else "common"
    elif _one_is_cut_short(first, second):
        title = "shorter"
    elif likeness >= ALIKE:
        title = "alike"
    else:
        title = "related" if likeness >= RELATED else "other"
    is_long = one.is_long and other.is_long
    minor = (
        _minor_differences(one, other)
        if {"DOI", "PubMed id", "first page"}.isdisjoint(same)
        else []
    )
    sure = one.notice == other.notice and not minor and _is_sure(title, {*same}, {*differ}, is_long)
    if not (sure or _is_suspect(title, {*same}, {*differ}, one.notice == other.notice)):
        return None
    differ += minor
    return Match(sure, likeness + 10 * (len(same) - len(differ)), _ground(title, same, differ))


def _fields(one: Traits, other: Traits) -> dict[str, bool | None]:
    """For each field, whether the records agree, or None if either lacks it."""

    def equal(a: object, b: object) -> bool | None:
        return a == b if a and b else None

    return {
        "DOI": equal(one.doi, other.doi),
        "PubMed id": equal(one.pmid, other.pmid),
        "first author": _same_author(one.author, other.author),
        "year": equal(one.year, other.year),
        "journal": _same_journal(one.journal, other.journal),
        "volume": equal(one.volume, other.volume),
        "first page": equal(one.page, other.page),
    }


def _minor_differences(one: Traits, other: Traits) -> list[str]:
    """Differences that count only if no id or page agrees, since databases vary in them too."""
    signs = {
        "initial": one.initial and other.initial and one.initial != other.initial,
        "abstract": one.opening
        and other.opening
        and fuzz.partial_ratio(one.opening, other.opening) < RELATED,
        "kind of issue": (one.is_supplement and other.is_long)
        or (other.is_supplement and one.is_long),
    }
    return [name for name, differs in signs.items() if differs]


def _is_sure(title: str, same: set[str], differ: set[str], is_long: bool) -> bool:
    """Whether an import may merge the records without asking.

    `title` is how their titles compare: "same", "common" (the same, but too short to tell papers
    apart), "shorter", "alike", "related", "other" or "missing". `same` and `differ` name fields.
    """
    if differ & {"DOI", "PubMed id"}:
        return False
    if "PubMed id" in same:
        return title != "other" or {"first author", "year"} <= same
    if "DOI" in same:
        # All the abstracts of a conference may share one DOI.
        if title == "same":
            return not {"first author", "first page"} <= differ
        if title in ("common", "missing"):
            return differ.isdisjoint({"first author", "first page"})
        if title == "shorter" and "first author" in same and not differ:
            return True
    # Two abstracts by one author may share a page, but two long papers cannot begin on one.
    in_one_place = {"volume", "first page"} <= same
    if title not in ("same", "common"):
        agreed = in_one_place and is_long and "first author" in same and "year" not in differ
        return agreed and (title in _SIMILAR_TITLES or (title == "related" and "journal" in same))
    if title == "common":
        return in_one_place and "first author" in same and not differ
    if in_one_place:
        # Allow one difference: databases spell names and journals in many ways, and some date a
        # paper by when it first appeared online.
        return len(differ) <= 1
    return not differ and len(same) >= 2 and not same.isdisjoint({"first author", "first page"})


def _is_suspect(title: str, same: set[str], differ: set[str], same_kind: bool) -> bool:
    """Whether a person should look at the pair.

    `same_kind` is false for a paper and its erratum.
    """
    if "PubMed id" in same:
        return True
    if "DOI" in same:
        return title not in ("other", "related") or differ.isdisjoint(
            {"first author", "first page"}
        )
    in_one_place = {"volume", "first page"} <= same
    if title == "same" or title in _SIMILAR_TITLES:
        # A conference abstract and its later paper share a title, but are two reports.
        elsewhere = {"volume", "first page"} <= differ or {"DOI", "first page"} <= differ
        return in_one_place or (same_kind and not elsewhere and len(differ) <= 2)
    if title == "common":
        return "first page" not in differ and "first author" not in differ and len(differ) <= 1
    if "DOI" in differ:
        return False
    if in_one_place:
        return "first author" in same or (title != "other" and not differ)
    return title == "related" and "first author" in same and not differ and same_kind


def _ground(title: str, same: list[str], differ: list[str]) -> str:
    """Which fields agree and which differ, in words."""
    opening = (_SIMILAR_TITLES | {"related": "a title somewhat alike"}).get(title)
    same = ["title"] * (title in ("same", "common")) + same
    differ = ["title"] * (title == "other") + differ
    parts = [opening, same and f"the same {listed(same)}", differ and f"another {listed(differ)}"]
    return "; ".join(part for part in parts if isinstance(part, str))


def _only_respelt(one: str, other: str) -> bool:
    """Whether they differ only as `tumour` does from `tumor`, and in no word or number."""
    words, other_words = one.split(), other.split()
    for change, a, b, c, d in SequenceMatcher(
        None, words, other_words, autojunk=False
    ).get_opcodes():
        left, right = words[a:b], other_words[c:d]
        if change == "equal" or "".join(left) == "".join(right):
            continue
        if {*left, *right} <= {"a", "an", "the"} and not (left and right) and b < len(words):
            continue
        if len(left) != len(right) or not all(map(_is_respelling, left, right)):
            return False
    return True


def _is_respelling(one: str, other: str) -> bool:
    """Whether two words are spellings of one.

    Their starts must agree, or `hypertension` would pass for `hypotension`.
    """
    if min(len(one), len(other)) < 5 or not (one.isalpha() and other.isalpha()):
        return False
    changes = Indel.distance(one, other)
    return (changes == 1 and one[0] == other[0]) or (changes == 2 and one[:5] == other[:5])


def _one_is_cut_short(one: str, other: str) -> bool:
    """Whether one title is the start or the end of the other.

    A database may leave out a subtitle, or add the title in its original language.
    """
    short, long = sorted((one, other), key=len)
    # If only a few letters are added, they more likely name another part, such as "II".
    is_cut = len(short) >= 2 * DISTINCTIVE and len(long) - len(short) > 7
    return is_cut and (long.startswith(short) or long.endswith(short))


def _same_author(one: str, other: str) -> bool | None:
    if not (one and other):
        return None
    short, long = sorted((one, other), key=len)
    if len(short) < 4:
        return one == other
    # A double name may be given in part, and `Müller` as `Mueller`.
    return long.endswith(short) or long.startswith(short) or fuzz.ratio(one, other) >= 85


@lru_cache(maxsize=20_000)
def _same_journal(one: str, other: str) -> bool | None:
    """Whether two names may be of one journal, allowing for abbreviations and lost subtitles."""
    if not (one and other):
        return None
    short, long = sorted((one.split(), other.split()), key=lambda words: len("".join(words)))
    rest = iter(long)
    if all(any(word.startswith(part) for word in rest) for part in short):
        return True
    return "".join(short) == "".join(word[0] for word in long) or fuzz.ratio(one, other) >= ALIKE
