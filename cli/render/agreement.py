"""Agreement coefficients."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.domain.agreement.coefficients import NAMES
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.agreement.report import Agreement
from verdict_ledger.projections.agreement.sentences import (
    BASES,
    INTERVAL,
    POOLED,
    LeadFigure,
    cautions_once,
    first_scores,
    interval,
    leads,
    number,
    table_axes,
    weighted,
)


def show_agreement(agreement: Agreement) -> None:
    for lead in leads(agreement):
        out.bold(_headline(agreement, lead))
        if lead.figure.reason:
            out.paragraph(lead.figure.reason)
    if agreement.first:
        out.paragraph(f"The same {first_scores(agreement)}:")
        out.indented(
            *(_headline(agreement, lead, with_items=True) for lead in leads(agreement.first))
        )
    out.field("Round", agreement.round)
    out.field(f"{agreement.unit.title()}s", f"{agreement.items:,} with two or more ratings")
    out.field(
        "Raters", ", ".join(f"{name} ({n:,})" for name, n in agreement.raters.items()) or "none"
    )
    out.field("Basis", BASES[agreement.basis])
    if agreement.other_scale:
        out.field(
            "Left out", f"{counted(agreement.other_scale, 'item')} on another version's scale"
        )
    if agreement.items:
        shares = (f"{label} {share:.1%}" for label, share in agreement.label_shares.items())
        out.field("Labels", ", ".join(shares))
    for caution in agreement.cautions:
        out.field("Caution", caution.text)
    if agreement.items:
        _show_figures(agreement)
    if agreement.by_tag:
        _show_by_tag(agreement)


def _headline(agreement: Agreement, lead: LeadFigure, *, with_items: bool = False) -> str:
    figure = lead.figure
    value = number(figure.value, 3, "undefined")
    notes = [f"{INTERVAL} {interval(figure)}"] if figure.low is not None else []
    notes += [counted(lead.items, agreement.unit)] if lead.who or with_items else []
    who = f", {lead.who}" if lead.who else ""
    spread = f" ({', '.join(notes)})" if notes else ""
    return f"{NAMES[lead.coefficient]} on {agreement.dimension}{who}: {value}{spread}"


def _show_figures(agreement: Agreement) -> None:
    out.say()
    out.table(
        [
            f"coefficient, {POOLED}" if len(agreement.groups) > 1 else "coefficient",
            "value",
            INTERVAL,
        ],
        (
            (NAMES[key], number(c.value, 3), interval(c))
            for key, c in agreement.coefficients.items()
        ),
        right=(1, 2),
    )
    if agreement.table:
        out.heading(table_axes(agreement.pairs[0].raters))
        show_contingency(list(agreement.label_shares), agreement.table)
    elif agreement.pairs:
        out.heading(f"Each pair, by {weighted(agreement.pairs[0].coefficient)}")
        out.listing(
            {
                "pair": ", ".join(pair.raters),
                f">{agreement.unit}s": pair.items,
                ">agree": f"{pair.percent:.1%}",
                ">kappa": number(pair.kappa.value, 3),
                f">{INTERVAL}": interval(pair.kappa),
            }
            for pair in agreement.pairs
        )


def _show_by_tag(agreement: Agreement) -> None:
    tag = agreement.group_by
    parts = {
        f"no {tag}" if part.group is None else f"{tag}={part.group}": part.agreement
        for part in agreement.by_tag
    }
    rows = []
    for name, part in parts.items():
        shown = [(lead, "") for lead in leads(part)]
        shown += [(lead, first_scores(part)) for lead in leads(part.first)] if part.first else []
        rows += [(", ".join(filter(None, [name, lead.who, basis])), lead) for lead, basis in shown]
    out.heading(f"By {tag}")
    out.listing(
        {
            "group": group,
            "coefficient": NAMES[lead.coefficient],
            f">{agreement.unit}s": lead.items,
            ">value": number(lead.figure.value, 3),
            f">{INTERVAL}": interval(lead.figure),
        }
        for group, lead in rows
    )
    for group, lead in rows:
        if lead.figure.value is None:
            out.field("Undefined", f"{group}: {lead.figure.reason}")
    # No figure in this table pools people with judges, so that caution does not apply.
    for text in cautions_once(parts, without=["pooled_kinds"]):
        out.field("Caution", text)


def show_contingency(labels: list[str], counts: list[list[int]]) -> None:
    rows = ([label, *row] for label, row in zip(labels, counts, strict=True))
    out.table(["", *labels], rows, right=range(1, len(labels) + 1), indent=2)
