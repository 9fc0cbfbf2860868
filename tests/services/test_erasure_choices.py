"""What an erasure takes, what it says of itself, and what cannot bring the text back."""

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, STRONG, adopt
from tests.support.planted import LATER_STAGE
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.erasure.reasons import name_in

SECRET = "Seen in clinic: Mrs. Maria Okafor, record 4471-B, of Leeds"


@pytest.mark.parametrize(
    ("reason", "name"),
    [
        ("Okafor asked", "okafor"),
        ("At the request of MARIA", "maria"),
        ("Maria asked", "maria"),
        ("maria okafor's details", "maria okafor"),
        ("It gives 4471-b", "4471-b"),
        ("A patient's record", None),
        ("Seen by mistake, in a clinic", None),
        ("Dr Jones asked in 2024", None),
        ("Patient Data under the GDPR", None),
    ],
)
def test_a_name_or_number_that_a_reason_shares_with_a_text(reason, name):
    assert name_in(reason, [SECRET, "Sharing Patient Data Under GDPR in 2024"]) == name


@pytest.mark.parametrize(
    "chosen", [{"item": "c1"}, {"position": 2}, {"matching": "4471"}, {"matching": "maria okafor"}]
)
def test_a_reason_may_not_name_who_is_in_the_text(chosen, ledger):
    ledger.submit("c1", rubric="evidence", text=SECRET)
    with pytest.raises(InvalidInput, match=r"'okafor'.*put it back"):
        ledger.erase(**chosen, reason="Mrs Okafor asked")
    assert ledger.position() == 2


def test_a_fixed_reason_is_never_refused(ledger):
    ledger.submit("c1", rubric="evidence", text="Copyright Elsevier")
    assert ledger.erase(matching="copyright", reason="copyright").texts == 1


@pytest.fixture
def reworded(ledger):
    """Its first text is at position 2, and a rating with a note at 4."""
    ledger.submit("c1", rubric="evidence", text=SECRET, evidence="A trial", source="a.pdf")
    ledger.submit("c1", rubric="evidence", text="A clean claim")
    ledger.rate("c1", STRONG, note="Sound")
    return ledger


def test_a_field_of_an_old_revision_goes_alone(reworded, cli):
    assert cli.json("erase", "--position=2", "--field=text", "--reason=r")["texts"] == 1
    card = reworded.card("c1")
    assert (card.text, card.evidence, card.source) == ("A clean claim", "A trial", "a.pdf")
    assert "Okafor" not in repr(reworded.log())
    assert "Choose from text, " in cli.run("erase", "c1", "--field=txt", "--reason=r", code=1).err
    assert "there in plan" in cli.run("erase", "c1", "--field=plan", "--reason=r", code=1).err
    assert cli.json("erase", "c1", "--field=source", "--field=note", "--reason=r")["texts"] == 3
    assert reworded.card("c1").evidence == "A trial"


def test_the_page_offers_one_field_and_fixed_reasons(reworded):
    admin = Client(create_app(reworded), reworded.add_user("chief", roles=["admin"]).token)
    shown = admin.get("/why/erase?item=c1&rubric=evidence").text
    assert "<textarea" not in shown and 'value="personal data"' in shown
    assert "position=2&amp;field=text" in shown
    one = "/why/erase?item=c1&rubric=evidence&position=2&field=text"
    done = admin.fill_in(one, "/why/erase", reason="personal data", sure="on").text
    assert "Erased 1 text" in done and "VACUUM FULL" in done and "Okafor" not in done
    assert "chief erased text" in done
    assert reworded.card("c1").evidence == "A trial"


def test_an_items_history_says_who_erased_it_when_and_why(reworded, cli):
    reworded.submit("c2", rubric="evidence", text="Okafor again")
    reworded.submit("c3", rubric="evidence", text="Untouched")
    reworded.acting_as("dpo").erase(matching="okafor", reason="personal data")
    recorded = reworded.log()[-1]
    reworded.flag("c1", reason="Later")
    *_, rated, erased, flagged = reworded.why("c1").events
    assert erased.summary == 'dpo erased text at position 2: "personal data"'
    assert (erased.position, erased.recorded_at) == (recorded.position, recorded.recorded_at)
    assert (erased.status, flagged.type) == (rated.status, "flag.raised.v1")
    assert erased.summary in cli.run("why", "c1").out
    assert [e.position for e in reworded.log(item="c1")[-2:]] == [erased.position, flagged.position]
    assert "erased" not in cli.run("why", "c3").out


FILES = {
    "r.csv": f'item,text,rater,decision,note\np1,"{SECRET}",ann,include,Okafor is named\n',
    "tagged.csv": f'item,text,rater,decision,site\np1,"{SECRET}",ann,include,north\n',
    "items.csv": f'item,text,evidence\np1,"{SECRET}",A trial\n',
    "search.ris": f"TY  - JOUR\nTI  - {SECRET}\nDO  - 10.5555/1\nER  -\n",
}


@pytest.mark.parametrize("advanced", [True, False])
@pytest.mark.parametrize("name", FILES)
def test_text_erased_in_one_stage_is_ignored_in_the_next(name, advanced, ledger, write):
    adopt(ledger, SCREENING)
    adopt(ledger, LATER_STAGE)
    path, options = write(name, FILES[name]), {"tags": ["site"]} if "tag" in name else {}
    ledger.import_files(path, rubric="screening", **options)
    [card] = ledger.cards()
    ledger.rate(card.item, {"decision": "include"}, rubric="screening")
    ledger.erase(matching="okafor", reason="personal data")
    if advanced:
        assert ledger.advance("full-text").advanced == 1
    assert ledger.import_files(path, rubric="full-text", dry_run=True, **options).ignored_text
    assert ledger.import_files(path, rubric="full-text", **options).ignored_text
    size = ledger.position()
    ledger.import_files(path, rubric="full-text", **options)
    assert ledger.position() == size and "Okafor" not in repr(ledger.log())
    later = ledger.card(card.item, rubric="full-text")
    assert (len(later.ratings), later.revision) == ("ann" in FILES[name], 1)
    assert later.tags == card.tags and ledger.verify().ok


def test_text_erased_in_a_later_stage_is_ignored_in_the_first_but_new_text_goes_on(ledger, write):
    adopt(ledger, SCREENING)
    adopt(ledger, LATER_STAGE)
    old = write("old.csv", f'item,text\np1,"{SECRET}"\n')
    ledger.import_files(old, rubric="full-text")
    ledger.erase("p1", reason="personal data")
    ledger.import_files(old, rubric="screening")
    ledger.submit("p1", rubric="full-text", text="Clean")
    ledger.import_files(write("new.csv", "item,text\np1,Clean\n"), rubric="screening")
    ledger.import_files(old, rubric="screening")
    assert ledger.card("p1", rubric="screening").text == "Clean"
    assert "Okafor" not in repr(ledger.log())
