"""What the terminal and the pages say about the Senate, gaps and coverage, as plain text."""

from typing import Any

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.drift.findings import by_subject
from verdict_ledger.domain.remedies import Message, at_position, joined, position_text
from verdict_ledger.domain.retests.bearing import retests_in
from verdict_ledger.domain.senate.events import CaseLapse
from verdict_ledger.domain.senate.motions import FLAGGING
from verdict_ledger.domain.text import counted, listed, upper_first
from verdict_ledger.projections.cards.sentences import moment
from verdict_ledger.projections.drift import sentences as drift
from verdict_ledger.projections.drift.dossier import Dossier, Evidence
from verdict_ledger.projections.drift.exposure import describe_outstanding
from verdict_ledger.projections.drift.sentences import finding
from verdict_ledger.projections.phrases import Facts, with_text
from verdict_ledger.projections.reports.coverage import Coverage, CoverageSummary
from verdict_ledger.projections.reports.gaps import Gaps
from verdict_ledger.projections.reports.redo import describe_redo
from verdict_ledger.projections.reports.senate import (
    CaseView,
    MotionView,
    SenateView,
    VoteView,
    motion_words,
)


def members(senate: SenateView) -> str:
    names = [name + " (revoked)" * (name in senate.revoked) for name in senate.members]
    return listed(names) or "Nobody is seated."


def finding_facts(alerts: list[Alert], case: str | None = None) -> Facts:
    """Facts about the open alerts on one matter. An empty label continues the one before."""
    lead, *others = alerts
    ranked = drift.ranking(lead)[:3] if lead.series == "team" else []
    retests = map(drift.describe_retest, retests_in(alerts))
    raised = f"at comparison {lead.observation:,}, " + position_text(lead.position)
    return with_text(
        ("Figures", f"{drift.kappas(lead)}. {drift.topics(lead)}".strip()),
        ("Cause", drift.cause(lead)),
        ("Withdrawn", drift.withdrawn(max(alerts, key=lambda alert: alert.withdrawn))),
        ("Retests", " ".join(filter(None, [*retests, drift.retest_advice(alerts)]))),
        ("Onset", drift.onset(lead)),
        ("Raised", raised + f", under rubric {lead.rubric}"),
        ("Case", case or ""),
        ("Differed in", "; ".join(f"{name} ({was}, then {now})" for name, was, now in ranked)),
        *(("" if n else "With it", f"{a.id}: {finding(a)}") for n, a in enumerate(others)),
    )


def closed_alert(alert: Alert) -> str:
    return f"{alert.id} (closed " + at_position(alert.closed_at or 0) + f"): {finding(alert)}"


def case_state(case: CaseView) -> str:
    if case.open:
        return "open"
    return f"ruled {case.ruling}" if case.ruling else "lapsed, as too few electors were left"


def case_facts(case: CaseView) -> Facts:
    """For the terminal: who opened the case and who may vote on it, each with its label."""
    return with_text(
        ("Opened", f"by {case.opened_by} on {moment(case.opened_at)}, position {case.position}"),
        ("Electorate", listed(case.electorate)),
        ("Recused", listed(case.recused)),
        *(("Lapse", lapse_text(lapse)) for lapse in case.lapses),
    )


def lapse_text(lapse: CaseLapse) -> str:
    uncovered = f"Under rubric {lapse.rubric}, no certificate covers {lapse.judge} from "
    return uncovered + position_text(lapse.onset) + f". {lapse.text}"


def motion_title(motion: MotionView) -> str:
    subject = motion.rater or (motion.rubric.name if motion.rubric else "")
    return f"Motion to {motion_words(motion.motion, subject)}, by {motion.by}"


def motion_effect(case: CaseView, motion: MotionView) -> str:
    """What a pending motion would do, or a carried one did. It is empty for any other motion."""
    if motion.result not in (None, "carried"):
        return ""
    alerts = f" and {counted(len(case.closes), 'alert')}" * bool(case.closes)
    rubric = motion.rubric.name if motion.rubric else ""
    scope = ", for new items only" * motion.from_now
    further = {
        "dismiss": [("changes", "changed", "nothing else")],
        "recalibrate": [("records", "recorded", "the instruction to the raters")],
        "redo": [("retracts", "retracted", _retracted(motion))],
        "suspend": [("stops", "stopped", f"{motion.rater} from rating and reconciling")],
        "reinstate": [("lets", "let", f"{motion.rater} rate again")],
        "amend": [("adopts", "adopted", f"a new version of rubric {rubric}{scope}")],
    }
    effects = [("closes", "closed", f"the case{alerts}"), *further.get(motion.motion, [])]
    if motion.motion in FLAGGING:
        effects.append(("flags", "flagged", _flagged(case, motion)))
    *first, last = [f"{did if motion.result else does} {what}" for does, did, what in effects]
    return f"{'It' if motion.result else 'If it carries, it'} {', '.join(first)}, and {last}."


