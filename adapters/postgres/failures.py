"""The database's errors, put as a cause and a remedy."""

import re

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from verdict_ledger.domain.errors import InvalidInput, StoreError
from verdict_ledger.domain.remedies import Job, Message, Option, remedy

_CHANGED_TABLES = (
    errors.DatatypeMismatch,
    errors.InvalidColumnReference,
    errors.NotNullViolation,
    errors.UndefinedColumn,
    errors.UndefinedFunction,
    errors.UndefinedTable,
)


def check_url(url: str) -> None:
    try:
        conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        # libpq's own message quotes the URL, password and all.
        raise InvalidInput(
            Message(Option("db"))
            + " is not a valid PostgreSQL URL. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with any special character in the password percent-encoded.",
            "db",
        ) from None
    if re.match(r"[^/]*//[^?]*@[^?]*@|[^/]*//[^/@]*:[^/@]*[^\d/@][^/@]*/[^?]*@", url):
        raise InvalidInput(
            Message(
                "The password in ", Option("db"), " holds '@' or '/'. Write them as %40 and %2F."
            ),
            "db",
        )


def unreachable(error: Exception, conninfo: str) -> StoreError:
    settings = conninfo_to_dict(conninfo)
    address = f"{settings.get('host', 'the default host')}:{settings.get('port', 5432)}"
    return StoreError(
        f"Cannot connect to PostgreSQL at {address}: {first_line(error)}."
        + remedy(
            "Check that the server is running and that ", Option("db"), " (or VLEDGER_DB) is right."
        )
    )


def explained(error: BaseException, *, committing: bool = False) -> StoreError:
    """A database error as a `StoreError`, with advice on what to do."""
    cause = first_line(error)
    if isinstance(error, errors.DiskFull) or "No space left" in cause:
        advice = "Its disk is full. Free some space and run the command again."
    elif isinstance(error, errors.InsufficientPrivilege):
        advice = "This role lacks a grant; docs/reference/operations.md lists them."
    elif isinstance(error, errors.UniqueViolation):
        advice = "An event is there twice. The backup or the log was altered; nothing was recorded."
    elif isinstance(error, errors.ReadOnlySqlTransaction):
        advice = "This server is read-only." + remedy(
            "Point ", Option("db"), " at the primary to write."
        )
    elif isinstance(error, errors.QueryCanceled):
        advice = "Nothing was recorded in this step." + remedy(
            "If the role's statement_timeout is too short for it, add "
            "?options=-c%20statement_timeout%3D0 to the URL in ",
            Option("db"),
            ".",
        )
    elif isinstance(error, errors.UndefinedTable) and "ledger_events" in cause:
        advice = "The ledger's log was removed from outside. Restore a backup into a new ledger."
    elif isinstance(error, _CHANGED_TABLES):
        advice = "The ledger's tables were changed from outside." + remedy(
            "Run ", Job("rebuild"), "."
        )
    elif isinstance(error, psycopg.OperationalError) and committing:
        advice = (
            "The connection was lost while committing, so the last step may or may not be recorded."
            + remedy(
                "An import or a command with ",
                Option("key"),
                " is safe to repeat; otherwise look at ",
                Job("log"),
                " first.",
            )
        )
    else:
        advice = "The step in progress was not recorded. Run the command again."
    return StoreError(f"The database reported: {cause}. " + advice)


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")
