"""Reading a judge's ruling out of its reply."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import extend

from verdict_ledger.adapters.judge.forms import Form, Ruling
from verdict_ledger.domain.erasure.texts import strings_in
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.text import check_data

# A field that was not asked for does no harm.
_Validator: Any = extend(Draft202012Validator, {"additionalProperties": lambda *arguments: None})  # type: ignore[no-untyped-call]
_OPENING = re.compile(r'\{\s*"')
_OTHER_THINKING_TAGS = {"[THINK]": "[/THINK]", "<thinking>": "</thinking>"}
_END_OF_THINKING = "</think>"
# A reply that quotes that tag more often than this counts as faulty.
_QUOTED_TAGS = 20
# A code fence, or a tag such as <answer>, says nothing about the object that it wraps.
_WRAPPING = re.compile(r"```\w*|<[^<>\n]*>")
# A word, or Markdown's mark of a quotation.
_PROSE = re.compile(r"[\w>]")
# What copying may change: spacing, escapes, and the kind of quotation mark.
_LAYOUT = str.maketrans("'\u201c\u201d", '"' * 3, " \t\r\n\\")


def read_reply(text: str, form: Form) -> Ruling:
    """The one JSON object in a reply. It must be the judge's answer, and not a quotation."""
    text = _after_thinking(text)
    if not (opening := _OPENING.search(text)):
        raise InvalidInput("It holds no JSON object.")
    try:
        decoder = json.JSONDecoder(object_pairs_hook=_once_each, strict=False)
        reply, end = decoder.raw_decode(text, opening.start())
        if _OPENING.search(text, end):
            raise ValueError("another follows it")
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"It is not one valid JSON object: {error}.") from None
    if _is_in_a_sentence(text[: opening.start()], text[end:]):
        raise InvalidInput(
            "Its JSON object is inside a sentence, or words follow it. Give only yours."
        )
    check_data(reply, "reply")
    if _is_in_the_item(reply, form):
        raise InvalidInput("Its JSON object is copied from the item. Judge in your own words.")
    reply = form.normalised(reply)
    if fault := best_match(_Validator(form.schema()).iter_errors(reply)):
        raise InvalidInput(f"At {fault.json_path}: {fault.message[-300:]}.")
    return form.as_asked(form.read(reply))


def _is_in_a_sentence(before: str, after: str) -> bool:
    """Whether words share the object's first line, or come after it and so may take it back."""
    before, after = _WRAPPING.sub("", before), _WRAPPING.sub("", after)
    return bool(_PROSE.search(before.rpartition("\n")[2] + after))


def _is_in_the_item(reply: dict[str, Any], form: Form) -> bool:
    """Whether the reply was copied from the item.

    It is compared field by field, since a server that enforces the schema reorders a copy.
    """
    item = _without_layout(" ".join(strings_in(form.content)))
    return all(
        any(
            _without_layout(json.dumps(field, ensure_ascii=escaped)[1:-1]) in item
            for escaped in (False, True)
        )
        for field in _fields(reply)
    )


def _fields(reply: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each innermost name with its value."""
    for name, value in reply.items():
        inner = value if isinstance(value, list) else [value]
        if inner and all(part and isinstance(part, dict) for part in inner):
            for part in inner:
                yield from _fields(part)
        else:
            yield {name: value}


def _without_layout(text: str) -> str:
    return text.translate(_LAYOUT).casefold()


def _after_thinking(text: str) -> str:
    """The reply without the model's thinking.

    The opening tag may be missing, since it can be in the model's template. A closing tag inside
    the last JSON object is only quoted, and ends nothing.
    """
    for opens, closes in _OTHER_THINKING_TAGS.items():
        if text.lstrip().startswith(opens):
            text = text.partition(closes)[2]
    pieces = text.rsplit(_END_OF_THINKING, _QUOTED_TAGS + 1)
    if len(pieces) == 1:
        return "" if text.lstrip().startswith("<think>") else text
    for first, piece in enumerate(pieces[:-1]):
        if opening := _OPENING.search(piece):
            rest = _END_OF_THINKING.join(pieces[first:])
            with suppress(ValueError, RecursionError):
                end = json.JSONDecoder(strict=False).raw_decode(rest, opening.start())[1]
                if _END_OF_THINKING not in rest[end:]:
                    return rest
    return pieces[-1]


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise ValueError(f"{key!r} is given twice")
    return dict(pairs)
