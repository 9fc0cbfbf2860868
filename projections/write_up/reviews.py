"""A review's papers, followed from stage to stage.

The methods text, the flow diagram and the list of references are all made from these counts.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from verdict_ledger.domain.reporting import seeks_reports
from verdict_ledger.domain.rubrics.model import Status
from verdict_ledger.domain.rubrics.scoring import VERDICTS, Scorer
from verdict_ledger.projections.write_up.flow import Flow, FlowEntry, Search, count_flow
from verdict_ledger.projections.write_up.stage_facts import StageFacts

PaperStatus = Literal[Status, "not retrieved"]


@dataclass(frozen=True, slots=True)
class Update:
    """The studies and reports of an updated review. Earlier papers are counted as they stand now.

    `new_reports` are the reports of the new studies, and `further_reports` are new reports of
    previous studies. `rated_again` counts the earlier papers that were rated or reconciled during
    the update, and `undecided` those that still have no decision.
    """

    previous_studies: int
    previous_reports: int
    new_studies: int
    new_reports: int
    further_reports: int
    rated_again: int
    undecided: int


@dataclass(frozen=True, slots=True)
class Review:
    """The counts of one review's flow diagram.

    - `retrieval` is the stage at which reports are sought. The stages before it screen records.
    - `databases` and `other_methods` are the diagram's two arms. Each has a flow for every stage,
      but the second is empty if no other method was used.
    - `studies` and `reports` count all that are included, with the previous ones of an `update`.
    """

    stages: list[str]
    retrieval: str | None
    databases: list[Flow]
    other_methods: list[Flow]
    studies: int
    reports: int
    update: Update | None


class PaperStanding(NamedTuple):
    """Where a paper stands, at the last stage that it reached."""

    item: str
    stage: str
    status: PaperStatus
    # Why it was excluded.
    reasons: tuple[str, ...]
    study: str | None


class StageInput(NamedTuple):
    scorer: Scorer
    facts: StageFacts
    # In an update, only the new ones.
    searches: Mapping[str, Search]


class LinkedStages:
    """The stages that share a first stage, so that an id means the same paper in each."""

    def __init__(self, stages: Mapping[str, StageInput], since: int | None = None) -> None:
        """Each stage comes after the one that it follows. `since` is where an update begins."""
        self.stages, self.since = stages, since

    @cached_property
    def earlier(self) -> set[str]:
        """The papers that the review had before the update."""
        if self.since is None:
            return set()
        found = set()
        for _, facts, new in self.stages.values():
            found |= {item for item, first, _, _ in facts.items() if first < self.since}
            # A paper that was split off lately still dates from the search that found it.
            courses = facts.courses.items()
            found |= {i for i, course in courses if any(s not in new for s in course.searches)}
        return found

    @cached_property
    def facts(self) -> dict[str, StageFacts]:
        """Each stage's facts, for the papers that are counted.

        In an update, those are the new ones.
        """
        return {name: stage.facts.without(self.earlier) for name, stage in self.stages.items()}

    @cached_property
    def _by_other_methods(self) -> set[str]:
        """The papers that some search found, and no search of a database or a register did."""
        if not any(s.other_method for one in self.stages.values() for s in one.searches.values()):
            return set()
        found: dict[bool, set[str]] = {True: set(), False: set()}
        for name, facts in self.facts.items():
            for item, course in facts.courses.items():
                for search in course.searches:
                    found[self.stages[name].searches[search].other_method].add(item)
        return found[True] - found[False]

    @cached_property
    def _entries(self) -> dict[str, dict[FlowEntry, int]]:
        entries, others = {}, self._by_other_methods
        for name, facts in self.facts.items():
            follows = self._follows(name)
            before = self.facts[follows].courses if follows else {}
            # Plain tuples are much quicker to make, and there is one for each paper.
            counts = Counter(
                (course, before[item].status if item in before else None, item in others)
                for item, course in facts.courses.items()
            )
            entries[name] = {FlowEntry(*entry): count for entry, count in counts.items()}
        return entries

    def _follows(self, name: str) -> str | None:
        return self.stages[name].scorer.rubric.follows

    def flow(self, name: str, other_methods: bool | None = None) -> Flow:
        """A stage's flow in one arm of the diagram or, if `other_methods` is None, in both."""

        def in_arm(stage: str | None) -> dict[FlowEntry, int]:
            entries = self._entries[stage].items() if stage else ()
            return {e: n for e, n in entries if other_methods in (None, e.by_other_methods)}

        scorer, _, searches = self.stages[name]
        arm_searches = {
            k: s for k, s in searches.items() if other_methods in (None, s.other_method)
        }
        before = in_arm(self._follows(name)).items()
        approved = sum(count for entry, count in before if entry.course.status == "approved")
        return count_flow(scorer, in_arm(name), arm_searches, approved)

    def paths(self) -> list[list[str]]:
        """Each review's stages. Two stages that follow the same one make two reviews."""
        paths: dict[str | None, list[str]] = {None: []}
        for name in self.stages:
            if (follows := self._follows(name)) in paths and self._selects_papers(name):
                paths[name] = [*paths[follows], name]
        passed = {stage for path in paths.values() for stage in path[:-1]}
        return [path for name, path in paths.items() if name and name not in passed]

    def _selects_papers(self, name: str) -> bool:
        """Whether a stage is in the diagram: it holds papers, and includes or excludes them."""
        scorer, facts, _ = self.stages[name]
        if scorer.rubric.reply:
            return False
        if facts.total("found"):
            return True
        decided = any(status in VERDICTS for status, *_ in facts.counts["item"])
        return not facts.total("claim") and bool(scorer.rubric.approve or decided)

    def paper_standings(self, path: Sequence[str]) -> Iterator[PaperStanding]:
        """Where each paper stands. One that is approved before the last stage is still pending."""
        courses = {name: self.stages[name].facts.courses for name in path}
        reached = {item: name for name in path for item in courses[name]}
        for item, stage in reached.items():
            course = courses[stage][item]
            status: PaperStatus = "not retrieved" if course.not_retrieved else course.status
            if status == "approved" and stage != path[-1]:
                status = "pending"
            reasons = course.reasons if status == "rejected" else ()
            yield PaperStanding(item, stage, status, reasons, self._studies.get(item))

    @cached_property
    def _studies(self) -> dict[str, str]:
        """Each paper's `study` tag, from any stage. If the stages differ, the later one holds."""
        items = (detail for stage in self.stages.values() for detail in stage.facts.items())
        return {item: study for item, _, _, study in items if study}

    def _study_of(self, item: str) -> tuple[str, str]:
        """A key for a paper's study. An untagged paper is a study of its own, whatever its id."""
        return ("study", self._studies[item]) if item in self._studies else ("paper", item)

    def review(self, path: list[str]) -> Review:
        last = self.stages[path[-1]].facts.courses
        included = [item for item, course in last.items() if course.status == "approved"]
        others = [self.flow(name, other_methods=True) for name in path]
        seeking = (name for name in path if seeks_reports(self.stages[name].scorer))
        return Review(
            stages=path,
            retrieval=next(seeking, path[-1] if len(path) > 1 else None),
            databases=[self.flow(name, other_methods=False) for name in path],
            other_methods=others if any(flow.searches for flow in others) else [],
            studies=len({*map(self._study_of, included)}),
            reports=len(included),
            update=None if self.since is None else self._update(path, included, self.since),
        )

    def _update(self, path: list[str], included: list[str], since: int) -> Update:
        previous = [self._study_of(item) for item in included if item in self.earlier]
        new = [self._study_of(item) for item in included if item not in self.earlier]
        known = {*previous}
        items = (detail for name in path for detail in self.stages[name].facts.items())
        settled = (*VERDICTS, "not retrieved")
        return Update(
            previous_studies=len(known),
            previous_reports=len(previous),
            new_studies=len({*new} - known),
            new_reports=sum(study not in known for study in new),
            further_reports=sum(study in known for study in new),
            rated_again=len({item for item, _, rated, _ in items if rated > since} & self.earlier),
            undecided=sum(
                paper.item in self.earlier and paper.status not in settled
                for paper in self.paper_standings(path)
            ),
        )
