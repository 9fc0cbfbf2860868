"""Real processes that start at once, because they are forked from one that has loaded everything.

A new interpreter spends one to three seconds on imports. Tests of starting up use `installed`.
"""

import multiprocessing
import os
import sys
from contextlib import contextmanager

from verdict_ledger.cli.main import main

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.support.preloaded"])


@contextmanager
def forked(function, *arguments, env):
    """A process that calls a module's function, and the pipes to its input and from its output.

    If it is still running at the end of the block, it gets SIGTERM.
    """
    its_input, to_it = _forks.Pipe(duplex=False)
    from_it, its_output = _forks.Pipe(duplex=False)
    with its_input, its_output:
        task = (function, arguments, dict(os.environ | env), its_input, its_output)
        process = _forks.Process(target=_run, args=task)
        process.start()
    with from_it, to_it:
        process.stdin = os.fdopen(to_it.fileno(), "w", buffering=1, closefd=False)
        process.stdout = os.fdopen(from_it.fileno(), closefd=False)
        try:
            yield process
        finally:
            process.terminate()
            process.join()


def _run(function, arguments, env, its_input, its_output):
    os.environ.clear()
    os.environ.update(env)
    sys.stdin = os.fdopen(its_input.fileno(), closefd=False)
    sys.stdout = os.fdopen(its_output.fileno(), "w", closefd=False)
    function(*arguments)


def run_command(*words):
    """What the installed `vledger` does."""
    sys.argv[1:] = words
    main()
