"""One endpoint. Whatever comes back from it is made storable, and free of the key."""

import json
import os
import re
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import openai

from verdict_ledger.adapters.judge.advice import CUT_OFF, TIMED_OUT
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, JudgeError
from verdict_ledger.domain.items.events import Exchange, Failure
from verdict_ledger.domain.remedies import Message, Option, remedy

KEY_VARIABLE = "OPENAI_API_KEY"
_BASE_URL = Option("base_url")
_ENDING = " ends as the server's docs say, usually in /v1."
# These mean that no other item would fare better.
_FATAL = {
    401: f"Check the key in {KEY_VARIABLE}.",
    402: "Check the account's credit.",
    404: remedy("Check ", Option("model"), ", and that ", _BASE_URL, _ENDING),
    405: remedy("Check that ", _BASE_URL, _ENDING),
}
# A shorter key is a placeholder such as "none", and would turn up in honest replies.
_REAL_KEY = 8


@dataclass(frozen=True, slots=True)
class Answer:
    exchange: Exchange
    failure: Failure | None = None
    detail: str = ""


class Endpoint:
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
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound or not re.fullmatch(r"[!-~]+", url):
            raise InvalidInput(
                Message(_BASE_URL, " must be an http:// or https:// address."), "base_url"
            )
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise InvalidInput(f"{KEY_VARIABLE} holds a space or an unusual character.", "key")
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
        self._client = openai.OpenAI(
            base_url=parts._replace(query="", fragment="").geturl(),
            # The client insists on a key, and local servers need none.
            api_key=key or "none",
            default_query=query,
            timeout=timeout,
            max_retries=retries,
        )

    def close(self) -> None:
        self._client.close()

    def storable(self, text: str, shortest_secret: int = _REAL_KEY) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest_secret:
                text = text.replace(secret, "[secret]")
        text = text.encode(errors="backslashreplace").decode().replace("\x00", "\\x00")
        return text[: limits.TEXT_CHARACTERS]

    def ask(self, model: str, messages: list[dict[str, str]], settings: dict[str, Any]) -> Answer:
        """The client retries 408, 409, 429, 5xx and time-outs, and waits as Retry-After says."""
        start = time.monotonic()
        sent: Any = messages
        said: dict[str, Any] = {}
        failure: Failure | None
        try:
            body = self._client.chat.completions.with_raw_response.create(
                model=model, messages=sent, extra_body=settings
            ).text
            said, failure, detail = self._read(body)
        except openai.APITimeoutError:
            failure, detail = "no_reply", TIMED_OUT
        except openai.APIConnectionError as error:
            cause = self.storable(str(error.__cause__ or error), 1)
            if type(error.__cause__).__name__ == "ConnectError":
                raise JudgeError(
                    f"Cannot reach {self.address}: {cause}."
                    + remedy("Check the server and ", _BASE_URL, ".")
                ) from None
            failure, detail = "no_reply", f"The connection was lost: {cause}"
        except openai.APIStatusError as error:
            text = " ".join(self.storable(error.response.text, 1).split())[:500]
            failure, detail = "no_reply", f"The server answered {error.status_code}: {text}"
            if error.status_code in _FATAL:
                raise JudgeError(f"{detail} " + _FATAL[error.status_code]) from None
        seconds = round(time.monotonic() - start, 3)
        return Answer(Exchange(messages=messages, seconds=seconds, **said), failure, detail)

    def _read(self, body: str) -> tuple[dict[str, Any], Failure | None, str]:
        """From the raw body, since the client's models do not check what a server sends."""
        try:
            document = json.loads(body)
            choice, usage = document["choices"][0], document.get("usage") or {}
            content, refusal = choice["message"].get("content"), choice["message"].get("refusal")
            texts = {
                "reply": content or refusal,
                "finish_reason": choice.get("finish_reason"),
                "served_model": document.get("model"),
            }
            counts = {name: usage.get(name) for name in ("prompt_tokens", "completion_tokens")}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return {"reply": self.storable(body)}, "no_reply", "The server sent no chat completion."
        said: dict[str, Any] = {n: self.storable(str(t)) for n, t in texts.items() if t is not None}
        said |= {n: c for n, c in counts.items() if isinstance(c, int) and 0 <= c < 2**40}
        if refusal or said.get("finish_reason") == "content_filter":
            return said, "refused", "The model or its filter declined to answer."
        if said.get("finish_reason") == "length":
            return said, "cut_off", CUT_OFF
        return said, None, ""
