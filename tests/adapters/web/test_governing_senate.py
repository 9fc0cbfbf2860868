"""The Senate's pages offer what would be accepted, and say what the command says."""

import os
import pty
import random
import re
import subprocess

import pytest

from tests.adapters.web.browser import is_usable, press, shows
from tests.adapters.web.test_governing_replay import PROPOSE, href, rated, words
from tests.support.basics import SCREENING, VLEDGER, adopt, rate_all


@pytest.fixture
def lead(user):
    return user("lead", "admin")


@pytest.fixture
def alert(ledger):
    """On a and b, who agree only by chance."""
    adopt(ledger, SCREENING)
    chance = random.Random(1)
    a, b = ([chance.choice(["include", "exclude"]) for _ in range(90)] for _ in "ab")
    rate_all(ledger, "screening", "decision", a=a, b=b)
    return ledger.drift().alerts[0].id


def buttons(reply):
    return set(re.findall(r"<button[^>]*>(.*?)</button>", reply.text)) - {"Sign out", "Unseat"}


def motions(reply):
    return re.findall(r'type="radio" name="motion" value="(\w+)"', reply.text)


def test_only_a_user_is_seated_and_a_revoked_member_is_marked(ledger, lead, user, cli):
    user("ann"), user("gone")
    ledger.revoke_user("gone")
    assert re.findall(r'<option value="(\w+)', lead.get("/senate").text) == ["lead", "ann"]
    for typed in ("anne", "x, y, z", "gone", ""):
        assert lead.fill_in("/senate", "/senate/seats", member=typed).status_code == 422
    lead.fill_in("/senate", "/senate/seats", member="ann")
    ledger.revoke_user("ann")
    assert cli.json("senate", "show")["revoked"] == ledger.senate().members == ["ann"]
    assert "Did you mean 'lead'" in cli.run("senate", "seat", "leed").err
    assert "ann revoked Unseat leed no account" in words(lead.get("/senate"))
    assert "one member" in cli.run("senate", "seat", "x, y").err
    assert cli.run("senate", "seat", "Lead").err == ""


def test_an_unseating_asks_before_it_lapses_a_case(ledger, lead):
    ledger.seat("x", "y", "z")
    ledger.open_case(reason="One")
    assert "x is unseated." in lead.fill_in("/senate", "/senate/seats", action="unseat").text
    asked = lead.fill_in("/senate", "/senate/seats", action="unseat")
    assert "Let case-1 lapse" in asked.text and ledger.senate().members == ["y", "z"]
    ledger.open_case(reason="Two")
    yes = {"action": "unseat", "sure": "on"}
    asked = lead.fill_in(asked.url, "/senate/seats", lapsing="case-1", **yes)
    assert "Let case-1 and case-2 lapse" in asked.text
    assert lead.call("senate/unseat", member="y", lapsing=[]).status_code == 409
    assert "case-1 and case-2 lapsed" in lead.fill_in(asked.url, "/senate/seats", **yes).text
    assert [case.open for case in ledger.senate().cases] == [False, False]


def test_the_command_asks_at_a_terminal_but_not_in_a_script(ledger, cli):
    ledger.seat("x")
    assert "Say what the case is about" in cli.run("senate", "open", code=2).err
    cli.run("senate", "open", "--reason", "Is the rubric clear?")
    screen, terminal = pty.openpty()
    os.write(screen, b"n\n")
    command, env = [VLEDGER, "senate", "unseat", "x"], os.environ | cli.env
    subprocess.run(command, env=env, stdin=terminal, stdout=terminal, stderr=terminal, timeout=60)
    assert b"case-1, which would lapse" in os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert ledger.senate().members == ["x"]
    assert "lapsed" in cli.run("senate", "unseat", "x").out


def test_a_case_needs_a_question_that_is_not_being_heard(ledger, lead):
    assert buttons(page := lead.get("/senate")) == {"Seat"} and "no Senate is seated" in page.text
    ledger.seat("lead")
    assert "Write the question" in lead.fill_in("/senate", "/senate/open", reason=" ").text
    case = lead.fill_in("/senate", "/senate/open", reason="Why?")
    assert "already before" in lead.fill_in("/senate", "/senate/open", reason="Why?").text
    assert len(ledger.senate().cases) == 1
    assert motions(case) == ["dismiss", "recalibrate"]
    assert "Reopen is not offered. case-1 has no alert" in words(case)
    assert "Choose a motion." in lead.fill_in(case.url, "/case/propose").text


