"""The garbage collector's setting for the command and workers. A library call leaves it alone."""

import gc


def collect_less_often() -> None:
    """Looking for reference cycles took a sixth of an import, though the fold makes none."""
    gc.set_threshold(200_000, 50, 100)
