"""What the terminal and the pages say about the Senate, gaps and coverage, as plain text."""

from typing import Any

from verdict_ledger.domain.agreement.findings import subjects
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.cards.sentences import moment
from verdict_ledger.projections.drift.dossier import Dossier, Evidence
from verdict_ledger.projections.drift.sentences import subject
from verdict_ledger.projections.reports.coverage import Coverage, CoverageSummary
from verdict_ledger.projections.reports.gaps import Gaps
from verdict_ledger.projections.reports.senate import CaseView, MotionView, SenateView, VoteView


def members(senate: SenateView) -> str:
    return listed(senate.members) or "Nobody is seated."


def case_state(case: CaseView) -> str:
    if case.open:
        return "open"
    return f"ruled {case.ruling}" if case.ruling else "lapsed, as too few electors were left"


def case_facts(case: CaseView) -> list[tuple[str, str]]:
    """Who opened the case and who may vote on it, each with its label."""
    facts = [
        ("Opened", f"by {case.opened_by} on {moment(case.opened_at)}, position {case.position}"),
        ("Electorate", listed(case.electorate)),
        ("Recused", listed(case.recused)),
    ]
    return [(label, text) for label, text in facts if text]


def motion_title(motion: MotionView) -> str:
    subject = motion.rater or (motion.rubric.name if motion.rubric else "")
    return f"Motion to {motion.motion} {subject}".strip() + f", by {motion.by}"


def motion_result(motion: MotionView) -> str:
    return motion.result or "pending"


def reason_label(motion: MotionView) -> str:
    return "Instruction" if motion.motion == "recalibrate" else "Reason"


def motion_replay(motion: MotionView) -> str | None:
    """None unless it is an amendment. A blind rater's copy has no totals, and gives None too."""
    if not motion.replay or "totals" not in motion.replay:
        return None
    totals = motion.replay["totals"]
    scope = "It would apply to new items only. On the rest, its" if motion.from_now else "Its"
    return (
        f"{scope} replay flips {counted(totals['flips'], 'item')} as of position "
        f"{motion.replay['as_of']}, and {totals['needs_rerating']:,} would need re-rating."
    )


def voter(vote: VoteView) -> str:
    return f"{vote.by}: {vote.reason}" if vote.reason else vote.by


def awaited(motion: MotionView) -> str:
    return f"It carries with {motion.needed} in favour. Yet to vote: {listed(motion.awaiting)}."


def outside_catalogue(gaps: Gaps) -> str:
    return f"Outside the catalogue: {counted(len(gaps.unmatched), 'claim')}"


def good_enough(summary: CoverageSummary) -> str:
    return f"Good enough: {summary.good_enough:,} of {summary.total_queries:,}."


def missing_points(query: Coverage) -> str:
    return "; ".join(query.plan_refinements + query.answer_refinements)


def case_subject(case: CaseView) -> str:
    return "; ".join(dict.fromkeys(subject(name) for name in subjects(case.alerts).values()))


def in_order_shown(dossier: Dossier) -> list[Evidence]:
    """An alert that names a rater comes first."""
    return sorted(dossier.evidence, key=lambda evidence: not evidence.alert.shifted_rater)


def left_open(case: CaseView) -> str:
    return f"Raised after voting began, and so not closed by this motion: {listed(case.left_open)}."


def replay_now(replay: dict[str, Any]) -> str:
    totals = replay["totals"]
    return (
        f"As of now, at position {replay['as_of']}, it flips {counted(totals['flips'], 'item')}, "
        f"and {totals['needs_rerating']:,} would need re-rating."
    )