def test_an_alert_reads_as_in_the_terminal_and_is_acknowledged_only_with_no_voter(
    ledger, lead, alert, cli
):
    ledger.seat("a")
    page = lead.get("/senate")
    facts = re.findall(r"^  (?:Figures|Cause):? +(.+)", cli.run("drift").out, re.M)
    assert len(facts) >= 2 and all(fact in words(page) for fact in facts)
    assert "every member is recused" in page.text and "Acknowledge" in buttons(page)
    ledger.seat("lead")
    assert "Acknowledge" not in buttons(lead.get("/senate"))
    ledger.unseat("lead")
    blank = lead.fill_in("/senate", "/senate/open", action="acknowledge")
    assert "Say what was done about it" in blank.text
    done = lead.fill_in("/senate", "/senate/open", action="acknowledge", reason="Retrained")
    assert f"{alert} (closed on 20" in done.text and not ledger.drift().findings


def test_an_amendment_stays_in_its_case_where_a_recused_member_has_no_say(
    ledger, lead, user, alert
):
    ledger.seat("lead", "a")
    case, recused = lead.fill_in("/senate", "/senate/open"), user("a", "auditor")
    assert ledger.dossier("1").evidence[0].summary in words(case)
    assert motions(case) == ["dismiss", "recalibrate", "reopen", "redo", "suspend"]
    assert "Choose whom" in lead.fill_in(case.url, "/case/propose", motion="suspend").text
    edit = {"policy.min_ratings": "3"}
    loose = lead.fill_in("/replay", "/replay", **edit).url
    assert "Choose the case" in lead.fill_in(loose, "/replay", **PROPOSE).text
    address = lead.fill_in(href(case, "To amend"), "/replay", **edit).url
    theirs = recused.get(address)
    assert "a is recused from case-1" in theirs.text and "Put it to" not in theirs.text
    lead.fill_in(address, "/replay", **PROPOSE)
    [heard] = ledger.senate().cases
    assert (heard.motions[0].motion, heard.motions[0].awaiting) == ("amend", ["lead"])
    assert buttons(theirs := recused.get("/case?case=1")) == set() and "is recused" in theirs.text


def test_a_suspended_rater_can_be_reinstated_and_not_suspended_again(ledger, lead):
    rated(ledger)
    ledger.seat("lead")
    for number, motion, field in ((1, "suspend", "rater"), (2, "reinstate", "suspended")):
        case = lead.fill_in("/senate", "/senate/open", reason="What of a?")
        assert motions(case) == ["dismiss", "recalibrate", motion]
        lead.fill_in(case.url, "/case/propose", motion=motion, **{field: "a"})
        assert "motion carried" in lead.fill_in(case.url, "/case/vote", vote="yes").text
        assert ledger.senate().suspended == ["a"] * (number == 1)


def test_double_clicks_act_once_and_back_returns_to_the_replay(open_page, ledger, alert):
    page = open_page(at="/replay")

    def click_twice(name, then):
        """The ledger is locked meanwhile, so that the second click finds the same page."""
        sent = []
        page.on("request", listen := lambda request: sent.append(request.method))
        button = page.get_by_role("button", name=name).first
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        with ledger._session.writing():
            page.mouse.dblclick(box["x"] + 9, box["y"] + 9, delay=150)
        shows(page, then)
        page.remove_listener("request", listen)
        assert sent.count("POST") == 2 and "Nothing was recorded" not in page.content()

    page.get_by_label("Ratings needed").fill("3")
    press(page, "Replay")
    page.locator("#items td a").first.click()
    page.wait_for_url("**/why?*")
    for move in (page.go_back, page.reload):
        move()
        shows(page, "90 items would flip")
    is_usable(page)
    page.get_by_label("Why should it change?").fill("A third opinion")
    click_twice("Adopt this version", "Version 2 of screening is in force")
    assert ledger.rubric("screening").version == 2

    ledger.seat("lead")
    page.goto("/senate")
    is_usable(page)
    click_twice("Open the case", "The case is open")
    press(page, "To amend the rubric, replay it first", "link")
    page.get_by_label("Ratings needed").fill("2")
    press(page, "Edit the wording and labels")
    file = page.get_by_label("The rubric's file")
    file.fill('description = "Is it a trial in adults?"\n' + file.input_value())
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the file").click()
    assert download.value.path().read_text() == file.input_value()
    press(page, "Replay")
    is_usable(page)
    page.get_by_label("Why should it change?").fill("Clearer")
    click_twice("Put it to the Senate", "Your amendment is before the Senate")
    is_usable(page)
    press(page, re.compile("All 90 flips"), "link")
    is_usable(page)
    page.go_back()
    page.get_by_label("Yes").check()
    click_twice("Cast the vote", "You voted yes, and the motion carried")
    [case] = ledger.senate().cases
    assert (case.ruling, len(case.motions), ledger.rubric("screening").version) == ("amend", 1, 3)


def test_a_name_for_another_motion_is_refused_where_no_script_hides_it(ledger, user):
    ledger.seat("me")
    ledger.open_case(reason="A doubt")
    page = user("me").fill_in("/case?case=1", "/case/propose", motion="dismiss", rater="ann")
    assert "Only a motion to suspend takes this name" in page.text
    assert ledger.dossier("1").motions == []
