"""What holds for every form."""

from concurrent.futures import ThreadPoolExecutor

from tests.adapters.web.client import score_fields
from tests.support.basics import STRONG, WEAK
from verdict_ledger import Ledger, StoreError

RATE = "/rate?item=c1&rubric=evidence"


def test_a_form_sent_twice_at_once_acts_once_and_both_get_its_result(ledger, user):
    ledger.seat("lead")
    with user("lead", "admin") as lead, ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: lead.submit("/senate/open", reason="Why?"), range(4)))
    assert len({(reply.status_code, reply.headers["location"]) for reply in replies}) == 1
    assert len(ledger.senate().cases) == 1


def test_the_same_answers_after_others_are_recorded_again(ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    me = user("me", "rater")
    for scores in (STRONG, WEAK, STRONG):
        me.submit(RATE, **score_fields(scores), seen=ledger.position(), nonce="same")
        assert ledger.card("c1").ratings[0].scores == scores


def test_a_refusal_has_an_address_that_only_its_user_can_read(ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    me, other = user("me", "rater"), user("other", "rater")
    refused = me.fill_in(RATE, "/rate", note="Half a thought")
    for reply in (refused, me.get(refused.url)):
        assert reply.status_code == 422 and reply.request.method == "GET"
        assert "Nothing was recorded" in reply.text and "Half a thought" in reply.text
    assert "Half a thought" not in other.get(refused.url).text
    me.fill_in(RATE, "/rate", **score_fields(STRONG))
    assert "Nothing was recorded" not in me.get(refused.url).text


def test_a_failed_read_or_a_lost_commit_does_not_say_that_nothing_was_recorded(
    ledger, user, monkeypatch
):
    ledger.submit("c1", rubric="evidence", text="A claim")
    lead = user("lead", "admin")
    assert "Nothing was recorded" not in lead.get("/why?item=c1&as_of=never").text

    def lose(*_, **__):
        raise StoreError("The connection was lost.")

    monkeypatch.setattr(Ledger, "flag", lose)
    reply = lead.fill_in("/why?item=c1", "/flag", reason="A doubt")
    assert reply.status_code == 503 and "A doubt" in reply.text
    assert "Nothing was recorded" not in reply.text


def test_a_refusal_never_leads_to_another_site(ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    for back in ("//elsewhere", "/\\elsewhere", "http://elsewhere/"):
        assert user("me", "rater").submit(RATE, back=back).status_code == 422


def test_a_rating_that_replaces_another_says_so(ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    me = user("me", "rater")
    told = [me.fill_in(RATE, "/rate", **score_fields(each)).text for each in (STRONG, WEAK)]
    assert ["replaces your earlier one" in text for text in told] == [False, True]
