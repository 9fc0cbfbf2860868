"""Printing an import's report."""

from verdict_ledger.cli.render.terminal import heading, hint, indented, safe, say, table
from verdict_ledger.services.imports import sentences
from verdict_ledger.services.imports.report import ImportReport, describe_problems


def show_import(report: ImportReport) -> None:
    for file in report.files:
        say(safe(f"{file.file}: {file.format}"))
        indented(*sentences.about_file(file))
    say()
    table(
        ["", *sentences.count_headings(report)],
        (
            (name, f"{c.recorded:,}", f"{c.duplicates:,}", f"{c.invalid:,}")
            for name, c in sentences.counts(report).items()
        ),
        right=(1, 2, 3),
    )
    for remark in sentences.remarks(report):
        say(f"\n{safe(remark.text)}")
        if remark.ids:
            indented(sentences.some(remark.ids))
        if remark.advice:
            say(safe(remark.advice))
    if report.problems:
        heading("Skipped")
        say(safe(describe_problems(report.problems), lines=True))
    if report.dry_run:
        say("\nThis was a dry run, and nothing was recorded.")
    elif report.trial:
        hint("retest" if report.retest else "trial", "show", report.trial)
    elif report.systems and report.ratings.recorded and len(report.rubrics) == 1:
        *others, new = report.systems
        hint("compare", others[-1] if others else "OLD", new, "--rubric", report.rubrics[0])
    elif report.ratings.recorded and len(report.rubrics) == 1:
        hint("agreement", "--rubric", report.rubrics[0])
    else:
        hint("status")
