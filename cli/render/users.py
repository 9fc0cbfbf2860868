"""Users, their tokens, and the server's address."""

from verdict_ledger.cli.render.terminal import hint, safe, say, table
from verdict_ledger.domain.access.accounts import User
from verdict_ledger.domain.text import listed
from verdict_ledger.services.users import IssuedToken, Serving


def show_token(issued: IssuedToken) -> None:
    say(
        safe(
            f"The token of {issued.name} ({listed([*issued.roles]) or 'no role'}), shown only now:"
        )
    )
    say(f"\n  {issued.token}\n")
    say("They paste it into the sign-in page, or send it as `Authorization: Bearer TOKEN`.")
    hint("serve")


def show_users(users: list[User]) -> None:
    if not users:
        say("There are no users. Add one with `vledger user add NAME --role rater`.")
    table(
        ["user", "roles", "Senate", "token"],
        (
            (u.name, ", ".join(u.roles), "seated" * u.seated, "revoked" if u.revoked else "live")
            for u in users
        ),
    )


def show_serving(serving: Serving) -> None:
    say(f"Serving at {serving.url}. Stop with Ctrl-C.")
    if serving.sign_in:
        say(f"Sign in as its admin with this link, and keep it:\n\n  {serving.sign_in}\n")
    say("For a new token: vledger user add NAME --role ROLE")
