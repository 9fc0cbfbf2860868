"""Matching the names of a tool's scores to a rubric's dimensions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from verdict_ledger.adapters.files.formats.votes import Entries, Unread, Vote
from verdict_ledger.adapters.files.reading import plain
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import listed


class ScoreNames:
    """Matches a score by its whole name, `scorer.key`, or by its key if no other score has it."""

    def __init__(
        self, votes: Iterable[Vote], dimensions: Sequence[str], columns: Mapping[str, str]
    ) -> None:
        renamed = {plain(name): plain(tool_name) for name, tool_name in columns.items()}
        self._spellings = {renamed.get(plain(name), plain(name)): name for name in dimensions}
        self.keys_by_name = _keys(votes)
        self.matched = {
            name: dimension for name in self.keys_by_name if (dimension := self._dimension(name))
        }
        taken = set(self.matched.values())
        candidates: dict[str, list[str]] = defaultdict(list)
        for name, key in self.keys_by_name.items():
            if (
                name not in self.matched
                and (dimension := self._dimension(key))
                and dimension not in taken
            ):
                candidates[dimension].append(name)
        self.matched |= {
            names[0]: dimension for dimension, names in candidates.items() if len(names) == 1
        }
        self._ambiguous = {
            name: (dimension, names)
            for dimension, names in candidates.items()
            if names[1:]
            for name in names
        }

    def _dimension(self, name: str) -> str | None:
        return self._spellings.get(plain(name))

    def dimension_of(self, name: str) -> str | None:
        """The score's dimension, or None if it has none. An ambiguous name is refused."""
        if name in self._ambiguous:
            dimension, names = self._ambiguous[name]
            raise InvalidInput(
                f"{dimension} could be {listed([quoted(name) for name in names[:5]], 'or')}."
                + remedy(
                    "Say which, as in ", Option("columns", f"{dimension}={names[0][:100]}"), "."
                )
            )
        return self.matched.get(name)

    @property
    def ignored(self) -> list[str]:
        return [n for n in self.keys_by_name if n not in self.matched and n not in self._ambiguous]


def _keys(votes: Iterable[Vote]) -> dict[str, str]:
    return {
        name: name.removeprefix(f"{vote.scorer}.") if vote.scorer else name
        for vote in votes
        for name in vote.scores
    }


def shortened(entries: Entries) -> Iterator[Vote | Unread]:
    """For drafting a rubric: name each score by its key alone, unless two scores share that key."""
    every = list(entries)
    keys = _keys(entry for entry in every if isinstance(entry, Vote))
    owners: dict[str, list[str]] = defaultdict(list)
    for name, key in keys.items():
        owners[plain(key)].append(name)
    short = {name: name if owners[plain(key)][1:] else key for name, key in keys.items()}
    for entry in every:
        if isinstance(entry, Vote) and entry.scorer:
            yield replace(entry, scores={short[n]: v for n, v in entry.scores.items()}, scorer=None)
        else:
            yield entry
