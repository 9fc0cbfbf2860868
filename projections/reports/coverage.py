"""Coverage on two levels: does the plan cover the query, and does the answer cover the plan."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.exact import approximate, exact, mean, show
from verdict_ledger.domain.items.answers import facts_of, next_action_of
from verdict_ledger.domain.items.aspects import differing
from verdict_ledger.domain.items.events import FlagReason
from verdict_ledger.domain.items.flags import doubts
from verdict_ledger.domain.items.standing_scores import standing_scores
from verdict_ledger.domain.items.state import Item, Rater, Revision
from verdict_ledger.domain.items.status import composite_of, reconciled_scores, status_of
from verdict_ledger.domain.remedies import Job, remedy
from verdict_ledger.domain.research.aspects import Aspects, entries_in, list_in, status_in
from verdict_ledger.domain.research.coverage import (
    ADVICE,
    ANSWER,
    ANSWER_QUALITY,
    FIT_TO_FINALIZE,
    PLAN,
    PLAN_QUALITY,
    PRIORITIES,
    NextAction,
)
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.rubrics.scoring import Scorer

OVERALL = "overall_coverage_score"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A rater's suggestion for improving a plan or an answer.

    `level` is `plan`, `answer` or `both`, and `priority` is `high`, `medium` or `low`.
    """

    level: str | None
    suggestion: str
    priority: str | None


@dataclass(frozen=True, slots=True)
class Aspect:
    """How well one rater found an answer to cover one aspect of its plan."""

    aspect: str
    coverage_status: str | None
    explanation: str | None
    rater: str


@dataclass(frozen=True, slots=True)
class AspectDifference:
    """An aspect on which raters differ. `number` counts from 1, and `statuses` is by rater."""

    number: int
    aspect: str
    statuses: dict[str, str]


@dataclass(frozen=True, slots=True)
class Iteration:
    """The scores of one revision of a query's plan and answer."""

    revision: int
    overall_coverage_score: float | None
    overall_text: str | None
    plan_quality_score: float | None
    answer_quality_score: float | None
    factuality_score: float | None


@dataclass(frozen=True, slots=True)
class Coverage:
    """How well a plan covers its query and the answer covers the plan, and what to do next.

    - `scores`: The reconciled scores, or else the mean of the raters' scores.
    - `good_enough`: Whether the answer is approved.
    - `next_action`: `verify_and_correct`, `expand_and_enrich`, `review`, `verify_facts` or
      `finalize`. It is None until the answer has a score.
    - `stop`: True if the answer is good enough and the next action is `finalize`. Otherwise `unmet`
      lists whichever of `good_enough` and `finalize` is missing.
    - `plan_refinements`, `answer_refinements`: What any rater found missing from each.
    - `suggestions`: All raters' suggestions, highest priority first.
    - `trend`: The scores of each revision, oldest first.
    - `facts`: The facts that came with the latest factuality score, under `supported`, `refuted`
      and `unclear`.
    - `doubts`: The flags that keep the answer from being final.
    """

    item: str
    rubric: str
    revision: int
    query: str | None
    status: Status
    overall_coverage_score: float | None
    overall_text: str | None
    scores: dict[str, float]
    factuality_score: float | None
    plan_band: str | None
    plan_advice: str | None
    answer_band: str | None
    answer_advice: str | None
    good_enough: bool
    next_action: NextAction | None
    stop: bool
    unmet: list[str]
    plan_refinements: list[str]
    answer_refinements: list[str]
    redundant_aspects: list[str]
    additional_coverage: list[str]
    aspects: list[Aspect]
    suggestions: list[Suggestion]
    trend: list[Iteration]
    aspect_differences: list[AspectDifference] = field(default_factory=list)
    facts: dict[str, list[str]] = field(default_factory=dict)
    doubts: list[FlagReason] = field(default_factory=list)

    @property
    def fit_though_short(self) -> bool:
        """Whether it may be finalized, although it is below the threshold that approves it."""
        return (self.status, self.next_action) == ("rejected", "finalize")


@dataclass(frozen=True, slots=True)
class CoverageSummary:
    """The coverage of every query under a rubric.

    `good_enough` counts the approved answers. Each of the `means` is over the queries that have
    that score.
    """

    rubric: str
    total_queries: int
    good_enough: int
    means: dict[str, float | None]
    queries: list[Coverage]


def check_coverage_rubric(scorer: Scorer) -> None:
    if not scorer.rules.grades_answers:
        raise InvalidInput(
            f'Rubric {scorer.rubric.name!r} does not grade coverage: it lacks reply = "coverage".'
            + remedy("See ", Job("cards"), " for its scores."),
            "rubric",
        )


def summarise(scorer: Scorer, items: Iterable[Item]) -> CoverageSummary:
    check_coverage_rubric(scorer)
    queries = [coverage_of(item) for item in items]
    scores = [query.scores | {OVERALL: query.overall_coverage_score} for query in queries]
    means = {
        name: approximate(mean([exact(v) for s in scores if (v := s.get(name)) is not None]))
        for name in (OVERALL, *scorer.scales)
    }
    enough = sum(query.good_enough for query in queries)
    return CoverageSummary(scorer.rubric.name, len(queries), enough, means, queries)


