"""How much may be under way at once, so that one user or one stuck writer cannot stop the rest."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from anyio.to_thread import current_default_thread_limiter
from fastapi import HTTPException, Request

LONG_JOBS_PER_USER = 2
# Each holds one of the pool's 16 connections.
LONG_JOBS = 6
WRITES = 100
# Waiting writes each keep a thread, and these are left over for everything else.
OTHER_THREADS = 40
RETRY_SECONDS = 5

# These fold many items, or draw charts.
_LONG = {
    *(f"GET {path}" for path in ("overview", "case", "senate/dossier", "coverage-summary")),
    *(f"GET {path}" for path in ("case/flips", "senate/flips")),
    *(f"POST {path}" for path in ("replay", "adopt", "senate/propose")),
    *(f"GET judges/{path}" for path in ("validation", "rates", "trial")),
    *(f"GET publish/{path}" for path in ("report", "methods", "draft", "flow", "export", "backup")),
}
# Any other answer at an earlier position folds the log up to there.
_QUICK_IN_THE_PAST = {"card", "why", "receipt", "coverage", "log", "rubrics"}


def is_long(request: Request) -> bool:
    path = request.url.path.removeprefix("/api/v1").strip("/")
    past = bool(request.query_params.get("as_of")) and path not in _QUICK_IN_THE_PAST
    replayed = path == "replay" and bool(request.query_params.get("draft"))
    return past or replayed or f"{request.method} {path}" in _LONG


class Capacity:
    """Used only on the event loop, so it needs no lock."""

    def __init__(self) -> None:
        self._long: Counter[str] = Counter()
        self._writes = 0

    @contextmanager
    def admitting(self, request: Request, user: str) -> Iterator[None]:
        current_default_thread_limiter().total_tokens = WRITES + OTHER_THREADS
        long, write = is_long(request), request.method == "POST"
        if long and self._long[user] >= LONG_JOBS_PER_USER:
            raise _later(429, f"You already have {LONG_JOBS_PER_USER} long requests under way.")
        if long and self._long.total() >= LONG_JOBS:
            raise _later(429, f"The server has {LONG_JOBS} long requests under way.")
        if write and self._writes >= WRITES:
            raise _later(503, f"{WRITES} other writes are waiting, so this one was not recorded.")
        self._long[user] += long
        self._writes += write
        try:
            yield
        finally:
            self._long[user] -= long
            self._writes -= write


def _later(status: int, cause: str) -> HTTPException:
    advice = f"{cause} Try again in a few seconds."
    return HTTPException(status, advice, {"Retry-After": str(RETRY_SECONDS)})
