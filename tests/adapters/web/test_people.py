"""The People page, the first steps, and the same jobs from the terminal."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.client import Client
from tests.support.basics import STRONG, refused
from verdict_ledger import InvalidInput, Refused
from verdict_ledger.adapters.web import handovers
from verdict_ledger.domain.access.blindness import rated_blind


def secret_in(reply, kind="link"):
    return re.search(rf'id="{kind}">(.*?)<', reply.text)[1]


def roles(ledger):
    return {user.name: user.roles for user in ledger.users() if not user.revoked}


def test_a_link_is_shown_once_to_its_maker_and_is_in_no_address(ledger, user, app, monkeypatch):
    monkeypatch.setattr(handovers, "SEEN_SECONDS", 0)
    lead, other = user("lead", "admin"), user("other", "admin")
    address = lead.submit("/people/invite", name="ci", pipeline="on").headers["location"]
    assert "/join" not in other.get(address).text
    shown = lead.get(address)
    assert re.fullmatch(r"/people/link\?ticket=\w{16}", address)
    assert ledger.authenticate(secret_in(shown, "token")).name == "ci"
    assert Client(app).get(secret_in(shown)).status_code == 200
    assert "/join" not in lead.get(address).text


def test_the_link_and_the_cookie_follow_the_address_in_the_browser(user, app):
    lead = user("lead", "admin")
    proxied = {"Origin": "https://review.example:8443", "Sec-Fetch-Site": "same-origin"}
    lead.headers.update(proxied)
    link = secret_in(lead.fill_in("/people", "/people/invite", name="ann"))
    assert link.startswith("https://review.example:8443/join?code=")
    joined = Client(app).post("/join", data={"code": link.partition("=")[2]}, headers=proxied)
    assert "; Secure" in joined.headers["set-cookie"]


def test_inviting_never_replaces_a_live_account(ledger, user):
    lead, ann = user("lead", "admin"), user("ann", "auditor")
    for name, words in [("Ann ", "ann already has an account"), (" ", "Give the name")]:
        reply = lead.fill_in("/people", "/people/invite", name=name, rater="on")
        assert reply.status_code == 422 and words in reply.text
    assert roles(ledger)["ann"] == ["auditor"] and ann.get("/cards").status_code == 200


def test_roles_a_new_link_revoking_and_coming_back(ledger, user, app):
    lead, ann, hers = user("lead", "admin"), user("ann", "rater"), "/people/person?name=ann"
    stale = lead.form(hers, "/people/roles")[1]
    lead.fill_in(hers, "/people/roles", reconciler="on", auditor="on")
    assert ann.get("/queue").status_code == 200
    late = lead.post("/people/roles", data=stale | {"admin": "on"}, follow_redirects=True)
    assert "changed meanwhile, to reconciler and auditor" in late.text
    link = secret_in(lead.fill_in(hers, "/people/reissue"))
    assert ann.get("/queue").status_code == 401 and ann.join(link).status_code == 200
    assert roles(ledger)["ann"] == ["reconciler", "auditor"]
    lead.fill_in(hers, "/people/revoke")
    assert lead.submit("/people/reissue", name="ann").status_code == 409
    assert ann.get("/queue").status_code == 401 and "ann" not in roles(ledger)
    ann.join(secret_in(lead.fill_in(hers, "/people/invite", rater="on")))
    assert ann.get("/work").status_code == 200


def test_a_new_link_for_oneself_keeps_this_browser_alone(user, app):
    lead = user("lead", "admin")
    phone = Client(app, lead.token)
    assert secret_in(lead.fill_in("/people/person?name=lead", "/people/reissue"))
    assert [client.get("/people").status_code for client in (lead, phone)] == [200, 401]


def test_the_last_admin_stays(ledger, user):
    lead = user("lead", "admin")
    assert "/people/revoke" not in lead.get("/people/person?name=lead").text
    for path in ("/people/revoke", "/people/roles"):
        reply = lead.submit(path, name="lead", seen="admin")
        assert reply.status_code == 409 and "only admin" in reply.text
    lead.fill_in("/people/person?name=lead", "/people/roles", rater="on")
    assert roles(ledger) == {"lead": ["rater", "admin"]}
    other = user("other", "admin")
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                lambda c, n: c.submit("/people/revoke", name=n), (lead, other), ("other", "lead")
            )
        )
    assert len(roles(ledger)) == 1


def test_progress_is_by_person_and_hidden_from_a_blind_admin(ledger, user):
    for item in ("c1", "c2", "c3"):
        ledger.submit(item, rubric="evidence", text="A claim")
    ledger.acting_as("Ann").rate("c1", STRONG)
    ledger.acting_as("<old>").rate("c2", STRONG)
    ledger.add_user("ann")
    text = user("lead", "admin").get("/people").text
    assert "1 rated, could take 1 more" in text.split("<bdi>Ann</bdi>")[1].split("</li>")[0]
    assert "&lt;old&gt;" in text.partition("without an account")[2]
    assert "1 rated" not in user("lead", "admin", "rater").get("/people").text


def test_a_rating_is_blind_by_the_roles_of_its_time(ledger):
    ledger.add_user("ann", roles=["admin"])
    for item, held in [("c1", ["admin"]), ("c2", ["admin", "rater"]), ("c3", ["admin"])]:
        ledger.set_roles("ann", held)
        ledger.submit(item, rubric="evidence", text="A claim")
        ledger.acting_as("ann", "web").rate(item, STRONG)
    with ledger._session.reading() as now:
        users = now.log.streams(["users"])
        ratings = [now.log.streams([f"item/evidence/c{n}"])[-1] for n in "123"]
    assert [rated_blind(rating, [rating], users) for rating in ratings] == [False, True, False]


def test_whoever_could_see_a_rating_before_taking_the_rater_role_did_not_rate_blind(ledger):
    ledger.add_user("ann", roles=["admin"])
    for item in ("seen", "unseen"):
        ledger.submit(item, rubric="evidence", text="A claim")
        ledger.acting_as("other").rate(item, STRONG)
        ledger.set_roles("ann", ["admin", "rater"])
        ledger.acting_as("ann", "web").rate(item, STRONG)
    ann = ledger.methods().stages[0].conduct.people[0]
    assert (ann.rater, ann.blind, ann.other) == ("ann", 1, 1)


def test_the_terminal_warns_of_a_reissue_and_can_keep_the_roles(ledger, cli, app):
    first = cli.run("user", "add", "ann", "--role=auditor", "--url=https://review.example/")
    assert "https://review.example/join?code=" in first.out and not first.err
    kept = cli.json("user", "reissue", "ANN")
    assert (kept["name"], kept["roles"]) == ("ann", ["auditor"])
    cli.run("user", "roles", "Ann", "--role=admin")
    assert ledger.authenticate(kept["token"]).roles == ["admin"]
    assert "set the roles of ann to admin" in cli.run("log").out
    with refused(Refused, "only admin"):
        ledger.set_roles("ann", [])
    warning = cli.run("user", "add", "Ann").err
    assert "ann already had an account" in warning and "were admin, and are now rater" in warning


@pytest.mark.parametrize("address", ["review.example", "https://review.example/app", "http://a b"])
def test_a_bad_address_issues_nothing(ledger, address):
    with refused(InvalidInput, "address"):
        ledger.add_user("ann", url=address)
    assert ledger.users() == []


def test_inviting_in_a_browser(open_page, launch, ledger):
    lead = open_page()
    shows(lead, "A review begins with its criteria")
    is_usable(lead)
    ledger.submit("c1", rubric="evidence", text="A claim")
    press(lead, "Invite", "link")
    lead.get_by_label("Their name").fill("Zoë")
    press(lead, "Make a link")
    is_usable(lead)
    with launch(False).new_page() as rater:
        rater.goto(lead.locator("#link").inner_text())
        is_usable(rater)
        press(rater, "Sign in as Zoë")
        press(rater, "Start rating", "link")
        rater.locator("textarea[name=note]").fill("A long thought", force=True)
        press(lead, "Back to People", "link")
        shows(lead, "0 rated, could take 1 more")
        is_usable(lead)
        press(lead, "Zoë", "link")
        is_usable(lead)
        press(lead, "Revoke access")
        rater.locator("main form[action^='/rate']").first.evaluate("form => form.submit()")
        shows(rater, "That was not saved")
        shows(rater, "A long thought")
        is_usable(rater)
