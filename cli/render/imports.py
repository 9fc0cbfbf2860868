"""An import's report."""

from verdict_ledger.cli.render.terminal import heading, hint, paragraph, safe, say, table
from verdict_ledger.domain.text import counted
from verdict_ledger.services.imports.report import ImportReport, describe_problems

IDS_SHOWN = 20


def show_import(report: ImportReport) -> None:
    for file in report.files:
        say(safe(f"{file.file}: {file.format}"))
        if file.records:
            new, repeats = (
                counted(file.new_items, "new item"),
                counted(file.duplicates, "duplicate"),
            )
            say(f"  {counted(file.records, 'record')}: {new} and {repeats}.")
        if file.ignored_columns:
            paragraph(f"Ignored columns: {', '.join(file.ignored_columns)}.", "  ")
        if file.blank:
            say(f"  Not rated: {counted(file.blank, 'row')}.")
        for note in file.notes:
            paragraph(note, "  ")
    say()
    counts = {"ratings": report.ratings, "items": report.items, "catalogues": report.catalogues}
    counts["tags"] = report.tags
    table(
        ["", "would record" if report.dry_run else "recorded", "duplicates", "invalid"],
        (
            (name, f"{c.recorded:,}", f"{c.duplicates:,}", f"{c.invalid:,}")
            for name, c in counts.items()
            if name in ("ratings", "items") or c.recorded or c.duplicates or c.invalid
        ),
        right=(1, 2, 3),
    )
    if report.revised:
        began = "would begin" if report.dry_run else "began"
        say(
            f"\nNew content {began} a revision of {counted(len(report.revised_items), 'item')}. "
            "Earlier ratings stay with the earlier content."
        )
        paragraph(_some(report.revised_items), "  ")
        if report.dry_run:
            say("To put the ratings on the recorded text instead, add --keep-text.")
        else:
            say("Next time, --dry-run names these first, and --keep-text keeps the recorded text.")
    if report.kept_text:
        say(
            f"\nThe text differs for {counted(len(report.kept_text), 'item')}, and was left as "
            "it is."
        )
        paragraph(_some(report.kept_text), "  ")
    if report.unrecorded_notes:
        say(
            f"\nNotes were not added to {counted(report.unrecorded_notes, 'rating')} that the "
            "ledger already holds. A new ledger would get them."
        )
    if report.superseded:
        say(f"\n{counted(report.superseded, 'rating')} replaced earlier scores by the same rater.")
    if report.backdated:
        say(
            f"\n{counted(report.backdated, 'rating')} superseded one with a later date. "
            "To let the dates decide, import the files together into a new ledger."
        )
    if report.ratings.recorded and report.ratings.duplicates:
        say("\nIf the duplicates are a judge's new run with the same answers, name it with --run.")
    if report.problems:
        heading("Skipped")
        say(safe(describe_problems(report.problems), lines=True))
    if report.dry_run:
        say("\nThis was a dry run, and nothing was recorded.")
    elif report.trial:
        hint("trial", "show", report.trial)
    elif report.ratings.recorded and len(report.rubrics) == 1:
        hint("agreement", "--rubric", report.rubrics[0])
    else:
        hint("status")


def _some(ids: list[str]) -> str:
    more = len(ids) - IDS_SHOWN
    return ", ".join(ids[:IDS_SHOWN]) + f" and {more:,} more. --json lists them all." * (more > 0)
