"""The Senate, its cases and their dossiers."""

import click

from verdict_ledger.cli.render.agreement import show_contingency
from verdict_ledger.cli.render.terminal import (
    field,
    heading,
    hint,
    paragraph,
    say,
    short,
    table,
)
from verdict_ledger.projections.agreement.sentences import (
    INTERVAL,
    KAPPA_EXPLAINED,
    interval,
    number,
    table_axes,
)
from verdict_ledger.projections.drift.dossier import Dossier, Evidence, describe_exposure
from verdict_ledger.projections.drift.sentences import DISAGREEMENTS, compared_periods, periods
from verdict_ledger.projections.reports import sentences
from verdict_ledger.projections.reports.senate import CaseView, MotionView, SenateView


def show_senate(senate: SenateView) -> None:
    field("Members", sentences.members(senate), indent=0)
    field("Suspended", ", ".join(senate.suspended), indent=0)
    if senate.cases:
        say()
    table(
        ["case", "state", "about"],
        (
            (c.case, sentences.case_state(c), ", ".join(a.id for a in c.alerts) or short(c.reason))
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
        paragraph(KAPPA_EXPLAINED)
    for motion in dossier.motions:
        _show_motion(motion)
    _suggest(dossier, ["propose", dossier.case, "MOTION"])


def _suggest(case: CaseView, otherwise: list[str]) -> None:
    if case.motions and case.motions[-1].awaiting:
        hint("senate", "vote", case.case, "yes", "--by", case.motions[-1].awaiting[0])
    elif case.open:
        hint("senate", *otherwise)


def _show_head(case: CaseView) -> None:
    click.secho(f"{case.case}: {sentences.case_state(case)}", bold=True)
    for label, text in sentences.case_facts(case):
        field(label, text)
    field("Reason", case.reason)
    field("Alerts", ", ".join(alert.id for alert in case.alerts))


def show_evidence(evidence: Evidence) -> None:
    alert = evidence.alert
    heading(f"{alert.id}, under rubric {alert.rubric}")
    paragraph(evidence.summary, "  ")
    say()
    table(
        ["", "comparisons", "agreed", "kappa", INTERVAL],
        (
            (name, p.observations, f"{p.percent:.0%}", number(p.kappa.value), interval(p.kappa))
            for name, p in periods(evidence)
        ),
        right=range(1, 5),
        indent=2,
    )
    for name, period in compared_periods(evidence):
        say()
        paragraph(f"{name}, with {table_axes(alert.raters)}:", "  ")
        show_contingency(alert.labels, period.table)
    say(f"\n  {DISAGREEMENTS}:")
    rows = ((d.item, *d.labels, short(d.text, 50)) for d in evidence.disagreements)
    table(["item", *alert.raters, ""], rows, indent=2)
    say()
    paragraph(describe_exposure(evidence.exposure), "  ")
    if items := evidence.exposure.items:
        paragraph(f"Among them: {', '.join(items[:10])}.", "  ")


def _show_motion(motion: MotionView) -> None:
    heading(f"{sentences.motion_title(motion)}: {sentences.motion_result(motion)}")
    field(sentences.reason_label(motion), motion.reason)
    if replay := motion.replay:
        field("Changes", "; ".join(replay["changes"]) or "none")
        if outcome := sentences.motion_replay(motion):
            paragraph(outcome, "  ")
        rows = (
            (f["item"], f["before"], f["after"], short(f["reason"], 90))
            for f in replay["flips"][:10]
        )
        table(["item", "before", "after", "because"], rows, indent=2)
    for vote in motion.votes:
        field("yes" if vote.yes else "no", sentences.voter(vote))
    field("Result", motion.note)
    if motion.awaiting:
        paragraph(sentences.awaited(motion), "  ")
