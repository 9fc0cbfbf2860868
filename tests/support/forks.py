"""Real processes that start at once, because they are forked from one that has loaded everything.

A new interpreter spends one to three seconds on imports. Tests of starting up use `installed`.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
import time
from contextlib import contextmanager

from verdict_ledger.cli.main import main

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.support.preloaded"])


class Fork(_forks.Process):
    """`forked` gives it a `stdin` to write to, and a `stdout` and a `stderr` to read."""

    def wait(self):
        self.join()
        return self.exitcode


@contextmanager
def forked(function, *arguments, env):
    """A process that calls a module's function. It gets SIGTERM if it outlasts the block."""
    its_input, to_it = _forks.Pipe(duplex=False)
    from_it, its_output = _forks.Pipe(duplex=False)
    # A file, because a pipe that nobody reads would fill up and stop the process.
    with from_it, to_it, tempfile.NamedTemporaryFile("r") as errors:
        with its_input, its_output:
            streams = (its_input, its_output, errors.name)
            process = Fork(target=_run, args=(function, arguments, os.environ | env, *streams))
            process.start()
        process.stdin = os.fdopen(to_it.fileno(), "w", buffering=1, closefd=False)
        process.stdout = os.fdopen(from_it.fileno(), closefd=False)
        process.stderr = errors
        try:
            yield process
        finally:
            process.terminate()
            process.join()
            # pytest shows this if the test fails.
            sys.stderr.write(errors.read())


def _run(function, arguments, env, its_input, its_output, errors):
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    # Tests that are started in the background would pass on that Ctrl-C is ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdin = os.fdopen(its_input.fileno(), closefd=False)
    sys.stdout = os.fdopen(its_output.fileno(), "w", closefd=False)
    os.dup2(os.open(errors, os.O_WRONLY), sys.stderr.fileno())
    function(*arguments)


def run_command(*words):
    """What the installed `vledger` does."""
    sys.argv[1:] = map(str, words)
    main()
