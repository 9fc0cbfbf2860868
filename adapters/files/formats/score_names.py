"""Which dimension each of a tool's scores is."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from verdict_ledger.adapters.files.formats.votes import Entries, Unread, Vote
from verdict_ledger.adapters.files.reading import plain
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import listed


class ScoreNames:
    """A score goes by its whole name, or by its key alone where no other score has that."""

    def __init__(
        self, votes: Iterable[Vote], dimensions: Sequence[str], columns: Mapping[str, str]
    ) -> None:
        renamed = {plain(name): plain(theirs) for name, theirs in columns.items()}
        self._spellings = {renamed.get(plain(name), plain(name)): name for name in dimensions}
        self.theirs = _keys(votes)
        self.matched = {name: ours for name in self.theirs if (ours := self._dimension(name))}
        taken = set(self.matched.values())
        rivals: dict[str, list[str]] = defaultdict(list)
        for name, key in self.theirs.items():
            if name not in self.matched and (ours := self._dimension(key)) and ours not in taken:
                rivals[ours].append(name)
        self.matched |= {names[0]: ours for ours, names in rivals.items() if len(names) == 1}
        self._doubts = {
            name: (ours, names) for ours, names in rivals.items() if names[1:] for name in names
        }

    def _dimension(self, name: str) -> str | None:
        return self._spellings.get(plain(name))

    def of(self, name: str) -> str | None:
        if name in self._doubts:
            ours, names = self._doubts[name]
            raise InvalidInput(
                f"{ours} could be {listed([quoted(name) for name in names[:5]], 'or')}."
                + remedy("Say which, as in ", Option("columns", f"{ours}={names[0][:100]}"), ".")
            )
        return self.matched.get(name)

    @property
    def ignored(self) -> list[str]:
        return [n for n in self.theirs if n not in self.matched and n not in self._doubts]


def _keys(votes: Iterable[Vote]) -> dict[str, str]:
    return {
        name: name.removeprefix(f"{vote.scorer}.") if vote.scorer else name
        for vote in votes
        for name in vote.scores
    }


def shortened(entries: Entries) -> Iterator[Vote | Unread]:
    """For a draft: each score under its key alone, unless that would join two."""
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
