"""Rating, without a browser."""

import html
import re

import pytest

from tests.adapters.web.client import score_fields
from tests.support.basics import SCREENING, adopt, open_flags
from verdict_ledger import Conflict, Content, Refused, Submit

YES, NO = {"decision": "include"}, {"decision": "exclude"}
P0 = "/rate?item=p0&rubric=screening"


@pytest.fixture(autouse=True)
def papers(ledger):
    adopt(ledger, SCREENING)
    ledger.record(
        Submit(rubric="screening", item=f"p{n}", content=Content(text=f"Old {n}")) for n in range(4)
    )


def follow(client, page, words):
    address = re.search(rf'href="([^"]*)">{words}', page.text)[1]
    return client.get(html.unescape(address), follow_redirects=True)


def send(client, page, **fields):
    """The rating form as this page held it, whatever has happened since."""
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text))
    sent = {name: html.unescape(value) for name, value in hidden.items()} | fields
    return client.post(P0, data=sent, follow_redirects=True)


def rule(ledger, motion, **details):
    case = ledger.open_case(reason="A doubt").case
    ledger.propose(case, motion, **details)
    ledger.vote(case, True)
    return case


def test_skipping_brings_every_other_item_first(user):
    me = user("me", "rater")
    page, met = me.get("/rate", follow_redirects=True), []
    for _ in range(8):
        met.append(page.url.params["item"])
        page = follow(me, page, "Skip for now")
    assert sorted(met[:4]) == ["p0", "p1", "p2", "p3"] and met[4:] == met[:4]
    for _ in range(3):
        page = me.fill_in(page.url, "/rate", **score_fields(YES))
    assert "only item that is left" in follow(me, page, "Skip for now").text


@pytest.mark.parametrize("scores", [YES, {}])
def test_new_text_is_shown_and_what_was_typed_is_kept(scores, ledger, user):
    me = user("me", "rater")
    page = me.get(P0)
    ledger.submit("p0", rubric="screening", text="New words")
    before = ledger.position()
    page = send(me, page, **score_fields(scores), note="My thought")
    assert (page.status_code, ledger.position()) == (409, before)
    assert all(words in page.text for words in ("changed while", "New words", "My thought"))
    assert ('value="include" checked' in page.text) == bool(scores)
    send(me, page, **score_fields(YES))
    assert [e.data["revision"] for e in ledger.log() if e.type == "rating.scored.v1"] == [2]


def test_only_a_change_to_what_was_seen_refuses_a_rating_or_a_flag(ledger):
    seen = ledger.task("p0").position
    ledger.acting_as("other").rate("p0", NO)
    assert ledger.task("p0").position == seen
    ledger.submit("p0", rubric="screening", source="A journal")
    assert ledger.rate("p0", YES, seen=seen).recorded
    adopt(ledger, SCREENING.replace('decision = "include"', 'decision = "exclude"'))
    with pytest.raises(Conflict, match="rubric changed"):
        ledger.rate("p0", YES, seen=seen)
    assert ledger.rate("p0", YES, seen=ledger.task("p0").position).recorded
    assert ledger.flag("p0", reason="A doubt", seen=seen).recorded
    ledger.submit("p0", rubric="screening", text="New words")
    with pytest.raises(Conflict, match="item changed"):
        ledger.flag("p0", reason="A doubt", seen=seen)
    late = ledger.rate("p0", NO, revision=1)
    assert late.recorded and late.card.ratings == []


def test_a_correction_is_blind_keeps_the_reasons_and_a_new_note_reopens_nothing(ledger, user):
    ledger.acting_as("other").rate("p0", NO, note="Their secret")
    me = user("me", "rater")
    page = me.fill_in(P0, "/rate", **score_fields(YES), note="My first reasons")
    assert "Your rating of p0 is recorded: include." in page.text
    mine = follow(me, page, "My ratings")
    for again in (follow(me, page, "Change it"), follow(me, mine, "<bdi>p0")):
        assert "My first reasons</textarea>" in again.text and 'include" checked' in again.text
        assert "Their secret" not in again.text + mine.text
    assert "rated nothing yet" in user("new", "rater").get("/work/ratings").text

    ledger.reconcile("p0", verdict="rejected", reason="Settled")
    me.fill_in(P0, "/rate", **score_fields(YES), note="Better reasons")
    card = ledger.card("p0")
    assert (card.ratings[1].note, open_flags(card)) == ("Better reasons", [])
    ledger.acting_as("other").rate("p0", YES)
    assert open_flags(ledger.card("p0")) == ["verdicts_differ"]


def test_an_instruction_is_shown_to_each_rater_until_they_acknowledge_it(ledger, user):
    ledger.seat("lead")
    dismissed = rule(ledger, "dismiss", reason="Not for raters")
    case = rule(ledger, "recalibrate", reason="Count <b>pilots</b> in")
    me, other = user("me", "rater"), user("other", "rater")
    for address in ("/work", P0):
        assert "Count &lt;b&gt;pilots" in me.get(address).text
        assert "Not for raters" not in me.get(address).text
    page = me.fill_in(P0, "/work/acknowledge")
    assert page.url.params["item"] == "p0" and "pilots" not in page.text
    assert "pilots" in other.get("/work").text
    position = ledger.position()
    assert ledger.acting_as("ME").acknowledge_instruction(case).acknowledged_by == ["me"]
    assert ledger.position() == position and ledger.verify().ok
    with pytest.raises(Refused, match="no instruction"):
        ledger.acknowledge_instruction(dismissed)


def test_a_suspended_rater_is_told_before_rating(ledger, user):
    ledger.seat("lead")
    me = user("me", "rater")
    page = me.get(P0)
    ledger.acting_as("me").rate("p1", YES)
    case = rule(ledger, "suspend", rater="me")
    for address in ("/work", P0):
        text = me.get(address).text
        assert f"suspended you in {case}" in text and not re.search("Save and|on rating", text)
    assert "Written in vain" in send(me, page, **score_fields(YES), note="Written in vain").text
    rule(ledger, "reinstate", rater="me")
    assert "Save and go on" in me.get(P0).text


def test_finishing_is_confirmed_first(ledger, user):
    me = user("me", "rater")
    assert "still needed on 4 papers" in me.get("/work").text
    assert me.fill_in("/work", "/work/finish").status_code == 422
    assert ledger.acting_as("me").has_work()
    page = me.fill_in("/work", "/work/finish", sure="on")
    assert "/work/finish" not in page.text and not ledger.acting_as("me").has_work()


def test_a_number_may_be_not_applicable(ledger, user):
    spec = 'type = "number"\nmin = 0\nmax = 10\nnot_applicable = ["N/A"]'
    adopt(ledger, f'name = "size"\n[dimensions.size]\n{spec}')
    ledger.submit("s", rubric="size", text="A claim")
    me, address = user("me", "rater"), "/rate?item=s"
    for fields, words in [
        ({"score.size": "11"}, "Give a number from 0 to 10 or N/A."),
        ({"score.size": "3", "off.size": "on"}, "not both"),
    ]:
        assert words in me.fill_in(address, "/rate", **fields).text
    me.fill_in(address, "/rate", **{"off.size": "on"})
    assert ledger.card("s").ratings[0].scores == {"size": "N/A"}
    assert 'name="off.size" checked' in me.get(address).text
