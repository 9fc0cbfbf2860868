"""Posting to a webhook, by the Standard Webhooks scheme. No message shows its URL."""

import asyncio
import base64
import logging
import random
import threading
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from queue import SimpleQueue
from time import sleep
from typing import NamedTuple

import httpx
import standardwebhooks

from verdict_ledger.adapters.retry_after import retry_after
from verdict_ledger.domain.errors import InvalidInput, Undelivered
from verdict_ledger.domain.remedies import Job, Message, Option, remedy

DEADLINE_SECONDS = 15.0
LONGEST_BACK_OFF = 300
# A mistaken Retry-After must not silence the alerts for good.
LONGEST_WAIT = 86_400
_THREAD = "vledger-webhook"

# httpx logs each request's URL, and a webhook's URL is a secret.
logging.getLogger("httpx").addFilter(lambda _: threading.current_thread().name != _THREAD)


class _Failure(NamedTuple):
    why: str
    # The seconds that the receiver asks us to wait.
    wait: float = 0
    gone: bool = False


class Webhook:
    def __init__(self, url: str, secret: str | None) -> None:
        self._url = _checked_url(url)
        self._signer = None if secret is None else _signer(secret)

    def deliver(self, message_id: str, body: str, tries: int | None) -> None:
        """Post until the receiver accepts it, at most `tries` times. None means no limit."""
        for tried in count(1):
            if not (failure := self._attempt(message_id, body)):
                return
            if failure.gone:
                raise Undelivered(
                    "The webhook answered 410, so it takes no more notices. No notice is lost."
                    + remedy("Run ", Job("watch"), " with another ", Option("webhook"), ".")
                )
            if tried == tries:
                raise Undelivered(
                    f"The webhook did not take {message_id} in {tries} tries. No notice is lost."
                    + remedy("Check ", Option("webhook"), ", and run ", Job("watch"), " again.")
                )
            if tries and failure.wait > LONGEST_BACK_OFF:
                raise Undelivered(
                    f"The webhook asks us to wait {failure.wait:,.0f} seconds. No notice is lost."
                    + remedy("Run ", Job("watch"), " again after that.")
                )
            sleep(max(failure.wait, min(2 ** (tried - 1), LONGEST_BACK_OFF)) + random.random())

    def _attempt(self, message_id: str, body: str) -> _Failure | None:
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
        }
        if self._signer:
            headers["webhook-signature"] = self._signer.sign(message_id, now, body)
        outcome: SimpleQueue[_Failure | None] = SimpleQueue()

        async def post() -> None:
            outcome.put(await self._post(headers, body))

        # Post from a thread of its own. The caller may already have an event loop, and a stuck DNS
        # look-up would keep ours from closing at the deadline.
        threading.Thread(target=lambda: asyncio.run(post()), name=_THREAD, daemon=True).start()
        if failure := outcome.get():
            logging.getLogger("verdict_ledger").warning(
                "The webhook did not take %s: %s.", message_id, failure.why
            )
        return failure

    async def _post(self, headers: dict[str, str], body: str) -> _Failure | None:
        try:
            # httpx's own time-outs are for each read, so a trickle of bytes would never meet them.
            async with (
                asyncio.timeout(DEADLINE_SECONDS),
                httpx.AsyncClient(timeout=None, follow_redirects=False) as client,
                client.stream("POST", self._url, headers=headers, content=body) as reply,
            ):
                status, wait = reply.status_code, min(retry_after(reply.headers), LONGEST_WAIT)
                failure = _Failure(f"it answered {status}", wait, gone=status == httpx.codes.GONE)
                return None if reply.is_success else failure
        except TimeoutError:
            return _Failure(f"no answer in {DEADLINE_SECONDS:g} seconds")
        except Exception as error:
            # The error's own words may quote the URL.
            return _Failure(f"the request failed with {type(error).__name__}")


def _checked_url(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url)
        # httpx percent-escapes characters that cannot be in a host name, instead of refusing them.
        has_host = parsed.host and "%" not in parsed.host
        if parsed.scheme in ("http", "https") and has_host and 0 <= (parsed.port or 0) < 2**16:
            return parsed
    raise InvalidInput(Message(Option("webhook"), " is not a valid http or https URL."), "webhook")


def _signer(secret: str) -> standardwebhooks.Webhook:
    # Decode it here, since the library would skip invalid characters and sign with the rest.
    with suppress(ValueError):
        encoded = secret.strip().removeprefix("whsec_")
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        if 24 <= len(key) <= 64:
            return standardwebhooks.Webhook(key)
    raise InvalidInput(
        "VLEDGER_WEBHOOK_SECRET is malformed. Write whsec_ and 24 to 64 random bytes in base64."
    )
