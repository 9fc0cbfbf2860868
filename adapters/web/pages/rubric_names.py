"""The rubrics that a page offers, by name."""

from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.rubrics.model import Rubric


def adopted_definitions(visitor: Visitor) -> dict[str, Rubric]:
    return {each.name: each.definition for each in visitor.ledger.rubrics() if each.position}


def adopted_rubrics(visitor: Visitor) -> list[str]:
    return list(adopted_definitions(visitor))


def deciding_rubrics(visitor: Visitor) -> set[str]:
    """The rubrics that have a rule for approval."""
    return {each.name for each in visitor.ledger.rubrics() if each.definition.approve}


def rubrics_in_use(visitor: Visitor) -> list[str]:
    """The rubrics that have items, beginning with the one that has the most."""
    return [each.rubric for each in sorted(visitor.ledger.workload(), key=lambda each: -each.items)]
