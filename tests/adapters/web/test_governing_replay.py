"""The Replay page, through its real forms."""

import random
import re
import tomllib
from html import unescape

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, adopt, rate_all, scale_rubric
from verdict_ledger import InvalidInput, Refused
from verdict_ledger.adapters.web.pages.governing.drafts import pack, unpack
from verdict_ledger.adapters.web.server import create_app

STRICTER = {"approve.label": "3"}
PROPOSE = {"action": "propose", "reason": "Stricter"}


def words(reply):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def href(reply, text):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>{text}', reply.text)[1])


def all_items(client, address):
    found = []
    while address:
        reply = client.get(address)
        found += re.findall(r"/why\?item=(\w+)", reply.text)
        address = "Next →" in reply.text and href(reply, "Next")
    return found


def rated(ledger, count=3):
    """Each is approved, and would be rejected under STRICTER."""
    adopt(ledger, scale_rubric([1, 2, 3], extra="[approve]\nlabel = 2"))
    rate_all(ledger, "scale", "label", a=[2] * count)


@pytest.fixture
def lead(user):
    return user("lead", "admin")


def test_a_draft_gives_back_its_text_and_a_damaged_one_is_refused():
    chance, lines = random.Random(1), ["", "]", "a = 1", "评 = 'é'", "  x", "\u2028", "1"]
    for _ in range(200):
        base, text = ("\n".join(chance.choices(lines, k=chance.randint(2, 30))) for _ in "12")
        draft = pack(text := text + chance.choice(["", "\n", "new"]), base)
        assert unpack(draft, base) == text
        for damaged in ((draft[: chance.randrange(len(draft) - 1)], base), (draft, base + "x")):
            with pytest.raises(InvalidInput, match="address is incomplete"):
                unpack(*damaged)
    long = "\n".join(f"key{chance.random()} = 1" for _ in range(20_000))
    assert len(pack(long + "\nmore = 2", long)) < 300


def test_a_replay_outlives_the_server_and_pages_every_flip(ledger, lead):
    rated(ledger, 120)
    address = lead.fill_in("/replay", "/replay", **STRICTER).url
    other = Client(create_app(ledger), ledger.add_user("other", roles=["auditor"]).token)
    assert "120 items would flip" in (reply := other.get(address)).text
    assert "Only an admin can adopt it" in reply.text
    assert sorted(all_items(other, address)) == sorted(f"i{n}" for n in range(120))


def test_adopting_after_an_edit_replays_the_edit_and_keeps_the_reason(ledger, lead):
    rated(ledger)
    address, before = lead.fill_in("/replay", "/replay", **STRICTER).url, ledger.position()
    edit = {"policy.min_ratings": "2", "reason": "Two are better"}
    again = lead.fill_in(address, "/replay", action="adopt", **edit)
    assert ledger.position() == before
    assert "you had edited the rubric" in again.text and "Two are better" in again.text
    assert "status of 3 items" in lead.fill_in(again.url, "/replay", action="adopt", **edit).text
    now = ledger.rubric("scale").definition
    assert (now.approve, now.policy.min_ratings) == ({"label": 3}, 2)
    assert "nothing to adopt" in lead.get(again.url).text
    assert "began from version 1" in lead.get(address).text


def test_a_version_for_new_items_can_later_be_applied_to_the_old(ledger, lead):
    rated(ledger)
    address = lead.fill_in("/replay", "/replay", **STRICTER).url
    after = lead.fill_in(address, "/replay", action="adopt", reason="New", from_now="on")
    assert ledger.card("i0").status == "approved"
    address = href(after, "Replay version 2 on them")
    assert "3 items would flip" in (text := lead.get(address).text) and "Apply it to" in text
    after = lead.fill_in(address, "/replay", action="adopt", reason="Old too")
    assert ledger.card("i0").status == "rejected" and "earlier version" not in after.text


def test_under_a_senate_only_an_unrated_rubric_can_be_adopted(ledger, lead):
    rated(ledger)
    adopt(ledger, SCREENING)
    ledger.seat("chair")
    text = lead.fill_in("/replay?rubric=scale", "/replay", **STRICTER).text
    assert "changes only by vote" in text and "Adopt this version" not in text
    unrated = lead.fill_in("/replay?rubric=screening", "/replay", **{"policy.min_ratings": "2"})
    assert "Adopt this version" in unrated.text
    lead.fill_in(unrated.url, "/replay", action="adopt", reason="Two")
    assert ledger.rubric("screening").version == 2


