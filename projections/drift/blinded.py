"""A case or an alert for a reader who still rates blind.

Totals that change as others rate would give single ratings away, so they are left out.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.drift.causes import with_cause
from verdict_ledger.projections.drift.dossier import Dossier, summary_of
from verdict_ledger.projections.drift.exposure import Exposure
from verdict_ledger.projections.reports.senate import CaseView

AnyCase = TypeVar("AnyCase", bound=CaseView)


def as_raised(alert: Alert) -> Alert:
    """The alert as it was raised. Its topics are left out too, because they are tags."""
    return with_cause(replace(alert, to_date=None, ranking=None, sided=None, topics=None))


def without_totals(case: AnyCase, can_see: Callable[[str, str], bool]) -> AnyCase:
    """`can_see` says, for an item and its rubric, whether the reader may see its ratings."""
    # Even a replay's totals can tell how one item stands.
    motions = [
        replace(m, replay=m.replay and {"changes": m.replay["changes"]}, flags=None, retracts=None)
        for m in case.motions
    ]
    changes: dict[str, Any] = {"motions": motions, "alerts": [as_raised(a) for a in case.alerts]}
    if isinstance(case, Dossier):
        changes |= dict.fromkeys(("replay_now", "at_risk", "redo", "outstanding"))
        changes |= {"redone": [], "left_reconciled": []}
        changes["evidence"] = [
            replace(
                e,
                alert=as_raised(e.alert),
                summary=summary_of(as_raised(e.alert), e.judge_changes),
                disagreements=[d for d in e.disagreements if can_see(d.item, e.alert.rubric)],
                exposure=Exposure({}, {}, []),
                to_date=None,
            )
            for e in case.evidence
        ]
    return replace(case, **changes)
