"""A setting for jobs that make millions of small objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def fewer_collections() -> Iterator[None]:
    """The fold makes no reference cycles, yet looking for them took a sixth of an import."""
    usual = gc.get_threshold()
    raised = 0 < usual[0] < 200_000
    if raised:
        gc.set_threshold(200_000, 50, 100)
    try:
        yield
    finally:
        if raised:
            gc.set_threshold(*usual)
