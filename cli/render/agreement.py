"""Agreement coefficients."""

import click

from verdict_ledger.cli.render.terminal import field, heading, paragraph, safe, say, table
from verdict_ledger.domain.agreement.coefficients import NAMES
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.agreement.report import Agreement
from verdict_ledger.projections.agreement.sentences import (
    BASES,
    INTERVAL,
    interval,
    number,
    table_axes,
)


def show_agreement(found: Agreement) -> None:
    lead = found.coefficients[found.lead]
    value = "undefined" if lead.value is None else number(lead.value, 3)
    spread = f" ({INTERVAL} {interval(lead)})" if lead.low is not None else ""
    click.secho(safe(f"{NAMES[found.lead]} on {found.dimension}: {value}{spread}"), bold=True)
    if lead.reason:
        paragraph(lead.reason)
    field("Items", f"{found.items:,} with two or more ratings")
    field("Raters", ", ".join(f"{name} ({n:,})" for name, n in found.raters.items()) or "none")
    field("Basis", BASES[found.basis])
    if found.other_scale:
        field("Left out", f"{counted(found.other_scale, 'item')} on another version's scale")
    if found.failures:
        field("Failures", f"{counted(found.failures, 'call')} to a judge gave no rating")
    if not found.items:
        return
    field(
        "Labels", ", ".join(f"{label} {share:.1%}" for label, share in found.label_shares.items())
    )
    say()
    table(
        ["coefficient", "value", INTERVAL],
        ((NAMES[key], number(c.value, 3), interval(c)) for key, c in found.coefficients.items()),
        right=(1, 2),
    )
    if found.table:
        heading(table_axes(found.raters))
        show_contingency(list(found.label_shares), found.table)
    elif found.pairs:
        say()
        table(
            ["pair", "items", "agree", "kappa", INTERVAL],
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


def show_contingency(labels: list[str], counts: list[list[int]]) -> None:
    rows = ([label, *row] for label, row in zip(labels, counts, strict=True))
    table(["", *labels], rows, right=range(1, len(labels) + 1), indent=2)
