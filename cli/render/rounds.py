"""Rounds."""

from verdict_ledger.cli.render.terminal import (
    field,
    fields,
    hint,
    paragraph,
    safe,
    say,
    some,
    table,
)
from verdict_ledger.projections.rounds.report import Round, how_chosen, state_of
from verdict_ledger.projections.rounds.sentences import NO_ROUNDS, round_facts
from verdict_ledger.services.stages import Advanced, advanced_text


def show_round(found: Round) -> None:
    say(safe(f"Round {found.round} of rubric {found.rubric}: {state_of(found)}"))
    fields(round_facts(found))
    field("Items", some(found.items))
    if found.open and found.done < len(found.items):
        hint("serve")
    else:
        hint(
            "validate" if found.balance else "agreement",
            "--rubric",
            found.rubric,
            "--round",
            found.round,
        )


def show_rounds(rounds: list[Round]) -> None:
    if not rounds:
        say(NO_ROUNDS)
    table(
        ["round", "rubric", "state", "done", "of", "chosen"],
        (
            (r.round, r.rubric, state_of(r), f"{r.done:,}", f"{len(r.items):,}", how_chosen(r))
            for r in rounds
        ),
        right=(3, 4),
    )


def show_advanced(found: Advanced) -> None:
    paragraph(advanced_text(found))
    if found.lost_approval:
        paragraph(some(found.lost_approval), "  ")
        hint("queue", "--rubric", found.rubric)
