"""Invitations and sessions."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import takewhile

import pytest

from tests.adapters.web.client import Client, score_fields
from tests.support.basics import STRONG, VLEDGER, fixed_clock
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.services.sign_ins import SignIns

RATE = "/rate?item=c1&rubric=evidence"


class Clock:
    def __init__(self):
        self.now = fixed_clock()

    def __call__(self):
        return self.now

    def wait(self, **time):
        self.now += timedelta(**time)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ledger(new_ledger, clock):
    return new_ledger(clock=clock)


def is_in(client):
    return client.get("/work").status_code == 200


def test_an_invitation_outlasts_previews_and_works_once(ledger, app):
    link = ledger.add_user("ann").invitation.link
    preview, ann, late = Client(app), Client(app), Client(app)
    assert [preview.get(link).status_code for _ in "12"] == [200, 200] and not is_in(preview)
    before, code = ledger.position(), link.partition("code=")[2]
    assert "<bdi>ann</bdi>" in ann.join(link).text and is_in(ann)
    assert late.get(link).status_code == 410
    for nonce in ("", "0" * 16):
        assert late.submit("/join", code=code, nonce=nonce).headers["location"] == "/join"
    assert not is_in(late) and ledger.position() == before
    assert "still signed in" in ann.get("/join", params={"code": code}).text


def test_of_twelve_at_once_one_gets_in_and_so_does_their_second_click(ledger):
    sign_ins, code = SignIns(ledger), ledger.add_user("ann").invitation.link.partition("code=")[2]
    with ThreadPoolExecutor(12) as pool:
        secrets = list(pool.map(lambda n: sign_ins.accept(code, f"{n // 2:016}"), range(24)))
    first, second = [secret for secret in secrets if secret]
    assert first == second
    sign_ins.end(first)
    assert sign_ins.accept(code, f"{secrets.index(first) // 2:016}") is None


def test_an_invitation_lasts_seven_days(ledger, app, clock):
    link = ledger.add_user("ann").invitation.link
    clock.wait(days=7, seconds=-1)
    assert Client(app).get(link).status_code == 200
    clock.wait(seconds=1)
    late = Client(app)
    late.submit("/join", code=link.partition("code=")[2])
    assert late.get(link).status_code == 410 and not is_in(late)


def test_no_secret_is_stored_or_does_another_ones_job(ledger, app, owner):
    issued = ledger.add_user("ann")
    code, name = issued.invitation.link.partition("code=")[2], f"vledger-{ledger.name}"
    session = Client(app, issued.token).cookies[name]
    stored = str(owner.execute("SELECT * FROM passes").fetchall())
    assert not any(secret in stored for secret in (code, session, issued.token))
    for secret in (code, session):
        wrong = Client(app, secret)
        assert not is_in(wrong) and wrong.get("/api/v1/me").status_code == 401
    for secret in (code, issued.token):
        assert Client(app).get("/work", headers={"Cookie": f"{name}={secret}"}).status_code == 401
    assert Client(app).get("/join", params={"code": session}).status_code == 410


def test_sign_out_ends_that_session_alone_and_a_restart_ends_none(ledger, app, user):
    laptop = user("ann", "rater")
    phone, restarted = Client(app, laptop.token), Client(create_app(ledger))
    restarted.cookies = laptop.cookies
    assert is_in(restarted)
    assert [laptop.submit("/sign-out").status_code for _ in "12"] == [303, 303]
    assert [is_in(client) for client in (laptop, restarted, phone)] == [False, False, True]


def test_a_link_for_another_device_expires_and_ends_with_its_owners_access(
    ledger, app, user, clock
):
    def link_of(client):
        return re.search(r'id="link">(.*?)<', client.fill_in("/account", "/account/link").text)[1]

    link = link_of(user("ann", "rater"))
    for minutes, status in ((59, 200), (2, 410)):
        clock.wait(minutes=minutes)
        assert Client(app).get(link).status_code == status
    for end in (ledger.revoke_user, ledger.reissue_user):
        link = link_of(user("ann", "rater"))
        code, phone = link.partition("code=")[2], Client(app)
        end("ann")
        phone.submit("/join", code=code, nonce="0" * 16)
        assert phone.get(link).status_code == 410 and not is_in(phone)
    # Being let back in does not revive a link from before.
    user("ann", "rater")
    assert Client(app).get(link).status_code == 410


def test_a_link_is_shown_only_to_the_session_that_made_it(app, user):
    laptop = user("ann", "rater")
    address = laptop.submit("/account/link").headers["location"]
    for other in (user("lead", "admin"), Client(app, laptop.token)):
        assert "join?code" not in other.get(address).text
    assert "join?code" in laptop.get(address).text and "vl_" not in laptop.get(address).text


def test_a_session_ends_after_thirty_days_without_use(user, clock, owner):
    ann = user("ann", "rater")
    for _ in "123":
        clock.wait(days=29)
        assert is_in(ann)
    clock.wait(days=30)
    assert not is_in(ann)
    user("bob", "rater")
    assert owner.execute("SELECT count(*) FROM passes").fetchone() == (2,)


@pytest.mark.parametrize("act", ["revoke_user", "reissue_user", "add_user"])
def test_the_link_and_the_sessions_end_with_the_token_for_good(act, ledger, app):
    issued = ledger.add_user("ann")
    ann = Client(app, issued.token)
    for end in (getattr(ledger, act), ledger.add_user):
        end("ann")
        assert not is_in(ann) and ann.get(issued.invitation.link).status_code == 410


@pytest.mark.parametrize("cause", ["revoked", "expired", "signed in again"])
def test_a_lost_save_says_so_and_shows_what_was_typed(cause, ledger, user, clock):
    ledger.submit("c1", rubric="evidence", text="A claim")
    ann = user("ann", "rater")
    form = ann.form(RATE, "/rate")[1] | score_fields(STRONG) | {"note": "Half a <thought>"}
    if cause == "revoked":
        ledger.revoke_user("ann")
    elif cause == "expired":
        clock.wait(days=30)
    else:
        ann.get("/sign-in", params={"token": ann.token})
    reply = ann.post(RATE, data=form)
    assert reply.status_code == (403 if cause == "signed in again" else 401)
    assert "Nothing was recorded" in reply.text and ledger.card("c1").ratings == []
    shown = dict(re.findall(r'<dt>(.*?)</dt><dd class="text">(.*?)</dd>', reply.text))
    assert shown.pop("Note") == "Half a &lt;thought&gt;" and len(shown) == len(STRONG)
    assert '"/rate?item=c1&amp;rubric=evidence"' in reply.text
    elsewhere = ann.post(RATE, data=form, headers={"Sec-Fetch-Site": "cross-site"})
    assert "Half a" not in elsewhere.text


def test_rebuild_keeps_sessions_and_makes_a_lost_table_again(ledger, user, owner):
    ann = user("ann", "rater")
    ledger.rebuild()
    assert is_in(ann)
    owner.execute("DROP TABLE passes")
    assert not ledger.verify().ok
    ledger.rebuild()
    assert not is_in(ann) and is_in(user("ann", "rater")) and ledger.verify().ok


def test_only_a_live_admin_gets_a_way_in_and_it_lasts_an_hour(ledger, app, clock):
    sent = ledger.add_user("lead", roles=["admin"]).invitation.link
    ledger.add_user("ann")
    ledger.revoke_user(ledger.add_user("gone", roles=["admin"]).name)
    lead, *others = (
        SignIns(ledger).invite_admin(name, "") for name in ("Lead", "ann", "gone", "new")
    )
    assert others == [None] * 3 and Client(app).get(lead.link).status_code == 200
    clock.wait(hours=1)
    assert [Client(app).get(link).status_code for link in (lead.link, sent)] == [410, 200]


def test_a_later_serve_lets_its_admin_back_in_and_gives_a_journal_no_link(ledger, app, cli):
    ledger.add_user("lead", roles=["admin"])
    before, env = ledger.position(), os.environ | cli.env | {"VLEDGER_URL": "https://testserver/"}

    def links_printed(read, write):
        command = [VLEDGER, "serve", "--port=0", "--by=lead"]
        with subprocess.Popen(command, env=env, stdout=write) as server, os.fdopen(read) as lines:
            os.close(write)
            printed = list(takewhile(lambda line: "Invite others" not in line, lines))
            server.terminate()
        return [line.strip() for line in printed if "code=" in line]

    assert links_printed(*os.pipe()) == []
    [link] = links_printed(*os.openpty())
    assert link.startswith("https://testserver/join?code=")
    assert "What waits for you" in Client(app).join(link).text and ledger.position() == before
