"""Evidence gaps."""

from verdict_ledger.cli.render.terminal import heading, paragraph, say, short, table
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.agreement.sentences import number
from verdict_ledger.projections.reports import sentences
from verdict_ledger.projections.reports.gaps import GapGroup, Gaps


def show_gaps(gaps: Gaps) -> None:
    table(
        ["id", "priority", "reason", "quality", "approved", "pending", "disputed", "text"],
        (
            (
                gap.id,
                number(gap.priority, 3),
                gap.reason,
                gap.quality_text or "-",
                gap.claim_count,
                gap.pending,
                gap.disputed,
                short(gap.text, 40),
            )
            for gap in gaps.gaps
        ),
        right=(1, 3, 4, 5, 6),
    )
    _show_groups("requirement", gaps.requirements)
    _show_groups("pillar", gaps.pillars)
    if gaps.unmatched:
        heading(sentences.outside_catalogue(gaps))
        paragraph(", ".join(gaps.unmatched), "  ")
    if gaps.unassigned:
        say(f"\nWith no requirement: {counted(gaps.unassigned, 'claim')}.")


def _show_groups(level: str, groups: list[GapGroup]) -> None:
    say()
    table(
        [level, "priority", "with evidence", "quality", "approved", "pending", "disputed"],
        (
            (
                short(group.name, 45),
                number(group.priority, 3),
                f"{group.with_evidence} of {group.sub_requirements}",
                number(group.avg_quality),
                group.claim_count,
                group.pending,
                group.disputed,
            )
            for group in groups
        ),
        right=range(1, 7),
    )
