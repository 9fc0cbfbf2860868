import json
import logging
import os
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from email.utils import formatdate
from functools import partial

import pytest
from psycopg.conninfo import make_conninfo

from tests.faults.test_pgbouncer import pooled  # noqa: F401
from tests.support.basics import adopt, refused
from tests.support.receiver import PATH, SECRET, Receiver
from verdict_ledger import Content, Ledger, Rate, StoreError, Submit, Undelivered
from verdict_ledger.adapters import webhook
from verdict_ledger.services import notices

TWINS = """
name = "twins"
[dimensions.one]
type = "nominal"
labels = ["no", "yes"]
[dimensions.two]
type = "nominal"
labels = ["no", "yes"]
"""


@pytest.fixture
def waits():
    return []


@pytest.fixture(autouse=True)
def quick_and_signed(monkeypatch, waits, no_authorities):
    monkeypatch.setattr(webhook, "sleep", waits.append)
    monkeypatch.setattr(notices, "POLL_SECONDS", 0.01)
    monkeypatch.setenv("VLEDGER_WEBHOOK_SECRET", SECRET)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        receiver.start()
        yield receiver


def drift(ledger):
    """Two dimensions go wrong together, so their alerts share a position."""
    adopt(ledger, TWINS)
    commands = []
    for n in range(400):
        about = {"rubric": "twins", "item": f"i{n}"}
        commands.append(Submit(**about, content=Content(text="Private text")))
        for rater, label in (("ann", n % 2), ("bob", (n + (n >= 300 or n % 21 == 0)) % 2)):
            scores = dict.fromkeys(("one", "two"), ("no", "yes")[label])
            commands.append(Rate(**about, rater=rater, scores=scores, note="Private note"))
    ledger.record(commands)
    return ledger.drift().alerts


def a_case(ledger, *alerts):
    ledger.seat("lead")
    return ledger.open_case(*alerts, reason="Private reason")


def rule(ledger, case, yes=True):
    ledger.propose(case.case, "dismiss", reason="Private reason")
    return ledger.vote(case.case, yes, reason="Private reason")


def caught_up(ledger, **options):
    return [asdict(notice) for notice in ledger.watch(once=True, **options)]


def test_alerts_openings_and_rulings_are_told_in_order(ledger, cli):
    alerts = drift(ledger)
    case = a_case(ledger, alerts[0].id)
    rule(ledger, case, yes=False)
    ruled = rule(ledger, case)
    a_case(ledger)
    assert ledger.unseat("lead").cases[-1].closed_at
    printed = cli.run("watch", "--once").out
    told = [json.loads(line) for line in printed.splitlines()]
    assert [(n["type"], n["subject"], n["position"]) for n in told] == [
        *(("alert.raised", alert.id, alert.position) for alert in alerts),
        ("case.opened", "case-1", case.position),
        ("case.ruled", "case-1", ruled.closed_at),
        ("case.opened", "case-2", ledger.senate().cases[-1].position),
    ]
    assert told[0]["text"].startswith(f"Alert {alerts[0].id} under rubric twins: ")
    assert told[-2]["text"].endswith("the motion to dismiss carried, with 1 of 1 in favour.")
    assert len({notice["id"] for notice in told}) == len(told)
    assert "Private" not in printed


def test_a_kill_within_a_position_loses_nothing_and_a_rebuild_resends_nothing(
    ledger, cli, receiver, owner
):
    rule(ledger, a_case(ledger, drift(ledger)[0].id))
    expected = caught_up(ledger, name="other")
    first = next(
        n for n, one in enumerate(expected) if one["position"] == expected[n + 1]["position"]
    )
    receiver.script = [204] * (first + 1) + ["hang"]
    words = [sys.executable, "-m", "verdict_ledger", "watch", "--webhook", receiver.url]
    with subprocess.Popen(words, env=os.environ | cli.env, stdout=subprocess.DEVNULL) as process:
        try:
            assert receiver.stuck.wait(60)
            busy = "SELECT FROM pg_stat_activity WHERE state LIKE 'idle in transaction%'"
            assert owner.execute(busy).rowcount == 0
            assert ledger.submit("late", rubric="twins", text="Meanwhile").recorded
        finally:
            process.kill()
    cli.run("watch", "--once", "--webhook", receiver.url)
    assert receiver.taken == expected[: first + 1] + expected[first:]
    assert [sent for _, sent in receiver.requests[-2:]] == [n["id"] for n in expected[-2:]]

    owner.execute("DELETE FROM alerts")
    assert ledger.rebuild().corrected
    assert caught_up(ledger, webhook=receiver.url) == []
    assert caught_up(ledger, name="third") == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(500, "answered 500"), (307, "answered 307"), ("hang", "no answer"), ("trickle", "no answer")],
)
def test_a_failure_is_one_line_and_is_tried_again(
    ledger, receiver, monkeypatch, caplog, answer, expected
):
    a_case(ledger)
    monkeypatch.setattr(webhook, "DEADLINE_SECONDS", 1.5)
    caplog.set_level(logging.INFO)
    receiver.script = [answer]
    [notice] = caught_up(ledger, webhook=receiver.url)
    assert receiver.taken[-1] == notice
    assert set(receiver.requests) == {(PATH, notice["id"])}
    assert expected in caplog.messages[0] and PATH not in caplog.text


