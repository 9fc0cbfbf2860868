"""Keeping text that was erased in one stage of a review out of an import into another."""

from verdict_ledger.core.unit_of_work import UnitOfWork
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.erasure.events import ERASURES_STREAM
from verdict_ledger.domain.erasure.returning import without_erased_elsewhere
from verdict_ledger.domain.errors import LedgerError
from verdict_ledger.domain.items.commands import Command
from verdict_ledger.domain.items.results import CommandResult
from verdict_ledger.domain.items.state import Item, stream_of
from verdict_ledger.domain.rubrics.stages import in_order


def execute_without_erased(
    work: UnitOfWork, chunk: list[Command]
) -> list[CommandResult | LedgerError]:
    if not (stages := _stages_of_erased(work.view, chunk)):
        return work.execute(chunk)
    cleaned = [without_erased_elsewhere(stages.get((c.rubric, c.item), []), c) for c in chunk]
    results = iter(work.execute([command for command in cleaned if command]))
    outcomes = [next(results) if command else CommandResult(recorded=False) for command in cleaned]
    for given, command, outcome in zip(chunk, cleaned, outcomes, strict=True):
        if command is not given and isinstance(outcome, CommandResult):
            outcome.ignored_text = True
    return outcomes


def _stages_of_erased(now: LedgerView, chunk: list[Command]) -> dict[tuple[str, str], list[Item]]:
    """For each rubric and id that has erased text in another stage, the item in every stage."""
    found: dict[tuple[str, str], list[Item]] = {}
    for rubric in {command.rubric for command in chunk}:
        stages = in_order(now.governance, rubric)
        if len(stages) < 2 or not now.log.length(ERASURES_STREAM):
            continue
        ids = {command.item for command in chunk if command.rubric == rubric}
        others = [stream_of(stage, id) for stage in stages if stage != rubric for id in ids]
        erased = {r.originator_id.split("/", 2)[2] for r in now.log.streams(others) if r.erased}
        for item in now.items(
            [stream_of(stage, id) for id in erased for stage in stages], withdrawn=True
        ):
            found.setdefault((rubric, item.id), []).append(item)
    return found
