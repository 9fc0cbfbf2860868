"""Putting an import's ratings into the round or the trial that it names."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.items.commands import Command, Rate, RecordFailure, Submit, Tag
from verdict_ledger.domain.items.state import stream_of
from verdict_ledger.domain.judges.events import TrialOpened
from verdict_ledger.domain.judges.trials import resumed
from verdict_ledger.domain.retests.state import Retest, find_retest
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.rounds.table import round_named


def in_round_or_trial(
    now: LedgerView, spool: Spool, round: str | None, trial: str | None, notes: list[str]
) -> Iterable[Command]:
    """The commands, marked with the round, trial or retest. Any notes are added to `notes`."""
    commands: Iterable[Command] = spool
    if round is not None:
        for rubric in spool.rubrics or [None]:
            round = round_named(now.store, round, rubric).key
        commands = (_in_round(command, round) for command in spool)
    if trial is not None and (retest := find_retest(now.retests, trial)):
        return _in_retest(commands, retest, notes)
    return commands if trial is None else _in_trial(now, commands, trial)


def _in_round(command: Command, round: str) -> Command:
    if isinstance(command, Tag):
        # An unknown item is in no round. Its rating is refused, and its tags must not add it.
        return replace(command, create=False)
    return replace(command, round=round) if isinstance(command, Rate) else command


def _in_retest(commands: Iterable[Command], retest: Retest, notes: list[str]) -> Iterator[Command]:
    """A file may hold more than the retest drew. Those rows are left out, and so are any tags."""
    taken, left_out = 0, set()
    for command in commands:
        if isinstance(command, Submit | Tag):
            continue
        if not isinstance(command, Rate | RecordFailure):
            raise Refused(f"{command.origin} is not a rating, and a retest takes nothing else.")
        if (stream := stream_of(command.rubric, command.item)) in retest.drawn:
            taken += 1
            yield replace(command, trial=retest.name)
        else:
            left_out.add(stream)
    if not taken:
        raise Refused(
            f"None of these ratings is of an item that the retest {retest.name!r} drew, under "
            f"rubric {retest.event.rubric}."
        )
    if left_out:
        notes.append(f"Left out {counted(len(left_out), 'item')} that the retest did not draw.")


def _in_trial(now: LedgerView, commands: Iterable[Command], trial: str) -> Iterator[Command]:
    """A trial decides nothing, so it adds no item and starts no revision."""
    judges = set()
    for command in commands:
        if isinstance(command, Rate | RecordFailure):
            judges.add((command.rubric, command.rater, command.model or None, command.prompt_id))
            yield replace(command, trial=trial)
        elif isinstance(command, Tag):
            yield replace(command, create=False)
        elif not isinstance(command, Submit):
            raise Refused(
                f"{command.origin} is not a judge's scores, and a trial takes nothing else."
            )
    if len(judges) > 1:
        names = sorted(
            f"{rater} ({', '.join(filter(None, [model or 'no model', prompt_id, rubric]))})"
            for rubric, rater, model, prompt_id in judges
        )
        what_differs = "judge and model" if len({each[:3] for each in judges}) > 1 else "prompt_id"
        raise Refused(f"A trial is of one {what_differs}, but these are of {listed(names[:5])}.")
    if not judges:
        raise Refused("There are no ratings here to put in a trial.")
    [(rubric, rater, model, prompt_id)] = judges
    if rubric not in now.governance.rubrics:
        raise Refused(f"Rubric {rubric!r} has no items, and a trial adds none. Import them first.")
    definition = now.versions(rubric)[-1].rubric
    wanted = TrialOpened(
        trial=trial, rater=rater, model=model, prompt_id=prompt_id, definition=definition
    )
    # This raises if a trial of that name exists with another judge, model, prompt or rubric.
    resumed(now.trials, wanted)
