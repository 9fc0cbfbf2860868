"""The server's settings that the ledger overrides. Each lasts for one transaction, to suit poolers.

They are SQL expressions, so that they can ride on a statement that is sent anyway.
"""

from typing import Any

from psycopg import Connection

# With `off`, a crash loses commits that were acknowledged. Every other level waits for the disk,
# and says how long to wait for replicas, which is the owner's choice.
DURABLE = (
    "CASE current_setting('synchronous_commit') "
    "WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END"
)
NOT_DURABLE = "set_config('synchronous_commit', 'off', true)"
NO_STATEMENT_TIMEOUT = "set_config('statement_timeout', '0', true)"
# This setting came with PostgreSQL 17.
_NO_TRANSACTION_TIMEOUT = (
    "CASE WHEN current_setting('transaction_timeout', true) IS NOT NULL "
    "THEN set_config('transaction_timeout', '0', true) END"
)


def lift_time_limits(connection: Connection[Any]) -> None:
    """Lift the role's time-outs for a job that grows with the ledger, and so could never finish."""
    connection.execute(f"SELECT {NO_STATEMENT_TIMEOUT}, {_NO_TRANSACTION_TIMEOUT}")
