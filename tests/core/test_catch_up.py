"""The monitors follow the log, and nobody can tell from an answer how far they had got."""

import os
import random
import subprocess
import sys
import time

import psycopg
import pytest

from benchmarks.workload import write_ratings
from tests.support.basics import SCREENING, adopt, refused
from tests.support.drifting import careless_work, certified_judge, monitored, stored_position
from tests.support.judged import items, votes
from verdict_ledger import Conflict, StoreError
from verdict_ledger.core import catch_up, session
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.projections.engine.kinds import FOLLOWING

SEEDS = int(os.environ.get("VLEDGER_TEST_SEEDS", 3))
THEIR_LOCK = "SELECT FROM ledger_tracking WHERE application_name = 'monitors' FOR UPDATE"


@pytest.fixture
def behind(ledger, owner):
    """The alerts and the lapse are all in the tail. It gives the monitors' stored position."""
    chance = random.Random(0)
    certified_judge(ledger, chance)
    start = ledger.position()
    ledger.record(careless_work(chance, range(200, 400)))
    assert stored_position(owner) == start and not stored_rows(owner, ledger)["alerts"]
    return start


def stored_rows(owner, ledger):
    return {
        table.name: owner.execute(
            f'SELECT * FROM "vledger_{ledger.name}".{table.name} ORDER BY key'
        ).fetchall()
        for table in FOLLOWING.tables
    }


def in_one_pass(ledger, new_ledger, tmp_path):
    """A copy whose monitors saw the whole log at once."""
    ledger.backup(tmp_path / "copy")
    (copy := new_ledger()).restore(tmp_path / "copy")
    return copy


def rule_on_the_first_alert(ledger):
    if alerts := [alert for alert in ledger.drift().alerts if alert.open]:
        case = ledger.open_case(alerts[0].id).case
        ledger.propose(case, "dismiss", reason="It is only a test")
        ledger.vote(case, True)


def amend(ledger):
    rubric = parse_rubric(f"{SCREENING}[policy]\nflag_gap = {ledger.position()}\n")
    ledger.vote(ledger.propose(None, "amend", rubric=rubric, reason="Fewer flags").case, True)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_alerts_and_lapses_are_the_same_wherever_the_catching_up_falls(
    ledger, new_ledger, owner, tmp_path, monkeypatch, seed
):
    chance = random.Random(seed)
    certified_judge(ledger, chance)
    ledger.seat("lead")
    work, seen, tails = careless_work(chance, range(200, 520)), {}, set()
    between = [
        lambda: seen.update({ledger.position(): monitored(ledger)}),
        lambda: rule_on_the_first_alert(ledger),
        lambda: amend(ledger),
        lambda: ledger.erase(f"i{chance.randrange(200)}", reason="Personal data"),
        lambda: seen.update({ledger.position(): monitored(ledger)}),
        *[lambda: None] * 5,
    ]
    while work:
        monkeypatch.setattr(catch_up, "LONG_TAIL", chance.choice([1, 100, 10_000, 10_000]))
        size = chance.choice([1, 2, 10, 70, 150])
        ledger.record(work[:size])
        del work[:size]
        tails.add(ledger.position() - stored_position(owner))
        chance.choice(between)()
    assert 0 in tails and max(tails) > 100
    assert ledger.verify().ok

    copy = in_one_pass(ledger, new_ledger, tmp_path)
    drift, judges, *_ = expected = monitored(copy)
    assert drift.alerts and judges.judges[0].certificates[0].lapse
    assert monitored(ledger) == expected
    assert stored_rows(owner, ledger) == stored_rows(owner, copy)
    for position in chance.sample(sorted(seen), min(2, len(seen))):
        assert monitored(copy, position) == seen[position]


def test_a_reader_stores_what_it_folded(ledger, owner, behind):
    alerts = ledger.drift().alerts
    assert stored_position(owner) == ledger.position() > behind
    assert sorted(a.id for a in alerts) == [row[0] for row in stored_rows(owner, ledger)["alerts"]]


def test_a_name_stays_text_when_the_monitors_rows_are_stored(ledger, owner):
    adopt(ledger, SCREENING)
    name = "O'Neil \\'); {} %s $$ é"
    ledger.record(items([0]) + votes(name, {0: True}) + votes("b", {0: True}))
    ledger.drift()
    assert stored_position(owner) == ledger.position() and ledger.verify().ok
    assert any(name in key for key, *_ in stored_rows(owner, ledger)["pairs"])


