"""Agreement coefficients."""

from verdict_ledger.cli.render import terminal as out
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
        out.bold(_headline(found, lead))
        if lead.figure.reason:
            out.paragraph(lead.figure.reason)
    if found.first:
        out.paragraph(f"The same {first_scores(found)}:")
        out.indented(*(_headline(found, lead, with_items=True) for lead in leads(found.first)))
    out.field("Round", found.round)
    out.field(f"{found.unit.title()}s", f"{found.items:,} with two or more ratings")
    out.field("Raters", ", ".join(f"{name} ({n:,})" for name, n in found.raters.items()) or "none")
    out.field("Basis", BASES[found.basis])
    if found.other_scale:
        out.field("Left out", f"{counted(found.other_scale, 'item')} on another version's scale")
    if found.items:
        shares = (f"{label} {share:.1%}" for label, share in found.label_shares.items())
        out.field("Labels", ", ".join(shares))
    for caution in found.cautions:
        out.field("Caution", caution.text)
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


def _show_figures(found: Agreement) -> None:
    out.say()
    out.table(
        [f"coefficient, {POOLED}" if len(found.groups) > 1 else "coefficient", "value", INTERVAL],
        ((NAMES[key], number(c.value, 3), interval(c)) for key, c in found.coefficients.items()),
        right=(1, 2),
    )
    if found.table:
        out.heading(table_axes(found.pairs[0].raters))
        show_contingency(list(found.label_shares), found.table)
    elif found.pairs:
        out.heading(f"Each pair, by {weighted(found.pairs[0].coefficient)}")
        out.listing(
            {
                "pair": ", ".join(pair.raters),
                f">{found.unit}s": pair.items,
                ">agree": f"{pair.percent:.1%}",
                ">kappa": number(pair.kappa.value, 3),
                f">{INTERVAL}": interval(pair.kappa),
            }
            for pair in found.pairs
        )


def _show_by_tag(found: Agreement) -> None:
    tag = found.group_by
    parts = {
        f"no {tag}" if part.group is None else f"{tag}={part.group}": part.agreement
        for part in found.by_tag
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
            f">{found.unit}s": lead.items,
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
