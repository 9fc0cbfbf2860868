"""Withdrawing an import and retracting a rater's work, on the pages. All the data is synthetic."""

import re

import pytest

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.client import Client
from tests.adapters.web.importer import send, upload
from tests.adapters.web.reading import errors, follow, words
from tests.adapters.web.routes import ROUTES, visit
from tests.support.basics import SCREENING, adopt
from tests.support.queries import ask_the_app
from verdict_ledger.adapters.web.server import create_app

INCLUDE, EXCLUDE = {"decision": "include"}, {"decision": "exclude"}
WITHDRAW, RETRACT = "/import/withdraw", "/stages/retract"
SECOND = f"{WITHDRAW}?number=2"
ABOUT_ITEMS = r"GET .*/(why|card|receipt|coverage|rate$|reconcile|queue|import|imports|stages$)"
WRONG = {"item": "wrong", "rubric": "screening"}


def search(*numbers):
    return "".join(f"TY  - JOUR\nTI  - Paper {n}\nDO  - 10.1000/{n}\nER  - \n\n" for n in numbers)


def two_imports(ledger, write):
    adopt(ledger, SCREENING)
    for name in ("right", "wrong"):
        rows = f"item,text\n{name},The {name} text\n{name}2,Another\n"
        ledger.import_files(write(f"{name}.csv", rows), rubric="screening")


@pytest.fixture
def imported(ledger, write):
    two_imports(ledger, write)


def rate(ledger, rater, item, scores=INCLUDE, **more):
    ledger.acting_as(rater).rate(item, scores, rubric="screening", **more)


def withdraw(ledger):
    ledger.withdraw_import(2, reason="The wrong query", with_later_work=True)


def test_a_lead_takes_a_wrong_search_out(open_page, ledger):
    adopt(ledger, SCREENING)
    page = open_page(at="/import")
    for name, numbers in (("right.ris", (1, 2, 3)), ("wrong.ris", (3, 4, 5, 6))):
        page.goto("/import")
        file = {"name": name, "mimeType": "text/plain", "buffer": search(*numbers).encode()}
        page.get_by_label("Files to import").set_input_files(file)
        press(page, "Upload and check")
        press(page, "Record")
    paper = ledger.cards(search="Paper 5")[0].item
    rate(ledger, "ann", paper)

    press(page, "Withdraw this import", "link")
    shows(page, "Would withdraw import 2, of wrong.ris, with 3 papers and 1 rating")
    page.get_by_label("Why?").fill("It was another review's query")
    press(page, "Withdraw import 2")
    shows(page, "Tick the box if it should")
    is_usable(page)
    page.get_by_label("Withdraw the later work too").check()
    press(page, "Withdraw import 2")
    shows(page, "Withdrew import 2, of wrong.ris")
    is_usable(page)

    page.goto("/publish/methods")
    shows(page, "It was another review's query")
    page.goto(f"/why?item={paper}")
    shows(page, "Withdrawn, with import 2")
    is_usable(page)
    assert sorted(card.paper.title for card in ledger.cards()) == ["Paper 1", "Paper 2", "Paper 3"]


@pytest.mark.usefixtures("imported")
def test_a_withdrawal_needs_a_reason_and_is_safe_when_stale_or_repeated(ledger, user):
    lead = user("lead", "admin")
    assert "Would withdraw import 2" in words(lead.get(SECOND))
    assert "right.csv" in words(lead.get("/import")) and SECOND in lead.get("/import").text
    assert errors(lead.fill_in(SECOND, WITHDRAW, reason=" ")).keys() == {"reason"}

    # The page had no box to tick, since there was no later work.
    action, hidden = lead.form(SECOND, WITHDRAW)
    rate(ledger, "ann", "wrong")
    reply = lead.post(action, data=hidden | {"reason": "Wrong"}, follow_redirects=True)
    assert errors(reply).keys() == {"with_later_work"} and "recorded, by ann, on" in words(reply)

    ticked = {"reason": "Wrong", "with_later_work": "on"}
    action, hidden = lead.form(SECOND, WITHDRAW)
    rate(ledger, "bob", "wrong2")
    reply = lead.post(action, data=hidden | ticked, follow_redirects=True)
    assert reply.status_code == 409 and "by ann and bob" in words(reply)
    assert len(ledger.cards()) == 4

    action, other_tab = lead.form(SECOND, WITHDRAW)
    assert "Withdrew import 2" in words(lead.fill_in(SECOND, WITHDRAW, **ticked))
    end = ledger.position()
    again = lead.post(action, data=other_tab | ticked, follow_redirects=True)
    assert "already been withdrawn" in words(again) and ledger.position() == end
    assert "withdrawn already" in words(lead.get(SECOND)) and SECOND not in again.text
    unknown = lead.get(f"{WITHDRAW}?number=0")
    assert unknown.status_code == 404 and "1 (right.csv)" in words(unknown)


