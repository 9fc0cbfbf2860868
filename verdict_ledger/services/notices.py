"""`Ledger`'s method that reports alerts, cases and lapses as they happen."""

import logging
import os
import re
import time
from collections.abc import Callable, Generator
from hashlib import sha256
from itertools import groupby
from typing import TypeVar

import orjson
import tenacity

from verdict_ledger.adapters.postgres.database import is_transient
from verdict_ledger.core.service import Service
from verdict_ledger.core.session import Session
from verdict_ledger.domain.errors import bad_option
from verdict_ledger.projections.reports.notices import Notice, notice_of, notices_after

UNNAMED = "default"
TRIES = 5
POLL_SECONDS = 1.0
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,49}")

T = TypeVar("T")


class Watching(Service):
    def watch(
        self, *, webhook: str | None = None, name: str | None = None, once: bool = False
    ) -> Generator[Notice, None, None]:
        """Yield a notice of each alert, case, ruling and lapse that is not yet delivered.

        Notices come in order, and at least once. A notice counts as delivered when you ask for the
        next.

        Args:
            webhook: A URL to post each notice to before it is yielded. The post is signed if
                `VLEDGER_WEBHOOK_SECRET` is set.
            name: The name under which the ledger remembers how far this watcher has got: up to 50
                letters, digits, hyphens and underscores. With no name, each webhook is remembered
                separately.
            once: Stop at the end of the log, and give up on a webhook after five tries. The default
                is to wait for more notices for ever.
        """
        if name is not None and not _NAME.fullmatch(name):
            raise bad_option("name", "takes up to 50 letters, digits, hyphens and underscores.")
        send = _sender(webhook, once)
        if name is None and webhook is not None:
            # Each webhook needs its own place, or it would miss what another had been sent. The URL
            # is a secret, so use its digest. The colon keeps this apart from any name that a user
            # gives.
            webhook_name = f"webhook:{sha256(webhook.encode()).hexdigest()[:16]}"
            return _Watcher(self._session, webhook_name, once).notices(send, starting_from=UNNAMED)
        return _Watcher(self._session, name or UNNAMED, once).notices(send)


def _sender(url: str | None, once: bool) -> Callable[[Notice], None]:
    if url is None:
        return lambda notice: None
    # Other commands should not wait for the HTTP client to load.
    from verdict_ledger.adapters.webhook import Webhook

    webhook, tries = Webhook(url, os.environ.get("VLEDGER_WEBHOOK_SECRET")), TRIES if once else None
    return lambda notice: webhook.deliver(notice.id, orjson.dumps(notice).decode(), tries)


class _Watcher:
    """Delivers notices. Its *place* is the position up to which all of them are delivered."""

    def __init__(self, session: Session, name: str, once: bool) -> None:
        self._session, self._name, self._once = session, name, once

    def notices(
        self, send: Callable[[Notice], None], starting_from: str | None = None
    ) -> Generator[Notice, None, None]:
        """A watcher that has no place yet takes that of the watcher named `starting_from`."""
        # The first reads are not retried: a database that cannot be reached at the start is more
        # likely misnamed than down.
        if starting_from:
            with self._session.reading() as now:
                start = (
                    0
                    if now.log.watcher_position(self._name)
                    else now.log.watcher_position(starting_from)
                )
            if start:
                self._save_place(start)
        place, head, due = self._read_due()
        while True:
            if due:
                # A role that may not store its place fails here, before anything is sent.
                self._save_place(due[0].position - 1)
            for place, together in groupby(due, lambda notice: notice.position):
                for notice in together:
                    send(notice)
                    yield notice
                self._save_place(place)
            if head > place:
                self._save_place(head)
            if self._once:
                return
            # Poll, and do not LISTEN. A listener that is stuck on its webhook would fill the queue
            # that writers need.
            time.sleep(POLL_SECONDS)
            place, head, due = self._with_retries(self._read_due)

    def _read_due(self) -> tuple[int, int, list[Notice]]:
        """The place, the log's end and the notices between them, all from one snapshot."""
        with self._session.reading() as now:
            place = now.log.watcher_position(self._name)
            if place >= now.position:
                return place, now.position, []
            drafts = notices_after(
                now.store,
                now.senate,
                now.governance,
                now.certificates,
                place,
                lambda at: now.at(at).store,
            )
            roots = now.log.roots({(0, draft.position) for draft in drafts})
            times = {
                r.position: r.recorded_at for r in now.log.at([draft.position for draft in drafts])
            }
            due = [
                notice_of(draft, roots[0, draft.position], times[draft.position])
                for draft in drafts
            ]
            return place, now.position, due

    def _save_place(self, position: int) -> None:
        self._with_retries(lambda: self._session.database.save_position(self._name, position))

    def _with_retries(self, step: Callable[[], T]) -> T:
        if self._once:
            return step()
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(is_transient),
            wait=tenacity.wait_exponential(POLL_SECONDS, max=30),
            before_sleep=lambda _: logging.getLogger("verdict_ledger").warning(
                "The database is not answering. Trying again."
            ),
        )(step)
