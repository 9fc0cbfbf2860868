"""How much may be under way at once, so that one user or one stuck writer cannot stop the rest."""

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
# Waiting writes each keep a thread, and these are left over for everything else.
OTHER_THREADS = 40
RETRY_SECONDS = 5


class Capacity:
    """Used only on the event loop, where a request that waits holds no thread or connection."""

    def __init__(self) -> None:
        self._turns_of: dict[str, Semaphore] = defaultdict(lambda: Semaphore(LONG_JOBS_PER_USER))
        self._turns = Semaphore(LONG_JOBS)
        self._writes = 0

    @asynccontextmanager
    async def admitting(self, user: str, *, long: bool, write: bool) -> AsyncIterator[None]:
        current_default_thread_limiter().total_tokens = WRITES + OTHER_THREADS
        async with AsyncExitStack() as held:
            if long:
                await self._wait_for_a_turn(user, held)
            if write and self._writes >= WRITES:
                cause = f"{WRITES} other writes are waiting, so this one was not recorded."
                raise _later(503, cause)
            self._writes += write
            try:
                yield
            finally:
                self._writes -= write

    async def _wait_for_a_turn(self, user: str, held: AsyncExitStack) -> None:
        """Wait among the user's own requests first, so that their backlog delays nobody else."""
        cause = f"You already have {LONG_JOBS_PER_USER} long requests under way."
        try:
            with fail_after(WAIT_SECONDS):
                await held.enter_async_context(self._turns_of[user])
                cause = f"The server has {LONG_JOBS} long requests under way."
                await held.enter_async_context(self._turns)
        except TimeoutError:
            raise _later(429, cause) from None


def _later(status: int, cause: str) -> HTTPException:
    advice = f"{cause} Try again in a few seconds."
    return HTTPException(status, advice, {"Retry-After": str(RETRY_SECONDS)})