def test_the_file_is_edited_downloaded_and_shown_to_the_voters(ledger, lead):
    adopt(ledger, SCREENING)
    rate_all(ledger, "screening", "decision", a=["include"])
    ledger.seat("lead")
    editor = lead.fill_in("/replay", "/replay", action="file").url
    text = SCREENING.replace('"include"]', '"include", "unsure"]\ndescription = "<b>Adults</b>?"')
    typed = "\ufeff" + text.replace("\n", "\r\n").replace("name =", "name\xa0=")
    saved = lead.fill_in(editor, "/replay", action="download", toml=typed)
    assert saved.text == text and "screening.toml" in saved.headers["content-disposition"]
    assert tomllib.loads(lead.get("/replay/file?rubric=screening").text)["name"] == "screening"
    replayed = lead.fill_in(editor, "/replay", toml=typed)
    numbers = lead.fill_in(replayed.url, "/replay", action="numbers", toml=text)
    assert '<option value="unsure">' in numbers.text
    case = lead.fill_in(replayed.url, "/replay", toml=text, **PROPOSE)
    for reply in (replayed, numbers, case):
        assert "decision New: <b>Adults</b>?" in words(reply)
    ledger.vote("1", True)
    assert ledger.rubric("screening").definition.dimensions["decision"].labels[-1] == "unsure"


def test_each_mistake_is_beside_its_field_with_what_was_typed(ledger, lead):
    rated(ledger)
    file, good = "/replay?edit=file", ledger.rubric("scale").toml
    replayed = lead.fill_in("/replay", "/replay", **STRICTER).url
    for address, field, typed, expected in [
        ("/replay", "policy.min_ratings", "1.5", "Give a whole number, such as 2."),
        ("/replay", "policy.min_ratings", "", "Give a whole number, such as 2."),
        ("/replay", "policy.min_ratings", "0", "Must be 1 or more."),
        ("/replay", "dimensions.label.weight", "heavy", "Give a number, such as 0.25."),
        (file, "toml", "name = “scale”", "line 1"),
        (file, "toml", good.replace('"scale"', '"other"'), "Another name makes another rubric"),
        (file, "toml", 'follows = "nothing"\n' + good, "nothing"),
        (file, "toml", good + "#" + random.Random(1).randbytes(40_000).hex(), "in steps"),
        (replayed, "reason", " ", "Say why it should change"),
    ]:
        action = {"action": "adopt"} if field == "reason" else {}
        text = unescape(lead.fill_in(address, "/replay", **{field: typed}, **action).text)
        assert re.search(rf'name="{field}"[^>]*aria-invalid', text) and typed in text, typed
        assert expected in re.search(r'<p class="error".*?>(.*?)</p>', text)[1]


def test_an_amendment_makes_one_case_and_a_refused_one_makes_none(ledger, lead):
    rated(ledger)
    ledger.seat("lead")
    same, stricter = (scale_rubric([1, 2, 3], extra=f"[approve]\nlabel = {n}") for n in (2, 3))
    before = ledger.position()
    for rubric, replacing, expected in ((same, 1, "already in force"), (stricter, 0, "moved on")):
        with pytest.raises(Refused, match=expected):
            ledger.propose(None, "amend", reason="Why", rubric=rubric, replacing=replacing)
    assert ledger.position() == before
    address = lead.fill_in("/replay", "/replay", **STRICTER).url
    assert lead.fill_in(address, "/replay", **PROPOSE).url.path == "/case"
    assert "Put it to the Senate" not in lead.get(address).text
    again = lead.fill_in(address, "/replay", heard_in="new", **PROPOSE)
    assert again.status_code == 409 and "already before the Senate, in case-1" in again.text
    assert [len(case.motions) for case in ledger.senate().cases] == [1]


def test_a_motion_has_its_totals_and_every_flip_as_it_was_proposed(ledger, lead, cli):
    rated(ledger, 210)
    ledger.seat("lead")
    lead.fill_in(lead.fill_in("/replay", "/replay", **STRICTER).url, "/replay", **PROPOSE)
    rate_all(ledger, "scale", "label", prefix="late", a=[2])
    case, proposed = lead.get("/case?case=1"), sorted(f"i{n}" for n in range(210))
    assert "approved 210 0 rejected 0 210" in words(case)
    assert sorted(all_items(lead, href(case, "All 210 flips"))) == proposed
    assert sorted(all_items(lead, href(case, "All 211 flips"))) == [*proposed, "late0"]
    assert sorted(flip["item"] for flip in cli.json("senate", "flips", "1")) == proposed
    assert len(lead.get("/api/v1/senate/flips?case=1").json()) == 210
    assert re.search(r"approved +210 +0", cli.run("senate", "show", "1").out)


def test_looking_through_the_flips_keeps_the_terms_of_the_change(ledger, lead):
    rated(ledger)
    shown = lead.fill_in("/replay", "/replay", **STRICTER, reason="Too lax", from_now="on")
    again = lead.get(href(shown, "Flips").removesuffix("#items")).text
    assert 'name="from_now" checked' in again and "Too lax</textarea>" in again
