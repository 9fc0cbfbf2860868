"""The terminal output of the `round` commands and `advance`."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.projections.rounds.report import Round, state_of
from verdict_ledger.projections.rounds.sentences import NO_ROUNDS, in_brief, round_facts
from verdict_ledger.services.stages import Advanced, advanced_text


def show_round(found: Round) -> None:
    out.say(out.safe(f"Round {found.round} of rubric {found.rubric}: {state_of(found)}"))
    out.fields(round_facts(found))
    out.field("Items", out.some(found.remaining))
    if found.open and found.done < len(found.remaining):
        out.hint("serve")
    else:
        command = "validate" if found.balance else "agreement"
        out.hint(command, "--rubric", found.rubric, "--round", found.round)


def show_rounds(rounds: list[Round]) -> None:
    if not rounds:
        out.say(NO_ROUNDS)
    out.table(
        ["round", "rubric", "state", "done", "of", "chosen"],
        (
            (r.round, r.rubric, state_of(r), f"{r.done:,}", f"{len(r.remaining):,}", in_brief(r))
            for r in rounds
        ),
        right=(3, 4),
    )


def show_advanced(found: Advanced) -> None:
    out.paragraph(advanced_text(found))
    if found.lost_approval:
        out.indented(out.some(found.lost_approval))
        out.hint("queue", "--rubric", found.rubric)
