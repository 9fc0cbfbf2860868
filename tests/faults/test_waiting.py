"""One writer is suspended while it holds the ledger's lock."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from psycopg.conninfo import make_conninfo

from tests.adapters.web.client import Client
from tests.support.basics import STRONG, adopt
from verdict_ledger import Busy, InvalidInput, Ledger
from verdict_ledger.adapters.postgres import write_lock
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.core import session
from verdict_ledger.services.imports.run import OutcomeCounter

# The clock is read under the lock.
SUSPENDED = """
import datetime, os, signal
from verdict_ledger import Ledger
def clock():
    os.kill(os.getpid(), signal.SIGSTOP)
    return datetime.datetime.now(datetime.UTC)
Ledger(by="Zoë", clock=clock).flag("c1", reason="A doubt")
"""


def start_suspended(env):
    writer = subprocess.Popen([sys.executable, "-c", SUSPENDED], env=os.environ | env)
    os.waitpid(writer.pid, os.WUNTRACED)
    return writer


@pytest.fixture
def token(ledger):
    ledger.submit("c1", rubric="evidence", text="A claim")
    return ledger.add_user("admin", roles=["admin"]).token


@pytest.fixture
def suspended(token, cli):
    with start_suspended(cli.env) as writer:
        yield writer
        writer.kill()


def test_a_writer_says_whom_it_waits_for_and_gives_up(suspended, forked_cli, ledger):
    ran = forked_cli.run("flag", "c1", "--reason=Mine", code=1, env={"VLEDGER_WAIT": "2.2"})
    waiting, error = ran.err.splitlines()
    assert waiting.startswith(f"Waiting up to 2.2 s for 'Zoë' (process {suspended.pid},")
    assert error.startswith("Error: Gave up after waiting 2.2 s for 'Zoë'")
    suspended.send_signal(signal.SIGCONT)
    assert suspended.wait() == 0
    assert [flag.by for flag in ledger.card("c1").flags] == ["Zoë"]


def test_reads_go_on_and_no_abandoned_write_lands(suspended, token, ledger, new_ledger):
    served = new_ledger(ledger.name, wait=3)
    rating = {"item": "c1", "rubric": "evidence", "scores": STRONG}
    with Client(create_app(served), token) as client, ThreadPoolExecutor(50) as pool:
        writes = [pool.submit(client.call, "rate", **rating) for _ in range(50)]
        reads = 0
        while not all(write.done() for write in writes):
            assert client.get("/api/v1/card", params={"item": "c1"}).status_code == 200
            reads += 1
    replies = [write.result() for write in writes]
    assert reads > 3 and {(r.status_code, r.headers["Retry-After"]) for r in replies} == {
        (503, "5")
    }
    assert all("Zoë" in reply.json()["error"] for reply in replies)
    with pytest.raises(Busy):
        new_ledger(ledger.name, wait=0).rebuild()
    suspended.send_signal(signal.SIGCONT)
    suspended.wait()
    assert served.card("c1").ratings == []
    assert served.rate("c1", STRONG).recorded


def test_a_roles_idle_time_out_frees_the_ledger(url, token, ledger, cli, owner):
    owner.execute(f"CREATE ROLE {ledger.name} SUPERUSER LOGIN")
    owner.execute(f"ALTER ROLE {ledger.name} SET idle_in_transaction_session_timeout = '2s'")
    env = cli.env | {"VLEDGER_DB": make_conninfo(url, user=ledger.name)}
    with start_suspended(env) as writer:
        try:
            assert ledger.rate("c1", STRONG).recorded
        finally:
            writer.kill()


def test_recording_times_come_from_the_server(ledger, new_ledger, owner, monkeypatch):
    class Fast(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(2099, 1, 1, tzinfo=tz)

    monkeypatch.setattr(session, "datetime", Fast)
    [(before,)] = owner.execute("SELECT now()")
    new_ledger(ledger.name, clock=None).submit("c1", rubric="evidence", text="A claim")
    [(after,)] = owner.execute("SELECT now()")
    assert before <= ledger.log()[-1].recorded_at <= after


def test_a_wait_that_is_no_number_is_refused(url, monkeypatch):
    monkeypatch.setenv("VLEDGER_WAIT", "soon")
    with pytest.raises(InvalidInput, match="VLEDGER_WAIT, cannot be 'soon'"):
        Ledger(url)


@pytest.mark.parametrize("same_process", [False, True])
def test_all_who_wait_for_an_import_go_before_its_next_batch(
    ledger, new_ledger, write, monkeypatch, same_process
):
    adopt(ledger, 'name = "r"\n[dimensions.label]\ntype = "nominal"\nlabels = ["a", "b"]\n')
    server = ledger if same_process else new_ledger(ledger.name)
    path = write("a.csv", "item,rater,label\n" + "".join(f"i{n},x,a\n" for n in range(4)))
    monkeypatch.setattr(write_lock, "_LULL_SECONDS", 1)
    monkeypatch.setattr(write_lock, "GIVING_WAY_SECONDS", 20)
    count_in, writes, queue = OutcomeCounter.add, [], server._session.database._lock

    def let_writers_queue(*arguments):
        if not writes:
            writes.extend(
                pool.submit(server.submit, f"w{n}", text="Text", rubric="r") for n in range(8)
            )
            while len(queue._waiting) < 7 + same_process or not (same_process or blocked()):
                assert not any(each.done() for each in writes)
                time.sleep(0.01)
        count_in(*arguments)

    def blocked():
        with ledger._session.reading() as now:
            return now.log.connection.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount

    monkeypatch.setattr(OutcomeCounter, "add", let_writers_queue)
    with ThreadPoolExecutor(8) as pool:
        ledger.import_files(path, rubric="r", batch_size=2)
    assert "".join(entry.item[0] for entry in ledger.log()[1:]) == "ii" + "w" * 8 + "ii"
