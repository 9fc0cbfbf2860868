"""Error rates, corrected rates and certificates."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.judges import sentences
from verdict_ledger.projections.judges.sentences import figure, share
from verdict_ledger.projections.judges.standing import Certificate, Judges, Revocation
from verdict_ledger.projections.judges.validation import Estimate, Measured, Validation


def _show_frame(found: Measured) -> None:
    out.say(out.safe(sentences.subject(found)))
    out.field("Basis", sentences.basis(found))


def _show_cautions(found: Measured) -> None:
    out.say()
    out.paragraph(sentences.brackets(found))
    for caution in found.cautions:
        out.paragraph(caution.text)


def show_validation(found: Validation) -> None:
    _show_frame(found)
    for name, meaning in sentences.MEANINGS.items():
        shown = figure(getattr(found, name), too_little=found.too_little_data)
        out.field(name.capitalize(), f"{shown}: {meaning}")
    out.say()
    strata = (
        (name, *(f"{n:,}" for n in (s.items, s.approved, s.rejected, s.undecided)))
        for name, s in sentences.strata(found)
    )
    headings = ["the judge", "items", "people approved", "rejected", sentences.UNDECIDED]
    out.table(headings, strata, right=(1, 2, 3, 4), indent=2)
    for title, items in (("Missed", found.missed), ("Wrongly approved", found.wrongly_approved)):
        if items:
            out.heading(f"{title}: {len(items):,}")
            out.indented(out.some(items))
    _show_cautions(found)


def show_estimate(found: Estimate) -> None:
    _show_frame(found)
    judged = figure(found.opinion) if found.opinion else share(found.judged)
    out.field("Judged", f"{judged}: {sentences.JUDGED}")
    out.field("Rate", f"{figure(found.rate, too_little=found.too_little_data)}: {sentences.RATE}")
    if found.groups:
        out.say()
    against = [f"less {found.against}, in points"] if found.against else []
    out.table(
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
    out.say(out.safe(sentences.is_certified(found)))
    out.fields(sentences.certificate_facts(found))
    out.indented(*sentences.certificate_notes(found))
    out.hint("judges", "--check")


def show_revocation(found: Revocation) -> None:
    out.say(out.safe(sentences.revoked(found)))
    if found.at_risk:
        out.say(f"That leaves {counted(found.at_risk, 'decision')} at risk.")
        out.hint("judges", "--at-risk")


def show_judges(found: Judges) -> None:
    if not found.judges:
        out.say(sentences.NO_JUDGES)
    out.listing(
        {
            "rubric": judge.rubric,
            "judge": judge.judge + " (suspended)" * judge.suspended,
            "model": judge.model,
            "certificate": judge.certificate,
            ">decisions at risk": f"{judge.at_risk:,}",
        }
        for judge in found.judges
    )
    for judge in found.judges:
        out.heading(f"{judge.judge} under rubric {judge.rubric}")
        out.indented(judge.reason, *judge.cautions)
        if judge.at_risk:
            out.indented(f"{sentences.at_risk(judge)}.")
        out.field("At risk", ", ".join(judge.at_risk_items or ()))
    if any(judge.at_risk and judge.at_risk_items is None for judge in found.judges):
        out.say(f"\n{sentences.AT_RISK}")
        out.say("`judge --uncovered` asks a model about just those again.")
        out.hint("judges", "--at-risk")
