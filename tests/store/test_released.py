"""What releases have stored opens whole. These synthetic files are never changed.

`python -m tests.store` writes a new folder.
"""

import gzip
import json
from pathlib import Path

import psycopg
import pytest

from tests.support.basics import STRONG
from verdict_ledger import (
    Conflict,
    Content,
    Ledger,
    RaiseFlag,
    Rate,
    Reconcile,
    RecordFactuality,
    RecordFailure,
    Retract,
    Submit,
)
from verdict_ledger.core.idempotency import digest_of
from verdict_ledger.domain.registry import READERS

RELEASED = sorted(Path(__file__).with_name("released").iterdir())
WITH_TABLES = [folder for folder in RELEASED if (folder / "ledger.sql.gz").exists()]


def figures(command, **parts):
    return {(command, "coefficients", key, p) for key, each in parts.items() for p in each.split()}


# What a release recorded and has been corrected since. Intervals had no pseudo-items and were too
# narrow, and items with one rating entered some values and standard errors.
CORRECTED = {
    # Only approvals were counted as at risk.
    **{name: {("judges", "judges", "at_risk")} for name in ("format-2", "release-2")},
    "format-1": figures(
        "agreement --rubric evidence",
        percent="low",
        fleiss="value standard_error low",
        alpha_nominal="low",
        ac1="value standard_error low",
        pabak="standard_error low",
    )
    | figures(
        "agreement --rubric screening --dimension decision",
        percent="low high",
        fleiss="value standard_error low high",
        alpha_nominal="low high",
        ac1="value standard_error low high",
        pabak="standard_error low high",
    )
    # An amendment was credited to whoever voted last, and not to the Senate's case.
    | {("why c1", "decisions", "adopted_by")},
}
# Sentences that now name a flag in words, or say "included" and "excluded" in a review.
_PAPER, _STEPS = "why 10.5555/a --rubric screening", ("events", "summary")
REWORDED = {
    "documents": {("why near", *_STEPS)},
    "duplicates": {(_PAPER, *within, "conclusion") for within in ([], ["decisions"], ["stages"])}
    | {(_PAPER, *_STEPS)},
    "format-2": {("why c1", *_STEPS), ("why c2", *_STEPS)},
    "systems": {("why t1", "conclusion"), ("why t1", "decisions", "conclusion")},
}


def changed(recorded, given, *path):
    """The keys that lead to each difference. A later release may add keys."""
    if isinstance(recorded, dict) and recorded.keys() <= given.keys():
        return {at for key in recorded for at in changed(recorded[key], given[key], *path, key)}
    if isinstance(recorded, list) and len(recorded) == len(given):
        return {at for pair in zip(recorded, given, strict=True) for at in changed(*pair, *path)}
    same = given == (pytest.approx(recorded) if isinstance(recorded, float) else recorded)
    return set() if same else {path}


@pytest.mark.parametrize("folder", RELEASED, ids=[folder.name for folder in RELEASED])
def test_a_released_backup_restores_and_gives_its_recorded_answers(folder, cli, ledger):
    cli.run("restore", folder / "ledger.backup")
    check_answers(folder, cli)


@pytest.mark.parametrize("folder", WITH_TABLES, ids=[folder.name for folder in WITH_TABLES])
def test_a_released_ledger_opens_in_place(folder, url, cli, ledger, owner, tmp_path):
    load_tables(folder, url, ledger)
    # Holds and invitations are in no backup, and must survive a migration.
    passing = [f"SELECT * FROM {table}" for table in ("offers", "passes")]
    before = [owner.execute(query).fetchall() for query in passing]
    check_answers(folder, cli)
    assert all(before) and [owner.execute(query).fetchall() for query in passing] == before
    ledger.backup(tmp_path / "again")
    assert events_in(tmp_path / "again") == events_in(folder / "ledger.backup")
    # That release took this for a person's rating.
    assert not ledger.acting_as("script").rate("keyed", STRONG, model="m1", key="rate-1").recorded
    assert ledger.erase("keyed", reason="Personal data").erased
    assert ledger.verify(checkpoint=folder / "checkpoint", key=folder / "verifier").ok


