"""Whether the server can reach its database: for a monitor, and for the server's own log."""

import logging
from asyncio import wrap_future
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime

from anyio import move_on_after
from fastapi import Request, Response
from fastapi.responses import JSONResponse

from verdict_ledger.adapters.web.access import OPEN, GuardedRouter
from verdict_ledger.adapters.web.wording import for_a_page
from verdict_ledger.domain.errors import StoreError
from verdict_ledger.ledger import Ledger

router = GuardedRouter()
# The pool waits 30 seconds for a connection, which is longer than a monitor does.
ANSWER_SECONDS = 3


def log_failure(error: StoreError) -> None:
    """Log a failure of the database, without the request's address, which can hold a token."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    logging.getLogger("verdict_ledger").error("%s %s", now, for_a_page(error.message))


class Health:
    """The health check needs no token, so requests that come together share one query."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._worker = ledger, ThreadPoolExecutor(1)
        self._check: Future[bool] | None = None

    async def is_healthy(self) -> bool:
        if self._check is None or self._check.done():
            self._check = self._worker.submit(self._can_read)
        with move_on_after(ANSWER_SECONDS):
            return await wrap_future(self._check)
        return False

    def _can_read(self) -> bool:
        try:
            self._ledger.position()
        except StoreError as error:
            log_failure(error)
            return False
        return True


@router.get("/healthz", OPEN)
async def healthz(request: Request) -> Response:
    healthy = await request.app.state.health.is_healthy()
    return JSONResponse({"ok": healthy}, 200 if healthy else 503)
