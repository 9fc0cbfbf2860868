"""Blanks: what each kind of free text reads as once it is erased.

A blank keeps whatever a figure needs, and no words. Each function gives a blank back unchanged, so
a value that equals its own blank has been erased.
"""

import re
from typing import Any

from verdict_ledger.domain.research.coverage import ANSWER, ASPECT_STATUSES
from verdict_ledger.domain.senate.motions import MOTIONS

ERASED = "[erased]"
# The reasons that the ledger itself gives for a rubric's first version.
BROUGHT_BY_IMPORT = "Brought by an import"
BUILT_IN = "Built in, and recorded on first use"
# A ruling's text. The groups are the ledger's own words, the case, and the motion's reason.
RULING = re.compile(
    rf"(The Senate ruled (?:{'|'.join(MOTIONS)}) in (case-\d{{1,9}}))(?:\Z|: (.+))", re.DOTALL
)
_NUMBERED = re.compile(re.escape(ERASED) + r" \d{1,9}")


def words(_: object) -> str:
    return ERASED


def reason(text: str) -> str:
    """Keep what the ledger itself wrote: which ruling it was, or how a rubric was adopted."""
    if ruling := RULING.match(text):
        return f"{ruling[1]}: {ERASED}" if ruling[3] else text
    return text if text in (BROUGHT_BY_IMPORT, BUILT_IN) else ERASED


def group(name: str) -> str:
    """For a name by which entries are totalled. `texts.parts_of` numbers these blanks."""
    return name if _NUMBERED.fullmatch(name) else ERASED


def fields(_: object) -> dict[str, Any]:
    return {"details": ERASED}


def plan(steps: list[Any]) -> list[dict[str, Any]]:
    return [{"aspect": ERASED} for _ in steps]


def conversation(_: object) -> list[dict[str, Any]]:
    return [{"role": "user", "content": ERASED}]


def evaluation(details: dict[str, Any]) -> dict[str, Any]:
    """A rating's details keep each aspect's status, in order."""
    section = details.get(ANSWER)
    entries = section.get("aspect_coverage") if isinstance(section, dict) else None
    if not isinstance(entries, list):
        return fields(details)
    statuses = [entry.get("coverage_status") for entry in entries if isinstance(entry, dict)]
    kept = [
        {"aspect": ERASED, "coverage_status": status if status in ASPECT_STATUSES else None}
        for status in statuses
    ]
    return fields(details) | {ANSWER: {"aspect_coverage": kept}}


def message(sent: dict[str, Any]) -> dict[str, str]:
    role = sent.get("role")
    return ({"role": role} if role in ("system", "user", "assistant") else {}) | {"content": ERASED}


def checksums(rows: dict[str, str]) -> dict[str, str]:
    return dict.fromkeys(rows, ERASED)


def pages(_: object) -> list[str]:
    return [ERASED]
