"""`Ledger`'s methods that say something about an item."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from verdict_ledger.domain.catalogue import requirement_id
from verdict_ledger.domain.commands import Command, RaiseFlag, Rate, Reconcile, Retract, Submit
from verdict_ledger.domain.errors import LedgerError, invalid_field
from verdict_ledger.domain.item import stream_of
from verdict_ledger.domain.item_events import Content
from verdict_ledger.domain.rubric import Kind, Verdict
from verdict_ledger.domain.text import check_data, clean_id
from verdict_ledger.jobs.batch import Outcome
from verdict_ledger.jobs.session import Session
from verdict_ledger.projections.cards import Card, card_of


@dataclass(frozen=True, slots=True)
class Recorded:
    """What one command did, and the item's card afterwards."""

    # False for a repeat, which records nothing.
    recorded: bool
    position: int | None
    card: Card


class Recording(Session):
    def record(self, commands: Iterable[Command]) -> list[Outcome]:
        """Run commands in order in one transaction. If any is refused, none is recorded."""
        commands = list(commands)
        outcomes = []
        with self._writing() as batch:
            for index, outcome in enumerate(batch.execute(commands)):
                if isinstance(outcome, LedgerError):
                    outcome.args = (f"Command {index + 1} of {len(commands)}: {outcome}",)
                    raise outcome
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
        plan: list[dict[str, Any]] | None = None,
        details: dict[str, Any] | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Add an item. New text, evidence, requirement, query or plan starts a revision."""
        said = {"text": text, "evidence": evidence, "source": source, "query": query}
        content = _content(said | {"requirement": requirement, "plan": plan, "details": details})
        return self._one(
            item, rubric, lambda r: Submit(rubric=r, item=item, content=content, key=key)
        )

    def rate(
        self,
        item: str,
        scores: Mapping[str, object],
        *,
        rubric: str | None = None,
        kind: Kind = "human",
        note: str | None = None,
        model: str | None = None,
        stated_verdict: Verdict | None = None,
        revision: int | None = None,
        rated_at: datetime | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Give scores, on any of the dimensions, as whoever is acting."""
        return self._one(
            item,
            rubric,
            lambda found: Rate(
                rubric=found,
                item=item,
                rater=self.by,
                scores=scores,
                kind=kind,
                note=note,
                model=model,
                stated_verdict=stated_verdict,
                revision=revision,
                occurred_at=rated_at,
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
        said: dict[str, Any] = {"rater": rater, "reason": reason, "revision": revision, "key": key}
        return self._one(item, rubric, lambda found: Retract(rubric=found, item=item, **said))

    def flag(
        self,
        item: str,
        *,
        reason: str,
        rubric: str | None = None,
        revision: int | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Raise a doubt by hand. Nothing is recorded if such a flag is already open."""
        said: dict[str, Any] = {"reason": reason, "revision": revision, "key": key}
        return self._one(item, rubric, lambda found: RaiseFlag(rubric=found, item=item, **said))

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
        key: str | None = None,
    ) -> Recorded:
        """Give the final word. With `seen`, a card's `position`, refuse if it is out of date."""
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
                key=key,
            ),
        )

    def _one(self, item: str, rubric: str | None, make: Callable[[str], Command]) -> Recorded:
        with self._writing() as batch:
            if rubric is None:
                found = batch.item(item)
                rubric, batch.fold.items[found.stream] = found.rubric, found
            [outcome] = batch.execute([make(rubric)])
            if isinstance(outcome, LedgerError):
                raise outcome
            card = card_of(batch.fold.item(stream_of(rubric, clean_id(item, "item"))))
            return Recorded(outcome.recorded, outcome.position, card)


def _content(said: dict[str, Any]) -> Content:
    for field, value in said.items():
        check_data(value, field)
    if isinstance(said["requirement"], str):
        said["requirement"] = requirement_id(said["requirement"])
    try:
        return Content(**{field: value for field, value in said.items() if value})
    except ValidationError as error:
        raise invalid_field(error) from None
