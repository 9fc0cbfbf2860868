"""Limits on requests under way, so that one user or one stuck writer cannot stop the rest."""

from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from anyio import Semaphore, fail_after
from anyio.to_thread import current_default_thread_limiter
from fastapi import HTTPException

LONG_JOBS_PER_USER = 2
# Each long request holds one of the pool's 16 connections.
LONG_JOBS = 6
# A long request waits this long for its turn, so that opening several tabs is no error.
WAIT_SECONDS = 20
WRITES = 100
# Each waiting write keeps a thread. This many more threads serve all other requests.
OTHER_THREADS = 40
RETRY_SECONDS = 5


class Capacity:
    """Admits requests on the event loop, where a waiting one holds no thread or connection."""

    def __init__(self) -> None:
        self._user_turns: dict[str, Semaphore] = defaultdict(lambda: Semaphore(LONG_JOBS_PER_USER))
        self._server_turns = Semaphore(LONG_JOBS)
        self._writes = 0

    @asynccontextmanager
    async def admitting(self, user: str, *, long: bool, write: bool) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = WRITES + OTHER_THREADS
        async with AsyncExitStack() as stack:
            if long:
                await self._wait_for_a_turn(user, stack)
            if write and self._writes >= WRITES:
                cause = f"{WRITES} other writes are waiting, so this one was not recorded."
                raise _try_later(503, cause)
            self._writes += write
            try:
                yield
            finally:
                self._writes -= write

    async def _wait_for_a_turn(self, user: str, stack: AsyncExitStack) -> None:
        """Wait among the user's own requests first, so that their backlog delays nobody else."""
        cause = f"You already have {LONG_JOBS_PER_USER} long requests under way."
        try:
            with fail_after(WAIT_SECONDS):
                await stack.enter_async_context(self._user_turns[user])
                cause = f"The server has {LONG_JOBS} long requests under way."
                await stack.enter_async_context(self._server_turns)
        except TimeoutError:
            raise _try_later(429, cause) from None


def _try_later(status: int, cause: str) -> HTTPException:
    advice = f"{cause} Try again in a few seconds."
    return HTTPException(status, advice, {"Retry-After": str(RETRY_SECONDS)})
