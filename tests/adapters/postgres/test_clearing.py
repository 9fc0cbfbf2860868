"""After an erasure, the text is in none of a private server's files and none of its views."""

import os
import random
import shutil
import subprocess
from contextlib import suppress

import psycopg
import pytest

from tests.adapters.web.client import Client
from tests.conftest import reachable_folder
from tests.support.basics import STRONG
from verdict_ledger import Ledger, NotFound, StoreError
from verdict_ledger.adapters.postgres.database import Database
from verdict_ledger.adapters.web.server import create_app


@pytest.fixture(scope="module")
def place():
    folder = reachable_folder()
    with Ledger(folder / "db", "neighbour", by="lead") as neighbour:
        neighbour.submit("n1", rubric="evidence", text="The neighbour's own")
        yield folder / "db", neighbour
        assert neighbour.card("n1").text == "The neighbour's own" and neighbour.verify().ok
    shutil.rmtree(folder)


@pytest.fixture
def private(place, request):
    with Ledger(place[0], request.node.name[-30:], by="lead", wait=5) as ledger:
        yield ledger


def connect(ledger, **options):
    database = ledger._session.database
    path = f"-c search_path={database.schema}"
    return psycopg.connect(database.conninfo, options=path, **options)


def plant(ledger):
    """In a row, in a compressed value and in one that is stored out of line."""
    mark, chance = f"zq{os.urandom(8).hex()}", random.Random(1)
    texts = [mark, f"{mark} " + "again " * 2_000, chance.randbytes(9_000).hex() + f" {mark}"]
    for number, text in enumerate(texts):
        ledger.submit(f"c{number}", rubric="evidence", text=text)
        ledger.rate(f"c{number}", STRONG, note=f"As {mark} said")
    with connect(ledger, autocommit=True) as owner:
        owner.execute("ANALYZE ledger_events, cards; CHECKPOINT")
    return mark


def holding(folder, mark):
    found = subprocess.run(["grep", "-rlF", mark, folder], capture_output=True, text=True)
    return [os.path.relpath(path, folder) for path in found.stdout.split()]


def in_statistics(connection, mark):
    rows = repr(connection.execute("SELECT s::text FROM pg_stats s").fetchall())
    return mark in rows or mark.encode().hex() in rows


def test_the_folder_is_cleared_each_time(place, private):
    for _ in range(2):
        mark = plant(private)
        with connect(private, autocommit=True) as owner:
            with suppress(psycopg.DataError):
                owner.execute("SELECT words::integer FROM cards WHERE item = 'c0'")
            # As a crash leaves a table that was being rewritten.
            [(table,)] = owner.execute("SELECT pg_relation_filepath('ledger_events')")
            table = place[0] / "postgres" / table
            shutil.copy(table, table.with_name("999999"))
            # As segments of the write-ahead log are kept for reuse, until a first erasure.
            owner.execute("ALTER SYSTEM RESET wal_recycle")
            owner.execute("SELECT pg_reload_conf(), pg_switch_wal()")
            owner.execute("CHECKPOINT")
            kinds = " ".join(holding(place[0], mark))
            assert all(kind in kinds for kind in ("base/", "999999", "pg_wal/", "server.log"))
            erasure = private.erase(matching=mark, reason="personal data")
            assert (erasure.texts, erasure.cleared, erasure.to_clear) == (6, True, ())
            assert holding(place[0], mark) == [] and not in_statistics(owner, mark)
        with pytest.raises(NotFound, match="erased there already"):
            private.erase(matching=mark, reason="personal data")
    assert private.verify().ok


def test_an_old_snapshot_is_reported_and_a_second_run_finishes(place, private):
    mark = plant(private)
    with connect(place[1], application_name="a report") as reader:
        reader.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        with (
            Ledger(place[0], private.name, by="lead", wait=0) as hasty,
            pytest.raises(StoreError, match=r"files still hold it.*'a report'.*again"),
        ):
            hasty.erase(matching=mark, reason="personal data")
    assert private.card("c0").text == "[erased]" and holding(place[0], mark)
    again = private.erase(matching=mark, reason="personal data")
    assert (again.texts, again.cleared, holding(place[0], mark)) == (0, True, [])


def test_the_page_finishes_an_erasure_that_was_cut_short(place, private, monkeypatch):
    mark, page = plant(private), "/why/erase?item=c0&rubric=evidence"
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Database, "clear", lambda *_: exit(9))
        private.erase(matching=mark, reason="personal data")
    admin = Client(create_app(private), private.add_user("chief", roles=["admin"]).token)
    assert "has not finished clearing" in admin.get(page).text
    assert "folder is cleared" in admin.fill_in(page, "/why/erase").text
    assert holding(place[0], mark) == [] and "There is no text" in admin.get(page).text


def test_an_upgrade_drops_old_statistics_and_keeps_the_views_grants(ledger, new_ledger, owner):
    mark = plant(ledger)
    assert not in_statistics(owner, mark)
    owner.execute("""
        ALTER TABLE ledger_events ALTER texts SET STATISTICS -1;
        ALTER TABLE cards ALTER words SET STATISTICS -1;
        ANALYZE ledger_events, cards;
        DELETE FROM schema_version WHERE version > 6;
        GRANT SELECT ON ledger_readable TO pg_monitor;
    """)
    assert in_statistics(owner, mark) and new_ledger(ledger.name).verify().ok
    owner.execute("ANALYZE ledger_events, cards")
    assert not in_statistics(owner, mark)
    granted = "SELECT has_table_privilege('pg_monitor', 'ledger_readable', 'SELECT')"
    assert owner.execute(granted).fetchone() == (True,)


def test_a_shared_servers_owner_is_told_what_to_run(ledger, cli, owner):
    mark = plant(ledger)
    output = cli.run("erase", "--matching", mark, "--reason", "personal data").out
    statements = [line.strip() for line in output.splitlines() if line.endswith(";")]
    assert statements[-1] == "CHECKPOINT;"
    for statement in statements:
        owner.execute(statement)
    [(data,)] = owner.execute("SHOW data_directory")
    files = owner.execute(
        "SELECT pg_relation_filepath(unnest('{ledger_events,cards}'::regclass[]))"
    )
    assert [file for (file,) in files if holding(f"{data}/{file}", mark)] == []
