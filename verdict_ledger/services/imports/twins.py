"""Warning of one person under two names, as when one export has a name and another an id."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping

from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.domain.items.commands import Command, Rate
from verdict_ledger.domain.items.events import RaterScored
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.text import folded

# These formats have such exact times that two ratings do not share one by accident.
_FORMATS = ("langfuse", "label-studio", "inspect")
_SHOWN = 20
# Between digits, punctuation can be all that tells two names apart, as in r1.1 and r11.
_PUNCTUATION = re.compile(r"(?<=\d)([\W_]+)(?=\d)|[\s!-/:-@\[-`{-~\u2010-\u2027]")


class DuplicateRaters:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Who gave each rating, in the ledger or in this import's earlier files.
        self._raters: dict[Hashable, set[str]] = defaultdict(set)
        # By rubric, the first name that came with each sequence of letters and digits.
        self._names: dict[str, dict[str, str]] = {}

    def notes(self, format: str, commands: Spool) -> Iterator[str]:
        """The warnings for one file's commands."""
        yield from [*self._spelt_alike(commands.raters)][:_SHOWN]
        if format in _FORMATS:
            yield from self._rated_alike(commands)

    def _spelt_alike(self, raters: set[tuple[str, str]]) -> Iterator[str]:
        # Of two new names, the shorter is the likelier to be meant.
        for rubric, name in sorted(raters, key=lambda pair: (len(pair[1]), pair)):
            known = self._context.known_raters(rubric)
            if rubric not in self._names:
                self._names[rubric] = {_letters(each): each for each in known}
            first = self._names[rubric].setdefault(_letters(name), name)
            if first != name and name not in known:
                yield (
                    f"Is {name!r} the same rater as {first!r}? The names differ only in "
                    "punctuation or spaces, and count as two raters."
                    + remedy(
                        "To join them, give ",
                        Option("aliases", f"{name}={first}"),
                        ". If this import is recorded already, withdraw it first.",
                    )
                )

    def _rated_alike(self, commands: Iterable[Command]) -> Iterator[str]:
        if not (ratings := [c for c in commands if isinstance(c, Rate) and c.kind == "human"]):
            return
        rubric, in_this_file = ratings[0].rubric, {rating.rater for rating in ratings}
        known = self._context.known_raters(rubric)
        if any(kind == "human" and name not in in_this_file for name, kind in known.items()):
            self._load_ratings(
                rubric, {rating.item for rating in ratings if rating.rater not in known}
            )
        pairs: dict[tuple[str, str], None] = {}
        for rating in ratings:
            if rating.occurred_at:
                raters = self._raters[
                    _key(rating.item, timestamp(rating.occurred_at), rating.scores)
                ]
                pairs |= {(rating.rater, other): None for other in sorted(raters - in_this_file)}
                raters.add(rating.rater)
        for new, old in list(pairs)[:_SHOWN]:
            yield (
                f"{new!r} and {old!r} gave the same scores at the same instant, so they may be one "
                "person, who would count twice."
                + remedy(
                    "To join them, give ",
                    Option("aliases", f"{new}={old}"),
                    ", in a new ledger if both are recorded already.",
                )
            )

    def _load_ratings(self, rubric: str, items: set[str]) -> None:
        for item in self._context.stored_items(rubric, items):
            for record in item.records:
                if isinstance(event := record.event, RaterScored) and record.occurred_at:
                    scores = {name: label_text(score) for name, score in event.scores.items()}
                    self._raters[_key(item.id, record.occurred_at, scores)].add(event.rater)


def _letters(name: str) -> str:
    return _PUNCTUATION.sub(lambda found: "." if found[1] else "", folded(name))


def _key(item: str, when: str, scores: Mapping[str, object]) -> Hashable:
    return item, when, frozenset(scores.items())
