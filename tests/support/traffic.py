"""Counts what passes between a ledger and PostgreSQL, from libpq's own trace."""

import re
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

from psycopg import pq
from psycopg_pool import ConnectionPool

# The direction, the length and the type of a message.
_MESSAGE = re.compile(rb"^([FB])\t(\d+)\t(\w+)", re.MULTILINE)


@dataclass
class Traffic:
    statements: int = 0
    sent: int = 0
    received: int = 0


@contextmanager
def counting_traffic():
    """The counts are filled in at the end of the block."""
    traffic, take, give_back = Traffic(), ConnectionPool.getconn, ConnectionPool.putconn
    with tempfile.TemporaryFile() as trace:

        def getconn(pool, *arguments, **options):
            connection = take(pool, *arguments, **options)
            connection.pgconn.trace(trace.fileno())
            connection.pgconn.set_trace_flags(pq.Trace.SUPPRESS_TIMESTAMPS)
            return connection

        def putconn(pool, connection):
            connection.pgconn.untrace()
            give_back(pool, connection)

        with patch.multiple(ConnectionPool, getconn=getconn, putconn=putconn):
            yield traffic
        trace.seek(0)
        for direction, length, kind in _MESSAGE.findall(trace.read()):
            if direction == b"F":
                traffic.statements += kind in (b"Query", b"Execute")
                traffic.sent += int(length)
            else:
                traffic.received += int(length)
