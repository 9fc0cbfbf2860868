"""One person's to-do list. It tells a blind rater nothing that their other pages do not."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from verdict_ledger.adapters.rendering.pages import link
from verdict_ledger.adapters.web.outcomes import Link
from verdict_ledger.adapters.web.pages.governing.case_steps import awaited_from
from verdict_ledger.adapters.web.pages.reconciling import worklist_for
from verdict_ledger.adapters.web.pages.rubric_names import adopted_definitions
from verdict_ledger.adapters.web.pages.stages import has_rated_all
from verdict_ledger.adapters.web.replies import PageVisitor
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.rubrics.vocabulary import is_review, item_word, status_word
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.cards.tasks import Workload
from verdict_ledger.projections.rounds.report import Round
from verdict_ledger.projections.work.progress import StageProgress
from verdict_ledger.services.documents.methods import lacking_text
from verdict_ledger.services.work import round_needs_rater


@dataclass(frozen=True)
class ToDo:
    text: str
    action: Link
    other: Link | None = None
    # Whether the action is a form to send, and not a page to open.
    posts: bool = False


class ToDoList:
    def __init__(self, visitor: PageVisitor) -> None:
        self.visitor, self.ledger = visitor, visitor.ledger
        self.admin = visitor.may("administer")
        self.rubrics = adopted_definitions(visitor)
        self.progress = self.ledger.progress() if visitor.may("see the whole") else None
        self.stages = self.progress.stages if self.progress else []
        # The stages whose totals this user may see.
        self.visible_stages = {
            stage.rubric: stage
            for stage in self.stages
            if visitor.sees_all_in(stage.rubric) and not visitor.retest_items
        }

    @cached_property
    def workloads(self) -> list[Workload]:
        """Their rating work. An admin without the rater role has none until they begin to rate."""
        found = self.ledger.workload() if self.visitor.may("rate") else []
        return [work for work in found if self.visitor.is_blind or work.rated or work.retest]

    @cached_property
    def statuses(self) -> dict[str, dict[str, int]]:
        rubrics = self.ledger.summary().rubrics if self.visible_stages else []
        return {each.rubric: dict(each.statuses) for each in rubrics}

    @cached_property
    def pilots(self) -> list[Round]:
        return [each for each in self.ledger.rounds() if each.pilot and each.open]

    def entries(self, *, may_rate: bool) -> list[ToDo]:
        """Every entry, beginning with those that hold up other people."""
        found = [*self._senate(), *self._setting_up(), *self._pilots_ended()]
        for stage in self.stages:
            found += self._before_rating(stage)
        for work in self.workloads:
            found += self._rating(work, may_rate=may_rate)
        for stage in self.stages:
            found += self._after_rating(stage)
        return [*found, *self._results()]

    def _count_text(self, count: int, rubric: str) -> str:
        return counted(count, item_word(self.rubrics[rubric]))

    def _senate(self) -> Iterator[ToDo]:
        visitor = self.visitor
        if not visitor.may("see the whole"):
            return
        awaited = awaited_from(visitor, self.ledger.senate()) if visitor.may("vote") else {}
        for case, act in awaited.items():
            address = link("/case", case=case)
            if act == "vote":
                yield ToDo(f"Your vote is awaited in {case}.", Link("Vote", f"{address}#motion"))
            else:
                yield ToDo(f"{case} waits for a motion.", Link("Read the case", address))
        choices = self.ledger.senate_choices()
        if choices.open and visitor.may("see the Senate"):
            text = "The raters agree less than they should, and the Senate has no case on it."
            yield ToDo(text, Link("See the alert", "/senate"))
        for judge in () if visitor.totals_hidden else choices.lapses:
            text = f"The certificate of the judge {judge} has lapsed."
            yield ToDo(text, Link("See what rests on it", "/judges"))

    def _setting_up(self) -> Iterator[ToDo]:
        if not (self.admin and self.progress):
            return
        if not self.rubrics:
            criteria = Link("Write the criteria", link("/import/template", template="screening"))
            other = Link("Or import claims, answers or ratings", "/import")
            yield ToDo("A review begins with its criteria.", criteria, other)
        elif not any(stage.items for stage in self.stages):
            yield ToDo("Bring in your search results.", Link("Import", "/import"))
        if not self.visitor.is_blind and not any(each.rated for each in self.progress.raters):
            take_role = Link(
                "Take the rater role", link("/people/person", name=self.visitor.user.name)
            )
            yield ToDo(
                "If you will rate too, take the rater role first. It keeps you blind.", take_role
            )
        alone = sum(not user.revoked for user in self.ledger.users()) == 1
        if alone and not any(
            stage.items and not stage.to_rate for stage in self.visible_stages.values()
        ):
            yield ToDo("Invite the people who will rate.", Link("Invite", "/people"))

    def _pilots_ended(self) -> Iterator[ToDo]:
        visitor = self.visitor
        for pilot in self.pilots if self.admin else ():
            if pilot.done == len(pilot.remaining) and has_rated_all(visitor, pilot):
                address = (
                    "/stages" if visitor.totals_hidden else link("/stages/round", name=pilot.round)
                )
                yield ToDo(
                    f"The pilot “{pilot.round}” has ended. Read its result, and then close it.",
                    Link("See how it went", address),
                )

    def _before_rating(self, stage: StageProgress) -> Iterator[ToDo]:
        if not self.admin:
            return
        if stage.suspects:
            text = f"{counted(stage.suspects, 'pair')} of suspected duplicates to settle."
            yield ToDo(text, Link("Settle duplicates", "/duplicates"))
        name, before = stage.rubric, stage.follows
        if before and before not in self.visible_stages:
            return
        if before:
            passed = status_word("approved", self.rubrics[before])
            address = link("/stages/advance", rubric=name)
            if stage.to_advance:
                text = (
                    f"{self._count_text(stage.to_advance, before)} {passed} in {before} can go on."
                )
                yield ToDo(text, Link(f"Advance to {name}", address), posts=True)
            elif stage.to_flag:
                text = (
                    f"{name} still has {self._count_text(stage.to_flag, name)} no longer {passed}"
                )
                yield ToDo(f"{text} in {before}.", Link("Flag for a decision", address), posts=True)
        # Whether others have yet to rate is a total, so a blind lead goes by their own work.
        needed = any(work.needed for work in self.workloads if work.rubric == name)
        being_rated = stage.to_rate if name in self.visible_stages else needed
        if being_rated and self.rubrics[name].reads and (ids := lacking_text(self.ledger, name)):
            text = f"No full text is attached for {self._count_text(len(ids), name)} in {name}."
            yield ToDo(text, Link("Attach full texts", "/documents"))

    def _rating(self, work: Workload, *, may_rate: bool) -> Iterator[ToDo]:
        address = link("/rate", rubric=work.rubric)
        if work.retest:
            text = f"You are asked to rate some of your earlier work in {work.rubric} again."
            yield ToDo(text, Link("Go to the retest", address))
        if work.retest or work.finished or not may_rate:
            return
        if work.redo:
            text = f"{self._count_text(work.redo, work.rubric)} to redo in {work.rubric}."
            yield ToDo(f"{text} An earlier rating was taken back.", Link("Redo them", address))
        if rest := work.needed - work.redo:
            text, other = f"{self._count_text(rest, work.rubric)} to rate in {work.rubric}.", None
            pilots = [pilot for pilot in self.pilots if pilot.rubric == work.rubric]
            for pilot in pilots:
                named = not pilot.raters or spelling_among(self.ledger.by, pilot.raters)
                if named and round_needs_rater(self.ledger, pilot.round):
                    text += f" The pilot “{pilot.round}” comes first."
            if self.admin and not (pilots or work.rated):
                other = Link("Or run a pilot first", link("/stages/open", rubric=work.rubric))
            yield ToDo(text, Link("Go on rating" if work.rated else "Start rating", address), other)

    def _after_rating(self, stage: StageProgress) -> Iterator[ToDo]:
        visitor, name = self.visitor, stage.rubric
        if stage.to_reconcile and visitor.may("see the queue"):
            flagged = worklist_for(visitor, name, limit=0).total(name, "flagged")
            words = "Settle conflicts" if visitor.may("reconcile") else "See the queue"
            if flagged:
                text = f"{self._count_text(flagged, name)} with a conflict or a doubt in {name}."
                yield ToDo(text, Link(words, link("/queue", rubric=name, reason="flagged")))
        if name not in self.visible_stages or not self.progress:
            return
        if stage.to_redo and not any(work.redo for work in self.workloads if work.rubric == name):
            text = f"{self._count_text(stage.to_redo, name)} to redo in {name}, after a retraction."
            yield ToDo(text, Link("See who can take them", "/stages"))
        team = [rater for rater in self.progress.raters if rater.rubric == name]
        if self.admin and stage.to_rate and team and not any(rater.can_take for rater in team):
            text = f"Nobody can rate the {self._count_text(stage.to_rate, name)} left in {name}."
            yield ToDo(text, Link("Invite another rater", "/people"))

    def _results(self) -> Iterator[ToDo]:
        """An entry for the last stage of each review, once nothing is left in it or before it."""
        followed = {stage.follows for stage in self.stages}
        for name, stage in self.visible_stages.items():
            rubric = self.rubrics[name]
            if name in followed or not (stage.items and is_review(rubric) and self._is_done(name)):
                continue
            included = self.statuses[name].get("approved", 0)
            text = f"Every paper in {name} is decided, with {included:,} included."
            papers = Link("See the included papers", link("/cards", rubric=name, status="approved"))
            if self.admin and not (rubric.follows or rubric.reads):
                address = link("/import/template", template="full-text")
                yield ToDo(text, Link("Add the full-text stage", address), papers)
            else:
                yield ToDo(text, papers, Link("Publish the results", "/publish"))

    def _is_done(self, name: str) -> bool:
        stage = self.visible_stages.get(name)
        if not stage or stage.to_rate or stage.to_reconcile or stage.suspects:
            return False
        if stage.to_advance or stage.to_flag:
            return False
        return not stage.follows or self._is_done(stage.follows)
