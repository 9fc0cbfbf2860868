"""Error rates, corrected rates and certificates."""

from verdict_ledger.cli.render.terminal import (
    field,
    fields,
    heading,
    hint,
    paragraph,
    safe,
    say,
    some,
    table,
)
from verdict_ledger.projections.judges import sentences
from verdict_ledger.projections.judges.sentences import figure, share
from verdict_ledger.projections.judges.standing import Certificate, Judges
from verdict_ledger.projections.judges.validation import Estimate, Measured, Validation


def _show_frame(found: Measured) -> None:
    say(safe(sentences.subject(found)))
    field("Basis", sentences.basis(found))


def _show_cautions(found: Measured) -> None:
    say()
    paragraph(sentences.brackets(found))
    for caution in found.cautions:
        paragraph(caution.text)


def show_validation(found: Validation) -> None:
    _show_frame(found)
    for name, meaning in sentences.MEANINGS.items():
        shown = figure(getattr(found, name), too_little=found.too_little_data)
        field(name.capitalize(), f"{shown}: {meaning}")
    say()
    table(
        ["the judge", "items", "people approved", "rejected", sentences.UNDECIDED],
        (
            (
                name,
                *(f"{n:,}" for n in (s.items, s.approved, s.rejected, s.undecided)),
            )
            for name, s in sentences.strata(found)
        ),
        right=(1, 2, 3, 4),
        indent=2,
    )
    for title, items in (("Missed", found.missed), ("Wrongly approved", found.wrongly_approved)):
        if items:
            heading(f"{title}: {len(items):,}")
            paragraph(some(items), "  ")
    _show_cautions(found)


def show_estimate(found: Estimate) -> None:
    _show_frame(found)
    field("Judged", f"{share(found.judged)}: {sentences.JUDGED}")
    field(
        "Rate",
        f"{figure(found.rate, too_little=found.too_little_data)}: {sentences.RATE}",
    )
    if found.groups:
        say()
    against = [f"less {found.against}, in points"] if found.against else []
    table(
        [found.group_by or "", "items", "labelled", "judged", "rate", *against],
        (
            (
                "(none)" if g.group is None else g.group,
                f"{g.frame:,}",
                f"{g.items:,}",
                share(g.judged),
                figure(g.rate, too_little=g.too_little_data),
                *[sentences.difference(found, g)] * len(against),
            )
            for g in found.groups
        ),
        right=(1, 2, 3),
        indent=2,
    )
    _show_cautions(found)


def show_certificate(found: Certificate) -> None:
    say(safe(sentences.is_certified(found)))
    fields(sentences.certificate_facts(found))
    for text in sentences.certificate_notes(found):
        paragraph(text, "  ")
    hint("judges", "--check")


def show_judges(found: Judges) -> None:
    if not found.judges:
        say(sentences.NO_JUDGES)
    table(
        ["rubric", "judge", "model", "certificate", "decisions at risk"],
        (
            (
                j.rubric,
                j.judge + " (suspended)" * j.suspended,
                j.model,
                j.certificate,
                f"{j.at_risk:,}",
            )
            for j in found.judges
        ),
        right=(4,),
    )
    for judge in found.judges:
        heading(f"{judge.judge} under rubric {judge.rubric}")
        for text in (judge.reason, *judge.cautions):
            paragraph(text, "  ")
        if judge.at_risk:
            paragraph(f"{sentences.at_risk(judge)}.", "  ")
        field("At risk", ", ".join(judge.at_risk_items or ()))
    if any(judge.at_risk and judge.at_risk_items is None for judge in found.judges):
        say(f"\n{sentences.AT_RISK}")
        hint("judges", "--at-risk")
