"""One item before one judge: ask, check the reply, and allow one repair."""

import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import extend

from verdict_ledger.adapters.judge.client import Answer, Endpoint
from verdict_ledger.adapters.judge.forms import Form, Ruling
from verdict_ledger.adapters.judge.prompt import Prompt
from verdict_ledger.adapters.judge.settings import Settings
from verdict_ledger.domain.errors import InvalidInput, JudgeError
from verdict_ledger.domain.items.commands import Rate, RecordFailure
from verdict_ledger.domain.items.events import Failure, Provenance
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import check_data

# A field that was not asked for does no harm.
_Validator: Any = extend(Draft202012Validator, {"additionalProperties": lambda *arguments: None})  # type: ignore[no-untyped-call]
_OPENING = re.compile(r'\{\s*"')
_THOUGHT = "</think>"
# A reply that quotes that tag more often than this is repaired.
_QUOTED_TAGS = 20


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
    settings: Settings
    # The judge's last call on this item got no reply either.
    unanswered_before: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    call: Call
    command: Rate | RecordFailure
    # It suggests that the server is down, or would refuse any item.
    ominous: bool

    @property
    def is_outdated(self) -> bool:
        """It was sent with settings that have since been adapted."""
        sent = self.command.provenance.settings if self.command.provenance else {}
        return any(
            name not in self.call.settings.used for name in sent.keys() - {"response_format"}
        )


def ask(endpoint: Endpoint, call: Call) -> Outcome:
    judge, prompt, messages = call.judge, call.prompt, call.prompt.messages
    exchanges, ruling = [], None
    failure: Failure | None
    for _ in ("first", "repair"):
        answer, settings = _adapting(endpoint, call, messages)
        exchanges.append(answer.exchange)
        failure, detail = answer.failure, answer.detail
        if failure:
            break
        try:
            ruling = read_reply(answer.exchange.reply or "", call.form)
            break
        except InvalidInput as error:
            failure, detail = "unusable", endpoint.storable(str(error))[:500]
        messages = _repair(prompt.messages, detail)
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
        # A server that rejects an item a second time may well object to that item alone.
        ominous = failure == "no_reply" and (answer.passing or not call.unanswered_before)
        failed = RecordFailure(**said, failure=failure or "unusable", detail=detail)
        return Outcome(call, failed, ominous)
    return Outcome(call, Rate(**said, kind="judge", **asdict(ruling)), ominous=False)


def _adapting(
    endpoint: Endpoint, call: Call, messages: list[dict[str, str]]
) -> tuple[Answer, dict[str, Any]]:
    """With the settings that were sent. A request that is refused costs nothing."""
    while True:
        sent = call.settings.request(call.prompt.schema)
        answer = endpoint.ask(call.judge.model, messages, sent)
        if not answer.fault:
            call.settings.settled |= answer.failure != "no_reply"
            return answer, sent
        call.settings.adapt(answer.fault)
        if call.settings.request(call.prompt.schema) != sent:
            continue
        if (name := answer.fault.unsupported) in sent:
            raise JudgeError(
                f"{call.judge.model} does not take {name}. {answer.detail}"
                + remedy("Leave it out with ", Option("settings", f"{name}=null"), ".")
            )
        return answer, sent


def _repair(messages: list[dict[str, str]], fault: str) -> list[dict[str, str]]:
    """No longer a conversation than the first: when one overflows, Ollama drops its old turns."""
    *earlier, last = messages
    told = f"Your last reply cannot be used: {fault} Send the whole JSON object again, corrected."
    return [*earlier, last | {"content": f"{last['content']}\n\n{told}"}]


def read_reply(text: str, form: Form) -> Ruling:
    """The one JSON object in a reply, whether bare, fenced or between words."""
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
    check_data(reply, "reply")
    reply = form.in_shape(reply)
    if fault := best_match(_Validator(form.schema()).iter_errors(reply)):
        raise InvalidInput(f"At {fault.json_path}: {fault.message[-300:]}.")
    return form.as_asked(form.read(reply))


def _after_thinking(text: str) -> str:
    """The opening tag may be in the model's template. A tag inside the last object is quoted."""
    if text.lstrip().startswith("[THINK]"):
        text = text.partition("[/THINK]")[2]
    pieces = text.rsplit(_THOUGHT, _QUOTED_TAGS + 1)
    if len(pieces) == 1:
        return "" if text.lstrip().startswith("<think>") else text
    for first, piece in enumerate(pieces[:-1]):
        if opening := _OPENING.search(piece):
            rest = _THOUGHT.join(pieces[first:])
            with suppress(ValueError, RecursionError):
                end = json.JSONDecoder(strict=False).raw_decode(rest, opening.start())[1]
                if _THOUGHT not in rest[end:]:
                    return rest
    return pieces[-1]


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise ValueError(f"{key!r} is given twice")
    return dict(pairs)
