"""`Ledger`'s methods that record something about an item."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from verdict_ledger.core.idempotency import under_one_key
from verdict_ledger.core.service import Service
from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.domain.documents.showing import check_as_seen
from verdict_ledger.domain.errors import InvalidInput, LedgerError, invalid_field, quoted
from verdict_ledger.domain.items.commands import (
    Command,
    RaiseFlag,
    Rate,
    Reconcile,
    RecordFactuality,
    Retract,
    Submit,
    Tag,
)
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.conversations import checked_messages
from verdict_ledger.domain.items.results import CommandResult
from verdict_ledger.domain.items.systems import as_output
from verdict_ledger.domain.record import timestamp
from verdict_ledger.domain.rubrics.model import Kind, Verdict
from verdict_ledger.domain.text import check_data, clean_id
from verdict_ledger.projections.cards.card import Card
from verdict_ledger.services.cards import cards_of


@dataclass(frozen=True, slots=True)
class Recorded:
    """What one command did, and the item's `card` afterwards.

    `recorded` is false if the command only repeated what the ledger has. `position` is that of the
    command's event. For a repeated idempotency key, it is that of the first event.
    """

    recorded: bool
    position: int | None
    card: Card


class Recording(Service):
    def record(self, commands: Iterable[Command], *, key: str | None = None) -> list[CommandResult]:
        """Run several commands in order, in one transaction. If any is refused, none is recorded.

        Args:
            commands: Commands such as `Submit`, `Rate` and `Reconcile`. Each names its rubric and
                item.
            key: An idempotency key for the whole batch. A retry with the same key records nothing.
        """
        commands = [_well_formed(command) for command in commands]
        if key is not None:
            commands = under_one_key(commands, key)
        outcomes = []
        with self._session.writing() as work:
            for index, outcome in enumerate(work.execute(commands)):
                if isinstance(outcome, LedgerError):
                    if len(commands) > 1:
                        outcome.args = (
                            f"Command {index + 1} of {len(commands)}: " + outcome.message,
                        )
                    raise outcome
                _check_full_text_as_seen(work, commands[index], outcome)
                outcomes.append(outcome)
        return outcomes

    def submit(
        self,
        item: str,
        *,
        rubric: str,
        text: str | None = None,
        evidence: str | None = None,
        requirement: str | None = None,
        source: str | None = None,
        query: str | None = None,
        plan: Sequence[dict[str, Any] | str] | None = None,
        details: dict[str, Any] | None = None,
        messages: Sequence[Mapping[str, Any]] | None = None,
        tags: Mapping[str, str] | None = None,
        system: str | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Add an item, or give an item new content.

        A new text, evidence, requirement, query, plan or conversation starts a revision, which
        needs new ratings. An argument that you leave out keeps its earlier value, and `""` or `[]`
        clears it. A new revision never keeps the earlier `text` or `messages`.

        Args:
            item: The item's id.
            rubric: The name of the rubric to rate it under.
            text: The text to be rated, such as a claim or an answer.
            evidence: For a claim, the passage that supports it.
            requirement: For a claim, the id of the sub-requirement that it addresses.
            source: Where the text comes from, such as a paper's DOI.
            query: For an answer, the question that it answers.
            plan: For an answer, the aspects that it should cover. Each is text, or a dict with the
                key `aspect`.
            details: Anything else to store with the item, as values that JSON can hold.
            messages: A conversation, in the OpenAI chat form.
            tags: Tags to set, such as `{"topic": "sleep"}`. Raters never see them.
            system: The system that gave this answer. The id becomes `SYSTEM/ITEM`, and `compare`
                pairs the item with other systems' answers to `ITEM`.
            key: An idempotency key. A retry with the same key records nothing.
        """
        given: dict[str, Any] = {"text": text, "evidence": evidence, "source": source}
        given |= {"query": query, "requirement": requirement, "plan": plan, "details": details}
        command = submission(rubric, item, given | {"messages": messages}, tags, system, key)
        return self._record_one(command.item, rubric, lambda found: replace(command, rubric=found))

    def tag(
        self,
        item: str,
        tags: Mapping[str, str],
        *,
        rubric: str | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Set or remove some of an item's tags. Its other tags stay.

        Args:
            item: The item's id.
            tags: The names and values, such as `{"topic": "sleep"}`. An empty value removes that
                tag.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
            key: An idempotency key. A retry with the same key records nothing.
        """
        return self._record_one(
            item, rubric, lambda r: Tag(rubric=r, item=item, tags=tags, key=key)
        )

    def rate(
        self,
        item: str,
        scores: Mapping[str, object] | None = None,
        *,
        aspects: Mapping[str, str] | Sequence[str | None] | None = None,
        rubric: str | None = None,
        kind: Kind | None = None,
        note: str | None = None,
        model: str | None = None,
        run: str | None = None,
        prompt_id: str | None = None,
        messages: Sequence[Mapping[str, Any]] | None = None,
        reply: str | None = None,
        trial: str | None = None,
        stated_verdict: Verdict | None = None,
        stated_composite: float | None = None,
        details: dict[str, Any] | None = None,
        revision: int | None = None,
        rated_at: datetime | None = None,
        seen: int | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Give scores for an item, as the rater that the ledger was opened `by`.

        You can give the scores one at a time. A later score on a dimension replaces your earlier
        one.

        Args:
            item: The item's id.
            scores: The score on each dimension, such as `{"decision": "include"}`.
            aspects: How well an answer covers each aspect of its plan: `well-covered`,
                `partially-covered` or `not-covered`. Give a dict whose keys are the aspects' words
                or numbers such as `"#2"`, or a list in the plan's order.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
            kind: `human` or `judge`. The default is `judge` if you give `model`, `prompt_id`,
                `messages` or `reply`, and otherwise `human`.
            note: The reasons for these scores.
            model: For a judge, the model behind it.
            run: For a judge, a label for the run that this rating is part of.
            prompt_id: For a judge, a name for the version of its prompt.
            messages: For a judge, what its model was sent, in the OpenAI chat form.
            reply: For a judge, what its model answered.
            trial: The name of a trial or a retest to put the rating in, where it decides nothing. A
                new name opens a trial.
            stated_verdict: For a judge, the verdict that it stated: `approved` or `rejected`. The
                rubric's verdict on the scores is the one that counts.
            stated_composite: For a judge, the composite that it stated.
            details: Anything else to store with the rating, as values that JSON can hold.
            revision: The number of the revision that you saw. The default is the latest, but a
                judge must give it if more than one text has come since its last rating.
            rated_at: When the rating was given. A time with no zone is UTC. The default is now.
            seen: The `position` of the task that you saw. The rating is refused if the item's text
                or rubric has changed since.
            key: An idempotency key. A retry with the same key records nothing.
        """
        return self._record_one(
            item,
            rubric,
            lambda found: Rate(
                rubric=found,
                item=item,
                rater=self.by,
                scores={} if scores is None else scores,
                aspects=aspects or None,
                kind=kind,
                note=note,
                model=model,
                run=run,
                prompt_id=prompt_id,
                messages=messages,
                reply=reply,
                trial=trial,
                stated_verdict=stated_verdict,
                stated_composite=stated_composite,
                details=details or None,
                revision=revision,
                occurred_at=rated_at,
                seen=seen,
                key=key,
            ),
        )

    def retract(
        self,
        item: str,
        *,
        rater: str,
        reason: str,
        rubric: str | None = None,
        revision: int | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Take back all of a rater's scores on one revision of an item. They stay in the history.

        Args:
            item: The item's id.
            rater: Whose rating to retract.
            reason: Why, for whoever audits this later.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
            revision: The number of the revision that they rated. The default is the latest.
            key: An idempotency key. A retry with the same key records nothing.
        """
        given: dict[str, Any] = {"rater": rater, "reason": reason, "revision": revision, "key": key}
        return self._record_one(
            item, rubric, lambda found: Retract(rubric=found, item=item, **given)
        )

    def flag(
        self,
        item: str,
        *,
        reason: str,
        rubric: str | None = None,
        revision: int | None = None,
        seen: int | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Flag an item for a person to look at. The flag stays open until the item is reconciled.

        If such a flag is open already, your reason is added to it as a remark.

        Args:
            item: The item's id.
            reason: Why, for whoever audits this later.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
            revision: The number of the revision that you saw. The default is the latest.
            seen: The `position` of the card that you saw. The flag is refused if the item's text
                has changed since.
            key: An idempotency key. A retry with the same key records nothing.
        """
        given: dict[str, Any] = {"reason": reason, "revision": revision, "seen": seen, "key": key}
        return self._record_one(
            item, rubric, lambda found: RaiseFlag(rubric=found, item=item, **given)
        )

    def reconcile(
        self,
        item: str,
        *,
        reason: str,
        verdict: Verdict | None = None,
        scores: Mapping[str, object] | None = None,
        rubric: str | None = None,
        revision: int | None = None,
        seen: int | None = None,
        consistent: bool = False,
        key: str | None = None,
    ) -> Recorded:
        """Give the final word on an item, and close its flags.

        Give a verdict, final scores or both.

        Args:
            item: The item's id.
            reason: Why, for whoever audits this later.
            verdict: `approved` or `rejected`. The default is the rubric's verdict on the final
                scores.
            scores: The final scores. They are needed only where the raters differ: the rest come
                from any earlier final scores, and from the scores that the raters agree on.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
            revision: The number of the revision that you saw. The default is the latest.
            seen: The `position` of the card that you saw. The reconciliation is refused if the item
                has changed since.
            consistent: Refuse a `verdict` that the final scores contradict. By default, the verdict
                overrules the scores.
            key: An idempotency key. A retry with the same key records nothing.
        """
        return self._record_one(
            item,
            rubric,
            lambda found: Reconcile(
                rubric=found,
                item=item,
                reason=reason,
                verdict=verdict,
                scores=scores,
                revision=revision,
                seen=seen,
                consistent=consistent or None,
                key=key,
            ),
        )

    def factuality(
        self,
        item: str,
        score: float | str,
        *,
        note: str | None = None,
        supported: Sequence[str] | None = None,
        refuted: Sequence[str] | None = None,
        unclear: Sequence[str] | None = None,
        rubric: str | None = None,
        revision: int | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Record how factual a verifier found an answer to be.

        The score decides the answer's next action, and does not change its status.

        Args:
            item: The item's id.
            score: A number from 0 to 1. Below 0.8, the next action is `verify_and_correct`.
            note: The verifier's remarks.
            supported: The facts that the verifier found to be true.
            refuted: The facts that it found to be false. Any of these makes the next action
                `verify_and_correct`.
            unclear: The facts that it could not settle.
            rubric: The rubric's name. Needed only if the id exists under several rubrics.
            revision: The number of the revision that was verified. The default is the latest, but
                you must give it if several texts may be waiting for a verifier.
            key: An idempotency key. A retry with the same key records nothing.
        """
        given: dict[str, Any] = {"score": score, "note": note, "revision": revision, "key": key}
        facts = {"supported": supported, "refuted": refuted, "unclear": unclear}
        given |= {kind: found or None for kind, found in facts.items()}
        return self._record_one(
            item, rubric, lambda r: RecordFactuality(rubric=r, item=item, **given)
        )

    def _record_one(
        self, item: str, rubric: str | None, make: Callable[[str], Command]
    ) -> Recorded:
        with self._session.writing() as work:
            if rubric is None:
                found = work.view.item(item)
                rubric, work.fold.items[found.stream] = found.rubric, found
            [outcome] = work.execute([command := _well_formed(make(rubric))])
            if isinstance(outcome, LedgerError):
                raise outcome
            _check_full_text_as_seen(work, command, outcome)
            [card] = cards_of(work.view, [work.fold.item(work.streams[rubric, item])])
            return Recorded(outcome.recorded, outcome.position, card)


def _check_full_text_as_seen(work: UnitOfWork, command: Command, outcome: CommandResult) -> None:
    """Refuse a rating if the paper's documents have changed since the rater saw them.

    The item's own rules cannot tell, since documents are in another stream.
    """
    if isinstance(command, Rate) and command.seen is not None and outcome.recorded:
        item = work.fold.item(work.streams[command.rubric, command.item])
        check_as_seen(item, work.view.library, command.seen)


def _well_formed(command: Command) -> Command:
    """Check the types of a command's fields. Commands are plain dataclasses, for speed."""
    if not isinstance(command, Command):
        raise InvalidInput(f"{quoted(command)} is not a command, such as Rate or Submit.")
    for field, kind, words in (
        ("occurred_at", datetime | None, "a datetime"),
        ("content", Content, "a Content"),
        ("scores", Mapping if isinstance(command, Rate) else Mapping | None, "a dict"),
        ("aspects", dict | list | tuple | None, "a dict or a list"),
        ("rater", str, "text"),
        ("seen", int | None, "a position"),
        ("tags", dict | None, "a dict"),
        ("details", dict | None, "a dict"),
    ):
        if hasattr(command, field) and not isinstance(value := getattr(command, field), kind):
            raise InvalidInput(f"{field} must be {words}, not {quoted(value)}.", field)
    if (seen := getattr(command, "seen", None)) and seen >= 2**63:
        raise InvalidInput("seen is too large to be a position.", "seen")
    if command.key is not None:
        clean_id(command.key, "key")
    if command.occurred_at:
        timestamp(command.occurred_at)
    return command


def submission(
    rubric: str,
    item: str,
    given: dict[str, Any],
    tags: Mapping[str, str] | None,
    system: str | None,
    key: str | None = None,
) -> Submit:
    if system is not None:
        item, tags = as_output(system, item, tags)
    return Submit(rubric=rubric, item=item, content=_content(given), tags=tags or None, key=key)


def _content(given: dict[str, Any]) -> Content:
    if given["messages"] is not None:
        given["messages"] = checked_messages(given["messages"])
    for field, value in given.items():
        check_data(value, field)
    if isinstance(plan := given["plan"], list | tuple):
        given["plan"] = [{"aspect": step} if isinstance(step, str) else step for step in plan]
    try:
        return Content(
            **{name: value or None for name, value in given.items() if value is not None}
        )
    except ValidationError as error:
        raise invalid_field(error) from None
