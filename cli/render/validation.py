"""Error rates, corrected rates and certificates."""

from verdict_ledger.cli.render.terminal import (
    field,
    heading,
    hint,
    paragraph,
    safe,
    say,
    some,
    table,
)
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.judges import sentences
from verdict_ledger.projections.judges.sentences import figure, share
from verdict_ledger.projections.judges.standing import Certificate, Judges
from verdict_ledger.projections.judges.validation import Estimate, Measured, Validation


def _show_frame(found: Measured) -> None:
    say(safe(sentences.subject(found)))
    field("Basis", sentences.basis(found))


def _show_cautions(found: Measured) -> None:
    say()
    paragraph("The brackets hold 95% intervals.")
    for caution in found.cautions:
        paragraph(caution.text)


def show_validation(found: Validation) -> None:
    _show_frame(found)
    for name, meaning in sentences.MEANINGS.items():
        shown = figure(getattr(found, name), too_little=found.too_little_data)
        field(name.capitalize(), f"{shown}: {meaning}")
    say()
    table(
        ["the judge", "items", "people approved", "rejected", "undecided"],
        (
            (
                name + " or withdrew" * bool(name == "failed" and found.withdrawn),
                *(f"{n:,}" for n in (s.items, s.approved, s.rejected, s.undecided)),
            )
            for name, s in found.strata
            if s.items or name != "failed"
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
    field("Judged", f"{share(found.judged)}: the share that the judge approved")
    field(
        "Rate",
        f"{figure(found.rate, too_little=found.too_little_data)}: the share that people "
        "would approve",
    )
    if found.groups:
        say()
    thin = any(group.too_little_data for group in found.groups if group.group == found.against)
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
                *[sentences.points(g.difference, too_little=thin or g.too_little_data)]
                * len(against),
            )
            for g in found.groups
        ),
        right=(1, 2, 3),
        indent=2,
    )
    _show_cautions(found)


def show_certificate(found: Certificate) -> None:
    model = f" ({found.model})" if found.model else ""
    only = f", only for items{sentences.scope(found.where)}" if found.where else ""
    say(safe(f"{found.judge}{model} is certified under rubric {found.rubric}{only}."))
    field("Signed", f"by {found.by} at position {found.position}: {found.reason}")
    field("Sensitivity", figure(found.sensitivity))
    field("Specificity", figure(found.specificity))
    field("Minimums", sentences.minimums(found.min_sensitivity, found.min_specificity))
    sample = f", from the round {found.round}" if found.round else ""
    field(
        "Evidence",
        f"people decided {found.strata.decided:,} of {found.strata.rated:,} items{sample}",
    )
    field(
        "Blind",
        f"the web app kept {found.blind_ratings:,} of their {found.ratings:,} ratings blind",
    )
    field("Other rounds", listed(found.earlier_rounds), width=14)
    field("Other trials", listed(found.earlier_trials), width=14)
    if found.unjudged:
        paragraph(sentences.left_out(found.unjudged), "  ")
    if not found.in_force:
        paragraph(
            f"It is valid once {found.judge} rates with the version of trial {found.trial}.", "  "
        )
    hint("judges", "--check")


def show_judges(found: Judges) -> None:
    if not found.judges:
        say("No judge has rated anything.")
    table(
        ["rubric", "judge", "model", "certificate", "approvals at risk"],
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
        field("At risk", ", ".join(judge.at_risk_items or ()))
    if any(judge.at_risk and judge.at_risk_items is None for judge in found.judges):
        say("\nAn approval is at risk if it rests only on ratings that no certificate covers.")
        hint("judges", "--at-risk")
