"""One item before one judge: ask, check the reply, and allow one repair."""

import json
import re
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import extend

from verdict_ledger.adapters.judge.client import Endpoint
from verdict_ledger.adapters.judge.forms import Form, Ruling
from verdict_ledger.adapters.judge.prompt import Prompt
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Rate, RecordFailure
from verdict_ledger.domain.items.events import Failure, Provenance
from verdict_ledger.domain.text import check_data

# A field that was not asked for does no harm.
_Validator: Any = extend(Draft202012Validator, {"additionalProperties": lambda *arguments: None})  # type: ignore[no-untyped-call]
_OPENING = re.compile(r'\{\s*"')
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)


@dataclass(frozen=True, slots=True)
class Judge:
    rater: str
    model: str
    # Sampling settings, as they go into the request.
    settings: dict[str, Any]
    run: str | None = None


@dataclass(frozen=True, slots=True)
class Call:
    judge: Judge
    item: str
    revision: int
    form: Form
    prompt: Prompt


def ask(endpoint: Endpoint, call: Call) -> Rate | RecordFailure:
    judge, prompt, messages = call.judge, call.prompt, call.prompt.messages
    structured = {"name": "rating", "strict": True, "schema": prompt.schema}
    settings = {"response_format": {"type": "json_schema", "json_schema": structured}}
    settings = {name: v for name, v in (settings | judge.settings).items() if v is not None}
    exchanges, ruling = [], None
    failure: Failure | None
    for _ in ("first", "repair"):
        answer = endpoint.ask(judge.model, messages, settings)
        exchanges.append(answer.exchange)
        failure, detail, reply = answer.failure, answer.detail, answer.exchange.reply or ""
        if failure:
            break
        try:
            ruling = read_reply(reply, call.form)
            break
        except InvalidInput as error:
            failure, detail = "unusable", endpoint.storable(str(error))[:500]
        repair = f"That reply cannot be used: {detail} Send the whole JSON object again, corrected."
        messages = [
            *messages,
            {"role": "assistant", "content": reply or "(nothing)"},
            {"role": "user", "content": repair},
        ]
    said: dict[str, Any] = {
        "rubric": call.form.scorer.rubric.name,
        "item": call.item,
        "revision": call.revision,
        "rater": judge.rater,
        "model": judge.model,
        "run": judge.run,
        "provenance": Provenance(
            endpoint=endpoint.address, settings=settings, prompt_id=prompt.id, exchanges=exchanges
        ),
    }
    if ruling is None:
        return RecordFailure(**said, failure=failure or "unusable", detail=detail)
    return Rate(**said, kind="judge", **asdict(ruling))


def read_reply(text: str, form: Form) -> Ruling:
    """The one JSON object in a reply, whether bare, fenced or between words."""
    text = _THINKING.sub("", text)
    if not (opening := _OPENING.search(text)):
        raise InvalidInput("It holds no JSON object.")
    try:
        decoder = json.JSONDecoder(object_pairs_hook=_once_each, strict=False)
        reply, end = decoder.raw_decode(text, opening.start())
        if _OPENING.search(text, end):
            raise ValueError("another follows it")
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"It is not one valid JSON object: {error}.") from None
    check_data(reply, "reply")
    reply = form.in_shape(reply)
    if fault := best_match(_Validator(form.schema()).iter_errors(reply)):
        raise InvalidInput(f"At {fault.json_path}: {fault.message[-300:]}.")
    return form.as_asked(form.read(reply))


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise ValueError(f"{key!r} is given twice")
    return dict(pairs)
