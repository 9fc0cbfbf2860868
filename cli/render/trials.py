"""Printing trials."""

from verdict_ledger.cli.render.terminal import fields, hint, paragraph, safe, say, say_more, table
from verdict_ledger.projections.judges import sentences
from verdict_ledger.projections.judges.trials import Trial, TrialComparison

FLIPS_SHOWN = 20


def show_trials(trials: list[Trial]) -> None:
    if not trials:
        say(f"{sentences.NO_TRIALS} `vledger judge --trial NAME` runs one.")
    table(
        ["trial", "rubric", "model", "items", "failures", "candidate rubric"],
        (
            (t.trial, t.rubric, t.model, f"{t.items:,}", f"{t.failures:,}", "yes" * t.candidate)
            for t in trials
        ),
        right=(3, 4),
    )


def show_trial(trial: TrialComparison) -> None:
    say(safe(f"Trial {trial.trial} under rubric {trial.rubric}. It decides nothing."))
    fields(sentences.trial_facts(trial))
    say()
    paragraph(sentences.comparison(trial))
    if trial.flips:
        paragraph(sentences.against_people(trial))
        say()
    rows = ((f.item, f.before, f.after, f.people) for f in trial.flips[:FLIPS_SHOWN])
    table(["item", trial.judge or "", "trial", "people"], rows, indent=2)
    say_more(len(trial.flips) - FLIPS_SHOWN)
    sample = ["--round", trial.round] if trial.round else []
    hint("validate", "--rubric", trial.rubric, "--trial", trial.trial, *sample)
