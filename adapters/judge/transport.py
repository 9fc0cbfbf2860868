"""One HTTP request with a deadline, and how long to wait before the next."""

import logging
import os
import random
import re
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future

import httpx

from verdict_ledger.adapters.retry_after import retry_after
from verdict_ledger.domain.errors import InvalidInput

LONGEST_WAIT = 120
_ACCOUNT_HEADERS = {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
_THREAD = "vledger-judge"
# A response, and the text of its body.
Reply = tuple[httpx.Response, str]

# httpx logs each request's URL, which may hold a password or a key.
logging.getLogger("httpx").addFilter(lambda _: threading.current_thread().name != _THREAD)


def from_environment(variable: str, pattern: str = r"[!-~]*") -> str:
    """A value that is fit for a header. An error never quotes it, since it may be a secret."""
    value = os.environ.get(variable, "").strip()
    if not re.fullmatch(pattern, value):
        raise InvalidInput(f"{variable} holds a character that it cannot have in a header.", "key")
    return value


def open_client(key: str, seconds: float) -> httpx.Client:
    """An HTTP client. It uses the environment's proxies, and sends no other host the key."""
    # Local servers need no key, but some want the header.
    headers = httpx.Headers({"Accept": "application/json"})
    headers["Authorization"] = f"Bearer {key or 'none'}"
    for variable, header in _ACCOUNT_HEADERS.items():
        if value := from_environment(variable):
            headers[header] = value
    custom = from_environment("OPENAI_CUSTOM_HEADERS", r"[\s!-~]*")
    for header, value in re.findall(r"^\s*([\w-]+)\s*:(.*)", custom, re.MULTILINE):
        headers[header] = value.strip()
    # httpx trusts only the authorities that it ships with. Add the system's, for an institution.
    try:
        trusted = httpx.create_ssl_context()
    except OSError as error:
        raise InvalidInput(f"SSL_CERT_FILE names no file of certificates: {error}.") from error
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        trusted.load_default_certs()
    # The caller bounds the number of calls at once.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=100)
    return httpx.Client(
        headers=headers, verify=trusted, timeout=seconds, limits=limits, follow_redirects=True
    )


def post(client: httpx.Client, url: str, document: object, seconds: float) -> Reply:
    """Send JSON. Raises `TimeoutError` after that many seconds in all, or `httpx.RequestError`.

    httpx's own time-out starts anew at each byte, and a busy server sends blank lines. So the
    request runs in a thread, which the caller can stop waiting for.
    """
    outcome: Future[Reply] = Future()
    deadline = time.monotonic() + seconds

    def work() -> None:
        try:
            with client.stream("POST", url, json=document) as response:
                parts = []
                for part in response.iter_text():
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    parts.append(part)
            outcome.set_result((response, "".join(parts)))
        except httpx.TimeoutException:
            outcome.set_exception(TimeoutError())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name=_THREAD, daemon=True).start()
    return outcome.result(seconds)


def wait_before_retry(attempt: int, headers: Mapping[str, str], in_body: float = 0) -> float | None:
    """The seconds to wait. None if the server says not to retry, or asks for too long a wait."""
    asked = max(retry_after(headers), in_body)
    if headers.get("x-should-retry") == "false" or asked > LONGEST_WAIT:
        return None
    return asked or min(0.5 * 2.0**attempt, 8) * random.uniform(0.75, 1)
