"""`Ledger`'s method that tells of alerts, cases and lapses as they come."""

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

from verdict_ledger.adapters.postgres.database import may_pass
from verdict_ledger.core.service import Service
from verdict_ledger.core.session import Session
from verdict_ledger.domain.errors import bad_option
from verdict_ledger.projections.reports.notices import Notice, happenings, notice_of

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
            # With a shared place, each destination would miss what another had been sent. The
            # URL is a secret, and no name that a user gives has a colon.
            own = f"webhook:{sha256(webhook.encode()).hexdigest()[:16]}"
            return _Watcher(self._session, own, once).notices(send, starting_from=UNNAMED)
        return _Watcher(self._session, name or UNNAMED, once).notices(send)


def _sender(url: str | None, once: bool) -> Callable[[Notice], None]:
    if url is None:
        return lambda notice: None
    # Other commands should not wait for the HTTP client to load.
    from verdict_ledger.adapters.webhook import Webhook

    webhook, tries = Webhook(url, os.environ.get("VLEDGER_WEBHOOK_SECRET")), TRIES if once else None
    return lambda notice: webhook.deliver(notice.id, orjson.dumps(notice).decode(), tries)


class _Watcher:
    def __init__(self, session: Session, name: str, once: bool) -> None:
        self._session, self._name, self._once = session, name, once

    def notices(
        self, send: Callable[[Notice], None], starting_from: str | None = None
    ) -> Generator[Notice, None, None]:
        """A watcher that has no place yet takes that of the watcher named `starting_from`."""
        # A database that cannot be reached at the start is more likely misnamed than down.
        if starting_from:
            with self._session.reading() as now:
                start = 0 if now.log.place_of(self._name) else now.log.place_of(starting_from)
            if start:
                self._keep(start)
        place, head, due = self._look()
        while True:
            if due:
                # A role that may not store its place fails here, before anything is sent.
                self._keep(due[0].position - 1)
            for place, together in groupby(due, lambda notice: notice.position):
                for notice in together:
                    send(notice)
                    yield notice
                self._keep(place)
            if head > place:
                self._keep(head)
            if self._once:
                return
            # Not LISTEN: a listener stuck on its webhook would fill a queue that writers need.
            time.sleep(POLL_SECONDS)
            place, head, due = self._patiently(self._look)

    def _look(self) -> tuple[int, int, list[Notice]]:
        """The place, the log's end and the notices between them, all from one snapshot."""
        with self._session.reading() as now:
            place = now.log.place_of(self._name)
            if place >= now.position:
                return place, now.position, []
            found = happenings(
                now.store,
                now.senate,
                now.governance,
                now.certificates,
                place,
                lambda at: now.at(at).store,
            )
            roots = now.log.roots({(0, one.position) for one in found})
            times = {r.position: r.recorded_at for r in now.log.at([one.position for one in found])}
            due = [notice_of(one, roots[0, one.position], times[one.position]) for one in found]
            return place, now.position, due

    def _keep(self, position: int) -> None:
        self._patiently(lambda: self._session.database.keep_place(self._name, position))

    def _patiently(self, step: Callable[[], T]) -> T:
        if self._once:
            return step()
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(may_pass),
            wait=tenacity.wait_exponential(POLL_SECONDS, max=30),
            before_sleep=lambda _: logging.getLogger("verdict_ledger").warning(
                "The database is not answering. Trying again."
            ),
        )(step)
