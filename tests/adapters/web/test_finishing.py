"""Finishing by stage, for a lead who also rates."""

import pytest

from tests.adapters.web.client import score_fields
from tests.adapters.web.reading import follow, linked_items, words
from tests.support.basics import SCREENING, adopt, rate_all
from tests.support.papers import two_stages, vote
from verdict_ledger import NotFound

YES = {"decision": "include"}


@pytest.fixture
def lead(ledger, user):
    """The lead and ann include p0. The lead has not rated p1, on which ann and bob differ."""
    two_stages(ledger)
    lead = user("lead", "admin", "rater")
    add(ledger, "p0", "p1")
    rate(lead, "p0")
    vote(ledger, "p0", ann="include")
    vote(ledger, "p1", ann="include")
    return lead


def add(ledger, *items):
    for item in items:
        ledger.submit(item, rubric="screening", text="A paper")


def rate(client, item, rubric="screening"):
    return client.fill_in(f"/rate?item={item}&rubric={rubric}", "/rate", **score_fields(YES))


def is_open(client, *addresses):
    return [client.get(address).status_code == 200 for address in addresses]


def marks(ledger):
    """Each of the lead's ratings, and whether it was recorded as not blind."""
    own = (e for e in ledger.log() if e.type.startswith("rating.") and e.by == "lead")
    return [(e.rubric, e.item, e.data.get("blind") is False) for e in own if e.channel == "web"]


def test_a_stage_that_needs_nothing_more_is_finished_until_new_papers_come(ledger, lead):
    pages = ("/overview", "/why?item=p1&rubric=screening")
    assert is_open(lead, *pages) == [False, False]
    assert lead.submit("/stages/advance?rubric=full-text").status_code == 403
    vote(ledger, "p1", bob="exclude")
    assert is_open(lead, *pages) == [True, True]
    position = ledger.position()
    assert "1 paper with a conflict" in words(lead.get("/")) and ledger.position() == position

    add(ledger, "p2")
    assert is_open(lead, *pages) == [False, False]
    assert linked_items(lead.get("/cards")) == ["p0"]
    for item in ("p2", "p1"):
        rate(lead, item)
    assert marks(ledger) == [("screening", p, p == "p1") for p in ("p0", "p2", "p1")]
    assert ledger.verify().ok


def test_advancing_leaves_the_lead_blind_at_full_text(ledger, lead):
    vote(ledger, "p1", bob="exclude")
    lead.fill_in("/", "/stages/advance")
    vote(ledger, "p0", "full-text", ann="include")
    assert is_open(lead, "/overview", "/why?item=p0&rubric=full-text") == [False, False]
    # What is left of the first stage can still be settled and passed on.
    queue = words(lead.get("/queue?rubric=screening"))
    assert "1 paper to settle" in queue and "full-text" not in queue
    lead.fill_in(
        "/reconcile?item=p1&rubric=screening", "/reconcile", verdict="approved", reason="So"
    )
    assert lead.call("advance", rubric="full-text").json()["advanced"] == 1
    for item in ("p0", "p1"):
        rate(lead, item, "full-text")
    people = ledger.methods().stages[1].conduct.people
    assert [(p.items, p.blind) for p in people if p.rater == "lead"] == [(2, 2)]


def test_papers_that_come_with_their_ratings_are_marked_as_seen_too(ledger, lead):
    vote(ledger, "p1", bob="include")
    assert is_open(lead, "/overview") == [True]
    add(ledger, "p2")
    vote(ledger, "p2", ann="include", bob="include")
    assert is_open(lead, "/overview") == [True]
    rate(lead, "p2")
    assert marks(ledger)[-1] == ("screening", "p2", True)


def test_an_open_round_of_theirs_keeps_them_blind(ledger, lead):
    vote(ledger, "p1", bob="include")
    ledger.open_round("more", rubric="screening", items=["p1"], ratings=3)
    assert is_open(lead, "/overview") == [False]
    ledger.close_round("more")
    assert is_open(lead, "/overview") == [True]


def test_a_stage_that_a_judge_decides_keeps_its_checkers_blind(ledger, user):
    adopt(ledger, SCREENING)
    rate_all(ledger, "screening", "decision", judges=["model"], model=["include"])
    position = ledger.position() + 1
    assert is_open(user("me", "rater", "auditor"), "/", "/overview") == [True, False]
    assert ledger.position() == position


@pytest.mark.parametrize(("stage", "later_is_marked"), [("screening", False), (None, True)])
def test_finishing_covers_one_stage_or_all(stage, later_is_marked, ledger, lead, cli):
    assert cli.json("finish", "--by=lead", *[f"--rubric={stage}"] * bool(stage))["rubric"] == stage
    assert not lead.call("finish", rubric="screening").json()["recorded"]
    lead.fill_in("/", "/stages/advance")
    rate(lead, "p1")
    rate(lead, "p0", "full-text")
    assert marks(ledger)[1:] == [("screening", "p1", True), ("full-text", "p0", later_is_marked)]
    with pytest.raises(NotFound):
        ledger.finish(rubric="screaning")


def test_a_finished_stage_opens_nothing_to_someone_who_only_rates(ledger, lead, user):
    me = user("me", "rater")
    me.call("finish", rubric="screening")
    assert is_open(me, "/why?item=p0") == [False] and linked_items(me.get("/cards")) == []


def test_a_paper_that_screening_no_longer_includes_holds_up_the_results(ledger, lead):
    vote(ledger, "p1", bob="include")
    ledger.advance("full-text")
    assert "No full text is attached for 2 papers" in words(lead.get("/"))
    for item in ("p0", "p1"):
        vote(ledger, item, "full-text", ann="include", bob="include")
    assert "with 2 included" in words(lead.get("/"))
    assert "marked as not blind" in words(lead.get("/rate?item=p1&rubric=screening"))
    ledger.reconcile("p1", rubric="screening", verdict="rejected", reason="Looked again")
    first = words(lead.get("/"))
    assert "still has 1 paper no longer included" in first and "Publish the results" not in first
    assert "1 that the stage before no longer passes" in words(lead.get("/publish"))
    assert "1 paper with a conflict or a doubt in full-text" in words(
        lead.fill_in("/", "/stages/advance")
    )
    # A reconciler who keeps it is not asked again.
    ledger.reconcile("p1", rubric="full-text", verdict="approved", reason="It does fit")
    assert "with 2 included" in words(lead.get("/"))


def test_the_papers_that_lack_a_text_are_listed_once_the_stage_before_is_finished(
    ledger, lead, write
):
    ledger.advance("full-text")
    ledger.attach(write("other.txt", "The words of no paper here"))
    assert "lack a text" not in lead.get("/documents").text
    vote(ledger, "p1", bob="exclude")
    assert "No full text is attached for 1 paper" in words(lead.get("/"))
    assert 'value="p0"' in follow(lead, lead.get("/documents"), "Attach a text").text
    ledger.attach(write("p0.txt", "Its own words"), paper="p0")
    assert "No full text" not in words(lead.get("/"))
