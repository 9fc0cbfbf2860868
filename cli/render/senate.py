"""The Senate, its cases and their dossiers."""

import click

from verdict_ledger.cli.render.agreement import interval, show_contingency
from verdict_ledger.cli.render.terminal import (
    field,
    heading,
    hint,
    number,
    paragraph,
    say,
    short,
    table,
)
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.drift.dossier import Dossier, Evidence, describe_exposure
from verdict_ledger.projections.reports.senate import CaseView, MotionView, SenateView


def _state(case: CaseView) -> str:
    if case.open:
        return "open"
    return f"ruled {case.ruling}" if case.ruling else "lapsed, as too few electors were left"


def show_senate(senate: SenateView) -> None:
    field("Members", ", ".join(senate.members) or "none", indent=0)
    field("Suspended", ", ".join(senate.suspended), indent=0)
    if senate.cases:
        say()
    table(
        ["case", "state", "about"],
        (
            (c.case, _state(c), ", ".join(a.id for a in c.alerts) or short(c.reason))
            for c in senate.cases
        ),
    )
    if senate.cases:
        hint("senate", "show", senate.cases[-1].case)


def show_case(case: CaseView) -> None:
    _show_head(case)
    if case.motions:
        _show_motion(case.motions[-1])
    _suggest(case, ["show", case.case])


def show_dossier(dossier: Dossier) -> None:
    _show_head(dossier)
    for evidence in dossier.evidence:
        show_evidence(evidence)
    if dossier.evidence:
        say()
        paragraph(
            "Kappa is agreement beyond chance: 1 is perfect, and 0 is no better than guessing. "
            "The true value probably lies within its interval."
        )
    for motion in dossier.motions:
        _show_motion(motion)
    _suggest(dossier, ["propose", dossier.case, "MOTION"])


def _suggest(case: CaseView, otherwise: list[str]) -> None:
    if case.motions and case.motions[-1].awaiting:
        hint("senate", "vote", case.case, "yes", "--by", case.motions[-1].awaiting[0])
    elif case.open:
        hint("senate", *otherwise)


def _show_head(case: CaseView) -> None:
    click.secho(f"{case.case}: {_state(case)}", bold=True)
    field("Opened", f"by {case.opened_by} on {case.opened_at:%Y-%m-%d}, position {case.position}")
    field("Reason", case.reason)
    field("Alerts", ", ".join(alert.id for alert in case.alerts))
    field("Electorate", ", ".join(case.electorate))
    field("Recused", ", ".join(case.recused))


def show_evidence(evidence: Evidence) -> None:
    alert = evidence.alert
    first, second = alert.raters
    heading(f"{alert.id}, under rubric {alert.rubric}")
    paragraph(evidence.summary, "  ")
    say()
    periods = {
        "before the onset": evidence.before,
        "onset to alert": evidence.since,
        "onset to date": evidence.to_date,
    }
    table(
        ["", "comparisons", "agreed", "kappa", "95% interval"],
        (
            (name, p.observations, f"{p.percent:.0%}", number(p.kappa.value), interval(p.kappa))
            for name, p in periods.items()
            if p
        ),
        right=range(1, 5),
        indent=2,
    )
    for name, period in (("Before the onset", evidence.before), ("Since", evidence.since)):
        say()
        paragraph(f"{name}, with {first} in rows and {second} in columns:", "  ")
        show_contingency(alert.labels, period.table)
    say("\n  Where they disagree most:")
    rows = ((d.item, *d.labels, short(d.text, 50)) for d in evidence.disagreements)
    table(["item", first, second, ""], rows, indent=2)
    say()
    paragraph(describe_exposure(evidence.exposure), "  ")
    if items := evidence.exposure.items:
        paragraph(f"Among them: {', '.join(items[:10])}.", "  ")


def _show_motion(motion: MotionView) -> None:
    subject = motion.rater or (motion.rubric.name if motion.rubric else "")
    heading(
        f"Motion to {motion.motion} {subject}".strip()
        + f", by {motion.by}: {motion.result or 'pending'}"
    )
    field("Instruction" if motion.motion == "recalibrate" else "Reason", motion.reason)
    if replay := motion.replay:
        totals = replay["totals"]
        field("Changes", "; ".join(replay["changes"]) or "none")
        scope = "It would apply to new items only. On the rest, its" if motion.from_now else "Its"
        flips, held = counted(totals["flips"], "item"), totals["needs_rerating"]
        paragraph(
            f"{scope} replay at position {replay['as_of']} flips {flips}, "
            f"and {held:,} would need re-rating.",
            "  ",
        )
        rows = (
            (f["item"], f["before"], f["after"], short(f["reason"], 90))
            for f in replay["flips"][:10]
        )
        table(["item", "before", "after", "because"], rows, indent=2)
    for vote in motion.votes:
        field("yes" if vote.yes else "no", f"{vote.by}: {vote.reason}" if vote.reason else vote.by)
    field("Result", motion.note)
    if motion.awaiting:
        field("Awaiting", f"{listed(motion.awaiting)}; it carries with {motion.needed} in favour")
