"""The garbage collector's setting for the command and workers. A library call leaves it alone."""

import gc


def collect_less_often() -> None:
    """The fold makes no reference cycles, yet looking for them took a sixth of an import."""
    gc.set_threshold(200_000, 50, 100)
