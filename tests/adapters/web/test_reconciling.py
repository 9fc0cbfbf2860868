"""The queue and the final word, without a browser."""

import re

import pytest

from tests.adapters.web.client import score_fields
from tests.support.basics import SCREENING, STRONG, WEAK, adopt, rate_all
from verdict_ledger.adapters.files.rubrics import template_text

C1 = "/reconcile?item=c1&rubric=evidence"


def chosen(page):
    selects = re.findall(r'<select name="(.*?)"(.*?)</select>', page.text, re.S)
    found = {name: re.search(r'value="([^"]*)" selected', options) for name, options in selects}
    return {name: match[1] for name, match in found.items() if match}


def listed(page):
    return re.findall(r'class="wraps" href="/(\w+)\?item=(\w+)', page.text)


@pytest.fixture
def disputes(ledger):
    """i0, i1 and i3 are disputed, i2 is agreed, and i4 is pending."""
    adopt(ledger, SCREENING + "[policy]\nmin_ratings = 2\nindependent_reconciler = true")
    yes, no = "include", "exclude"
    votes = {"a": [yes, None, yes, yes, yes], "b": [no, no, yes, no, None]}
    rate_all(ledger, "screening", "decision", **votes, me=[None, yes, None, None, None])


def test_agreed_and_earlier_final_scores_are_filled_in(ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    for name, strength in (("a", 5), ("b", 1)):
        ledger.acting_as(name).rate("c1", STRONG | {"strength_score": strength})
    me, agreed = user("me", "reconciler"), score_fields(STRONG)
    del agreed["score.strength_score"]
    assert chosen(me.get(C1)) == agreed
    me.fill_in(C1, "/reconcile", **agreed, **{"score.strength_score": 4}, reason="Between")
    assert ledger.card("c1").composite_text == "3.80"
    assert chosen(me.get(C1)) == score_fields(STRONG)


@pytest.mark.parametrize(("verdict", "scores"), [("approved", WEAK), ("rejected", STRONG)])
def test_a_verdict_against_its_own_scores_is_asked_about(verdict, scores, ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    me, form = user("me", "reconciler"), score_fields(scores) | {"verdict": verdict, "reason": "So"}
    assert 'name="overrule"' not in me.get(C1).text
    asked = me.fill_in(C1, "/reconcile", **form)
    assert 'name="overrule"' in asked.text and ledger.card("c1").reconciliation is None
    me.fill_in(asked.url, "/reconcile", **form, overrule="on")
    card = ledger.card("c1")
    assert (card.status, card.reconciliation.contradicted) == (verdict, True)


def test_consensus_needs_one_reason_and_marks_that_dimension(ledger, user):
    adopt(ledger, template_text("full-text").replace('follows = "screening"', ""))
    ledger.submit("p", rubric="full-text", text="A paper")
    for name, why in (("a", "wrong design"), ("b", "wrong outcome")):
        ledger.acting_as(name).rate("p", {"decision": "exclude", "reason": why})
    me, address = user("me", "reconciler"), "/reconcile?item=p"
    form = {"score.decision": "exclude", "reason": "Read again"}
    refused = me.fill_in(address, "/reconcile", **form)
    assert re.findall(r'name="([\w.]+)"[^>]*aria-invalid', refused.text) == ["score.reason"]
    me.fill_in(address, "/reconcile", **form, **{"score.reason": "wrong design"})
    final = ledger.card("p").reconciliation
    assert final.scores == {"decision": "exclude", "reason": "wrong design"}


def test_the_queue_is_filtered_counted_and_says_why(disputes, ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    ledger.flag("c1", reason="Is it retracted?")
    auditor = user("audit", "auditor")
    page = auditor.get("/queue")
    assert listed(page) == [("why", item) for item in ("i0", "i1", "i3", "c1", "i4")]
    for words in ("Is it retracted?", "Item 3", "a included", "Flagged (4)", "screening (4)"):
        assert words in page.text
    for query, items in {
        "rubric=evidence&reason=": ["c1"],
        "rubric=screening&reason=flagged": ["i0", "i1", "i3"],
        "reason=pending": ["i4"],
        "reason=borderline": [],
    }.items():
        assert [item for _, item in listed(auditor.get(f"/queue?{query}"))] == items
    blind = user("blind", "rater", "reconciler").get("/queue")
    assert listed(blind) == [] and "once you have finished their stage" in blind.text


def test_a_reconciler_is_led_through_what_they_may_decide(disputes, user):
    me = user("me", "reconciler")
    pages = [path for path, _ in listed(me.get("/queue?reason=flagged"))]
    assert pages == ["reconcile", "why", "reconcile"]
    own = me.get("/reconcile?item=i1").text
    assert "needs someone else" in own and "Record the decision" not in own
    for after, item in (("i0", "i3"), ("i3", "i0")):
        page = me.get(f"/reconcile/next?rubric=screening&after={after}", follow_redirects=True)
        assert page.url.params["item"] == item and "3 left" in page.text
    page = me.fill_in(page.url, "/reconcile", verdict="approved", reason="So")
    assert "i0 is included" in page.text and "2 left" in page.text
    page = me.fill_in(page.url, "/reconcile", verdict="rejected", reason="So")
    assert "i3 is excluded" in page.text and page.url.path == "/queue"


def test_a_hidden_flag_shows_in_no_count_or_filter(ledger):
    for name in ("screening", "full-text"):
        adopt(ledger, template_text(name))
    rate_all(ledger, "screening", "decision", a=["include"] * 2, b=["include"] * 2)
    ledger.advance("full-text")
    views = [{"reason": reason} for reason in (None, "flagged", "pending")]

    def shown(**options):
        return [ledger.worklist(rubric="full-text", **view, **options) for view in views]

    before = shown()
    ledger.reconcile("i1", rubric="screening", verdict="rejected", reason="Looked again")
    ledger.advance("full-text")
    assert shown(hidden_flags=["lost_approval"]) == before != shown()