def _retracted(motion: MotionView) -> str:
    if motion.retracts == 0:
        return f"no ratings, as no decision at risk rests on {motion.rater}"
    count = "the ratings" if motion.retracts is None else counted(motion.retracts, "rating")
    return f"{count} by {motion.rater}, so that any item left with too few is rated again"


def _flagged(case: CaseView, motion: MotionView) -> str:
    """An item that already has a manual flag gets no other, and is not counted."""
    if not (case.ruled_on or case.lapses):
        return "no items, as the case has no alert"
    if motion.flags == 0:
        return "no items, as no unflagged decision is at risk"
    count = "the items" if motion.flags is None else counted(motion.flags, "item")
    return count if motion.result else f"{count}: each decision at risk that is not yet flagged"


def motion_result(motion: MotionView) -> str:
    return motion.result or "pending"


def reason_label(motion: MotionView) -> str:
    return "Instruction" if motion.motion == "recalibrate" else "Reason"


def motion_replay(motion: MotionView) -> str | None:
    """A sentence on an amendment's replay. None for other motions, and for a blind rater."""
    if not motion.replay or "totals" not in motion.replay:
        return None
    totals = motion.replay["totals"]
    scope = "It would apply to new items only. On the rest, its" if motion.from_now else "Its"
    return Message(
        f"{scope} replay flips {counted(totals['flips'], 'item')} as of ",
        position_text(motion.replay["as_of"]),
        f", and {totals['needs_rerating']:,} would need re-rating.{_cautions(motion.replay)}",
    )


def _cautions(replay: dict[str, Any]) -> str:
    """The replay in a motion that an earlier release stored has no cautions."""
    return "".join(f" {caution['text']}" for caution in replay.get("cautions", ()))


def voter(vote: VoteView) -> str:
    who = vote.by + " (voted before being recused, and the vote stands)" * vote.recused_since
    return f"{who}: {vote.reason}" if vote.reason else who


def awaited(motion: MotionView) -> str:
    return f"It needs {motion.needed} in favour. Yet to vote: {listed(motion.awaiting)}."


def outside_catalogue(gaps: Gaps) -> str:
    return f"Outside the catalogue: {counted(len(gaps.unmatched), 'claim')}"


def good_enough(summary: CoverageSummary) -> str:
    return f"Good enough: {summary.good_enough:,} of {summary.total_queries:,}."


def missing_points(query: Coverage) -> Facts:
    lacks = [("Plan lacks", query.plan_refinements), ("Answer lacks", query.answer_refinements)]
    return [(label, "; ".join(points)) for label, points in lacks if points]


def case_subject(case: CaseView) -> str:
    leads = [alerts[0] for alerts in by_subject(case.alerts).values()]
    parts = [f"It follows {case.follows}."] if case.follows else []
    parts += [f"Under rubric {lead.rubric}, {finding(lead)}." for lead in leads]
    return joined(" ", parts + [lapse_text(lapse) for lapse in case.lapses])


def in_order_shown(dossier: Dossier) -> list[Evidence]:
    """The dossier's evidence, starting with the alerts that name a rater."""
    return sorted(dossier.evidence, key=lambda evidence: not evidence.alert.shifted_rater)


def at_risk_title(case: CaseView) -> str:
    return drift.AT_RISK if case.open else f"{drift.AT_RISK} when the case closed"


def redo_outcome(dossier: Dossier) -> str:
    return f"{upper_first(describe_redo(dossier.redo))}." if dossier.redo else ""


def left_reconciled(dossier: Dossier) -> str:
    count = len(dossier.left_reconciled)
    stand = "so it stands" if count == 1 else "so they stand"
    return f"Someone else reconciled {counted(count, 'item')} with a doubted rating, {stand}:"


def left_to_do(dossier: Dossier) -> str:
    """What is left to do, if the case is closed and decisions still rest on doubted ratings."""
    return describe_outstanding(dossier.outstanding) if dossier.outstanding else ""


def left_open(case: CaseView) -> str:
    return f"Raised after voting began, and so not closed by this motion: {listed(case.left_open)}."


def replay_now(replay: dict[str, Any]) -> str:
    totals = replay["totals"]
    return Message(
        "As of now, ",
        at_position(replay["as_of"]),
        f", it flips {counted(totals['flips'], 'item')}, and {totals['needs_rerating']:,} would "
        f"need re-rating.{_cautions(replay)}",
    )
