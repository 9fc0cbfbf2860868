"""Tables that were changed from outside: each change is reported, and mended where it can be."""

from hashlib import sha256

import orjson
import pytest

from tests.support.basics import STRONG, WEAK, refused
from tests.support.histories import answers
from verdict_ledger import StoreError
from verdict_ledger.adapters.postgres import log

UNGUARDED = "ALTER TABLE ledger_events DISABLE TRIGGER append_only; "
GUARDED = "; ALTER TABLE ledger_events ENABLE ALWAYS TRIGGER append_only"
NO_KEY = (
    "ALTER TABLE ledger_events DROP CONSTRAINT ledger_events_pkey, "
    "DROP CONSTRAINT ledger_events_notification_id_check; "
    "ALTER TABLE ledger_events ALTER notification_id DROP NOT NULL"
)


@pytest.fixture
def checkpoint(ledger):
    """Six events, of which the last is the key."""
    for item in ("c1", "c2"):
        ledger.submit(item, rubric="evidence", text="A claim")
        ledger.rate(item, WEAK)
    return ledger.checkpoint()


def forge(owner, position, stream, version, topic, data):
    envelope = {"by": "lead", "channel": "cli", "recorded_at": "2026-03-01T12:00:00.000000Z"}
    owner.execute(
        "INSERT INTO ledger_events (notification_id, originator_id, originator_version, topic, "
        "state, seal) VALUES (%s, %s, %s, %s, %s, '')",
        [position, stream, version, topic, orjson.dumps(envelope | {"data": data})],
    )


@pytest.mark.parametrize("position", [-(2**63), -1, 0, None, 3, 6])
def test_a_row_put_in_beside_the_events_is_found(
    position, checkpoint, ledger, owner, tmp_path, monkeypatch
):
    # So that positions 3 and 6 end a page.
    monkeypatch.setattr(log, "PAGE", 3)
    owner.execute(NO_KEY)
    final = {"revision": 1, "rubric_version": 1, "reason": "Forged", "verdict": "approved"}
    forge(owner, position, "item/evidence/c1", 3, "item.reconciled.v1", final)
    owner.execute("ANALYZE ledger_events")
    result = ledger.verify(checkpoint=checkpoint.checkpoint, key=checkpoint.key)
    assert not result.ok and "constraint" not in result.faults[0].message
    for job in (ledger.rebuild, lambda: ledger.backup(tmp_path / "b")):
        with refused(StoreError, "vledger verify"):
            job()


@pytest.mark.parametrize("position", [-(2**63), None])
def test_a_token_outside_the_log_does_not_work(position, checkpoint, ledger, owner):
    owner.execute(NO_KEY)
    user = {"user": "hidden", "roles": ["admin"], "token_hash": sha256(b"token").hexdigest()}
    forge(owner, position, "users", 1, "user.added.v1", user)
    assert ledger.authenticate("token") is None


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ("DROP TABLE schema_version", "schema_version"),
        ("DELETE FROM schema_version", "schema_version"),
        ("ALTER TABLE schema_version RENAME version TO other", "schema_version"),
        ("DROP TRIGGER append_only ON ledger_events", "append-only"),
        (UNGUARDED, "append-only"),
        ("ALTER TABLE ledger_events ENABLE TRIGGER append_only", "append-only"),
        (
            "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql "
            "AS 'BEGIN RETURN NULL; END'",
            "append-only",
        ),
        ("DROP VIEW ledger_readable", "ledger_readable"),
        ("DROP FUNCTION erase_text", "function for texts"),
        (NO_KEY, "PRIMARY KEY"),
        ("UPDATE ledger_tracking SET notification_id = 600", "tracking"),
        ("UPDATE ledger_tracking SET notification_id = 2", "tracking"),
        ("DELETE FROM ledger_tracking", "tracking"),
        ("DROP TABLE ledger_tracking", "tracking"),
        ("ALTER TABLE cards DROP COLUMN status", "cards"),
        ("ALTER TABLE cards DROP CONSTRAINT cards_pkey", "cards"),
        ("ALTER TABLE cards ALTER version TYPE text", "cards"),
        ("ALTER TABLE votes ADD extra integer NOT NULL DEFAULT 0", "votes"),
        ("DROP TABLE keys", "keys"),
    ],
)
def test_damage_around_the_log_is_reported_backed_up_and_mended(
    statements, words, checkpoint, ledger, new_ledger, owner, tmp_path
):
    before = answers(ledger)
    owner.execute(statements)
    damaged = new_ledger(ledger.name)
    assert words in " ".join(fault.message for fault in damaged.verify().faults)
    assert damaged.backup(tmp_path / "b").root == checkpoint.root
    assert words in " ".join(damaged.rebuild().mended)
    assert damaged.verify(checkpoint=checkpoint.checkpoint).ok
    assert answers(damaged) == before
    assert damaged.rate("c1", STRONG, key="k").recorded
    assert damaged.rebuild().mended == []


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        (
            f"{UNGUARDED}ALTER TABLE ledger_events ALTER state DROP NOT NULL; "
            f"UPDATE ledger_events SET state = NULL WHERE notification_id = 3{GUARDED}",
            "position 3",
        ),
        (f"{UNGUARDED}UPDATE ledger_events SET state = state || ' '", "Restore a backup"),
        (f"{UNGUARDED}TRUNCATE ledger_events, ledger_tracking{GUARDED}", "emptied"),
        ("ALTER TABLE ledger_events DROP COLUMN seal", "column seal"),
        ("ALTER TABLE ledger_events ENABLE ROW LEVEL SECURITY", "policy"),
        ("CREATE TABLE more () INHERITS (ledger_events)", "child table"),
        ("ALTER TABLE ledger_events DROP COLUMN texts CASCADE", "column texts"),
        ("DROP TABLE ledger_events CASCADE", "was dropped"),
    ],
)
def test_damage_to_the_log_is_named(statements, words, checkpoint, owner, cli, tmp_path):
    owner.execute(statements)
    assert words in cli.run("verify", code=3).out
    cli.run("rebuild", code=1)
    assert words in cli.run("verify", code=3).out
    for command in (["why", "c1"], ["log"], ["backup", tmp_path / "b"], ["status"]):
        assert cli.run(*command, code=None).code in (0, 1)


def test_neither_a_rebuild_nor_a_backup_hides_that_events_were_cut_off(
    checkpoint, ledger, owner, tmp_path, caplog
):
    owner.execute(f"{UNGUARDED}DELETE FROM ledger_events WHERE notification_id > 4{GUARDED}")
    with pytest.raises(StoreError, match="reflect later events"):
        ledger.rebuild()
    assert ledger.backup(tmp_path / "b").events == 4 and "may lack events" in caplog.text


def test_a_write_that_records_nothing_leaves_no_ledger_that_looks_emptied(ledger):
    ledger.record([])
    assert ledger.verify().ok
    assert ledger.submit("c1", rubric="evidence", text="A claim").recorded
