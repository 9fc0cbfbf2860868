"""A model's endpoint. What comes back from it is made fit to store, and cleared of secrets."""

import json
import os
import re
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import httpx

from verdict_ledger.adapters.judge import cuts
from verdict_ledger.adapters.judge.advice import CUT_OFF, PROMPT_CUT, TIMED_OUT
from verdict_ledger.adapters.judge.faults import Fault, fault_of
from verdict_ledger.adapters.judge.transport import (
    from_environment,
    open_client,
    post,
    wait_before_retry,
)
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, JudgeError
from verdict_ledger.domain.items.events import Exchange, Failure
from verdict_ledger.domain.remedies import Message, Option, remedy

KEY_VARIABLE = "OPENAI_API_KEY"
_BASE_URL = Option("base_url")
_URL_ADVICE = " ends as the server's docs say, usually in /v1."
# After these statuses every other item would fail too, so the run stops, with this advice.
_FATAL = {
    401: f"Check the key in {KEY_VARIABLE}.",
    402: "Check the account's credit.",
    404: remedy("Check ", Option("model"), ", and that ", _BASE_URL, _URL_ADVICE),
    405: remedy("Check that ", _BASE_URL, _URL_ADVICE),
}
# A shorter key is a placeholder such as "none", and would turn up in honest replies.
_SHORTEST_REAL_KEY = 8
_ITEM_FAULTS: dict[str, tuple[Failure, str]] = {
    "filtered": ("refused", "A filter declined the item. "),
    "too_long": ("cut_off", "The item does not fit the model's context. "),
}
# The finish reasons of a reply that the server broke off.
_BROKEN = ("error", "insufficient_system_resource")


@dataclass(frozen=True, slots=True)
class Answer:
    """What one request gave: a reply, or a failure."""

    exchange: Exchange
    failure: Failure | None = None
    detail: str = ""
    # What the server's error means, if it sent one.
    fault: Fault | None = None
    # Whether the failure may be temporary, so that the same request is worth sending again.
    passing: bool = False
    headers: Mapping[str, str] = field(default_factory=dict)


def storable(text: str, secrets: list[str], shortest_secret: int = _SHORTEST_REAL_KEY) -> str:
    """The text without secrets, NULs or lone surrogates, and cut to the ledger's limit."""
    for secret in secrets:
        if len(secret) >= shortest_secret:
            text = text.replace(secret, "[secret]")
    text = text.encode(errors="backslashreplace").decode().replace("\x00", "\\x00")
    return text[: limits.TEXT_CHARACTERS]


