"""The Judges page."""

import re
from functools import partial
from html import unescape

import pytest

from tests.adapters.web.reading import errors, follow, linked_items, words
from tests.support.basics import SCREENING, adopt
from tests.support.judged import items, numbers_in, truth, votes

CHECK = "/judges/validation?rubric=screening&judge=judge"
RATES = "/judges/rates?rubric=screening&judge=judge"
ALL = range(200)
# Of the 80 that people approve, it rejects the 30 below 75. Of the 120 others, it approves two.
SAID = {n: (v and n >= 75) or n in (2, 3) for n, v in truth(ALL).items()}


@pytest.fixture
def lead(ledger, user):
    adopt(ledger, SCREENING)
    ledger.record(items(ALL) + votes("judge", SAID))
    return user("lead", "admin")


def dots(reply):
    return re.findall(r'<circle cx="(.*?)"', reply.text)


def test_a_ledger_with_no_judge(user):
    lead = user("lead", "admin")
    assert "No judge has rated anything" in words(lead.get("/judges"))
    assert "No judge has given scores" in words(lead.get("/judges/validation?rubric=evidence"))


def test_errors_are_drawn_listed_and_certified(ledger, lead, user):
    ledger.record(votes("ann", truth(ALL)))
    reply = follow(lead, lead.get("/judges"), "Check it against people")
    # 50 of 80, with Wilson's interval, and 118 of 120.
    assert "Sensitivity: 62.5% (51.5% to 72.3%)" in words(reply)
    assert dots(reply) == ["62.50%", "98.33%"]
    assert "People included 50 30 People excluded 2 118" in words(reply)
    first = follow(lead, reply, "All 30 missed")
    listed = linked_items(first) + linked_items(follow(lead, first, "Next"))
    assert listed == sorted(f"i{n}" for n in range(75) if n % 5 < 2)

    for typed in ("0.9", "1", "101", "most", "nan", "-5"):
        assert list(errors(lead.get(f"{CHECK}&min_sensitivity={typed}"))) == ["min_sensitivity"]
    for least, expected in (("90", "Sensitivity fails"), ("60", "is not shown to be at least 60%")):
        reply = lead.get(f"{CHECK}&min_sensitivity={least}")
        assert expected in words(reply) and "/judges/certify" not in reply.text
        assert "Nothing was" not in reply.text

    passing = f"{CHECK}&min_sensitivity=50,7%25"
    assert "An admin can certify" in words(user("eye", "auditor").get(passing))
    assert list(errors(lead.fill_in(passing, "/judges/certify"))) == ["reason"]
    reply = lead.fill_in(passing, "/judges/certify", reason="Good <enough>")
    assert "judge (m1) is certified" in words(reply) and "Good <enough>" in words(reply)
    [certificate] = ledger.judges().judges[0].certificates
    assert (certificate.by, certificate.min_sensitivity) == ("lead", 0.507)
    assert "It was certified on this evidence" in words(lead.get(passing))

    ledger.record(votes("judge", {0: True}, model="m2"))
    assert "It lapsed on 20" in words(lead.get("/judges"))


def test_certify_acts_on_what_is_typed(ledger, lead):
    ledger.record(votes("ann", truth(ALL)))
    ledger.open_round("audit", rubric="screening", sample=60)
    sign = partial(lead.fill_in, CHECK, "/judges/certify", reason="Fine")
    assert list(errors(sign(min_specificity="0.9"))) == ["min_specificity"]
    for other in ({"round": "audit"}, {"where": "arm=a"}):
        assert "Press Show, and read the new figures" in words(sign(**other))
    shown = sign(show="", where="arm=a", round="")
    assert "out of 100 items with arm=a" in words(shown) and "round=&" in str(shown.url)
    assert ledger.judges().judges[0].certificates == []
    sign(min_sensitivity="50")
    assert [c.min_sensitivity for c in ledger.judges().judges[0].certificates] == [0.5]


def test_a_signer_never_certifies_a_version_that_they_did_not_see(ledger, lead):
    ledger.record(votes("ann", truth(ALL)))
    [seen] = re.findall(r'name="seen" value="(\w+)"', lead.get(CHECK).text)
    ledger.record(votes("judge", SAID, model="m2"))
    before = ledger.position()
    reply = lead.fill_in(CHECK, "/judges/certify", seen=seen, reason="I read these")
    assert "changed since you saw them" in words(reply) and "I read these" in reply.text
    assert "judge (m2)" in words(reply) and ledger.position() == before


def test_too_little_data_is_never_drawn_as_a_number(ledger, lead):
    for labelled in ([], range(71, 80)):
        ledger.record(votes("ann", truth(labelled)))
        for address in (CHECK, f"{RATES}&group_by=arm&against=a"):
            reply = lead.get(address)
            assert not dots(reply) and not re.search(r": [-+\d<>][\d.%]* \(", words(reply))
            assert "too little data" in words(reply) and "/judges/certify" not in reply.text
    # Ten in all, but five in each arm, and not at random.
    ledger.record(votes("ann", truth([80])))
    reply = lead.get(f"{RATES}&group_by=arm&against=a")
    assert re.findall(r'class="share (\w+)"', reply.text) == ["doubtful", "unknown", "unknown"]
    assert len(dots(reply)) == 1 and "in points: too little data" in words(reply)
    assert "`" not in words(reply) and "Draw an audit sample" in words(reply)
    assert list(errors(lead.get(f"{RATES}&where=arm=c"))) == ["where"]


def test_a_random_sample_is_used_unless_all_labels_are_asked_for(ledger, lead):
    drawn = ledger.open_round("audit", rubric="screening", sample=60, balance="judge")
    ledger.record(votes("ann", truth(numbers_in(drawn))))
    reply = lead.get(CHECK)
    for shown in (reply, follow(lead, reply, "Corrected rate")):
        assert "The round audit gave people 60 of 200 items" in words(shown)
    assert "round=audit" in unescape(re.findall('action="(/judges/certify.*?)"', reply.text)[0])
    every = lead.get(f"{CHECK}&round=")
    for shown in (every, follow(lead, every, "Corrected rate")):
        assert "no random sample" in words(shown)


def test_rates_by_tag_and_decisions_at_risk(ledger, lead):
    first = follow(
        lead, lead.get("/judges"), "200 decisions at risk: 52 inclusions and 148 exclusions"
    )
    assert linked_items(follow(lead, first, "Next")) == sorted(f"i{n}" for n in ALL)[25:50]
    # People approve 25 of the 100 in arm a, and 50 of those in arm b.
    ledger.record(votes("ann", {n: n < (100 if n % 2 else 50) for n in ALL}))
    reply = follow(lead, lead.get(f"{RATES}&group_by=arm"), "Compare the others with a")
    assert dots(reply) == ["37.50%", "25.00%", "50.00%"]
    assert "Less a, in points: +25.0" in words(reply) and "is at 26.0%" in words(reply)


def test_a_trial_is_compared_and_checked(ledger, lead):
    ledger.record(votes("ann", truth(ALL)) + votes("judge", truth(ALL), model="m2", trial="next"))
    reply = follow(lead, lead.get("/judges"), "next")
    assert "better on 32 and worse on 0" in words(reply) and len(linked_items(reply)) == 32
    check = follow(lead, reply, "Check it against people")
    assert "Trial next (m2)" in words(check) and dots(check) == ["100.00%", "100.00%"]
    reply = lead.fill_in(str(check.url), "/judges/certify", reason="Better")
    assert "It is valid once judge rates" in words(reply) and "not certified" in words(reply)
