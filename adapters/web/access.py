"""Who is asking, what their roles allow, and what blindness hides from them."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from verdict_ledger.domain.handles import handle_key
from verdict_ledger.ledger import Ledger
from verdict_ledger.projections.cards.tasks import Task
from verdict_ledger.projections.drift.dossier import Dossier, Exposure
from verdict_ledger.projections.reports.senate import CaseView
from verdict_ledger.services.users import User

SEAT = "seat"
# Who may do each job. docs/web.md has the same table.
RIGHTS = {
    "rate": {"rater", "admin"},
    "see items": {"rater", "reconciler", "auditor", "pipeline", "admin", SEAT},
    "flag": {"rater", "reconciler", "pipeline", "admin"},
    "reconcile": {"reconciler", "admin"},
    "feed": {"pipeline", "admin"},
    "see the whole": {"reconciler", "auditor", "pipeline", "admin", SEAT},
    "see the Senate": {"auditor", "admin", SEAT},
    "open cases": {"admin", SEAT},
    "vote": {SEAT},
    "administer": {"admin"},
}

Case = TypeVar("Case", bound=CaseView)


@dataclass
class Visitor:
    user: User
    # Acting as that user.
    ledger: Ledger
    tasks: dict[tuple[str, str | None], Task] = field(default_factory=dict)

    def may(self, job: str) -> bool:
        return not RIGHTS[job].isdisjoint([*self.user.roles, *[SEAT] * self.user.seated])

    def must(self, job: str) -> None:
        if not self.may(job):
            needed = ["a seat in the Senate" if r == SEAT else r for r in sorted(RIGHTS[job])]
            raise HTTPException(
                403, f"{self.user.name} may not do this. It needs one of: {', '.join(needed)}."
            )
        if job == "see the whole" and self.has_work:
            # Totals give single ratings away, to anyone who watches them change.
            raise HTTPException(
                403, "You rate blind, so this opens once you have rated every item."
            )

    @property
    def blind_as(self) -> str | None:
        """The rater role blinds its holder, whatever other roles they have."""
        return self.user.name if "rater" in self.user.roles else None

    @cached_property
    def has_work(self) -> bool:
        return bool(self.blind_as and self.ledger.next_task())

    @cached_property
    def user_names(self) -> set[str]:
        return {handle_key(user.name) for user in self.ledger.users()}

    def can_see(self, item: str, rubric: str | None) -> bool:
        return not self.blind_as or self.task(item, rubric).finished

    def task(self, item: str, rubric: str | None) -> Task:
        """Read once, however many commands of a batch are about the item."""
        if (item, rubric) not in self.tasks:
            self.tasks[item, rubric] = self.ledger.task(item, rubric=rubric)
        return self.tasks[item, rubric]

    def must_see(self, item: str, rubric: str | None) -> None:
        if not self.can_see(item, rubric):
            raise HTTPException(403, "You rate blind, so this opens once you have rated the item.")

    def blinded(self, case: Case) -> Case:
        """A case with no word on items that its reader has yet to rate."""
        if not self.has_work:
            return case
        # Even a replay's totals can tell how one item stands.
        motions = [
            replace(m, replay=m.replay and {"changes": m.replay["changes"]}) for m in case.motions
        ]
        changes: dict[str, Any] = {"motions": motions}
        if isinstance(case, Dossier):
            changes["evidence"] = [
                replace(
                    e,
                    disagreements=[
                        d for d in e.disagreements if self.can_see(d.item, e.alert.rubric)
                    ],
                    exposure=Exposure({}, {}, []),
                    to_date=None,
                )
                for e in case.evidence
            ]
        return replace(case, **changes)


def cookie_name(request: Request) -> str:
    # Cookies ignore ports, and two ledgers may be served from one host.
    return f"vledger-{request.app.state.ledger.name}"


def visitor_with(request: Request, token: str | None, channel: str) -> Visitor:
    ledger: Ledger = request.app.state.ledger
    if not token or not (user := ledger.authenticate(token)):
        raise HTTPException(
            401, "The token is missing, wrong or revoked.", {"WWW-Authenticate": "Bearer"}
        )
    request.state.visitor = visitor = Visitor(user, ledger.acting_as(user.name, channel))
    return visitor


def page_needs(job: str | None) -> Any:
    def check(request: Request) -> Visitor:
        visitor = visitor_with(request, request.cookies.get(cookie_name(request)), "web")
        if job:
            visitor.must(job)
        return visitor

    return _in_turn(check)


def _in_turn(check: Callable[..., Visitor]) -> Any:
    async def admit(
        request: Request, visitor: Annotated[Visitor, Depends(check)]
    ) -> AsyncIterator[Visitor]:
        with request.app.state.load.admitting(request, visitor.user.name):
            yield visitor

    return Depends(admit)


_bearer = HTTPBearer(auto_error=False, description="A token from `vledger user add`.")


def api_needs(job: str | None) -> Any:
    """The API takes no cookie, so another site cannot call it through a user's browser."""

    def check(
        request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
    ) -> Visitor:
        visitor = visitor_with(request, given.credentials if given else None, "api")
        if job:
            visitor.must(job)
        return visitor

    return _in_turn(check)
