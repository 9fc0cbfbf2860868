"""The rules for coverage: what is rated of a plan and an answer, and what to do next."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Literal, get_args

from verdict_ledger.domain.rubrics.model import Rubric, Scores

PLAN, ANSWER = "plan_coverage", "answer_coverage"
PLAN_QUALITY, ANSWER_QUALITY = "plan_quality_score", "answer_quality_score"
ASPECTS = "aspect_coverage"
AspectStatus = Literal["well-covered", "partially-covered", "not-covered"]
ASPECT_STATUSES: tuple[AspectStatus, ...] = get_args(AspectStatus)
FACTS = ("supported", "refuted", "unclear")
LEVELS = ("plan", "answer", "both")
PRIORITIES = ("high", "medium", "low")
# The overall score and the factuality that an answer needs before it can be finalized.
FIT_TO_FINALIZE = Fraction(4, 5)
# Models add up badly, so a stated overall this near the computed one contradicts nothing.
STATED_OVERALL_TOLERANCE = Fraction(1, 10)
# What is said of an answer that reaches FIT_TO_FINALIZE, but not its rubric's threshold.
FIT_THOUGH_SHORT = "fit to finalize, though short of good enough"

NextAction = Literal[
    "verify_and_correct", "expand_and_enrich", "verify_facts", "finalize", "review"
]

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


class ClaimRules:
    """The rules for an ordinary rubric, whose items are not answers to a query."""

    grades_answers = False
    # The decimal places that a composite is shown to.
    places = 2

    def waivable(self, dimensions: Iterable[str]) -> frozenset[str]:
        return frozenset()

    def waived(self, dimensions: Iterable[str], scores: Scores, has_plan: bool) -> frozenset[str]:
        """The dimensions that a rating need not have. The other weights are scaled up to match."""
        return frozenset()

    def asks(self, dimension: str, *, has_plan: bool, has_text: bool) -> bool:
        return True


class CoverageRules(ClaimRules):
    """A plan and an answer are each rated only if they are there."""

    grades_answers = True
    places = 3

    def waivable(self, dimensions: Iterable[str]) -> frozenset[str]:
        return frozenset(name for name in dimensions if section_of(name) == PLAN)

    def waived(self, dimensions: Iterable[str], scores: Scores, has_plan: bool) -> frozenset[str]:
        return frozenset() if has_plan or PLAN_QUALITY in scores else self.waivable(dimensions)

    def asks(self, dimension: str, *, has_plan: bool, has_text: bool) -> bool:
        return has_plan if section_of(dimension) == PLAN else has_text


def rules_for(rubric: Rubric) -> ClaimRules:
    return CoverageRules() if rubric.reply == "coverage" else ClaimRules()


def section_of(dimension: str) -> str:
    return PLAN if dimension.startswith("plan_") else ANSWER


def by_section(scores: Scores) -> dict[str, Scores]:
    parts = {s: {n: v for n, v in scores.items() if section_of(n) == s} for s in (PLAN, ANSWER)}
    return {section: part for section, part in parts.items() if part}


def next_action(
    overall: Fraction | None,
    factuality: Fraction | None,
    *,
    refuted: bool = False,
    doubted: bool = False,
    rejected: bool = False,
) -> NextAction | None:
    """What to do next with an answer, or None until it has a score.

    `refuted` says that a verifier refuted one of its facts, `doubted` that it is disputed or
    flagged, and `rejected` that a person rejected it.
    """
    if refuted or (factuality is not None and factuality < FIT_TO_FINALIZE):
        return "verify_and_correct"
    if overall is None:
        return None
    if overall < FIT_TO_FINALIZE:
        return "expand_and_enrich"
    if doubted:
        return "review"
    if rejected:
        return "expand_and_enrich"
    return "verify_facts" if factuality is None else "finalize"


def misstates(stated: Fraction, computed: Fraction, threshold: Fraction) -> bool:
    """Whether a judge's stated overall is far from the computed one, and across the threshold."""
    return abs(stated - computed) > STATED_OVERALL_TOLERANCE and (stated >= threshold) != (
        computed >= threshold
    )


def too_uncovered_to_approve(statuses: Collection[object]) -> int:
    """How many aspects are not covered, if that is half of them or more. Otherwise 0."""
    uncovered = sum(status == "not-covered" for status in statuses)
    return uncovered if 2 * uncovered >= len(statuses) else 0
