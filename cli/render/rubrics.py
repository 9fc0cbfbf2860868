"""Rubrics and their adoption."""

import re
import sys
from contextlib import redirect_stdout

import click

from verdict_ledger.adapters.files.tables.drafting import Draft
from verdict_ledger.cli.render.terminal import field, hint, listing, paragraph, say, short
from verdict_ledger.cli.wording import arguments
from verdict_ledger.services.rubrics.methods import Adoption, RubricVersion


def show_rubrics(rubrics: list[RubricVersion]) -> None:
    listing(
        {
            "rubric": r.name,
            ">version": r.version,
            "adopted": f"by {r.by} at position {r.position}" if r.by else "built in, unused",
            "dimensions": short(", ".join(r.definition.dimensions)),
        }
        for r in rubrics
    )
    hint("rubric", "show", rubrics[0].name)


def show_rubric_file(rubric: RubricVersion | Draft) -> None:
    # Escape invisible characters as TOML does: harmless on a terminal, and the same when read back.
    hidden = "[\x80-\x9f\u2028-\u202e\u2066-\u2069]"
    text = re.sub(hidden, lambda found: f"\\u{ord(found.group()):04x}", rubric.toml)
    click.echo(text.encode(), nl=False)


def show_draft(draft: Draft, file: str | None, output: str | None) -> None:
    show_rubric_file(draft)
    # Standard output may be redirected into the rubric's file, so the advice goes elsewhere.
    with redirect_stdout(sys.stderr):
        if draft.doubt:
            paragraph(f"{draft.doubt} This draft takes the file for {draft.layout}.")
        elif file:
            paragraph(
                f"The file was taken for {draft.layout}. If it is not, see --column and --wide."
            )
        if draft.ignored_columns:
            paragraph(f"Not taken for scores: {', '.join(draft.ignored_columns)}.")
        saved = output or f"{draft.definition.name}.toml"
        for way, options in draft.readings.items():
            hint("rubric", "init", file or "FILE", *arguments(options), lead=f"If they are {way}")
        if not output:
            say(f"\nSave this as {saved}, with -o.")
        if file:
            hint("import", file, "--rubric", saved, *arguments(draft.options))
        else:
            hint("rubric", "adopt", saved, "--reason", "WHY")


def show_adoption(adoption: Adoption) -> None:
    if not adoption.recorded:
        say(f"Nothing was recorded: this is version {adoption.version} of {adoption.rubric}.")
        return
    say(f"Adopted version {adoption.version} of rubric {adoption.rubric}.")
    for caution in adoption.cautions:
        field("Caution", caution.text)
    if adoption.version == 1:
        hint("import", "FILE", "--rubric", adoption.rubric)
    else:
        say(f"Items that changed status: {adoption.flipped:,}.")
        if adoption.held:
            say(f"Items that keep their old version until they get new scores: {adoption.held:,}.")
        if adoption.flipped or adoption.held:
            hint("queue", "--rubric", adoption.rubric)