@pytest.mark.parametrize("folder", WITH_TABLES, ids=[folder.name for folder in WITH_TABLES])
def test_a_migration_keeps_each_alert_and_each_watchers_place(folder, url, ledger, owner):
    load_tables(folder, url, ledger)
    alerts = json.loads((folder / "answers.json").read_text())["drift"]["alerts"]
    place = min(alert["position"] for alert in alerts)
    owner.execute("INSERT INTO ledger_tracking VALUES ('watch:nightly', %s)", [place])

    due = list(ledger.watch(name="nightly", once=True))
    every = list(ledger.watch(name="new", once=True))
    assert due == [notice for notice in every if notice.position > place] and due != every
    raised = {(n.subject, n.position) for n in every if n.type == "alert.raised"}
    assert due and raised == {(alert["id"], alert["position"]) for alert in alerts}


def load_tables(folder, url, ledger):
    dump = gzip.decompress((folder / "ledger.sql.gz").read_bytes()).decode()
    with psycopg.connect(url) as connection:
        connection.execute(dump.replace("vledger_kept", f"vledger_{ledger.name}"))


def events_in(backup):
    return gzip.decompress(backup.read_bytes()).splitlines()[1:]


def check_answers(folder, cli):
    recorded_answers = json.loads((folder / "answers.json").read_text())
    assert recorded_answers
    given = {command: cli.json(*command.split()) for command in recorded_answers}
    # These releases left erasures out of an item's history.
    for why in (given[command] for command in given if command.startswith("why")):
        why["events"] = [step for step in why["events"] if step["type"] != "text.erased.v1"]
    expected = CORRECTED.get(folder.name, set()) | REWORDED.get(folder.name, set())
    assert changed(recorded_answers, given) == expected
    cli.run("verify", "--checkpoint", folder / "checkpoint", "--key", folder / "verifier")
    receipt, key = folder / "receipt.json", folder / "verifier"
    assert Ledger.check_receipt(receipt, key=key, allow_incomplete=folder.name == "format-1").ok


def test_released_backups_hold_every_kind_of_event():
    names = {json.loads(e)[2] for folder in RELEASED for e in events_in(folder / "ledger.backup")}
    assert {name.replace(".v2", ".v1") for name in names} == set(READERS)


def test_a_key_in_a_released_ledger_still_repeats(ledger):
    ledger.restore(Path(__file__).with_name("released") / "format-1/ledger.backup")
    claim = {"rubric": "evidence", "requirement": "Sub-1", "key": "k0"}
    again = Submit(
        rubric="evidence", item="c3", content=Content(text="Claim 0", requirement="Sub-1"), key="k0"
    )
    assert not ledger.record([again])[0].recorded
    with pytest.raises(Conflict):
        ledger.submit("c3", text="Other words", **claim)


def test_each_commands_digest_is_as_the_first_release_made_it():
    about = {"rubric": "r", "item": "i", "key": "k"}
    released = {
        "131cc27ebaa9803d589bf39662ade651": Submit(**about, content=Content(text="t")),
        "3ded2271922b26ff215f0211e9ac2a10": Rate(**about, rater="a", scores={"x": 1}, note="n"),
        "c73f0eae2dc9c7502be4a2e79a8c9aa1": RecordFailure(
            **about, rater="j", failure="refused", detail="d"
        ),
        "10e37d58761e44bb88c166700026639e": RecordFactuality(**about, score=0.5),
        "dc614019675c94ad984e7da482171683": Retract(**about, rater="a", reason="w"),
        "1f5b3471f76cde7466c75e25aa2e797c": RaiseFlag(**about, reason="w"),
        "77352a788e00e119f3da23d613450408": Reconcile(
            **about, reason="w", verdict="approved", seen=3
        ),
    }
    assert [digest_of(command) for command in released.values()] == list(released)
