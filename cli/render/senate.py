"""The Senate, its cases and their dossiers."""

from typing import Any

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.cli.render.agreement import show_contingency
from verdict_ledger.domain.text import some_of
from verdict_ledger.projections.agreement.sentences import (
    INTERVAL,
    KAPPA_EXPLAINED,
    interval,
    number,
    table_axes,
)
from verdict_ledger.projections.drift import sentences as drift
from verdict_ledger.projections.drift.dossier import Dossier, Evidence
from verdict_ledger.projections.drift.exposure import Exposure, describe_exposure
from verdict_ledger.projections.replay.proposed import differ
from verdict_ledger.projections.replay.report import Flip
from verdict_ledger.projections.replay.sentences import statuses, wording_as_proposed
from verdict_ledger.projections.reports import sentences
from verdict_ledger.projections.reports.redo import redone_groups
from verdict_ledger.projections.reports.senate import CaseView, MotionView, SenateView

FLIPS_SHOWN = 10
FLIP_HEADINGS = ["item", "before", "after", "because"]


def show_senate(senate: SenateView) -> None:
    out.field("Members", sentences.members(senate), indent=0)
    out.field("Suspended", ", ".join(senate.suspended), indent=0)
    if senate.cases:
        out.say()
    out.table(
        ["case", "state", "about"],
        (
            (
                c.case,
                sentences.case_state(c),
                c.follows or ", ".join(_evidence_in(c)) or out.short(c.reason),
            )
            for c in senate.cases
        ),
    )
    if senate.cases:
        out.hint("senate", "show", senate.cases[-1].case)


def _evidence_in(case: CaseView) -> list[str]:
    return [*(alert.id for alert in case.alerts), *(f"{x.judge}'s lapse" for x in case.lapses[:1])]


def show_case(case: CaseView) -> None:
    _show_head(case)
    if case.motions:
        _show_motion(case, case.motions[-1])
    _suggest(case, ["show", case.case])
    if case.ruling == "redo":
        out.hint("cards", "--case", case.case)
    elif case.ruling and case.motions[-1].flags:
        out.hint("senate", "open", case.case, lead="For a motion to redo them")


def show_dossier(dossier: Dossier) -> None:
    _show_head(dossier)
    for evidence in sentences.in_order_shown(dossier):
        show_evidence(evidence)
    if dossier.evidence:
        out.say()
        out.paragraph(KAPPA_EXPLAINED)
    advice = drift.retest_advice(dossier.alerts) if dossier.open else ""
    if dossier.retests or advice:
        out.heading(drift.RETESTS)
        out.indented(*map(drift.describe_retest, dossier.retests), advice)
    if dossier.at_risk:
        _show_at_risk(sentences.at_risk_title(dossier), dossier.at_risk)
    for motion in dossier.motions:
        _show_motion(dossier, motion, dossier.replay_now if motion is dossier.motions[-1] else None)
    _show_outcome(dossier)
    _suggest(dossier, ["propose", dossier.case, "MOTION"])


def _show_outcome(dossier: Dossier) -> None:
    left = sentences.left_to_do(dossier)
    if dossier.redo or dossier.left_reconciled or left:
        out.heading("Outcome")
    out.indented(sentences.redo_outcome(dossier))
    for heading, items in redone_groups(dossier.redone):
        out.indented(f"{heading} ({len(items):,}): {some_of([one.item for one in items])}.")
    if spared := [one.item for one in dossier.left_reconciled]:
        out.indented(f"{sentences.left_reconciled(dossier)} {', '.join(spared)}.")
    out.indented(left)
    if dossier.redone:
        out.hint("cards", "--case", dossier.case)
    if left and dossier.followed_by:
        out.hint("senate", "show", dossier.followed_by[-1])
    elif left:
        out.hint("senate", "open", dossier.case)


def _suggest(case: CaseView, otherwise: list[str]) -> None:
    """Hint at the next vote or, if no motion is pending, at the command `otherwise`."""
    if case.motions and case.motions[-1].awaiting:
        out.hint("senate", "vote", case.case, "yes", "--by", case.motions[-1].awaiting[0])
    elif case.open:
        out.hint("senate", *otherwise)


