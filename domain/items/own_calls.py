"""The record of a call that a pipeline made to its own judge, without the ledger."""

from dataclasses import replace
from typing import TypeVar

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import ByJudge, Rate
from verdict_ledger.domain.items.conversations import checked_messages
from verdict_ledger.domain.items.events import Exchange, Provenance
from verdict_ledger.domain.text import check_text, clean_id

JudgeCommand = TypeVar("JudgeCommand", bound=ByJudge)


def prompt_name(prompt_id: object) -> str:
    return clean_id(prompt_id, "prompt_id", limits.NAME_CHARACTERS)


def pipeline_prompt_id(command: ByJudge) -> str | None:
    """The name that a pipeline gave its prompt. None if the ledger called an endpoint itself."""
    if call := command.provenance:
        return None if call.endpoint else call.prompt_id
    return prompt_name(command.prompt_id) if command.prompt_id else None


def pipeline_call(
    prompt_id: str | None, messages: object, reply: object, seconds: float | None = None
) -> Provenance:
    """The stored form of a call that a pipeline made."""
    exchange = Exchange(
        messages=[] if messages is None else checked_messages(messages),
        reply=None if reply is None else check_text(reply, "reply"),
        seconds=seconds,
    )
    return Provenance(
        settings={},
        prompt_id=prompt_name(prompt_id) if prompt_id else None,
        exchanges=[exchange] if messages or reply or seconds is not None else [],
    )


def with_provenance(command: JudgeCommand) -> JudgeCommand:
    """The command with its call in `provenance`, so that later rules need read only that field."""
    if isinstance(command, Rate) and command.kind == "human":
        field = next(name for name in ("prompt_id", "messages", "reply") if getattr(command, name))
        raise InvalidInput(f"Only a judge's rating has {field}. Give the kind as judge.", field)
    return replace(
        command, provenance=pipeline_call(command.prompt_id, command.messages, command.reply)
    )
