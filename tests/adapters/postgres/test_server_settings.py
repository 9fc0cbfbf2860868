"""Settings that a server's owner may have chosen, and the limits of its indexes."""

import random

import pytest
from psycopg.conninfo import make_conninfo

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, STRONG, adopt
from verdict_ledger import Ledger, StoreError
from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.adapters.web.server import create_app


def given(url, ledger, setting):
    return Ledger(make_conninfo(url, options=f"-c {setting}"), ledger.name, by="lead")


@pytest.mark.parametrize(("chosen", "used"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_commits_wait_for_the_disk(chosen, used, url, ledger, owner):
    ledger.submit("c1", rubric="evidence", text="A claim")
    owner.execute(f"""
        CREATE TABLE seen (name text, level text);
        CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO vledger_{ledger.name}.seen
            VALUES (TG_TABLE_NAME, current_setting('synchronous_commit'));
            RETURN NULL;
        END $$;
        CREATE TRIGGER see AFTER INSERT ON ledger_events EXECUTE FUNCTION see();
        CREATE TRIGGER see AFTER INSERT ON passes EXECUTE FUNCTION see();
    """)
    with given(url, ledger, f"synchronous_commit={chosen}") as hasty:
        hasty.rate("c1", STRONG)
        Client(create_app(hasty)).join(hasty.add_user("ann").invitation.link)
    assert set(owner.execute("TABLE seen")) == {("ledger_events", used), ("passes", used)}


@pytest.fixture
def slow_reads(monkeypatch):
    """Whatever reads the log has a statement that outlasts the time limit of these tests."""

    def slowed(method):
        def slow(log, *arguments):
            if (
                log.connection.execute("SHOW statement_timeout").fetchone()["statement_timeout"]
                != "0"
            ):
                log.connection.execute("SELECT pg_sleep(60)")
            return method(log, *arguments)

        return slow

    for name in ("_select", "stored_streams", "every_row"):
        monkeypatch.setattr(Log, name, slowed(getattr(Log, name)))


def test_long_jobs_outlast_a_time_limit_and_queries_keep_it(
    url, ledger, new_ledger, owner, slow_reads, tmp_path
):
    with given(url, ledger, "statement_timeout=500") as hurried:
        hurried.submit("c1", rubric="evidence", text="A claim")
        assert hurried.verify().ok and hurried.rebuild().events == 2
        hurried.backup(tmp_path / "b")
        assert hurried.export("cards", tmp_path / "cards.csv").entries == 1
        assert hurried.erase("c1", reason="r", dry_run=True).texts == 1
        with pytest.raises(StoreError, match="statement_timeout%3D0"):
            hurried.card("c1")
    with given(url, new_ledger(), "statement_timeout=500") as hurried:
        assert hurried.restore(tmp_path / "b").events == 2
    owner.execute("DELETE FROM schema_version WHERE version > 6")
    with given(url, ledger, "statement_timeout=500") as hurried:
        assert hurried.position() == 2


def letters(seed, count):
    """Four bytes each, and too irregular to compress."""
    return "".join(map(chr, random.Random(seed).choices(range(0x20000, 0x2A6D0), k=count)))


def test_an_item_can_wait_in_any_number_of_rounds(ledger):
    adopt(ledger, SCREENING)
    ledger.submit("s1", rubric="screening", text="A paper")
    for number in range(9):
        ledger.open_round(letters(number, 100), rubric="screening", items=["s1"], ratings=1)
    ledger.rate("s1", {"decision": "include"})
    ledger.retract("s1", rater="lead", reason="A slip")
    assert ledger.next_task().item == "s1" and ledger.verify().ok


def test_the_longest_names_fit_every_index(ledger):
    rubric, item = letters(1, 64), letters(2, 500)
    adopt(ledger, SCREENING.replace('"screening"', f'"{rubric}"'))
    ledger.submit(item, rubric=rubric, text="A paper", key=letters(3, 500))
    assert ledger.acting_as(letters(4, 100)).next_task().held_until
    for name in (letters(4, 100), letters(5, 100)):
        ledger.acting_as(name).rate(item, {"decision": "include"})
    assert ledger.verify().ok