def test_a_single_run_gives_up_and_keeps_its_place(ledger, cli, caplog):
    a_case(ledger)
    with Receiver() as receiver:
        ran = cli.run("watch", "--once", "--webhook", receiver.url, code=1)
        assert "in 5 tries" in ran.err and not ran.out
        assert ["ConnectError" in line for line in caplog.messages] == [True] * 5
        assert "127.0.0.1" not in ran.err + caplog.text
        receiver.start()
        cli.run("watch", "--once", "--webhook", receiver.url)
        assert [notice["subject"] for notice in receiver.taken] == ["case-1"]


@pytest.mark.parametrize(
    ("asked", "least", "most"),
    [
        ("40", 40, 41),
        ("in a minute", 30, 61),
        ("nan", 1, 2),
        ("-5", 1, 2),
        ("1e99", 86_400, 86_401),
    ],
)
def test_a_retry_waits_as_the_webhook_asks(ledger, receiver, waits, asked, least, most):
    a_case(ledger)
    receiver.script = [429]
    receiver.retry_after = asked.replace("in a minute", formatdate(time.time() + 60, usegmt=True))
    with closing(ledger.watch(webhook=receiver.url)) as watcher:
        assert next(watcher).type == "case.opened"
    [waited] = waits
    assert least <= waited <= most


@pytest.mark.parametrize(
    ("answer", "once", "expected"), [(410, [], "answered 410"), (503, ["--once"], "3,600 seconds")]
)
def test_a_webhook_that_is_gone_or_away_for_long_ends_the_run_and_loses_nothing(
    ledger, cli, receiver, answer, once, expected
):
    a_case(ledger)
    receiver.script, receiver.retry_after = [answer, "hang"], "3600"
    assert expected in cli.run("watch", *once, "--webhook", receiver.url, code=1).err
    assert len(receiver.requests) == 1
    receiver.script = []
    assert len(caught_up(ledger, webhook=receiver.url)) == 1


def test_an_old_notice_says_when_it_happened(new_ledger, receiver):
    day = [1]
    ledger = new_ledger(clock=lambda: datetime(2020, 5, day[0], tzinfo=UTC))
    case = a_case(ledger)
    day[0] = 9
    rule(ledger, case)
    day[0] = 30
    ledger.seat("ann")
    caught_up(ledger, webhook=receiver.url)
    assert [notice["timestamp"] for notice in receiver.taken] == [
        "2020-05-01T00:00:00.000000Z",
        "2020-05-09T00:00:00.000000Z",
    ]


def test_unnamed_destinations_do_not_take_each_other_s_notices(ledger, receiver, owner):
    one, other = receiver.url, receiver.url + "-too"
    case = a_case(ledger)
    # A run with no webhook skips the past for those that have yet to start.
    assert len(caught_up(ledger)) == 1
    assert caught_up(ledger, webhook=one) == caught_up(ledger, webhook=other) == []
    rule(ledger, case)
    [ruled] = caught_up(ledger)
    assert caught_up(ledger, webhook=one) == caught_up(ledger, webhook=other) == [ruled]
    assert "private" not in str(owner.execute("SELECT * FROM ledger_tracking").fetchall())


def test_a_look_in_the_terminal_does_not_take_what_a_webhook_failed_to(ledger, receiver):
    a_case(ledger)
    receiver.script = [500] * 5
    with pytest.raises(Undelivered):
        caught_up(ledger, webhook=receiver.url)
    [opened] = caught_up(ledger)
    assert caught_up(ledger, webhook=receiver.url) == [opened]


