"""Sharing a job among processes, with its results in order.

`multiprocessing` would either fork, which is unsafe beside threads and open connections, or run
the caller's script again. So a worker is a new interpreter that imports only what its job needs.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, suppress
from itertools import cycle
from pathlib import Path
from typing import Any, TypeVar

from verdict_ledger.adapters.gc_tuning import collect_less_often
from verdict_ledger.domain.errors import InvalidInput, quoted

Task = TypeVar("Task")
Result = TypeVar("Result")

# With more workers, the fold's second stage, which runs in order, cannot keep up.
MOST_WORKERS = 3
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_WORKER_LOST = (OSError, EOFError, pickle.UnpicklingError)


def workers_wanted() -> int:
    """One for each core, but none on a single core. VLEDGER_WORKERS overrides that."""
    if given := os.environ.get("VLEDGER_WORKERS", "").strip():
        if given not in map(str, range(33)):
            raise InvalidInput(f"VLEDGER_WORKERS cannot be {quoted(given)}. Give 0 to 32.")
        return int(given)
    allowed = getattr(os, "sched_getaffinity", None)
    cores = len(allowed(0)) if allowed else os.cpu_count() or 1
    return min(cores, MOST_WORKERS) if cores > 1 else 0


def share(
    job: Callable[[Task], Result],
    tasks: Iterable[Task],
    workers: int,
    *,
    helping: bool = False,
    queued: int = 1,
) -> Generator[Result, None, None]:
    """`map(job, tasks)`, where each worker has its own copy of the job and takes tasks in turn.

    A task that a worker fails at is done here, so any error is raised just as with no workers.
    With `helping`, for a caller who has little else to do, this process takes a turn too.
    `queued` is how many tasks a worker may hold. Give more than one only if tasks and results are
    tiny: otherwise each side could block on a full pipe, waiting for the other to read.
    """
    interpreter = Path(sys.executable or "").name.lower()
    # In a frozen program, or one that embeds Python, this would start that program again.
    if not workers or getattr(sys, "frozen", False) or "python" not in interpreter:
        yield from map(job, tasks)
        return
    with ExitStack() as stack:
        pool = [stack.enter_context(_Worker()).start(job) for _ in range(workers)]
        pool += [_Worker()] * helping
        under_way: deque[tuple[_Worker, Task]] = deque()
        for worker, task in zip(cycle(pool), tasks):
            is_full = len(under_way) == len(pool) * queued
            done = [_result(job, *under_way.popleft())] if is_full else []
            worker.send(task)
            under_way.append((worker, task))
            yield from done
        while under_way:
            yield _result(job, *under_way.popleft())


def _result(job: Callable[[Task], Result], worker: "_Worker", task: Task) -> Result:
    results = worker.receive()
    return results[0] if results else job(task)


class _Worker:
    """A worker process. If it was never started, or has stopped, it gives no results."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, job: object) -> "_Worker":
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # Ctrl-C must reach only the caller, who then stops the worker. If the caller dies,
                # the worker ends with its input.
                start_new_session=True,
            )
        self.send(job)
        return self

    def send(self, message: object) -> None:
        if self._process and (pipe := self._process.stdin):
            try:
                pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
                pipe.flush()
            except _WORKER_LOST:
                self._give_up()

    def receive(self) -> list[Any]:
        """A list of the worker's next result, which is empty if the worker has stopped."""
        if self._process and (pipe := self._process.stdout):
            try:
                return [pickle.load(pipe)]
            except _WORKER_LOST:
                self._give_up()
        return []

    def _give_up(self) -> None:
        logging.getLogger("verdict_ledger").info("A worker stopped, so its share is done here.")
        self.__exit__()

    def __enter__(self) -> "_Worker":
        return self

    def __exit__(self, *exception: object) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:
                pass
            process.wait()


def serve() -> None:
    """A worker's main loop. It ends, with an EOFError, when its input is closed."""
    tasks, results = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    collect_less_often()
    job = pickle.load(tasks)
    while True:
        results.write(pickle.dumps(job(pickle.load(tasks)), pickle.HIGHEST_PROTOCOL))
        results.flush()
