import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.basics import InstalledCli, refused
from verdict_ledger import Ledger, StoreError
from verdict_ledger.adapters.postgres.local import programs
from verdict_ledger.adapters.postgres.local import server as local_server

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act as other accounts")


def running(data):
    return (data / "postgres" / "postmaster.pid").exists()


def as_nobody(work, uid=65534):
    """Run a function as an ordinary user, in a fork that has already imported all it needs."""
    if (child := os.fork()) == 0:
        code = 1
        try:
            os.setgroups([])
            os.setgid(uid)
            os.setuid(uid)
            work()
            code = 0
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def test_the_last_client_stops_a_private_durable_server(folder):
    data = folder / ("a long name with spaces " * 6).strip()
    with Ledger(data, by="lead") as first:
        first.submit("c1", rubric="evidence", text="A claim")
        with Ledger(data) as second, second._session.database.reading() as log:
            settings = "SELECT current_setting('fsync') f, current_setting('listen_addresses') l"
            assert log.connection.execute(settings).fetchone() == {"f": "on", "l": ""}
        assert running(data)
        socket = Path((data / "postgres" / "postmaster.pid").read_text().splitlines()[4])
        assert socket.stat().st_mode & 0o077 == 0
    assert not running(data)
    assert not socket.exists()
    assert InstalledCli(data, "default").json("card", "c1")["status"] == "pending"
    assert not running(data)


@pytest.mark.parametrize(
    ("platform", "method"), [("darwin", "fsync_writethrough"), ("linux", None), ("freebsd14", None)]
)
def test_only_macos_is_told_to_write_through_the_drives_cache(platform, method):
    settings = local_server.settings_for(platform)
    assert (settings["fsync"], settings.get("wal_sync_method")) == ("on", method)


def test_the_server_runs_with_its_platforms_settings(folder, monkeypatch):
    # Every platform has this method, and none has it as its default.
    chosen = {sys.platform: local_server.SETTINGS | {"wal_sync_method": "fsync"}}
    monkeypatch.setattr(local_server, "settings_for", chosen.get)
    with Ledger(folder / "db") as ledger, ledger._session.database.reading() as log:
        shown = log.connection.execute("SHOW wal_sync_method").fetchone()
    assert shown == {"wal_sync_method": "fsync"}


def test_a_cleaned_away_socket_folder_is_replaced(folder):
    with Ledger(folder / "db", by="lead") as first:
        first.submit("c1", rubric="evidence", text="A claim")
        shutil.rmtree((folder / "db/postgres/postmaster.pid").read_text().splitlines()[4])
        with Ledger(folder / "db") as second:
            assert second.position() == 2
        assert first.position() == 2


@as_root
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_an_ordinary_user_gets_a_server_of_their_own(folder, ledger):
    ledger.submit("c1", rubric="evidence", text="So that every import has happened")
    ledger.close()
    os.chown(folder, 65534, 65534)

    def work():
        with Ledger(folder / "db", by="lead") as own:
            assert own.submit("c1", rubric="evidence", text="A claim").recorded

    assert as_nobody(work) == 0
    assert (folder / "db/postgres").stat().st_uid == 65534


@as_root
def test_root_names_the_folder_in_the_way_and_leaves_it_closed(folder):
    (folder / "closed").mkdir(mode=0o700)
    with pytest.raises(StoreError, match=f"cannot enter {folder}/closed\\."):
        Ledger(folder / "closed/inner/db").cards()
    assert (folder / "closed").stat().st_mode & 0o777 == 0o700


def test_a_data_folder_of_another_version_explains_the_way_over(folder):
    with Ledger(folder / "db") as ledger:
        ledger.cards()
    (folder / "db/postgres/PG_VERSION").write_text("99\n")
    with Ledger(folder / "db") as ledger, pytest.raises(StoreError, match="made by PostgreSQL 99"):
        ledger.cards()


def test_with_no_postgresql_it_says_how_to_install_it(folder, monkeypatch):
    monkeypatch.setattr(programs, "_candidates", lambda: iter([folder]))
    with Ledger(folder / "db") as ledger, pytest.raises(StoreError, match="apt install postgresql"):
        ledger.cards()


def test_a_file_is_not_a_database_folder(folder):
    (folder / "file").touch()
    with Ledger(folder / "file") as ledger, refused(StoreError, "Give --db a folder"):
        ledger.cards()


def test_a_script_that_never_closes_leaves_no_server(folder):
    script = f"import verdict_ledger as v; kept = v.Ledger({str(folder / 'db')!r}); kept.cards()"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
    assert (folder / "db/postgres").exists()
    assert not running(folder / "db")
