"""Two systems, compared."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.projections.releases import sentences
from verdict_ledger.projections.releases.comparison import Comparison


def show_comparison(found: Comparison) -> None:
    out.say(out.safe(sentences.subject(found)))
    out.bold(sentences.conclusion(found))
    if figures := sentences.figures(found):
        out.say()
        rows = ((name, *sentences.cells(rates, thin)) for name, rates, thin in figures)
        headings = ["approved", found.old, found.new, "difference, in points"]
        out.table(headings, rows, right=(1, 2), indent=2)
    for how in ("worse", "better"):
        if inputs := getattr(found, how):
            out.heading(sentences.changed(found, how))
            out.indented(out.some(inputs, 20 if how == "better" else 50))
    out.say()
    if figures:
        out.paragraph(f"{sentences.BRACKETS} {sentences.labels(found)}".strip())
    for caution in found.cautions:
        out.paragraph(caution.text)
    if found.worse:
        out.hint("why", found.answers[found.worse[0]].new[0], "--rubric", found.rubric)
