"""Which aspect of a plan some words name. A place in a list never says."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from verdict_ledger.domain.text import folded


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", folded(name)) or folded(name)


_SPELLINGS: tuple[Callable[[str], str], ...] = (str.strip, folded, _letters)


class Aspects:
    def __init__(self, plan: Sequence[dict[str, Any]] | None) -> None:
        self.names = [str(step.get("aspect")) for step in plan or ()]
        self._places: list[dict[str, list[int]]] = [{} for _ in _SPELLINGS]
        for spelt, places in zip(_SPELLINGS, self._places, strict=True):
            for place, name in enumerate(self.names):
                places.setdefault(spelt(name), []).append(place)

    def named(self, words: object) -> list[int]:
        """The places of the closest spelling, so that C++ and C# stay apart."""
        if isinstance(words, str):
            for spelt, places in zip(_SPELLINGS, self._places, strict=True):
                if found := places.get(spelt(words)):
                    return found
        return []