def test_a_question_about_the_past_is_right_while_the_tail_is_unread(ledger, behind):
    [judge] = ledger.judges(as_of=ledger.position() - 1).judges
    assert judge.certificate == "lapsed"


def test_a_reader_or_writer_does_not_wait_for_whoever_holds_the_monitors(
    ledger, new_ledger, owner, behind, tmp_path, monkeypatch
):
    monkeypatch.setattr(catch_up, "LONG_TAIL", 1)
    with owner.transaction():
        owner.execute(THEIR_LOCK)
        ledger.record(items([999]))
        assert monitored(ledger) == monitored(in_one_pass(ledger, new_ledger, tmp_path))
        assert stored_position(owner) == behind


def test_two_readers_who_fold_the_same_tail_count_it_once(ledger, new_ledger, owner, behind):
    with ledger._session.reading() as slow:
        lapsed = slow.certificates
        other = new_ledger(ledger.name)
        other.record(careless_work(random.Random(1), range(400, 420)))
        other.drift()
        rows = stored_rows(owner, ledger)
    assert lapsed[0].lapse and stored_position(owner) == ledger.position()
    assert stored_rows(owner, ledger) == rows and ledger.verify().ok


def test_a_deciding_vote_sees_alerts_that_came_while_it_waited_for_the_lock(
    ledger, owner, monkeypatch
):
    chance = random.Random(0)
    certified_judge(ledger, chance)
    ledger.seat("lead")
    work = careless_work(chance, range(200, 500))
    while not ledger.drift().alerts:
        ledger.record(work[:9])
        del work[:9]
    case = ledger.open_case(ledger.drift().alerts[0].id)
    read = ledger.propose(case.case, "dismiss", reason="It is only a test")
    ledger.record(work)
    monkeypatch.setattr(session, "catch_up", lambda database: None)
    with refused(Conflict, "evidence"):
        ledger.vote(case.case, True, evidence_id=read.evidence_id)
    assert stored_position(owner) < ledger.position() - len(work) + 1
    ruled = ledger.vote(case.case, True)
    assert len(ruled.alerts) > len(read.alerts) and not any(a.open for a in ruled.alerts)
    assert ledger.verify().ok


def test_the_monitors_rows_stay_still_under_a_decision(ledger, new_ledger, owner, behind):
    with ledger._session.writing() as work:
        assert work.view.certificates[0].lapse
        assert new_ledger(ledger.name).drift().alerts
        assert stored_position(owner) == behind
    assert stored_position(owner) == ledger.position() and ledger.verify().ok


def test_a_reader_that_is_suspended_at_any_step_holds_up_no_decision(
    ledger, owner, behind, monkeypatch
):
    def wait(connection, *arguments, wait=psycopg.Connection.wait, **options):
        result = wait(connection, *arguments, **options)
        if connection is not owner:
            held.append(not owner.execute(f"{THEIR_LOCK} SKIP LOCKED").rowcount)
        return result

    held = []
    monkeypatch.setattr(psycopg.Connection, "wait", wait)
    assert ledger.drift().alerts and stored_position(owner) > behind
    assert held and not any(held)


PAUSE_AT_AN_ALERT = """
    CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_advisory_xact_lock(TG_RELID::bigint); RETURN NEW; END';
    CREATE TRIGGER pause AFTER INSERT ON alerts FOR EACH ROW EXECUTE FUNCTION pause();
    SELECT pg_advisory_lock('alerts'::regclass::bigint)
"""
PAUSED = "SELECT pid FROM pg_locks WHERE NOT granted AND objid = 'alerts'::regclass"