def test_another_withdrawal_makes_a_page_stale(ledger, user, write):
    """Once the first import has gone, the second alone holds the shared paper and its rating."""
    adopt(ledger, SCREENING)
    for name, numbers in (("a.ris", (1, 2)), ("b.ris", (2, 3))):
        ledger.import_files(write(name, search(*numbers)), rubric="screening")
    for title in ("Paper 2", "Paper 3"):
        rate(ledger, "ann", ledger.cards(search=f'"{title}"')[0].item)
    lead = user("lead", "admin")
    action, hidden = lead.form(SECOND, WITHDRAW)
    ledger.withdraw_import(1, reason="Wrong")
    ticked = {"reason": "Wrong", "with_later_work": "on"}
    assert lead.post(action, data=hidden | ticked, follow_redirects=True).status_code == 409


def test_an_imports_result_leads_to_its_withdrawal(ledger, user, write):
    two_imports(ledger, write)
    lead = user("lead", "admin")
    done = send(lead, upload(lead, {"s.ris": search(1)}, rubric="screening"), "record")
    assert "import 3, of s.ris" in words(follow(lead, done, "Withdraw this import"))
    again = send(lead, upload(lead, {"s.ris": search(1)}, rubric="screening"), "record")
    assert "0 new papers" in again.text and WITHDRAW not in again.text
    ledger.withdraw_import(3, reason="Wrong")
    later = lead.get(str(done.url))
    assert "since been withdrawn" in words(later) and WITHDRAW not in later.text


@pytest.mark.usefixtures("imported")
def test_the_api_lists_and_withdraws(ledger, user):
    lead, auditor = user("lead", "admin"), user("auditor", "auditor")
    rate(ledger, "ann", "wrong")
    asked = {"which": "wrong.csv", "reason": "Wrong"}
    planned = lead.call("imports/withdraw", **asked, dry_run=True).json()
    assert (planned["items"], planned["ratings"], planned["has_later_work"]) == (2, 1, True)
    assert lead.call("imports/withdraw", **asked).status_code == 409
    done = lead.call("imports/withdraw", **asked, with_later_work=True, seen=planned["as_of"])
    assert done.json()["changes"] == planned["changes"] and ledger.log()[-1].by == "lead"
    assert lead.call("imports/withdraw", which=2, reason="Again").json()["repeat"]
    for as_of, withdrawn in ((planned["as_of"], False), (ledger.position(), True)):
        listed = auditor.get("/api/v1/imports", params={"as_of": as_of}).json()["imports"]
        assert [each["withdrawn"] for each in listed] == [False, withdrawn]
    assert "Withdrawn by lead : Wrong" in words(auditor.get("/import/list"))


