"""A connection that breaks, and a disk that fills."""

import select
import socket
import subprocess
import threading
from contextlib import suppress

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from benchmarks.workload import write_ratings
from tests.support.basics import STRONG, Cli
from verdict_ledger import Ledger, StoreError


class Relay:
    """Passes a ledger's traffic on, and hangs up once, in place of the reply to `cue`."""

    def __init__(self, url, folder):
        self.cue, self.upstream = None, f"{conninfo_to_dict(url)['host']}/.s.PGSQL.5432"
        self.url = make_conninfo(url, host=str(folder))
        self.listener = socket.create_server(f"{folder}/.s.PGSQL.5432", family=socket.AF_UNIX)
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.relay, args=(client,), daemon=True).start()

    def relay(self, client):
        with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(self.upstream)
            cued = False
            while True:
                [source, *_], _, _ = select.select([client, server], [], [])
                if not (data := source.recv(2**16)) or (cued and source is server):
                    return
                if self.cue and source is client and self.cue in data:
                    self.cue, cued = None, True
                (server if source is client else client).sendall(data)


@pytest.fixture
def relay(url, folder, ledger):
    ledger.submit("c1", rubric="evidence", text="A claim")
    relay = Relay(url, folder)
    yield relay
    relay.listener.close()


def test_a_reply_lost_after_the_commit_and_a_retry_give_one_event(relay, ledger):
    with Ledger(relay.url, ledger.name, by="a") as client:
        client.position()
        relay.cue = b"COMMIT\0"
        with pytest.raises(StoreError, match="may or may not be recorded"):
            client.rate("c1", STRONG, key="k")
        assert ledger.position() == 3
        again = client.rate("c1", STRONG, key="k")
    assert (again.recorded, again.position, ledger.verify().events) == (False, 3, 3)


def test_a_connection_dropped_mid_write_leaves_the_ledger_intact(relay, ledger, tmp_path):
    path = write_ratings(tmp_path / "r.csv", 90)
    with Ledger(relay.url, ledger.name, by="a") as client:
        relay.cue = b"r.csv, row 23"
        with pytest.raises(StoreError, match=r"was not recorded\. Run the command again"):
            client.import_files(path, rubric="evidence", in_order=True, batch_size=15)
        assert ledger.verify().ok
        counts = client.import_files(path, rubric="evidence").ratings
    assert (counts.duplicates, counts.recorded) == (15, 75)


@pytest.fixture
def small_disk(folder):
    mount = ["mount", "-t", "tmpfs", "-o", "size=100m,mode=755", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield folder
    subprocess.run(["umount", folder], check=True)


@pytest.mark.parametrize("room", [0, 300_000])
def test_a_full_disk_is_a_clear_error_and_loses_nothing(room, small_disk, tmp_path):
    cli, path = Cli(small_disk / "db", "default"), write_ratings(tmp_path / "r.csv", 3_000)
    cli.run("submit", "c1", "--rubric=evidence", "--text=A claim")
    with suppress(OSError), (small_disk / "filler").open("wb", 0) as filler:
        filler.write(bytes(100 * 2**20))
        filler.truncate(filler.tell() - room)
    # Which of the server's files meets the end of the disk is a matter of chance.
    output = cli.run("import", path, "--rubric=evidence", code=1).err
    assert "No space left" in output or "Its disk is full" in output
    (small_disk / "filler").unlink()
    assert cli.json("verify")["events"] >= 2
    counts = cli.json("import", path, "--rubric=evidence")["ratings"]
    assert counts["recorded"] + counts["duplicates"] == 3_000 and cli.json("verify")["ok"]


def test_the_servers_own_report_of_a_full_disk_gets_its_remedy(ledger, owner):
    ledger.submit("c1", rubric="evidence", text="A claim")
    owner.execute(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN RAISE disk_full; END';"
        "CREATE TRIGGER no_room BEFORE INSERT ON votes EXECUTE FUNCTION no_room()"
    )
    with pytest.raises(StoreError, match="Free some space"):
        ledger.rate("c1", STRONG)
    assert (ledger.verify().ok, ledger.position()) == (True, 2)