class Endpoint:
    """An OpenAI-compatible server's route for chat completions."""

    def __init__(self, base_url: str | None, *, timeout: float, retries: int) -> None:
        url = base_url or os.environ.get("OPENAI_BASE_URL")
        if not url:
            raise InvalidInput(
                "There is no default endpoint."
                + remedy(
                    "Give ",
                    _BASE_URL,
                    ", or set OPENAI_BASE_URL, to an OpenAI-compatible server such as "
                    "http://localhost:11434/v1.",
                ),
                "base_url",
            )
        try:
            parts = urlsplit(url)
            is_valid = parts.scheme in ("http", "https") and httpx.URL(url).host and parts.port != 0
        except (ValueError, httpx.InvalidURL):
            is_valid = False
        if not is_valid or not re.fullmatch(r"[!-~]+", url):
            raise InvalidInput(
                Message(_BASE_URL, " must be an http:// or https:// address."), "base_url"
            )
        key = from_environment(KEY_VARIABLE)
        query = dict(parse_qsl(parts.query))
        secrets = (
            key,
            unquote(parts.password or ""),
            *(v for n, v in query.items() if "version" not in n),
        )
        self._secrets = sorted({secret for secret in secrets if secret}, key=len, reverse=True)
        self.address = self.storable(
            f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        )
        path = parts.path.removesuffix("/") + "/chat/completions"
        self._url = parts._replace(path=path, query=urlencode(query), fragment="").geturl()
        self._client = open_client(key, timeout)
        self._timeout, self._retries = timeout, retries
        self._stopped, self._why_stopped = threading.Event(), "The run has ended."

    def close(self) -> None:
        self._stopped.set()
        self._client.close()

    def storable(self, text: str, shortest_secret: int = _SHORTEST_REAL_KEY) -> str:
        return storable(text, self._secrets, shortest_secret)

    def ask(
        self,
        model: str,
        messages: list[dict[str, str]],
        settings: dict[str, Any],
        before_sending: Callable[[], None],
    ) -> Answer:
        """Send the messages, with retries. Raises `JudgeError` if every item would fail too.

        `before_sending` is called before every request, and raises to keep it from being sent.
        """
        send = partial(self._with_retries, model, before_sending)
        answer = send(messages, settings)
        if not answer.fault and cuts.is_impossibly_low(answer.exchange):
            return replace(answer, failure="cut_off", detail=PROMPT_CUT)
        if not answer.failure and answer.exchange.system_fingerprint == cuts.OLLAMA:
            return _checked_for_room(answer, partial(send, settings=settings | {"max_tokens": 1}))
        return answer

    def _with_retries(
        self,
        model: str,
        before_sending: Callable[[], None],
        messages: list[dict[str, str]],
        settings: dict[str, Any],
    ) -> Answer:
        start, wait = time.monotonic(), 0.0
        for attempt in range(self._retries + 1):
            if self._stopped.wait(wait):
                raise JudgeError(self._why_stopped)
            before_sending()
            answer = self._send_once(model, messages, settings, last=attempt == self._retries)
            delay = answer.fault.delay if answer.fault else 0
            pause = wait_before_retry(attempt, answer.headers, delay)
            if not answer.passing or pause is None:
                break
            wait = pause
        seconds = round(time.monotonic() - start, 3)
        return replace(answer, exchange=answer.exchange.model_copy(update={"seconds": seconds}))

    def _stop(self, why: str) -> JudgeError:
        """End the run, so that calls that are waiting to retry give up too."""
        self._why_stopped = why
        self._stopped.set()
        return JudgeError(why)

    def _send_once(
        self, model: str, messages: list[dict[str, str]], settings: dict[str, Any], *, last: bool
    ) -> Answer:
        exchange = partial(Exchange, messages=messages, seconds=0)
        request = {"messages": messages, "model": model} | settings
        try:
            response, body = post(self._client, self._url, request, self._timeout)
        except TimeoutError:
            return Answer(exchange(), "no_reply", TIMED_OUT, passing=True)
        except (httpx.RequestError, UnicodeError) as error:
            cause = self.storable(str(error), 1)
            if last and isinstance(error, httpx.ConnectError):
                raise self._stop(
                    f"Cannot reach {self.address}: {cause}."
                    + remedy("Check the server and ", _BASE_URL, ".")
                ) from None
            return Answer(exchange(), "no_reply", f"The connection was lost: {cause}", passing=True)
        received: dict[str, Any] = {}
        error_text = body
        if response.status_code < 300:
            try:
                document = json.loads(body)
                received, refused, error_text = self._read(document)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                kept = exchange(reply=self.storable(body))
                return Answer(kept, "no_reply", "The server sent no chat completion.")
            if not error_text:
                failure_and_detail = _failure_at_finish(received.get("finish_reason", ""), refused)
                return Answer(exchange(**received), *failure_and_detail)
        fault = fault_of(response.status_code, body)
        text = " ".join(self.storable(error_text, 1).split())[:500]
        detail = f"The server answered {response.status_code}: {text}"
        if advice := _FATAL.get(402 if fault.kind == "no_credit" else fault.status):
            raise self._stop(f"{detail} " + advice)
        failure, cause = _ITEM_FAULTS.get(fault.kind, ("no_reply", ""))
        passing = fault.kind == "passing"
        return Answer(
            exchange(**received), failure, cause + detail, fault, passing, response.headers
        )

    def _read(self, document: Any) -> tuple[dict[str, Any], bool, str]:
        """The exchange's fields, whether it is a refusal, and any error that came with it."""
        if document.get("error") and not document.get("choices"):
            return {}, False, json.dumps(document["error"], ensure_ascii=False)
        choice, usage = document["choices"][0], document.get("usage") or {}
        finish, error = choice.get("finish_reason"), document.get("error") or choice.get("error")
        message = choice.get("message") or {} if finish or error else choice["message"]
        content, refusal = message.get("content"), message.get("refusal")
        if isinstance(content, list):
            refusal = refusal or _join_parts(content, "refusal")
            content = _join_parts(content, "text")
        texts = {
            "reply": content or refusal or None,
            "finish_reason": finish,
            "served_model": document.get("model"),
            "system_fingerprint": document.get("system_fingerprint"),
        }
        counts = {name: usage.get(name) for name in ("prompt_tokens", "completion_tokens")}
        received: dict[str, Any] = {
            n: self.storable(str(t)) for n, t in texts.items() if t is not None
        }
        received |= {n: c for n, c in counts.items() if isinstance(c, int) and 0 <= c < 2**40}
        error = error or (finish in _BROKEN and {"finish_reason": finish})
        return received, bool(refusal), json.dumps(error, ensure_ascii=False) if error else ""


def _checked_for_room(answer: Answer, send: Callable[[list[dict[str, str]]], Answer]) -> Answer:
    """Send the prompt again with padding in place of the reply, and see if it is counted whole.

    Ollama cuts every prompt that is too long to one length, however much is added to it. So this
    finds a cut too small for the count to look wrong, in any language and any size of context.
    """
    if (needed := cuts.room_to_prove(answer.exchange)) is None:
        return answer
    messages, counted = answer.exchange.messages, answer.exchange.prompt_tokens or 0
    # Twice, since the first count may include a model's thinking, which more padding must make up.
    for _ in range(2):
        messages = cuts.padded(messages, needed - counted)
        probe = send(messages)
        if probe.exchange.prompt_tokens is None and probe.failure:
            return replace(probe, exchange=answer.exchange)
        if (counted := probe.exchange.prompt_tokens or 0) >= needed:
            return answer
    return replace(answer, failure="cut_off", detail=PROMPT_CUT)


def _join_parts(parts: list[Any], kind: str) -> str:
    """The parts of one kind. Others, such as a model's thinking, are not its reply."""
    return "".join(part.get(kind) or "" for part in parts if part.get("type", "text") == kind)


def _failure_at_finish(finish: str, refused: bool) -> tuple[Failure | None, str]:
    if refused or finish.startswith("content_filter"):
        return "refused", "The model or its filter declined to answer."
    return ("cut_off", CUT_OFF) if finish in ("length", "model_length") else (None, "")
