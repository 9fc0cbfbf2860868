"""One request with a deadline, and how long to wait before the next."""

import random
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import openai

from verdict_ledger.adapters.retry_after import retry_after

LONGEST_WAIT = 120


class Lost(Exception):
    """The connection broke."""


class Unreachable(Lost):
    """There never was one."""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: str


def fetch(send: Callable[[], AbstractContextManager[Any]], seconds: float) -> Response:
    """The client's own time-out starts anew at each byte, and a busy server sends blank lines."""
    outcome: Future[Response] = Future()
    deadline = time.monotonic() + seconds

    def work() -> None:
        try:
            outcome.set_result(_fetched(send, deadline))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome.result(seconds)


def _fetched(send: Callable[[], AbstractContextManager[Any]], deadline: float) -> Response:
    try:
        with send() as response:
            return Response(response.status_code, response.headers, _body(response, deadline))
    except openai.APIStatusError as error:
        return Response(error.status_code, error.response.headers, error.response.text)
    except openai.APITimeoutError:
        raise TimeoutError from None
    except openai.APIConnectionError as error:
        kind = Unreachable if type(error.__cause__).__name__ == "ConnectError" else Lost
        raise kind(error.__cause__ or error) from None


def _body(response: Any, deadline: float) -> str:
    parts = []
    try:
        for part in response.iter_text():
            parts.append(part)
            if time.monotonic() > deadline:
                break
    except Exception as error:
        # These come straight from the HTTP library, and which that is depends on the client.
        if time.monotonic() <= deadline:
            raise Lost(error) from None
    if time.monotonic() > deadline:
        raise TimeoutError
    return "".join(parts)


def wait_before_retry(attempt: int, headers: Mapping[str, str], in_body: float = 0) -> float | None:
    """None if the server says not to retry, or not for a long time."""
    asked = max(retry_after(headers), in_body)
    if headers.get("x-should-retry") == "false" or asked > LONGEST_WAIT:
        return None
    return asked or min(0.5 * 2.0**attempt, 8) * random.uniform(0.75, 1)
