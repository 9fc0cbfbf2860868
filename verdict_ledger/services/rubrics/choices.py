"""How a candidate rubric could come into force."""

from dataclasses import dataclass
from functools import partial

from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.rubrics import adoption
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.stages import check_stage
from verdict_ledger.domain.senate.choices import refusal
from verdict_ledger.domain.senate.commands import OpenCase, Propose
from verdict_ledger.domain.senate.decide import Facts, check_not_pending, decide
from verdict_ledger.projections.drift.table import read_alerts
from verdict_ledger.services.rubrics.candidates import check_amendment, in_use


@dataclass(frozen=True, slots=True)
class RubricChoices:
    """Each text is why that would be refused, and None means that it would not."""

    # Whether this very rubric is in force, and whether items keep a version before the latest.
    in_force: bool
    older_items: bool
    # What bars every way.
    barred: str | None
    adopt: str | None
    # Proposing it in a new case, and in each open one.
    new_case: str | None
    cases: dict[str, str | None]


def rubric_choices(now: LedgerView, rubric: Rubric, by: str) -> RubricChoices:
    check_stage(rubric, now.governance)
    senate, versions = now.senate, now.versions(rubric.name)
    command, use = adoption.Adopt(rubric, ""), in_use(now, rubric.name)
    facts = Facts(read_alerts(now.store) if senate.open_cases else [], now.governance.suspended)
    member = spelling_among(by, senate.members)
    return RubricChoices(
        in_force=versions[-1].is_of(rubric),
        older_items=any(version < len(versions) for version in use.versions),
        barred=refusal(lambda: check_amendment(now, command, use)),
        adopt=refusal(lambda: adoption.decide(now.governance, command, senate, use)),
        new_case=refusal(lambda: decide(senate, OpenCase(), facts))
        or refusal(lambda: check_not_pending(senate, rubric))
        or (None if member else f"{by} is not a member of the Senate, so cannot propose."),
        cases={
            case.id: refusal(
                partial(decide, senate, Propose(case.id, member or by, "amend"), facts)
            )
            for case in senate.open_cases
        },
    )
