"""A replay as a motion stores it.

Each key is listed here, so that a change to `Replay` does not change what is stored.
"""

from typing import Any

from verdict_ledger.projections.replay.report import Flip, Replay

# How many entries of each long list are stored.
_MOST_KEPT = 200


def as_proposed(replay: Replay) -> dict[str, Any]:
    change = replay.agreement
    return {
        **_fields(replay, "rubric version as_of changes before after"),
        "flips": [_flip(flip) for flip in replay.flips[:_MOST_KEPT]],
        "unchanged": replay.unchanged,
        "needs_rerating": replay.needs_rerating[:_MOST_KEPT],
        "reconciliations": replay.reconciliations,
        "overruled": [
            _fields(one, "item verdict scores_say") for one in replay.overruled[:_MOST_KEPT]
        ],
        "legacy": replay.legacy[:_MOST_KEPT],
        **_fields(replay, "flags_raised flags_closed"),
        "agreement": change
        and {
            "coefficient": change.coefficient,
            "before": _fields(change.before, "value low high reason standard_error"),
            "after": _fields(change.after, "value low high reason standard_error"),
        },
        "gaps": [
            _fields(gap, "id priority_before priority_after reason_before reason_after")
            | _fields(gap, "claims_before claims_after rose_by_losing_claims")
            for gap in replay.gaps
        ],
        "reworded": replay.reworded,
        "trial": replay.trial and _fields(replay.trial, "trial judge items uncovered same_words"),
        "cautions": [_fields(caution, "code text") for caution in replay.cautions],
        "totals": {
            name: len(getattr(replay, name))
            for name in ("flips", "needs_rerating", "overruled", "legacy")
        },
    }


def differ(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether two replays of a motion show other flips or totals."""
    return any(one[key] != other[key] for key in ("flips", "totals", "before", "after"))


def trial_of(proposed: dict[str, Any]) -> str | None:
    return trial["trial"] if (trial := proposed.get("trial")) else None


def _flip(flip: Flip) -> dict[str, Any]:
    return {
        **_fields(flip, "item before after composite_before composite_after"),
        "clauses": [
            _fields(clause, "rater clause value required holds margin text")
            for clause in flip.clauses
        ],
        "reason": flip.reason,
    }


def _fields(view: object, names: str) -> dict[str, Any]:
    return {name: getattr(view, name) for name in names.split()}
