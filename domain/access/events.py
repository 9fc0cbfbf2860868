"""Events about who may sign in. They hold nothing secret."""

from typing import Literal

from verdict_ledger.domain.record import Event

USERS_STREAM = "users"

Role = Literal["rater", "reconciler", "auditor", "pipeline", "admin"]


class UserAdded(Event):
    """A user is given roles and a token, which replace any earlier ones.

    `token_hash` is the SHA-256 of the token, which is too random to be found from its hash.
    """

    topic = "user.added.v1"
    clear_text = ("user", "token_hash")

    user: str
    roles: list[Role]
    token_hash: str


class RolesSet(Event):
    """A user's roles are replaced. Their token stays."""

    topic = "user.roles_set.v1"
    clear_text = ("user",)

    user: str
    roles: list[Role]


class UserRevoked(Event):
    """A user's token is ended, and with it their invitations and sessions."""

    topic = "user.revoked.v1"
    clear_text = ("user",)

    user: str


class RaterFinished(Event):
    """A rater has finished a stage, and may now see others' ratings there.

    `rubric` is the stage, or null for every stage, including later ones. With `for_now`, the server
    recorded this because the stage needed nothing more from them. It then covers only the items
    that the stage had so far, and they are blind to items that come later.
    """

    topic = "rater.finished.v1"
    clear_text = ("rater", "rubric")

    rater: str
    rubric: str | None = None
    for_now: bool | None = None