def test_a_retry_after_an_erasure_has_no_erased_text_to_send(ledger, receiver, monkeypatch):
    rule(ledger, a_case(ledger, drift(ledger)[0].id))
    receiver.script, erasures = [503], []
    erase = partial(ledger.erase, matching="Private", reason="Personal data")
    monkeypatch.setattr(webhook, "sleep", lambda _: erasures.append(erase()))
    caught_up(ledger, webhook=receiver.url)
    assert erasures[0].texts > 1_200
    assert receiver.taken == caught_up(ledger, name="afterwards")
    assert {n["type"] for n in receiver.taken} == {"alert.raised", "case.opened", "case.ruled"}


def test_a_long_run_outlasts_its_webhook_and_its_database(ledger, receiver, caplog):
    a_case(ledger)
    receiver.script = [503] * 6
    with closing(ledger.watch(webhook=receiver.url)) as watcher:
        assert next(watcher).type == "case.opened"
        ledger.propose("case-1", "dismiss")
        ledger.vote("case-1", True)
        recorder = ledger._session.database.application.recorder

        def cut_off(connection, *place):
            del recorder.save_position
            connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")

        recorder.save_position = cut_off
        assert next(watcher).type == "case.ruled"
    assert "The database is not answering" in caplog.messages[-1]
    assert len(receiver.taken) == 2


def test_names_are_independent_and_leave_the_ledger_sound(ledger, new_ledger, tmp_path):
    a_case(ledger)
    told = caught_up(ledger, name="Ledger")
    assert caught_up(ledger, name="Ledger") == []
    with closing(ledger.watch(name="chat", once=True)) as slow:
        assert [asdict(next(slow))] == told
        rule(ledger, ledger.senate().cases[0])
        told = caught_up(ledger, name="chat")
        assert len(told) == 2 and list(slow) == []
    assert caught_up(ledger, name="chat") == []
    assert ledger.verify().ok and ledger.rebuild().corrected == 0
    ledger.backup(tmp_path / "backup")
    (copy := new_ledger()).restore(tmp_path / "backup")
    assert caught_up(copy, name="chat") == told
    a_case(other := new_ledger(channel="other"))
    assert caught_up(other)[0]["id"] != told[0]["id"]


def test_an_empty_ledger_is_not_created(ledger, owner):
    assert caught_up(ledger) == []
    assert owner.execute("SELECT to_regclass('ledger_tracking')").fetchone() == (None,)


def test_a_read_only_watcher_sends_nothing(ledger, url, receiver):
    a_case(ledger)
    read_only = make_conninfo(url, options="-c default_transaction_read_only=on")
    with Ledger(read_only, ledger.name) as reader, refused(StoreError, "read-only"):
        next(reader.watch(webhook=receiver.url))
    assert receiver.requests == []


def test_the_place_is_kept_through_a_pooler(ledger, pooled):  # noqa: F811
    a_case(ledger)
    with Ledger(pooled, ledger.name) as watcher:
        assert [len(caught_up(watcher)), len(caught_up(watcher))] == [1, 0]


def test_handles_stay_text(ledger):
    ledger.seat("<!channel>", "@everyone", "[a](b)", "x\u202ey")
    ledger.open_case()
    [notice] = caught_up(ledger)
    assert "everyone" in notice["text"] and not set("<>@[]\u202e") & set(notice["text"])


@pytest.mark.parametrize("secret", ["", "whsec_c2hvcnQ=", SECRET + "!", "whsec_" + "é" * 44])
def test_a_malformed_secret_stops_it_before_anything_is_sent(ledger, cli, receiver, secret):
    a_case(ledger)
    env = {"VLEDGER_WEBHOOK_SECRET": secret}
    ran = cli.run("watch", "--once", "--webhook", receiver.url, env=env, code=1)
    assert "VLEDGER_WEBHOOK_SECRET is malformed" in ran.err and not receiver.requests


@pytest.mark.parametrize("flag", ["--webhook", "--name"])
@pytest.mark.parametrize("value", ["", "private/path", "http:///private", "http://[private"])
def test_a_bad_option_is_named_and_not_repeated(cli, flag, value):
    ran = cli.run("watch", "--once", flag, value, code=1)
    assert flag in ran.err and "private" not in ran.err
