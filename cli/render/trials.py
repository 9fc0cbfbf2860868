"""Trials."""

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


def show_trial(found: TrialComparison) -> None:
    say(safe(f"Trial {found.trial} under rubric {found.rubric}. It decides nothing."))
    fields(sentences.trial_facts(found))
    say()
    paragraph(sentences.comparison(found))
    if found.flips:
        paragraph(sentences.against_people(found))
        say()
    rows = ((f.item, f.before, f.after, f.people) for f in found.flips[:FLIPS_SHOWN])
    table(["item", found.judge or "", "trial", "people"], rows, indent=2)
    say_more(len(found.flips) - FLIPS_SHOWN)
    sample = ["--round", found.round] if found.round else []
    hint("validate", "--rubric", found.rubric, "--trial", found.trial, *sample)