def test_a_lead_who_rates_blind_withdraws_a_search_and_learns_nothing(new_ledger, write):
    """Two ledgers differ only in what others said of its items, so every reply must be the same."""
    replies = []
    for second in (INCLUDE, EXCLUDE):
        two_imports(ledger := new_ledger(), write)
        ledger.import_files(
            write("votes.csv", "item,rater,decision\nright,a,include\n"), rubric="screening"
        )
        rate(ledger, "ann", "wrong", note="secret")
        rate(ledger, "bob", "wrong", second)
        if second == EXCLUDE:
            ledger.reconcile("wrong", verdict="rejected", reason="secret")
            rate(ledger, "bob", "wrong2", second)
        me = Client(create_app(ledger), ledger.add_user("me", roles=["rater", "admin"]).token)
        asked = {"which": 2, "reason": "Wrong"}
        seen = [
            me.get(SECOND),
            me.call("imports/withdraw", **asked, dry_run=True),
            me.call("imports/withdraw", **asked),
            me.fill_in(SECOND, WITHDRAW, reason="Wrong"),
            me.fill_in(SECOND, WITHDRAW, reason="Wrong", with_later_work="on"),
            me.get(f"{WITHDRAW}?number=3"),
            me.call("imports/withdraw", which=3, reason="Wrong"),
        ]
        assert [reply.status_code for reply in seen] == [200, 200, 409, 422, 200, 403, 403]
        assert "with 2 papers" in words(seen[0]) and len(ledger.cards()) == 2
        seen += [visit(me, route, WRONG) for route in ROUTES if re.match(ABOUT_ITEMS, route)]
        seen += [me.get(path, params=WRONG | {"as_of": 7}) for path in ("/why", "/api/v1/card")]
        # Positions show that something was recorded, as they do everywhere.
        varying = rf'{ledger.name}|[0-9a-f]{{16,}}|(seen" value="|"as_of":)\d+|\d\d:\d\d[\d:.]*'
        replies.append([(r.url.path, r.status_code, re.sub(varying, "", r.text)) for r in seen])
        assert not any("secret" in reply.text for reply in seen)
        me.call("finish")
        assert "secret" in me.get("/why", params=WRONG).text
    assert [one for one, other in zip(*replies, strict=True) if one != other] == []


@pytest.mark.usefixtures("imported")
def test_only_those_who_rated_it_read_a_withdrawn_items_ratings_while_blind(ledger, user, write):
    ann, bob = user("ann", "rater"), user("bob", "rater")
    rate(ledger, "other", "wrong", note="secret")
    rate(ledger, "ann", "wrong")
    before = ledger.position()
    withdraw(ledger)

    def readers():
        paths = ("/why", "/receipt", "/api/v1/why", "/api/v1/receipt", "/api/v1/card")
        found = {
            (name, client.get(path, params=WRONG | when).status_code)
            for name, client in (("ann", ann), ("bob", bob))
            for path in paths
            for when in ({}, {"as_of": before})
        }
        return dict(found) if len(found) == 2 else found

    bob.call("finish")
    assert readers() == {"ann": 200, "bob": 403}
    assert "secret" in ann.get("/why", params=WRONG).text
    assert len(ann.get("/api/v1/cards", params={"as_of": before}).json()["entries"]) == 1
    # Ann must now rate it afresh.
    ledger.import_files(write("again.csv", "item,text\nwrong,Again\n"), rubric="screening")
    assert readers() == {"ann": 403, "bob": 403}


@pytest.mark.usefixtures("imported", "charts_drawn_once")
def test_a_withdrawn_item_can_be_read_and_erased_but_not_worked_on(ledger, user, tmp_path):
    rate(ledger, "ann", "wrong", note="A private note")
    ledger.open_round("pilot", rubric="screening")
    withdraw(ledger)
    lead = user("lead", "admin")
    page = lead.get("/why", params=WRONG)
    assert "The wrong query" in words(page) and "The wrong text" in words(page)
    assert not re.search(r'"/(rate|reconcile|flag)\?', page.text)
    # Its text, its rating and its place in the round.
    assert words(page).count("since withdrawn") == 3
    assert follow(lead, page, "Download the receipt").json()["status"] == "withdrawn"
    ledger.report(report := tmp_path / "report.html", item="wrong")
    assert "Withdrawn, with import 2" in report.read_text()
    assert "2 of its 4 items were withdrawn" in words(lead.get("/stages/round?name=pilot"))
    ask_the_app(lead, WRONG | {"round": "pilot"})

    erasing = "/why/erase?item=wrong&rubric=screening"
    assert "A private note" in words(lead.get(erasing))
    erased = lead.fill_in(erasing, "/why/erase", reason="consent withdrawn", sure="on")
    assert erased.status_code == 200 and "Withdrawn, with import 2" in words(erased)
    assert "A private note" not in erased.text and "The wrong text" not in erased.text


