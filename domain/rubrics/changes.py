"""What differs between two versions of a rubric, in words."""

from typing import Any

from verdict_ledger.domain.rubrics.model import Rubric


def describe_changes(old: Rubric, new: Rubric) -> list[str]:
    changes = [f"dimension {n} is added" for n in new.dimensions if n not in old.dimensions]
    changes += [f"dimension {n} is removed" for n in old.dimensions if n not in new.dimensions]
    for name in [name for name in new.dimensions if name in old.dimensions]:
        changes += _differences(f"{name}.", dict(old.dimensions[name]), dict(new.dimensions[name]))
    changes += _differences("approve.", old.approve, new.approve)
    changes += _differences("policy.", dict(old.policy), dict(new.policy))
    rest = ("description", "reply", "follows", "reads")
    return changes + _differences("", *({key: getattr(r, key) for key in rest} for r in (old, new)))


def _differences(prefix: str, old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [
        f"{prefix}{key} is reworded"
        if key in ("description", "levels") and not prefix.startswith("approve")
        else f"{prefix}{key} goes from {_shown(old.get(key))} to {_shown(new.get(key))}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]


def _shown(value: object) -> str:
    if value and isinstance(value, list):
        return f"({', '.join(map(str, value))})"
    return "none" if value in (None, [], {}) else str(value)


def reworded(old: Rubric, new: Rubric) -> bool:
    """Whether a rater would read other words under one version than under the other."""
    return (old.description, old.reads) != (new.description, new.reads) or any(
        (spec.description, spec.levels) != (other.description, other.levels)
        for name, spec in old.dimensions.items()
        if (other := new.dimensions.get(name))
    )
