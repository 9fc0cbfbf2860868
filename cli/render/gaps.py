"""Printing which requirements still lack evidence."""

from verdict_ledger.cli.render.terminal import heading, indented, listing, say, short, some
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.agreement.sentences import number
from verdict_ledger.projections.documents.sentences import doubted_text
from verdict_ledger.projections.reports import sentences
from verdict_ledger.projections.reports.gaps import GapGroup, Gaps


def show_gaps(gaps: Gaps) -> None:
    listing(
        {
            "id": gap.id,
            ">priority": number(gap.priority, 3),
            "reason": gap.reason,
            ">quality": gap.quality_text or "-",
            ">approved": gap.claim_count,
            ">doubted": gap.doubted,
            ">pending": gap.pending,
            ">disputed": gap.disputed,
            "text": short(gap.text, 40),
        }
        for gap in gaps.gaps
    )
    _show_groups("requirement", gaps.requirements)
    _show_groups("pillar", gaps.pillars)
    if gaps.doubted:
        heading(doubted_text(len(gaps.doubted)))
        indented(some(gaps.doubted))
    if gaps.unmatched:
        heading(sentences.outside_catalogue(gaps))
        indented(", ".join(gaps.unmatched))
    if gaps.unassigned:
        say(f"\nWith no requirement: {counted(gaps.unassigned, 'claim')}.")


def _show_groups(level: str, groups: list[GapGroup]) -> None:
    say()
    listing(
        {
            level: short(group.name, 45),
            ">priority": number(group.priority, 3),
            ">with evidence": f"{group.with_evidence} of {group.sub_requirements}",
            ">quality": number(group.avg_quality),
            ">approved": group.claim_count,
            ">doubted": group.doubted,
            ">pending": group.pending,
            ">disputed": group.disputed,
        }
        for group in groups
    )
