"""What each kind of free text reads as once it is gone: all that a figure needs, and no words.

Each function gives a blank back unchanged, and a value that is its own blank is not a text.
"""

import re
from typing import Any

from verdict_ledger.domain.research.coverage import ANSWER, ASPECT_STATUSES
from verdict_ledger.domain.senate.motions import MOTIONS

ERASED = "[erased]"
BROUGHT, BUILT_IN = "Brought by an import", "Built in, and recorded on first use"
RULING = re.compile(
    rf"(The Senate ruled (?:{'|'.join(MOTIONS)}) in (case-\d{{1,9}}))(?:\Z|: (.+))", re.DOTALL
)
_NUMBERED = re.compile(re.escape(ERASED) + r" \d{1,9}")


def words(_: object) -> str:
    return ERASED


def reason(text: str) -> str:
    """What the ledger itself wrote stays: which ruling it was, or how a rubric came."""
    if ruling := RULING.match(text):
        return f"{ruling[1]}: {ERASED}" if ruling[3] else text
    return text if text in (BROUGHT, BUILT_IN) else ERASED


def group(name: str) -> str:
    """A name by which entries are totalled. `texts.parts_of` numbers these, to keep them apart."""
    return name if _NUMBERED.fullmatch(name) else ERASED


def fields(_: object) -> dict[str, Any]:
    return {"details": ERASED}


def plan(steps: list[Any]) -> list[dict[str, Any]]:
    return [{"aspect": ERASED} for _ in steps]


def conversation(_: object) -> list[dict[str, Any]]:
    return [{"role": "user", "content": ERASED}]


def evaluation(details: dict[str, Any]) -> dict[str, Any]:
    """A rating's details keep each aspect's status, by its place."""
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
