"""Many calls at once, handed back as they finish."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

# How long an interrupted run waits for calls that are already being paid for.
GRACE_SECONDS = 5


class Pool(Generic[Job, Result]):
    """Runs jobs in daemon threads. An executor's threads would delay the exit after Ctrl-C."""

    def __init__(self, work: Callable[[Job], Result], size: int) -> None:
        self._work, self._size, self._running = work, size, 0
        self._finished: queue.SimpleQueue[Result | Exception] = queue.SimpleQueue()
        self.error: Exception | None = None

    def run(self, jobs: Iterator[Job], take: Callable[[list[Result]], None]) -> None:
        """Run the jobs, and call `take` on this thread with the results as they finish.

        After an error, the calls in flight are still taken.
        """
        try:
            self._top_up(jobs)
            while self._running:
                results = self._collect()
                # Start the next calls first, so that recording overlaps with waiting.
                try:
                    self._top_up(jobs)
                finally:
                    take(results)
        except BaseException:
            deadline = time.monotonic() + GRACE_SECONDS
            while self._running and (left := deadline - time.monotonic()) > 0:
                take(self._collect(left))
            raise
        if self.error:
            raise self.error

    def _top_up(self, jobs: Iterator[Job]) -> None:
        while not self.error and self._running < self._size and (job := next(jobs, None)):
            threading.Thread(target=self._do, args=(job,), daemon=True).start()
            self._running += 1

    def _do(self, job: Job) -> None:
        try:
            self._finished.put(self._work(job))
        except Exception as error:
            self._finished.put(error)

    def _collect(self, timeout: float | None = None) -> list[Result]:
        results = []
        with suppress(queue.Empty):
            while True:
                outcome = self._finished.get(timeout=timeout)
                self._running, timeout = self._running - 1, 0
                if isinstance(outcome, Exception):
                    self.error = self.error or outcome
                else:
                    results.append(outcome)
        return results
