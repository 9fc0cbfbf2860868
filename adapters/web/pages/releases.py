"""The page that says whether one system is better than another."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal

from fastapi import Depends, Response

from verdict_ledger.adapters.rendering.fields import Fields
from verdict_ledger.adapters.web.api.bodies import Offset
from verdict_ledger.adapters.web.replies import Browsing
from verdict_ledger.adapters.web.submissions import router
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import InvalidInput, NotFound, Refused
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.projections.cards.card import Card
from verdict_ledger.projections.releases import sentences
from verdict_ledger.projections.releases.comparison import Comparison

PAIRS = 10
# Of an input that was answered many times, the page shows this many answers on each side.
ANSWERS = 3


@dataclass
class ComparisonQuery:
    rubric: str
    old: str = ""
    new: str = ""
    judge: str = ""
    # Empty for each system's latest random round.
    round: str = ""
    # The gate: how many points worse the new system may be.
    allowed: str = ""
    judged: str = ""
    show: Literal["worse", "better"] = "worse"

    def typed(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if value}

    def gate(self) -> dict[str, Any]:
        if not (typed := self.allowed.strip()):
            return {}
        points = spelling(typed.removesuffix("%").strip())
        if not isinstance(points, float) or not 0 <= points <= 100:
            raise InvalidInput("Give a number of points from 0 to 100, such as 5.", "allowed")
        return {"min_difference": -float(Decimal(str(points)) / 100), "judged": bool(self.judged)}


@router.get("/judges/compare", "see the judges")
def compare(
    visitor: Browsing, asked: Annotated[ComparisonQuery, Depends()], offset: Offset = 0
) -> Response:
    ledger, found, errors = visitor.ledger, None, {}
    judges = ledger.judge_names(asked.rubric)
    asked.judge = asked.judge or next(iter(judges), "")
    systems = ledger.systems(asked.rubric, judge=asked.judge or None)
    names = [one.system for one in systems]
    asked.new = asked.new or next(reversed(names), "")
    # The old system defaults to the one before the new, or else to the one after it.
    others = names[: names.index(asked.new)] or names[1:2] if asked.new in names else names
    asked.old = asked.old or next(reversed(others), "")
    try:
        found = _compare(visitor, asked) if len(names) > 1 else None
    except (InvalidInput, NotFound, Refused) as error:
        field = "allowed" if getattr(error, "field", None) == "allowed" else ""
        errors[field] = for_a_page(error.message)
    inputs = getattr(found, asked.show, [])
    return visitor.page(
        "compare",
        422 if errors else 200,
        asked=asked,
        query=Fields("query", asked.typed(), errors),
        judges=judges,
        systems=systems,
        found=found,
        pairs=[_pair(visitor, found, name) for name in inputs[offset:][:PAIRS]] if found else [],
        pages={"offset": offset, "size": PAIRS, "more": len(inputs) > offset + PAIRS},
        sentences=sentences,
    )


def _compare(visitor: Browsing, asked: ComparisonQuery) -> Comparison:
    options = asked.gate()
    options.update(rubric=asked.rubric, judge=asked.judge or None)
    found = visitor.ledger.compare(asked.old, asked.new, round=asked.round or None, **options)
    latest = [side.samples[-1] for side in found.sides if side.samples]
    if asked.round or found.corrected or not latest:
        return found
    return visitor.ledger.compare(asked.old, asked.new, round=latest, **options)


def _pair(visitor: Browsing, found: Comparison, name: str) -> tuple[str, list[list[Card]]]:
    answers = found.answers[name]
    both = (answers.old, answers.new)
    return name, [[visitor.card(item, found.rubric) for item in items[:ANSWERS]] for items in both]
