"""Asking about an item as it is at that moment, so that no request carries erased text."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import count

from verdict_ledger.adapters.judge.call import Answerer, Call, CallResult, Judge
from verdict_ledger.adapters.judge.forms import form_for
from verdict_ledger.adapters.judge.prompt import prompt_for
from verdict_ledger.adapters.judge.settings import Settings
from verdict_ledger.core.session import Session
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.documents.showing import (
    ShownContent,
    as_recorded,
    full_text,
    quotation_shown,
)
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.state import Revision, stream_of
from verdict_ledger.domain.items.systems import without_author
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.research.catalogue import SubRequirement
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.services.judging.documents import shown_with
from verdict_ledger.services.judging.selection import can_be_judged

# A judge, and the stream of the item that it is to be asked about.
Job = tuple[Judge, str]


class _PromptChanged(Exception):
    """The ledger would now give another prompt, or none."""


@dataclass
class Caller:
    """Builds each call from the ledger's present state, and checks that it is still current."""

    session: Session
    trial: TrialOpened | None
    settings_of: Callable[[Judge], Settings]
    retest: Retest | None = None
    # Calls take turns to read, so that any number of them needs only one connection.
    _reading: threading.Lock = field(default_factory=threading.Lock)

    def ask(self, answerer: Answerer, job: Job) -> CallResult | None:
        """Make one call, and start again if its prompt changes. None if the text has gone."""
        while call := self.call_for(job):
            with suppress(_PromptChanged):
                return _as_recorded(answerer(call, self._guard(job, call)))
        return None

    def call_for(self, job: Job) -> Call | None:
        judge, stream = job
        with self._reading, self.session.reading() as now:
            if not (item := next(now.items([stream]), None)):
                return None
            revision = self.retest.revision_of(item) if self.retest else item.latest
            if not revision:
                return None
            [(_, shown)] = shown_with(now, [item], self.trial, self.retest)
            if shown.lacks_full_text or not can_be_judged(revision, shown):
                return None
            scorer = scorer_of(self.trial.definition) if self.trial else revision.rating_scorer
            scorer = now.scorer_of(self.retest) if self.retest else scorer
            anonymous = without_author(revision.content or Content(), revision.tags)
            content = ShownContent(
                **{name: getattr(anonymous, name) for name in anonymous.model_fields_set},
                full_text=full_text(shown.documents or (), now.pages_of) or None,
                quotation=quotation_shown(shown.check),
            )
            requirement = _catalogue_entry(now, content.requirement)
            today = date.fromisoformat(self.session.now(now.log)[:10])
            settings = self.settings_of(judge)
        form = form_for(scorer, content)
        return Call(
            judge=judge,
            item=item.id,
            revision=revision.number,
            versions=len(item.versions),
            requirement=requirement,
            form=form,
            prompt=prompt_for(form, requirement, today),
            settings=settings,
            unanswered_before=self._got_no_reply(revision, judge),
            withdrawals=len(item.withdrawals),
            shown=shown,
        )

    def overtaken(self, calls: list[Call], rubric: str, now: LedgerView) -> list[bool]:
        """For each call, whether its reply must be dropped because the ledger has moved on.

        After a withdrawal the item may be gone, or its revision's number may name another text.
        A reply about a document that has been erased meanwhile could put its words back.
        """
        items = [*now.items([stream_of(rubric, call.item) for call in calls], withdrawn=True)]
        withdrawals = {item.id: len(item.withdrawals) for item in items}
        remaining = (item for item in items if item.revisions)
        shown = {
            item.id: documents
            for item, documents in shown_with(now, remaining, self.trial, self.retest)
        }
        return [
            withdrawals[call.item] != call.withdrawals
            or shown[call.item] != call.shown
            or self._is_reworded(call, now)
            for call in calls
        ]

    def _is_reworded(self, call: Call, now: LedgerView) -> bool:
        """Whether the rubric or the catalogue changed while the model was answering.

        The reply would then count under words that the model never read, or its prompt would put
        an erased requirement back in the log. The item's own rules deal with the item's changes.
        """
        has_own_rubric = self.trial or self.retest
        if not has_own_rubric and len(now.versions(call.form.scorer.rubric.name)) != call.versions:
            return True
        return bool(
            call.requirement and call.requirement != _catalogue_entry(now, call.requirement.id)
        )

    def _guard(self, job: Job, call: Call) -> Callable[[], None]:
        """A check to run before each request, which reads the item again for a retry or repair."""
        requests = count()

        def check() -> None:
            if next(requests):
                fresh = self.call_for(job)
                if not fresh or fresh.prompt != call.prompt:
                    raise _PromptChanged

        return check

    def _got_no_reply(self, revision: Revision, judge: Judge) -> bool:
        trial = self.trial
        last = revision.trials.get(trial.trial) if trial else revision.failures.get(judge.rater)
        return last is not None and getattr(last.event, "failure", None) == "no_reply"


def _as_recorded(result: CallResult) -> CallResult:
    """The result as it is stored, with the documents' digests in place of their full text."""
    shown, command = result.call.shown, result.command
    if not (shown.digests and command.provenance):
        return result
    text = getattr(result.call.form.content, "full_text", None)
    call = as_recorded(command.provenance, text, shown.digests)
    return replace(result, command=replace(command, provenance=call))


def _catalogue_entry(now: LedgerView, requirement: str | None) -> SubRequirement | None:
    entries = now.catalogue() if requirement else []
    return {entry.id: entry for entry in entries}.get(requirement or "")
