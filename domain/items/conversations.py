"""Conversations in the OpenAI chat form: checking them, and reading them as turns."""

import json
from dataclasses import dataclass
from typing import Any

from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.text import check_data, listed

Messages = list[dict[str, Any]]

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
# A message's other keys, such as the model that wrote it, are kept but shown to no rater or judge.
_SHOWN = ("role", "name", "content", "refusal", "tool_calls", "tool_call_id", "function_call")
_WORDS = ("text", "refusal")
_MEDIA = {"image_url": "An image", "input_audio": "A recording", "file": "A file"}
# Each type of tool call, and the key that holds what the tool was given.
_ARGUMENTS = {"function": "arguments", "custom": "input"}


@dataclass(frozen=True, slots=True)
class ToolCall:
    tool: str
    arguments: str
    id: str | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    role: str
    # Who spoke, if the message says. For a tool's result, the tool that was called.
    name: str | None
    text: str
    calls: list[ToolCall]
    # For a tool's result: the id of the call that it answers.
    answers: str | None = None


def checked_messages(given: object, field: str = "messages") -> Messages:
    """The messages as they are stored, without the empty keys that some libraries add."""
    if not isinstance(given, list | tuple):
        raise InvalidInput(f"{field} must be a list of messages, not {quoted(given)}.", field)
    for place, message in enumerate(given, 1):
        try:
            _check(message)
        except InvalidInput as error:
            raise InvalidInput(f"Message {place} of {len(given)}: {error}", field) from None
    return [
        {key: v for key, v in message.items() if v is not None and (v != [] or key == "content")}
        for message in given
    ]


def _check(message: object) -> None:
    if not isinstance(message, dict):
        raise InvalidInput(f"it must be an object with a role and content, not {quoted(message)}.")
    for key, value in message.items():
        check_data(value if isinstance(key, str) else {key: value}, str(key))
    if (role := message.get("role")) not in ROLES:
        found = "it has no role" if role is None else f"its role cannot be {quoted(role)}"
        raise InvalidInput(f"{found}. Allowed: {listed([*ROLES], 'or')}.")
    for key in ("name", "refusal", "tool_call_id"):
        if not isinstance(message.get(key), str | None):
            raise InvalidInput(f"its {key} must be text, not {quoted(message[key])}.")
    calls, text = _calls(message), _text(message)
    if calls and role != "assistant":
        raise InvalidInput(f"only an assistant calls tools, and its role is {role}.")
    # A model or a tool may really have said nothing, which is an empty text.
    if message.get("content") is None and not (calls or text):
        raise InvalidInput("it has no content" + " and no tool_calls" * (role == "assistant") + ".")


def _text(message: dict[str, Any]) -> str:
    content = message.get("content")
    if not isinstance(content, str | list | None):
        raise InvalidInput(f"its content must be text or a list of parts, not {quoted(content)}.")
    parts = map(_part, content) if isinstance(content, list) else [content]
    return "\n".join(filter(None, [*parts, message.get("refusal")]))


def _part(part: object) -> str:
    """The text of one part of a message's content."""
    kind = part.get("type") if isinstance(part, dict) else None
    if isinstance(part, dict) and kind in _WORDS and isinstance(words := part.get(kind), str):
        return words
    if isinstance(kind, str) and kind in _MEDIA:
        return f"[{_MEDIA[kind]}, which is not shown]"
    raise InvalidInput(
        f"its content has the part {quoted(part)}, which is not in the OpenAI chat form. "
        'Write words as {"type": "text", "text": ...}, and calls of tools under tool_calls.'
    )


def _calls(message: dict[str, Any]) -> list[ToolCall]:
    if not isinstance(calls := message.get("tool_calls") or [], list):
        raise InvalidInput(f"its tool_calls must be a list, not {quoted(calls)}.")
    if legacy_call := message.get("function_call"):
        calls = [*calls, {"function": legacy_call}]
    return [_call(call, number) for number, call in enumerate(calls, 1)]


def _call(call: Any, number: int) -> ToolCall:
    for kind, key in _ARGUMENTS.items():
        tool = call.get(kind) if isinstance(call, dict) else None
        if isinstance(tool, dict) and isinstance(name := tool.get("name"), str) and key in tool:
            given = tool[key]
            arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
            return ToolCall(name, arguments, None if call.get("id") is None else str(call["id"]))
    raise InvalidInput(
        f'its tool call {number} must have the form {{"function": {{"name": ..., '
        f'"arguments": ...}}}}, but is {quoted(call)}.'
    )


def turns_of(messages: Messages) -> list[Turn]:
    """The turns of messages that were checked earlier. An erased message may have no role."""
    turns, tools = [], dict[str | None, str]()
    for message in messages:
        calls, answers = _calls(message), message.get("tool_call_id")
        tools |= {call.id: call.tool for call in calls if call.id}
        name = message.get("name") or tools.get(answers)
        turns.append(Turn(message.get("role", "message"), name, _text(message), calls, answers))
    return turns


def as_shown(messages: Messages) -> Messages:
    """The messages with only the keys that raters and judges may see."""
    return [{key: message[key] for key in _SHOWN if key in message} for message in messages]


def words_in(messages: Messages) -> list[str]:
    """What was said in each turn, and what each tool was given."""
    turns = turns_of(messages)
    return [w for t in turns for w in (t.text, *(call.arguments for call in t.calls)) if w]
