import json
import os
import random
import re
import subprocess
import time
from contextlib import closing

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.adapters.web.client import Client
from tests.support.basics import ROOT, STRONG, VLEDGER
from tests.support.drifting import careless_work, certified_judge, monitored
from tests.support.histories import answers
from verdict_ledger import Ledger, Refused, StoreError
from verdict_ledger.adapters.postgres import migrations
from verdict_ledger.adapters.postgres.local.account import Account
from verdict_ledger.adapters.postgres.local.programs import find_programs
from verdict_ledger.adapters.postgres.local.server import LocalServer
from verdict_ledger.adapters.web.server import create_app


@pytest.fixture
def roles(url, ledger, owner):
    """The connection of a writer, an auditor and an eraser, under the manual's own grants."""
    ledger.submit("c1", rubric="evidence", text="A claim")
    [grants] = re.findall(
        r"```sql\n(.*?)```", (ROOT / "docs/reference/operations.md").read_text(), re.S
    )
    grants = grants.replace("vledger_default", f"vledger_{ledger.name}")
    owner.execute(re.sub(r"ledger_(?=writer|auditor|eraser)", ledger.name, grants))
    names = [f"{ledger.name}{role}" for role in ("writer", "auditor", "eraser")]
    for name in names:
        owner.execute(f"ALTER ROLE {name} LOGIN")
    return [make_conninfo(url, user=name) for name in names]


def test_a_writer_records_but_cannot_change_an_event(roles, ledger, new_ledger, monkeypatch):
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, "SELECT"])
    new_ledger(ledger.name).position()
    with Ledger(roles[0], ledger.name, by="w") as writer:
        assert writer.rate("c1", STRONG, key="k").recorded
        assert (writer.rebuild().corrected, writer.checkpoint().size) == (0, 4)
        assert Client(create_app(writer)).join(writer.add_user("a").invitation.link).is_success
    table = f"vledger_{ledger.name}.ledger_events"
    with psycopg.connect(roles[0], autocommit=True) as connection:
        for statement in (
            f"UPDATE {table} SET topic = ''",
            f"DELETE FROM {table}",
            f"TRUNCATE {table}",
            f"DROP TABLE {table}",
            f"ALTER TABLE {table} DISABLE TRIGGER append_only",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(statement)


def test_only_an_eraser_removes_text(roles, ledger):
    with Ledger(roles[0], ledger.name, by="w") as writer:
        assert writer.erase("c1", reason="A name", dry_run=True).texts == 1
        with pytest.raises(Refused, match="ledger_eraser"):
            writer.erase("c1", reason="A name")
    schema = f"vledger_{ledger.name}"
    for role, statement in [
        (0, f"SELECT {schema}.erase_text(1)"),
        *((role, f"UPDATE {schema}.ledger_events SET texts = ''") for role in (0, 2)),
        (0, f"UPDATE {schema}.ledger_readable SET originator_id = 'other'"),
    ]:
        with psycopg.connect(roles[role], autocommit=True) as connection:
            connection.execute("SET vledger.erasing = 'on'")
            with pytest.raises(psycopg.Error, match=r"permission denied|cannot update view"):
                connection.execute(statement)
    assert (ledger.card("c1").text, ledger.position()) == ("A claim", 2)
    with Ledger(roles[2], ledger.name, by="e") as eraser:
        assert eraser.erase("c1", reason="A name").texts == 1
    assert ledger.card("c1").text == "[erased]" and ledger.verify().ok


def check_read_only(reader, ledger, refusal, tmp_path):
    assert answers(reader) == answers(ledger) and answers(reader, 2) == answers(ledger, 2)
    assert reader.backup(tmp_path / "b").root == reader.verify().root
    with pytest.raises(StoreError, match=refusal):
        reader.rate("c1", STRONG)
    with pytest.raises(Refused, match="cannot record"):
        reader.judge("evidence", model="m")
    with closing(reader.follow(after=2)) as entries:
        assert next(entries).position == 3
        ledger.flag("c1", reason="A doubt")
        assert next(entries).type == "flag.raised.v1"
        issued = ledger.add_user("guest", roles=["auditor"])
        assert next(entries).type == "user.added.v1"
    guest, copy = Client(app := create_app(reader), issued.token), Client(app)
    copy.cookies = guest.cookies
    assert copy.get("/cards").is_success and "only reads" in copy.get(issued.invitation.link).text
    guest.submit("/sign-out", sure="on")
    assert copy.get("/cards").status_code == 401


def test_whoever_may_not_migrate_a_ledger_is_told_who_must(roles, ledger, monkeypatch):
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, "-- A later release's step."])
    for login in roles:
        with Ledger(login, ledger.name, by="a") as other, pytest.raises(StoreError, match="owner"):
            other.drift()


def test_an_auditor_only_reads(roles, ledger, tmp_path, model):
    ledger.rate("c1", STRONG)
    with Ledger(roles[1], ledger.name, by="a") as auditor:
        check_read_only(auditor, ledger, "lacks a grant", tmp_path)
        check_sees_the_tail(auditor, ledger)


def check_sees_the_tail(reader, ledger):
    """The writer never reads an alert until the reader has, so none of them is stored."""
    chance = random.Random(0)
    certified_judge(ledger, chance)
    ledger.record(careless_work(chance, range(200, 400)))
    wait_for(reader, ledger.position())
    drift, judges, *_ = seen = monitored(reader)
    assert drift.alerts and judges.judges[0].certificate == "lapsed" and reader.verify().ok
    with reader._session.reading() as now:
        assert now.log.tail >= 600
    assert monitored(ledger) == seen


def wait_for(reader, position):
    for _ in range(3_000):
        if reader.position() >= position:
            return
        time.sleep(0.01)


def test_queries_work_on_a_replica(folder, tmp_path, model):
    primary, replica = LocalServer(folder / "primary"), LocalServer(folder / "replica")
    url = primary.acquire()
    try:
        with Ledger(url, by="lead") as ledger:
            account = Account.for_data(primary.data)
            replica.folder.mkdir()
            account.give(replica.folder)
            copy = [
                find_programs() / "pg_basebackup",
                "-RN",
                "-cfast",
                "-d",
                url,
                "-D",
                replica.data,
            ]
            subprocess.run(copy, check=True, **account.process_options)
            ledger.submit("c1", rubric="evidence", text="A claim")
            ledger.rate("c1", STRONG)
            with Ledger(replica.acquire(), by="a") as reader:
                wait_for(reader, 3)
                check_read_only(reader, ledger, "read-only", tmp_path)
                check_sees_the_tail(reader, ledger)
    finally:
        replica.release()
        primary.release()


def test_the_command_follows_a_ledger_from_before_it_exists(ledger, cli):
    command = [VLEDGER, "log", "--follow", "--json", "--limit=3"]
    with subprocess.Popen(command, env=os.environ | cli.env, stdout=subprocess.PIPE) as process:
        ledger.submit("c1", rubric="evidence", text="A claim")
        assert [json.loads(process.stdout.readline())["position"] for _ in "12"] == [1, 2]
        ledger.rate("c1", STRONG)
        assert json.loads(process.stdout.read())["type"] == "rating.scored.v1"
    assert process.returncode == 0