def _show_head(case: CaseView) -> None:
    out.bold(f"{case.case}: {sentences.case_state(case)}")
    out.fields(sentences.case_facts(case))
    out.field("Follows", case.follows)
    out.field("Followed by", ", ".join(case.followed_by))
    out.field("Reason", case.reason)
    out.field("Alerts", ", ".join(alert.id for alert in case.alerts))
    if case.left_open:
        out.indented(sentences.left_open(case))


def show_evidence(evidence: Evidence) -> None:
    alert = evidence.alert
    out.heading(f"{alert.id}, under rubric {alert.rubric}")
    out.indented(evidence.summary)
    out.say()
    periods = (
        {
            "": period.title,
            ">comparisons": period.observations,
            ">items": period.items,
            ">agreed": f"{period.percent:.0%}",
            f">{drift.kappa_name(alert)}": number(period.kappa.value),
            f">{INTERVAL}": interval(period.kappa),
        }
        for period in evidence.periods
    )
    out.listing(periods, indent=2)
    shown = drift.labels_shown(alert)
    for period in evidence.periods:
        out.say()
        out.indented(f"{period.title}, with {table_axes(drift.sides(alert))}:")
        counts = [[period.table[i][j] for j in shown] for i in shown]
        show_contingency([alert.labels[i] for i in shown], counts)
    if alert.ranking:
        out.say()
        out.indented(f"{drift.ranking_title(alert)}:")
        headings = [drift.ranked_as(alert), "before the onset", "onset to date"]
        out.table(headings, drift.ranking(alert), (1, 2), indent=2)
        out.indented(drift.unranked(alert))
    if evidence.disagreements:
        out.say(f"\n  {drift.DISAGREEMENTS}:")
    rows = (
        (d.item, *map("{}: {}".format, d.raters, d.labels), out.short(d.text, 50))
        for d in evidence.disagreements
    )
    out.table([], rows, indent=2)


def _show_at_risk(title: str, exposure: Exposure) -> None:
    out.heading(title)
    out.indented(describe_exposure(exposure))
    if items := exposure.items:
        total = sum(exposure.statuses.values())
        out.indented(f"{drift.listed_of(len(items), total)} {', '.join(items)}.")


def _show_motion(
    case: CaseView, motion: MotionView, replay_now: dict[str, Any] | None = None
) -> None:
    out.heading(f"{sentences.motion_title(motion)}: {sentences.motion_result(motion)}")
    out.field("Effect", sentences.motion_effect(case, motion))
    out.field(sentences.reason_label(motion), motion.reason)
    if replay := motion.replay:
        out.field("Changes", "; ".join(replay["changes"]) or "none")
        out.indented(*wording_as_proposed(replay), sentences.motion_replay(motion))
        _show_flips(replay)
        if replay["totals"]["flips"] > FLIPS_SHOWN and motion is case.motions[-1]:
            out.indented(f"`vledger senate flips {case.case}` lists them all.")
        if replay_now:
            out.indented(sentences.replay_now(replay_now))
        if replay_now and differ(replay, replay_now):
            _show_flips(replay_now)
    for vote in motion.votes:
        out.field("yes" if vote.yes else "no", sentences.voter(vote))
    out.field("Result", motion.note)
    if motion.awaiting:
        out.indented(sentences.awaited(motion))


def show_flips(flips: list[Flip]) -> None:
    if not flips:
        out.say("It flips no items.")
    out.table(FLIP_HEADINGS, ((f.item, f.before, f.after, f.reason) for f in flips))


def _show_flips(replay: dict[str, Any]) -> None:
    counts = statuses(replay["before"], replay["after"])
    out.table(["status", "before", "after"], counts, right=(1, 2), indent=2)
    rows = (
        (f["item"], f["before"], f["after"], out.short(f["reason"], 90))
        for f in replay["flips"][:FLIPS_SHOWN]
    )
    out.table(FLIP_HEADINGS, rows, indent=2)
    out.indented(drift.and_more(replay["totals"]["flips"] - FLIPS_SHOWN))
