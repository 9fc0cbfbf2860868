"""Ways in which erased words could be missed, or come back."""

import pytest

from tests.adapters.web.reading import words
from tests.support.basics import ROOT, adopt
from verdict_ledger import InvalidInput, NotFound

EXCLUDED = {"decision": "exclude", "reason": "wrong design"}


@pytest.fixture
def review(ledger):
    """p1 has passed screening, and waits at full text."""
    for template in ("screening", "full-text"):
        adopt(ledger, (ROOT / f"adapters/files/templates/{template}.toml").read_text())
    ledger.submit("p1", rubric="screening", text="An abstract")
    ledger.reconcile("p1", verdict="approved", reason="It fits")
    ledger.advance("full-text")
    return ledger


def is_gone(ledger, name):
    return name not in repr(ledger.log())


@pytest.mark.parametrize(("path", "field"), [("/rate", "note"), ("/reconcile", "reason")])
def test_a_form_that_was_left_open_does_not_put_them_back(review, user, path, field):
    lead = user("chief", "admin")
    about = {"rubric": "full-text"}
    review.acting_as("chief").rate("p1", EXCLUDED, note="Quaxworth again", **about)
    review.reconcile("p1", scores=EXCLUDED, reason="Quaxworth again", **about)
    address = f"{path}?item=p1&rubric=full-text"
    action, hidden = lead.form(address, path)
    review.erase(matching="Quaxworth", reason="personal data")
    scores = {f"score.{name}": value for name, value in EXCLUDED.items()}
    sent = hidden | scores | {field: "Quaxworth again"}
    reply = lead.post(action, data=sent, follow_redirects=True)
    assert "were erased" in words(reply) and "Quaxworth" not in reply.text
    assert is_gone(review, "Quaxworth")
    assert "is recorded" in words(lead.fill_in(address, path, **scores, **{field: "Afresh"}))


def test_the_page_takes_an_items_text_in_every_stage(review, user):
    review.rate("p1", EXCLUDED, rubric="full-text", note="Quaxworth again")
    lead, address = user("chief", "admin"), "/why/erase?item=p1&rubric=screening"
    assert "Quaxworth again" in words(lead.get(address))
    lead.fill_in(address, "/why/erase", reason="personal data", sure="on")
    assert is_gone(review, "Quaxworth")


def test_matching_takes_each_spelling_that_a_search_finds(ledger):
    names = ["Zoë O'Quillane", "Zoë O\u2019Quillane", "ZOE O'Quillane", "Zo&euml; O&apos;Quillane"]
    for number, name in enumerate([*names, "Zoe Quillane"]):
        ledger.submit(f"c{number}", rubric="evidence", text=f"The case of {name}")
    assert ledger.erase(matching=names[0], reason="personal data").texts == len(names)
    with pytest.raises(NotFound):
        ledger.erase(matching=names[1], reason="personal data")


def test_a_reason_holds_no_word_of_the_search_and_no_number_of_the_text(ledger):
    ledger.submit("c1", rubric="evidence", text="seen: Hesper Dunmarrow, MRN 88213")
    with pytest.raises(InvalidInput, match="dunmarrow"):
        ledger.erase(matching="Hesper Dunmarrow", reason="dunmarrow asked")
    with pytest.raises(InvalidInput, match="88213"):
        ledger.erase("c1", reason="MRN88213")


def test_another_databases_record_does_not_bring_an_abstract_back(ledger, write):
    def search(title):
        record = f"TY  - JOUR\nTI  - {title}\nAB  - Of Quaxworth\nDO  - 10.5555/a\nER  - \n"
        return ledger.import_files(write(f"{len(title)}.ris", record))

    search("A rare case")
    ledger.erase(matching="Quaxworth", reason="personal data")
    notes = " ".join(search("A rare case: case report").files[0].notes)
    assert is_gone(ledger, "Quaxworth") and "erased items" in notes and "Add one" not in notes
