"""Events about who may sign in. They hold nothing secret."""

from typing import Literal

from verdict_ledger.domain.record import Event

USERS_STREAM = "users"

Role = Literal["rater", "reconciler", "auditor", "pipeline", "admin"]


class UserAdded(Event):
    """Replaces any earlier token and roles. A token is too random to be found from its hash."""

    topic = "user.added.v1"
    clear_text = ("user", "token_hash")

    user: str
    roles: list[Role]
    token_hash: str


class RolesSet(Event):
    """Replaces the roles. The token stays."""

    topic = "user.roles_set.v1"
    clear_text = ("user",)

    user: str
    roles: list[Role]


class UserRevoked(Event):
    topic = "user.revoked.v1"
    clear_text = ("user",)

    user: str


class RaterFinished(Event):
    """They may see a stage's totals from here on, so their later ratings there are not blind."""

    topic = "rater.finished.v1"
    clear_text = ("rater", "rubric")

    rater: str
    # None for every stage, including any still to come.
    rubric: str | None = None
    # Set if the stage needed nothing more from them. They are blind again to items that come later.
    for_now: bool | None = None
