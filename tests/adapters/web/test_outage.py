"""The server while its database is down, and while its temporary folder is full."""

from functools import partial
from pathlib import Path

import psycopg
import pytest
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.adapters.web.client import Client
from verdict_ledger import Ledger
from verdict_ledger.adapters.web.pages import downloads
from verdict_ledger.adapters.web.server import create_app


def test_an_outage_is_logged_and_callers_learn_nothing_of_the_database(url, ledger, folder, caplog):
    token = ledger.add_user("me").token
    # The ledger is reached through a link, so that taking the link away cuts it off.
    (link := folder / "socket").symlink_to(conninfo_to_dict(url)["host"])
    place = make_conninfo(url, host=str(link), application_name=ledger.name)
    with Ledger(place, ledger.name) as served:
        app = create_app(served)
        me, stranger = Client(app, token), Client(app, "a-guess")
        assert stranger.get("/healthz").json() == {"ok": True}
        link.rename(away := folder / "away")
        with psycopg.connect(url) as other:
            other.execute(
                sql.SQL(
                    "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                    "WHERE application_name = {}"
                ).format(ledger.name)
            )
        for ask in (
            lambda: stranger.get("/healthz"),
            lambda: stranger.get("/api/v1/me"),
            lambda: stranger.get("/sign-in?token=a-guess"),
            lambda: me.submit("/rate?item=c1&rubric=evidence"),
        ):
            caplog.clear()
            # Otherwise the pool would wait 30 seconds for the database to come back.
            served._session.database.application.recorder.datastore.pool.timeout = 0.05
            reply = ask()
            assert reply.status_code == 503
            assert str(folder) not in reply.text and "PostgreSQL" not in reply.text
            [logged] = [r.message for r in caplog.records if r.name == "verdict_ledger"]
            assert f"Cannot connect to PostgreSQL at {link}" in logged and "a-guess" not in logged
        assert "Nothing was recorded" in reply.text
        served._session.database.application.recorder.datastore.pool.timeout = 30
        away.rename(link)
        assert me.get("/api/v1/me").status_code == stranger.get("/healthz").status_code == 200


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_download_with_no_room_is_an_error_page(ledger, user, monkeypatch):
    ledger.submit("c1", rubric="evidence", text="A claim")
    monkeypatch.setattr(downloads, "TemporaryFile", partial(Path("/dev/full").open, "r+b"))
    reply = user("audit", "auditor").get("/publish/export?format=cards&type=csv")
    assert reply.status_code == 503 and "No space left" in reply.text
