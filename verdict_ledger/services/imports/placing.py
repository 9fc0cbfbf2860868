"""Putting an import's ratings into the round or the trial that it names."""

from dataclasses import replace

from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.items.commands import Command, Rate, RecordFailure, Submit, Tag
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.judges.trials import resumed
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.rounds.table import round_named


def placed(
    now: LedgerView, commands: list[Command], round: str | None, trial: str | None
) -> list[Command]:
    if round is not None:
        for rubric in {command.rubric for command in commands} or [None]:
            round = round_named(now.store, round, rubric).key
        commands = [replace(c, round=round) if isinstance(c, Rate) else c for c in commands]
    return commands if trial is None else _in_trial(now, commands, trial)


def _in_trial(now: LedgerView, commands: list[Command], trial: str) -> list[Command]:
    """A trial decides nothing, so it adds no item and starts no revision."""
    kept: list[Command] = []
    for command in commands:
        if isinstance(command, Rate | RecordFailure):
            kept.append(replace(command, trial=trial))
        elif isinstance(command, Tag):
            kept.append(replace(command, create=False))
        elif not isinstance(command, Submit):
            raise Refused(
                f"{command.origin} is not a judge's scores, and a trial takes nothing else."
            )
    judges = {
        (c.rubric, c.rater, c.model or None) for c in kept if isinstance(c, Rate | RecordFailure)
    }
    if len(judges) > 1:
        names = sorted(
            f"{rater} ({model or 'no model'}, {rubric})" for rubric, rater, model in judges
        )
        raise Refused(f"A trial is of one judge and model, but these are of {listed(names[:5])}.")
    if not judges:
        raise Refused("There are no ratings here to put in a trial.")
    [(rubric, rater, model)] = judges
    if rubric not in now.governance.rubrics:
        raise Refused(f"Rubric {rubric!r} has no items, and a trial adds none. Import them first.")
    definition = now.versions(rubric)[-1].rubric
    resumed(now.trials, TrialOpened(trial=trial, rater=rater, model=model, definition=definition))
    return kept