@pytest.mark.parametrize("server_too", [False, True])
def test_a_kill_in_the_middle_of_catching_up_leaves_nothing_half_done(
    url, ledger, new_ledger, owner, behind, tmp_path, server_too
):
    copy = in_one_pass(ledger, new_ledger, tmp_path)
    nothing = behind, stored_rows(owner, ledger)
    everything = ledger.position(), stored_rows(owner, copy)
    owner.execute(PAUSE_AT_AN_ALERT)
    program = "import sys, verdict_ledger; verdict_ledger.Ledger(*sys.argv[1:]).drift()"
    with subprocess.Popen([sys.executable, "-c", program, url, ledger.name]) as reader:
        while not (paused := owner.execute(PAUSED).fetchone()):
            assert reader.poll() is None
            time.sleep(0.01)
        reader.kill()
    if server_too:
        owner.execute("SELECT pg_terminate_backend(%s, 10000)", paused)
    owner.execute(f"SELECT pg_advisory_unlock_all(); {THEIR_LOCK}; DROP FUNCTION pause CASCADE")
    left = stored_position(owner), stored_rows(owner, ledger)
    assert left == (nothing if server_too else everything)
    assert monitored(ledger) == monitored(copy)


def test_rows_that_are_only_behind_are_no_damage(ledger, owner, behind):
    assert ledger.verify().ok and stored_position(owner) == behind
    rebuilt = ledger.rebuild()
    assert (rebuilt.corrected, rebuilt.mended, stored_position(owner)) == (0, [], rebuilt.events)


@pytest.mark.parametrize(
    ("damage", "noticed_by_readers"),
    [
        ("DELETE FROM ledger_tracking WHERE application_name = 'monitors'", True),
        ("UPDATE ledger_tracking SET notification_id = 9999 WHERE application_name ~ '^mon'", True),
        ("UPDATE ledger_tracking SET notification_id = 300 WHERE application_name ~ '^mon'", False),
        ("UPDATE pairs SET series = 'rubbish'", True),
        ("UPDATE pairs SET ratings = ratings + 1", False),
    ],
)
def test_damage_to_the_monitors_stops_no_rating_and_is_found_and_mended(
    ledger, owner, behind, monkeypatch, damage, noticed_by_readers
):
    monkeypatch.setattr(catch_up, "LONG_TAIL", 1)
    owner.execute(damage)
    ledger.record(items([999]))
    if noticed_by_readers:
        with refused(StoreError, "monitors.*vledger rebuild"):
            ledger.drift()
    assert not ledger.verify().ok
    rebuilt = ledger.rebuild()
    assert (rebuilt.corrected or rebuilt.mended) and ledger.verify().ok


@pytest.mark.parametrize("workers", ["0", "1"])
def test_an_import_keeps_the_tail_short(ledger, owner, tmp_path, monkeypatch, workers):
    monkeypatch.setenv("VLEDGER_WORKERS", workers)
    monkeypatch.setattr(catch_up, "LONG_TAIL", 100)
    monkeypatch.setattr(catch_up, "WORTH_A_WORKER", 1)
    folded_here, fold_tail = [], catch_up.fold_tail
    monkeypatch.setattr(catch_up, "fold_tail", lambda *a: folded_here.append(a) or fold_tail(*a))
    ledger.import_files(write_ratings(tmp_path / "r.csv", 600), rubric="evidence", batch_size=150)
    assert ledger.position() - stored_position(owner) < 100
    assert bool(folded_here) == (workers == "0") and ledger.verify().ok


def test_a_server_catches_up_in_the_background(ledger, owner, behind, monkeypatch):
    monkeypatch.setattr(catch_up, "BACKGROUND_SECONDS", 0.01)

    def serve(*arguments):
        for _ in range(3_000):
            if stored_position(owner) == behind:
                time.sleep(0.01)

    monkeypatch.setattr("verdict_ledger.adapters.web.server.serve", serve)
    ledger.serve()
    assert stored_position(owner) == ledger.position()


def test_a_writer_leaves_a_long_tail_to_whoever_is_seeing_to_it(
    ledger, new_ledger, owner, behind, monkeypatch
):
    monkeypatch.setattr(catch_up, "LONG_TAIL", 1)
    monkeypatch.setattr(catch_up, "BACKGROUND_SECONDS", 600)
    with catch_up.catching_up_in_background(ledger._session.database):
        ledger.acting_as("a").record(items([997]))
    with new_ledger(ledger.name)._session.database.reading() as log:
        assert log.claim_tail()
        ledger.record(items([998]))
    assert stored_position(owner) == behind
    ledger.record(items([999]))
    assert stored_position(owner) == ledger.position()
