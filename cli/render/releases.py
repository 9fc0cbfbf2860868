"""Printing a comparison of two systems."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.projections.releases import sentences
from verdict_ledger.projections.releases.comparison import Comparison


def show_comparison(comparison: Comparison) -> None:
    out.say(out.safe(sentences.subject(comparison)))
    out.bold(sentences.conclusion(comparison))
    if figures := sentences.figures(comparison):
        out.say()
        rows = ((name, *sentences.cells(rates, too_little)) for name, rates, too_little in figures)
        headings = ["approved", comparison.old, comparison.new, "difference, in points"]
        out.table(headings, rows, right=(1, 2), indent=2)
    for how in ("worse", "better"):
        if inputs := getattr(comparison, how):
            out.heading(sentences.changed(comparison, how))
            out.indented(out.some(inputs, 20 if how == "better" else 50))
    out.say()
    if figures:
        out.paragraph(f"{sentences.BRACKETS} {sentences.labels(comparison)}".strip())
    for caution in comparison.cautions:
        out.paragraph(caution.text)
    if comparison.worse:
        out.hint(
            "why", comparison.answers[comparison.worse[0]].new[0], "--rubric", comparison.rubric
        )
