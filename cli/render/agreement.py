"""Agreement coefficients."""

import click

from verdict_ledger.cli.render.terminal import field, heading, paragraph, safe, say, table
from verdict_ledger.domain.agreement.coefficients import NAMES
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.agreement.report import Agreement
from verdict_ledger.projections.agreement.sentences import (
    BASES,
    INTERVAL,
    POOLED,
    Lead,
    cautions_once,
    first_scores,
    interval,
    leads,
    number,
    table_axes,
    weighted,
)


def show_agreement(found: Agreement) -> None:
    for lead in leads(found):
        click.secho(safe(_headline(found, lead)), bold=True)
        if lead.figure.reason:
            paragraph(lead.figure.reason)
    if found.first:
        paragraph(f"The same {first_scores(found)}:")
        for lead in leads(found.first):
            paragraph(_headline(found, lead, with_items=True), "  ")
    field("Round", found.round)
    field(f"{found.unit.title()}s", f"{found.items:,} with two or more ratings")
    field("Raters", ", ".join(f"{name} ({n:,})" for name, n in found.raters.items()) or "none")
    field("Basis", BASES[found.basis])
    if found.other_scale:
        field("Left out", f"{counted(found.other_scale, 'item')} on another version's scale")
    if found.items:
        _show_labels(found)
    for caution in found.cautions:
        field("Caution", caution.text)
    if found.items:
        _show_figures(found)
    if found.by_tag:
        _show_by_tag(found)


def _headline(found: Agreement, lead: Lead, *, with_items: bool = False) -> str:
    figure = lead.figure
    value = number(figure.value, 3, "undefined")
    notes = [f"{INTERVAL} {interval(figure)}"] if figure.low is not None else []
    notes += [counted(lead.items, found.unit)] if lead.who or with_items else []
    who = f", {lead.who}" if lead.who else ""
    spread = f" ({', '.join(notes)})" if notes else ""
    return f"{NAMES[lead.coefficient]} on {found.dimension}{who}: {value}{spread}"


def _show_labels(found: Agreement) -> None:
    field(
        "Labels", ", ".join(f"{label} {share:.1%}" for label, share in found.label_shares.items())
    )


def _show_figures(found: Agreement) -> None:
    say()
    table(
        [f"coefficient, {POOLED}" if len(found.groups) > 1 else "coefficient", "value", INTERVAL],
        ((NAMES[key], number(c.value, 3), interval(c)) for key, c in found.coefficients.items()),
        right=(1, 2),
    )
    if found.table:
        heading(table_axes(found.pairs[0].raters))
        show_contingency(list(found.label_shares), found.table)
    elif found.pairs:
        heading(f"Each pair, by {weighted(found.pairs[0].coefficient)}")
        table(
            ["pair", f"{found.unit}s", "agree", "kappa", INTERVAL],
            (
                (
                    ", ".join(p.raters),
                    p.items,
                    f"{p.percent:.1%}",
                    number(p.kappa.value, 3),
                    interval(p.kappa),
                )
                for p in found.pairs
            ),
            right=range(1, 5),
        )


def _show_by_tag(found: Agreement) -> None:
    tag = found.group_by
    parts = {
        f"no {tag}" if part.group is None else f"{tag}={part.group}": part.agreement
        for part in found.by_tag
    }
    rows, undefined = [], []
    for name, part in parts.items():
        shown = [(lead, "") for lead in leads(part)]
        shown += [(lead, first_scores(part)) for lead in leads(part.first)] if part.first else []
        undefined += [
            f"{', '.join(filter(None, [name, lead.who, basis]))}: {lead.figure.reason}"
            for lead, basis in shown
            if lead.figure.value is None
        ]
        rows += [
            (
                ", ".join(filter(None, [name, lead.who, basis])),
                NAMES[lead.coefficient],
                lead.items,
                number(lead.figure.value, 3),
                interval(lead.figure),
            )
            for lead, basis in shown
        ]
    heading(f"By {tag}")
    table(["group", "coefficient", f"{found.unit}s", "value", INTERVAL], rows, right=(2, 3, 4))
    for text in undefined:
        field("Undefined", text)
    # This table has no figure that pools people and judges.
    for text in cautions_once(parts, without=["pooled_kinds"]):
        field("Caution", text)


def show_contingency(labels: list[str], counts: list[list[int]]) -> None:
    rows = ([label, *row] for label, row in zip(labels, counts, strict=True))
    table(["", *labels], rows, right=range(1, len(labels) + 1), indent=2)