@pytest.mark.usefixtures("imported")
def test_a_stale_page_or_a_hold_leads_to_the_next_item(ledger, user):
    for item in ("right", "wrong"):
        rate(ledger, "a", item)
        rate(ledger, "b", item, EXCLUDE)
    ann, bob, judge = user("ann", "rater"), user("bob", "rater"), user("cy", "reconciler")
    ledger.submit("right3", rubric="screening", text="A third")
    ledger.open_round("first", rubric="screening", items=["wrong2"], raters=["bob"])
    assert "item=wrong2" in bob.get("/rate").headers["location"]
    about = "?item=wrong&rubric=screening"
    rating, ruling = (
        ann.form(f"/rate{about}", "/rate"),
        judge.form(f"/reconcile{about}", "/reconcile"),
    )
    flagging = judge.form(f"/why{about}", "/flag")
    withdraw(ledger)
    assert "item=right" in bob.get("/rate").headers["location"]
    end = ledger.position()

    def sent(client, form, **fields):
        return client.post(form[0], data=form[1] | fields, follow_redirects=True)

    for reply, then in [
        (sent(ann, rating, **{"score.decision": "include"}), "/rate"),
        (ann.get(f"/rate{about}", follow_redirects=True), "/rate"),
        (sent(judge, ruling, verdict="approved", reason="Fine"), "/reconcile"),
        (judge.get(f"/reconcile{about}", follow_redirects=True), "/reconcile"),
    ]:
        assert "wrong was withdrawn" in words(reply) and reply.status_code == 200
        assert reply.url.path == then and reply.url.params["item"].startswith("right")
    assert "Nothing was recorded. 'wrong' was withdrawn" in words(
        sent(judge, flagging, reason="Odd")
    )
    assert ledger.position() == end


@pytest.mark.usefixtures("imported")
def test_nobody_is_offered_a_change_to_a_rating_of_a_withdrawn_item(ledger, user):
    ann, page = user("ann", "rater"), "/rate?item=wrong&rubric=screening"
    assert "Change it" in words(ann.fill_in(page, "/rate", **{"score.decision": "include"}))
    withdraw(ledger)
    assert "Change it" not in words(ann.get(page, follow_redirects=True))


@pytest.mark.usefixtures("imported")
def test_retracting_a_raters_work_shows_its_effect_first(ledger, user):
    for item, model in (("right", "m1"), ("right2", "m2"), ("wrong", "m2")):
        rate(ledger, "judge", item, kind="judge", model=model)
    since, cy = ledger.position(), user("cy", "reconciler")
    assert f'href="{RETRACT}"' in cy.get("/stages").text
    for query, said in [
        ("rater=judge", "Would retract 3 ratings by judge"),
        ("rater=judge&model=m2", "Would retract 2 ratings by judge"),
        (f"rater=judge&since={since}&rubric=screening", "Would retract 1 rating by judge"),
        ("rater=cy", "cy has no such rating"),
        ("rater=jugde", "There is no rater or user 'jugde'"),
        ("rater=judge&model=m3", "It has used m1 and m2"),
    ]:
        assert said in words(cy.get(f"{RETRACT}?{query}"))
    assert errors(cy.get(f"{RETRACT}?rater=judge&since=soon")).keys() == {"since"}

    page = f"{RETRACT}?rater=judge&model=m2"
    action, hidden = cy.form(page, RETRACT)
    rate(ledger, "judge", "wrong2", kind="judge", model="m2")
    stale = cy.post(action, data=hidden | {"reason": "Too strict"}, follow_redirects=True)
    assert stale.status_code == 409 and "Would retract 3 ratings" in words(stale)

    action, other_tab = cy.form(page, RETRACT)
    assert "Retracted 3 ratings by judge" in words(cy.fill_in(page, RETRACT, reason="Too strict"))
    assert [card.item for card in ledger.cards(status="approved")] == ["right"]
    end = ledger.position()
    again = cy.post(action, data=other_tab | {"reason": "Too strict"}, follow_redirects=True)
    assert "nothing was recorded" in words(again) and ledger.position() == end