def coverage_of(item: Item) -> Coverage:
    revision = item.latest
    check_coverage_rubric(revision.versions[-1])
    trend, scores = [_iteration(each) for each in item.revisions], _scores(revision)
    facts = facts_of(item)
    action, status = next_action_of(revision, facts["refuted"]), status_of(revision)
    plan = Aspects(revision.content.plan if revision.content else None)
    conditions = {"good_enough": status == "approved", "finalize": action == "finalize"}
    plan_band, answer_band = (_band(revision, scores, n) for n in (PLAN_QUALITY, ANSWER_QUALITY))
    by_rater = evaluations(revision)

    def points(section: str, name: str) -> list[str]:
        found = (p for e in by_rater.values() for p in list_in(e.get(section), name, str))
        return list(dict.fromkeys(found))

    return Coverage(
        item=item.id,
        rubric=item.rubric,
        revision=revision.number,
        query=revision.content.query if revision.content else None,
        status=status,
        overall_coverage_score=trend[-1].overall_coverage_score,
        overall_text=trend[-1].overall_text,
        scores={name: float(score) for name, score in scores.items()},
        factuality_score=revision.factuality,
        plan_band=plan_band,
        plan_advice=ADVICE[PLAN].get(plan_band or ""),
        answer_band=answer_band,
        answer_advice=ADVICE[ANSWER].get(answer_band or ""),
        good_enough=conditions["good_enough"],
        next_action=action,
        stop=all(conditions.values()),
        unmet=[name for name, met in conditions.items() if not met],
        plan_refinements=points(PLAN, "missing_salient_points"),
        answer_refinements=points(ANSWER, "missing_aspects"),
        redundant_aspects=points(PLAN, "redundant_aspects"),
        additional_coverage=points(ANSWER, "additional_coverage"),
        aspects=[one for rater in revision.raters.values() for one in _aspects(rater, plan)],
        suggestions=_suggestions(by_rater.values()),
        trend=trend,
        aspect_differences=[
            AspectDifference(place + 1, plan.names[place], statuses_at(revision, place))
            for place in differing((r.aspects or {}).items() for r in revision.raters.values())
        ],
        facts=facts,
        doubts=doubts(revision),
    )


def statuses_at(revision: Revision, place: int) -> dict[str, str]:
    """Each rater's status for the aspect at this place in the plan."""
    raters = revision.raters.values()
    return {r.name: r.aspects[place] for r in raters if r.aspects and place in r.aspects}


def _aspects(rater: Rater, plan: Aspects) -> list[Aspect]:
    events = [record.event for record in reversed(rater.ratings)]
    last = next((event for event in events if event.aspects or event.details), None)
    entries, statuses = entries_in(last.details if last else None), rater.aspects or {}
    if len(entries) > len(statuses):
        # Some entries name no aspect of the plan, so show all of them in the rater's own words.
        return [
            Aspect(
                str(e.get("aspect")),
                _text(e, "coverage_status"),
                _text(e, "explanation"),
                rater.name,
            )
            for e in entries
        ]
    placed = plan.entries_by_place(next(filter(None, (entries_in(e.details) for e in events)), []))
    reasons = {
        at: _text(e, "explanation") for at, e in placed.items() if status_in(e) == statuses.get(at)
    }
    return [
        Aspect(plan.names[at], statuses[at], reasons.get(at), rater.name) for at in sorted(statuses)
    ]


def _text(entry: dict[str, Any], name: str) -> str | None:
    return None if (value := entry.get(name)) is None else str(value)


def evaluations(revision: Revision) -> dict[str, dict[str, Any]]:
    """What each rater last wrote beside their scores."""
    return {
        rater.name: record.event.details
        for rater in revision.raters.values()
        for record in rater.ratings
        if record.event.details
    }


def _suggestions(given: Iterable[dict[str, Any]]) -> list[Suggestion]:
    found = {
        str(s.get("suggestion")): Suggestion(
            _text(s, "level"), str(s.get("suggestion")), _text(s, "priority")
        )
        for evaluation in given
        for s in list_in(evaluation, "improvement_suggestions", dict)
    }
    return sorted(found.values(), key=lambda s: (*PRIORITIES, s.priority).index(s.priority))


def _scores(revision: Revision) -> dict[str, Fraction]:
    final, ratings = reconciled_scores(revision), [r.current for r in revision.raters.values()]
    unasked = revision.scorer.unasked(standing_scores(revision))
    scores = {}
    for name, scale in revision.scorer.scales.items():
        deciding = [final] if final and name in final.scores else ratings
        score = mean(
            [
                scale.worth(assessment.scores[name])
                for assessment in deciding
                if name in assessment.scores
            ]
        )
        if score is not None and name not in unasked:
            scores[name] = score
    return scores


def _band(revision: Revision, scores: dict[str, Fraction], name: str) -> str | None:
    if name not in scores:
        return None
    bands = revision.scorer.scales[name].dimension.bands
    return next((b for b, start in reversed(bands.items()) if scores[name] >= exact(start)), None)


def _iteration(revision: Revision) -> Iteration:
    scores, overall, scorer = _scores(revision), composite_of(revision), revision.scorer
    bounds = [FIT_TO_FINALIZE] if scorer.threshold is None else [FIT_TO_FINALIZE, scorer.threshold]
    return Iteration(
        revision.number,
        approximate(overall),
        None if overall is None else show(overall, scorer.rules.places, bounds),
        approximate(scores.get(PLAN_QUALITY)),
        approximate(scores.get(ANSWER_QUALITY)),
        revision.factuality,
    )
