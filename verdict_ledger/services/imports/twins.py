"""One person under two names, as when a tool's exports give a name here and an id there."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping

from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.domain.items.commands import Command, Rate
from verdict_ledger.domain.items.events import RaterScored
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.model import label_text

# Their times are exact enough for a match to be no accident.
_FORMATS = ("langfuse", "label-studio", "inspect")
_SHOWN = 20


class Twins:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Who gave each rating, in the ledger or in this import's earlier files.
        self._raters: dict[Hashable, set[str]] = defaultdict(set)

    def notes(self, format: str, commands: Iterable[Command]) -> Iterator[str]:
        """For one file's commands."""
        commands = commands if format in _FORMATS else ()
        if not (ratings := [c for c in commands if isinstance(c, Rate) and c.kind == "human"]):
            return
        rubric, here = ratings[0].rubric, {rating.rater for rating in ratings}
        known = self._context.known_raters(rubric)
        if any(kind == "human" and name not in here for name, kind in known.items()):
            self._recall(rubric, {rating.item for rating in ratings if rating.rater not in known})
        pairs: dict[tuple[str, str], None] = {}
        for rating in ratings:
            if rating.occurred_at:
                raters = self._raters[
                    _key(rating.item, timestamp(rating.occurred_at), rating.scores)
                ]
                pairs |= {(rating.rater, other): None for other in sorted(raters - here)}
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

    def _recall(self, rubric: str, items: set[str]) -> None:
        for item in self._context.stored_items(rubric, items):
            for record in item.records:
                if isinstance(event := record.event, RaterScored) and record.occurred_at:
                    scores = {name: label_text(score) for name, score in event.scores.items()}
                    self._raters[_key(item.id, record.occurred_at, scores)].add(event.rater)


def _key(item: str, when: str, scores: Mapping[str, object]) -> Hashable:
    return item, when, frozenset(scores.items())
