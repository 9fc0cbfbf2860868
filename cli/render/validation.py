"""Printing error rates, corrected rates and certificates."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.judges import certificate_sentences, sentences
from verdict_ledger.projections.judges.sentences import figure, share
from verdict_ledger.projections.judges.standing import Certificate, Judges, Revocation
from verdict_ledger.projections.judges.validation import Estimate, Measured, Validation


def _show_frame(measured: Measured) -> None:
    out.say(out.safe(sentences.subject(measured)))
    out.field("Basis", sentences.basis(measured))


def _show_cautions(measured: Measured) -> None:
    out.say()
    out.paragraph(sentences.brackets(measured))
    for caution in measured.cautions:
        out.paragraph(caution.text)


def show_validation(validation: Validation) -> None:
    _show_frame(validation)
    for name, meaning in sentences.MEANINGS.items():
        shown = figure(getattr(validation, name), too_little=validation.too_little_data)
        out.field(name.capitalize(), f"{shown}: {meaning}")
    out.say()
    strata = (
        (name, *(f"{n:,}" for n in (s.items, s.approved, s.rejected, s.undecided)))
        for name, s in sentences.strata(validation)
    )
    headings = ["the judge", "items", "people approved", "rejected", sentences.UNDECIDED]
    out.table(headings, strata, right=(1, 2, 3, 4), indent=2)
    for title, items in (
        ("Missed", validation.missed),
        ("Wrongly approved", validation.wrongly_approved),
    ):
        if items:
            out.heading(f"{title}: {len(items):,}")
            out.indented(out.some(items))
    _show_cautions(validation)


def show_estimate(estimate: Estimate) -> None:
    _show_frame(estimate)
    judged = figure(estimate.opinion) if estimate.opinion else share(estimate.judged)
    out.field("Judged", f"{judged}: {sentences.JUDGED}")
    out.field(
        "Rate", f"{figure(estimate.rate, too_little=estimate.too_little_data)}: {sentences.RATE}"
    )
    if estimate.groups:
        out.say()
    against = [f"less {estimate.against}, in points"] if estimate.against else []
    out.table(
        [estimate.group_by or "", "items", "labelled", "judged", "rate", *against],
        (
            (
                "(none)" if group.group is None else group.group,
                f"{group.frame:,}",
                f"{group.items:,}",
                share(group.judged),
                figure(group.rate, too_little=group.too_little_data),
                *[sentences.difference(estimate, group)] * len(against),
            )
            for group in estimate.groups
        ),
        right=(1, 2, 3),
        indent=2,
    )
    _show_cautions(estimate)


def show_certificate(certificate: Certificate) -> None:
    out.say(out.safe(certificate_sentences.is_certified(certificate)))
    out.fields(certificate_sentences.certificate_facts(certificate))
    out.indented(*certificate_sentences.certificate_notes(certificate))
    out.hint("judges", "--check")


def show_revocation(revocation: Revocation) -> None:
    out.say(out.safe(certificate_sentences.revoked(revocation)))
    if revocation.at_risk:
        out.say(f"That leaves {counted(revocation.at_risk, 'decision')} at risk.")
        out.hint("judges", "--at-risk")


def show_judges(result: Judges) -> None:
    if not result.judges:
        out.say(certificate_sentences.NO_JUDGES)
    out.listing(
        {
            "rubric": judge.rubric,
            "judge": judge.judge + " (suspended)" * judge.suspended,
            "model": judge.model,
            "certificate": judge.certificate,
            ">decisions at risk": f"{judge.at_risk:,}",
        }
        for judge in result.judges
    )
    for judge in result.judges:
        out.heading(f"{judge.judge} under rubric {judge.rubric}")
        out.indented(judge.reason, *judge.cautions)
        if judge.at_risk:
            out.indented(f"{certificate_sentences.at_risk(judge)}.")
        out.field("At risk", ", ".join(judge.at_risk_items or ()))
    if any(judge.at_risk and judge.at_risk_items is None for judge in result.judges):
        out.say(f"\n{certificate_sentences.AT_RISK}")
        out.say("`judge --uncovered` asks a model about just those again.")
        out.hint("judges", "--at-risk")
