"""Finding the few papers that a record could be, without comparing it with them all."""

from collections.abc import Iterator

from verdict_ledger.domain.papers.traits import Match, Traits

# Under one key, only this many papers are looked at. Thousands may share a title such as
# "Editorial", and a true duplicate is then found under a key that has more fields.
PAPERS_PER_KEY = 12
_LETTERS = 24


class Index:
    def __init__(self) -> None:
        # rapidfuzz is slow to load, and every command and worker would wait for it.
        from verdict_ledger.domain.papers.comparing import compare

        self._compare = compare
        self.traits: dict[str, Traits] = {}
        self._papers: dict[int, tuple[str, ...]] = {}

    def add(self, paper: str, traits: Traits) -> None:
        """A paper may be added again, once it has gained some fields."""
        self.traits[paper] = traits
        for key in _keys(traits):
            if paper not in (papers := self._papers.get(key, ())):
                self._papers[key] = (*papers[1 - PAPERS_PER_KEY :], paper)

    def matches(self, traits: Traits) -> list[tuple[str, Match]]:
        """The papers that a record may be, the best match first."""
        near = {paper: None for key in _keys(traits) for paper in self._papers.get(key, ())}
        found = [
            (paper, match) for paper in near if (match := self._compare(traits, self.traits[paper]))
        ]
        return sorted(found, key=lambda pair: pair[1], reverse=True)


def _keys(paper: Traits) -> Iterator[int]:
    """Hashes of the sets of fields by which a paper is looked up.

    Only hashes are kept, to save memory. A collision costs one needless comparison.
    """
    title = paper.title.replace(" ", "")
    for number, fields in enumerate(
        [
            (paper.doi,),
            (paper.pmid,),
            (paper.doi, title),
            (title,),
            (title, paper.author),
            (title, paper.author, paper.year),
            (title, paper.volume, paper.page),
            (title[:_LETTERS],),
            (title[-_LETTERS:],),
            (paper.opening, paper.author or title or "-"),
            (paper.author, paper.year),
            (paper.volume, paper.page),
        ]
    ):
        if all(fields):
            yield hash((number, fields))
