"""What to do next about a plan or an answer, and the shape of a coverage evaluation."""

from fractions import Fraction
from typing import Literal

from verdict_ledger.domain.rubrics.model import Scores

PLAN, ANSWER = "plan_coverage", "answer_coverage"
ANSWER_QUALITY = "answer_quality_score"
ASPECT_STATUSES = ("well-covered", "partially-covered", "not-covered")
LEVELS = ("plan", "answer", "both")
PRIORITIES = ("high", "medium", "low")
SOUND = Fraction(4, 5)

NextAction = Literal["verify_and_correct", "expand_and_enrich", "verify_facts", "finalize"]

ADVICE = {
    PLAN: {
        "excellent": "go on to the answer",
        "good": "consider an aspect or two more",
        "fair": "refine before answering",
        "poor": "decompose the query anew",
    },
    ANSWER: {
        "excellent": "verify its facts",
        "good": "expand what is missing",
        "fair": "retrieve and regenerate",
        "poor": "regenerate in full",
    },
}


def section_of(dimension: str) -> str:
    return PLAN if dimension.startswith("plan_") else ANSWER


def by_section(scores: Scores) -> dict[str, Scores]:
    parts = {s: {n: v for n, v in scores.items() if section_of(n) == s} for s in (PLAN, ANSWER)}
    return {section: part for section, part in parts.items() if part}


def next_action(overall: Fraction | None, factuality: Fraction | None) -> NextAction | None:
    """None until there is an answer with a score."""
    if factuality is not None and factuality < SOUND:
        return "verify_and_correct"
    if overall is None:
        return None
    if overall < SOUND:
        return "expand_and_enrich"
    return "verify_facts" if factuality is None else "finalize"
