"""`Ledger`'s methods that say something about an item."""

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
    """What one command did, and the item's card afterwards."""

    # False for a repeat, which records nothing.
    recorded: bool
    position: int | None
    card: Card


class Recording(Service):
    def record(self, commands: Iterable[Command], *, key: str | None = None) -> list[CommandResult]:
        """Run commands in order in one transaction. If any is refused, none is recorded.

        `key` makes the whole batch safe to retry.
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
        """Add an item. New text, evidence, requirement, query, plan or messages start a revision.

        What is left out carries over from the last revision, and "" or [] clears it.
        `messages` is a conversation in the OpenAI chat form. With `system`, the item's id becomes
        SYSTEM/ITEM, and `compare` pairs it with other systems' answers to ITEM.
        """
        given: dict[str, Any] = {"text": text, "evidence": evidence, "source": source}
        given |= {"query": query, "requirement": requirement, "plan": plan, "details": details}
        command = submission(rubric, item, given | {"messages": messages}, tags, system, key)
        return self._one(command.item, rubric, lambda found: replace(command, rubric=found))

    def tag(
        self,
        item: str,
        tags: Mapping[str, str],
        *,
        rubric: str | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Set some of an item's tags. An empty value removes that tag, and the others stay."""
        return self._one(item, rubric, lambda r: Tag(rubric=r, item=item, tags=tags, key=key))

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
        """Give scores, on any of the dimensions, as whoever is acting.

        With a `model` and no `kind`, it is a judge's rating. A judge must give the `revision` if
        more than one text has come since its last rating. `prompt_id` names the version of its
        prompt, and `messages` and `reply` are what its model was sent and what it answered.

        `aspects` gives statuses to a plan's aspects: by their words or as "#2", or one for each.

        With `trial`, a judge's rating goes into that trial, and decides nothing. With `seen`, a
        task's `position`, it is refused if the text or the rubric has changed since.
        """
        return self._one(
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
        """Withdraw all of a rater's scores on a revision. They stay in the history."""
        given: dict[str, Any] = {"rater": rater, "reason": reason, "revision": revision, "key": key}
        return self._one(item, rubric, lambda found: Retract(rubric=found, item=item, **given))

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
        """Raise a doubt by hand. If such a flag is open, this is kept as a remark on it.

        With `seen`, a card's `position`, it is refused if the text has changed since.
        """
        given: dict[str, Any] = {"reason": reason, "revision": revision, "seen": seen, "key": key}
        return self._one(item, rubric, lambda found: RaiseFlag(rubric=found, item=item, **given))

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
        """Give the final word. With `seen`, a card's `position`, refuse if it is out of date.

        With `consistent`, refuse a verdict that its own final scores contradict.
        """
        return self._one(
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
        """Record a verifier's score for an answer, from 0 to 1, and the facts that it checked."""
        given: dict[str, Any] = {"score": score, "note": note, "revision": revision, "key": key}
        facts = {"supported": supported, "refuted": refuted, "unclear": unclear}
        given |= {kind: found or None for kind, found in facts.items()}
        return self._one(item, rubric, lambda r: RecordFactuality(rubric=r, item=item, **given))

    def _one(self, item: str, rubric: str | None, make: Callable[[str], Command]) -> Recorded:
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
    """A paper's documents are not among its own events, so its own rules cannot tell."""
    if isinstance(command, Rate) and command.seen is not None and outcome.recorded:
        item = work.fold.item(work.streams[command.rubric, command.item])
        check_as_seen(item, work.view.library, command.seen)


def _well_formed(command: Command) -> Command:
    """Commands are plain dataclasses, for speed, so a program's slips are caught here."""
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
