"""Answers laid out for people.

Each module here is loaded when a command first names it, as in `render.cards.show_card`. They
import the rest of the product, which `vledger --help` should not wait for.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verdict_ledger.cli.render import (  # noqa: F401
        agreement,
        cards,
        coverage,
        documents,
        drift,
        duplicates,
        erasure,
        gaps,
        imports,
        integrity,
        judging,
        lists,
        releases,
        replay,
        retests,
        rounds,
        rubrics,
        senate,
        trials,
        users,
        validation,
        why,
        withdrawals,
        work,
    )
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
