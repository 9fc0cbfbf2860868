"""Through PgBouncer in transaction mode, where each transaction may get another session."""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.support.basics import STRONG, WEAK
from verdict_ledger import Ledger
from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.postgres.local.account import Account

PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
ITEMS = 150
CONFIGURATION = """
[databases]
{dbname} = host={host} port={port} user={user}
[pgbouncer]
unix_socket_dir = {sockets}
listen_port = {port}
auth_type = any
pool_mode = transaction
default_pool_size = 2
log_connections = 0
log_disconnections = 0
"""


@pytest.fixture
def pooled(url, folder):
    if not PGBOUNCER:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs pgbouncer")
    server, sockets, log = conninfo_to_dict(url), folder / "sockets", folder / "pgbouncer.log"
    # Like PostgreSQL, it refuses to run as root, and it has to reach the server's private socket.
    account = Account.for_data(sockets)
    sockets.mkdir(mode=0o700)
    account.give(sockets)
    (ini := sockets / "pgbouncer.ini").write_text(CONFIGURATION.format(sockets=sockets, **server))
    account.give(ini)
    with (
        log.open("w") as output,
        subprocess.Popen([PGBOUNCER, ini], stderr=output, **account.process_options) as process,
    ):
        try:
            while "process up" not in log.read_text():
                assert process.poll() is None, log.read_text()
                time.sleep(0.01)
            yield make_conninfo(url, host=str(sockets))
        finally:
            process.kill()


def write(ledger):
    for n in range(ITEMS):
        ledger.submit(f"c{n}", rubric="evidence", text=f"Claim {n} of {ledger.name}")
        ledger.rate(f"c{n}", STRONG if n % 3 else WEAK)


def test_two_ledgers_share_a_small_pool(pooled, new_ledger, tmp_path):
    direct = [new_ledger(), new_ledger()]
    with Ledger(pooled, direct[0].name) as first, Ledger(pooled, direct[1].name) as second:
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(write, (first, second)))
        for ledger, unpooled in zip((first, second), direct, strict=True):
            # Each write is an event, after the one that adopts the rubric.
            assert unpooled.position() == 1 + 2 * ITEMS
            verified = ledger.verify()
            assert verified.ok and verified == unpooled.verify()
            assert ledger.rebuild().corrected == 0
            ledger.backup(tmp_path / ledger.name)
            with Ledger(pooled, new_ledger().name) as copy:
                assert copy.restore(tmp_path / ledger.name).root == verified.root
                assert copy.cards() == unpooled.cards()


def test_a_follower_gets_an_event_though_no_notification_reaches_it(pooled, ledger, monkeypatch):
    ledger.submit("c1", rubric="evidence", text="A claim")
    with Ledger(pooled, ledger.name) as follower:
        read = Database.events_after

        def read_then_write(*page):
            """The event comes just after the follower has found nothing, so it has to wait."""
            if not (entries := read(*page)):
                assert ledger.rate("c1", STRONG).recorded
            return entries

        monkeypatch.setattr(Database, "events_after", read_then_write)
        with closing(follower.follow(after=2)) as events:
            entry = next(events)
    assert (entry.position, entry.type) == (3, "rating.scored.v1")
