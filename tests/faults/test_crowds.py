"""Many processes at once."""

from contextlib import ExitStack
from itertools import islice

import psycopg
import pytest

from tests.adapters.postgres.test_local_server import as_nobody, as_root, running
from tests.core.test_write_path import stock_recorder
from tests.support.basics import STRONG, WEAK, Cli
from tests.support.forks import forked, run_command
from verdict_ledger import Ledger
from verdict_ledger.adapters.postgres.local.server import LocalServer


def write_when_told(number):
    with Ledger(by=str(number)) as ledger:
        print(ledger.position(), flush=True)
        input()
        for n in range(30):
            ledger.rate(f"c{n % 5}", [STRONG, WEAK][(n + number) % 2])


def test_eight_writers_a_rebuilder_and_a_stock_subscriber(url, ledger, cli):
    for n in range(5):
        ledger.submit(f"c{n}", rubric="evidence", text="A claim")
    recorder = stock_recorder(url, ledger)
    with recorder.datastore, recorder.subscribe() as subscription, ExitStack() as stack:
        writers = [stack.enter_context(forked(write_when_told, n, env=cli.env)) for n in range(8)]
        assert [writer.stdout.readline() for writer in writers] == ["6\n"] * 8
        for writer in writers:
            writer.stdin.write("\n")
        corrected = []
        while any(writer.is_alive() for writer in writers):
            corrected.append(ledger.rebuild().corrected)
        assert {writer.exitcode for writer in writers} == set(corrected) == {0}
        seen = list(islice(subscription, ledger.position()))
    assert [n.id for n in seen] == list(range(1, ledger.position() + 1))
    assert sum(n.topic == "rating.scored.v1" for n in seen) == 240 and ledger.verify().ok


def test_six_first_commands_at_once_on_an_empty_folder(folder):
    command = [run_command, "--db", folder / "db", "submit", "--rubric=evidence", "--text=A claim"]
    with ExitStack() as stack:
        clients = [stack.enter_context(forked(*command, f"c{n}", env={})) for n in range(6)]
        assert [client.wait() for client in clients] == [0] * 6
    assert not running(folder / "db")
    assert Cli(folder / "db", "default").json("verify")["events"] == 7


def test_the_last_client_stops_a_server_that_a_killed_one_started(folder):
    with forked(write_when_told, 0, env={"VLEDGER_DB": str(folder / "db")}) as killed:
        killed.stdout.readline()
        with Ledger(folder / "db") as last:
            last.position()
            killed.kill()
            killed.wait()
            assert running(folder / "db")
    assert not running(folder / "db")


@as_root
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_another_local_user_cannot_connect(folder):
    server = LocalServer(folder / "db")
    url = server.acquire()

    def work():
        with pytest.raises(psycopg.OperationalError, match="Permission denied"):
            psycopg.connect(url)

    try:
        assert as_nobody(work, uid=54321) == 0
    finally:
        server.release()
