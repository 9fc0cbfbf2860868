"""Rubrics that follow one another, as full text follows screening."""

from verdict_ledger.domain.errors import InvalidInput, suggestion
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.state import AdoptedRubrics


def check_stage(rubric: Rubric, adopted: AdoptedRubrics) -> None:
    if (before := rubric.follows) is None:
        return
    if before not in adopted.rubrics:
        raise InvalidInput(
            f"follows: there is no rubric {before!r} in use.{suggestion(before, adopted.rubrics)} "
            "Adopt the earlier stage first.",
            "follows",
        )
    if rubric.name in (earlier := [before, *stages_before(before, adopted)]):
        circle = " follows ".join([rubric.name, *earlier[: earlier.index(rubric.name) + 1]])
        raise InvalidInput(f"follows: the stages would form a circle, as {circle}.", "follows")


def stages_before(name: str, adopted: AdoptedRubrics) -> list[str]:
    """The names of the earlier stages, the nearest first."""
    found: list[str] = []
    while (before := adopted.rubrics[name][-1].rubric.follows) and before not in found:
        found.append(name := before)
    return found


def in_order(adopted: AdoptedRubrics, like: str | None = None) -> list[str]:
    """The rubrics' names, each after the stage that it follows.

    With `like`, only the stages of the same review as that rubric.
    """
    paths = {name: [*reversed(stages_before(name, adopted)), name] for name in adopted.rubrics}
    chosen = [
        name for name in paths if like is None or paths[name][0] == paths.get(like, [like])[0]
    ]
    return sorted(chosen, key=paths.__getitem__)
