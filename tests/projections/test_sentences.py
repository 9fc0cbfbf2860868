"""The terminal and the pages tell the same facts in the same words."""

import html
import re

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import EDGE, STRONG, WEAK
from verdict_ledger.adapters.web.server import create_app


@pytest.fixture
def browser(ledger):
    return Client(create_app(ledger), ledger.add_user("lead", roles=["admin"]).token)


def assert_both_say(ran, reply, *sentences):
    assert reply.status_code == 200
    page = html.unescape(re.sub("<[^>]*>", " ", reply.text))
    for shown in (ran.out, page):
        text = " ".join(shown.split())
        # A page may start a sentence with a clause that the terminal puts in the middle of a line.
        assert [s for s in sentences if s not in text and s[0].upper() + s[1:] not in text] == []


def rate(cli, item, scores, *options):
    given = [f"--score={name}={str(value).lower()}" for name, value in scores.items()]
    cli.run("rate", item, *given, *options)


@pytest.fixture
def reconciled(ledger, cli):
    ledger.submit("c1", rubric="evidence", text="Walking <b>helps</b>", source="walking.pdf")
    rate(cli, "c1", STRONG, "--by", "first", "--note", "Large & randomised")
    rate(cli, "c1", WEAK, "--by", "second")
    ledger.reconcile("c1", verdict="approved", reason="Second misread it")
    ledger.submit("c2", rubric="evidence", text="Running helps")
    rate(cli, "c2", EDGE, "--by", "first")


def test_why(browser, reconciled, cli):
    assert_both_say(
        cli.run("why", "c1"),
        browser.get("/why?item=c1"),
        "rubric evidence, version 1",
        "Claim Walking <b>helps</b>",
        "Source walking.pdf",
        "Note Large & randomised",
        "Reconciled by lead",
        "recorded by first through",
    )


def test_a_replay_and_the_motion_to_adopt_it(browser, reconciled, ledger, cli, write):
    ledger.seat("lead")
    current = cli.run("rubric", "show", "evidence").out
    stricter = write("stricter.toml", re.sub("(?m)^composite = .*", "composite = 3.5", current))
    replayed = browser.fill_in("/replay", "/replay", **{"approve.composite": 3.5})
    assert_both_say(
        cli.run("replay", stricter),
        replayed,
        "1 item would flip, and 1 would not",
        "Verdicts stated by a reconciler, which stand: 1",
    )
    # Proposing opens a case first, which takes one position.
    position = ledger.position() + 1
    browser.fill_in(replayed.url, "/replay", action="propose", reason="Stricter")
    assert_both_say(
        cli.run("senate", "show", "1"),
        browser.get("/case?case=1"),
        "Motion to amend evidence, by lead",
        "Its replay flips 1 item as of",
        ", and 0 would need re-rating.",
        "It needs 1 in favour. Yet to vote: lead.",
    )
    assert f"as of position {position}," in cli.run("senate", "show", "1").out


@pytest.fixture
def demo(ledger):
    ledger.seed_demo()


def test_an_alert_and_its_case(demo, browser, ledger, cli):
    alert = next(alert for alert in ledger.drift().alerts if alert.monitor == "drift")
    first, second = alert.raters
    overview = browser.get(f"/overview?rubric={alert.rubric}")
    assert_both_say(
        cli.run("drift"),
        overview,
        f"agreement between {first} and {second} on {alert.dimension} fell",
        f"{alert.kappa_before:.2f} before the onset, and {alert.kappa_since:.2f} from then",
    )
    assert_both_say(
        cli.run("agreement", "--rubric", alert.rubric),
        overview,
        "independent: each person's first rating, and each judge's latest",
    )
    ledger.seat("lead")
    cli.run("senate", "open", alert.id)
    case = ledger.senate().cases[-1].case
    assert_both_say(
        cli.run("senate", "show", case),
        browser.get(f"/case?case={case}"),
        "Opened by lead on",
        "Kappa is agreement beyond chance: 1 is perfect, and 0 is no better than guessing.",
        "Onset to alert",
        "Onset to date",
        "Decisions at risk",
        f"{first} in rows, {second} in columns",
        "Where they disagree most",
    )


def test_a_flag_does_not_quote_a_retracted_rating_as_current(browser, ledger, cli):
    ledger.submit("c1", rubric="evidence", text="Walking helps")
    for name, scores in {"ann": STRONG, "bob": STRONG, "cy": WEAK}.items():
        rate(cli, "c1", scores, "--by", name)
    retracted = cli.run("retract", "c1", "--rater", "bob", "--reason", "A slip").out
    assert "Open flag verdicts_differ, when raised: ann and bob approved" in retracted
    assert "When raised: ann and bob approved" in " ".join(cli.run("card", "c1").out.split())
    assert re.search(
        "ann and bob approved.*\\s*.*As it stood when", browser.get("/why?item=c1").text
    )


def test_empty_lists(browser, cli):
    assert_both_say(cli.run("queue"), browser.get("/queue"), "Nothing waits.")
    assert_both_say(cli.run("cards"), browser.get("/cards?search=x"), "No items match.")


def test_an_item_whose_ratings_were_retracted_is_not_called_unrated(ledger):
    ledger.submit("c1", rubric="evidence", text="A claim")
    ledger.acting_as("a").rate("c1", STRONG)
    ledger.retract("c1", rater="a", reason="A slip")
    assert "every rating of it was retracted" in ledger.why("c1").conclusion
