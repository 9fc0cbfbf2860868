"""Converting an Inspect sample's messages to the OpenAI chat form.

Only the words and the tool calls are kept. The model's name and its provider's ids would tell a
rater whose answer it is.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from verdict_ledger.adapters.files.formats.entries import at, expect
from verdict_ledger.domain.items.conversations import Messages

_ATTACHMENT = "attachment://"


def conversation_of(sample: dict[str, Any]) -> Messages | None:
    """The sample's messages, or None if it is only one question and one answer."""
    messages = sample.get("messages")
    if not isinstance(messages, list):
        return None
    roles = Counter(str(at(message, "role")) for message in messages)
    has_calls = roles["tool"] or any(at(message, "tool_calls") for message in messages)
    if not (has_calls or roles["user"] > 1 or roles["assistant"] > 1):
        return None
    ids: dict[str, str] = defaultdict(lambda: f"call_{len(ids) + 1}")
    attachments = sample.get("attachments")
    return [_converted(expect(each, dict, "A message"), ids, attachments) for each in messages]


def _converted(
    message: dict[str, Any], ids: Mapping[str, str], attachments: object
) -> dict[str, Any]:
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    words = [_text_of(part, attachments) for part in parts]
    if error := at(message, "error", "message"):
        words.append(f"Error: {error}")
    # A tool's output may hold NUL, which cannot be stored.
    text = "\n".join(filter(None, words)).replace("\0", "\ufffd")
    converted = {"role": message.get("role"), "content": text}
    if calls := expect(message.get("tool_calls") or [], list, "tool_calls"):
        converted["tool_calls"] = [_call(call, ids) for call in calls]
    if message.get("role") == "tool" and message.get("tool_call_id"):
        converted["tool_call_id"] = ids[str(message["tool_call_id"])]
    return converted


def _text_of(part: object, attachments: object) -> str:
    kind = at(part, "type")
    if kind not in (None, "text"):
        return "" if kind == "reasoning" else f"[{kind}, which was not imported]"
    text = at(part, "text") if kind else part
    if isinstance(text, str) and text.startswith(_ATTACHMENT):
        text = at(attachments, text.removeprefix(_ATTACHMENT)) or text
    return text if isinstance(text, str) else ""


def _call(call: object, ids: Mapping[str, str]) -> dict[str, Any]:
    arguments = json.dumps(at(call, "arguments") or {}, ensure_ascii=False)
    function = {"name": at(call, "function"), "arguments": arguments}
    return {"id": ids[str(at(call, "id"))], "type": "function", "function": function}
