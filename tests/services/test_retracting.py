"""Retracting a rater's recent work. All the data is synthetic."""

import pytest

from tests.support.careless import rule
from tests.support.wrong_files import EXCLUDE, INCLUDE, VOTES, loader, statuses


@pytest.fixture
def load(ledger, write):
    return loader(ledger, write)


def test_retracting_since_a_position_or_by_model(ledger, load, cli):
    load("items.csv", "item,text\na,One\nb,Two\nc,Three\n")
    ledger.acting_as("judge").rate("a", INCLUDE, model="old")
    since = ledger.acting_as("judge").rate("b", INCLUDE, model="new").position
    ledger.acting_as("judge").rate("c", INCLUDE, model="new")
    ledger.acting_as("judge").rate("c", EXCLUDE, model="old")
    words = ("retract", "--all", "--rater", "judge", "--reason", "It turned lenient")

    planned = cli.json(*words, "--since", since, "--dry-run")
    assert [flip["item"] for flip in planned["replays"][0]["flips"]] == ["b", "c"]
    assert cli.json(*words, "--since", "2026-03-02")["ratings"] == 0
    assert "It has used new and old" in cli.run(*words, "--model", "newer", code=1).err
    assert cli.json(*words, "--model", "new")["ratings"] == 1
    assert statuses(ledger) == {"a": "approved", "b": "pending", "c": "rejected"}
    assert cli.json(*words, "--model", "new")["ratings"] == 0


def test_a_date_means_when_a_rating_was_given_and_not_when_it_was_imported(ledger, load):
    rows = (f"i{n},r1,include,{'2026-01-15' if n < 40 else '2026-02-15'}\n" for n in range(43))
    load("dated.csv", "item,rater,decision,rated_at\n" + "".join(rows))
    recent = ["i40", "i41", "i42"]
    assert [card.item for card in ledger.cards(rater="r1", since="2026-02-01")] == recent
    retest = ledger.open_retest("again", rubric="screening", rater="r1", before="2026-02-01")
    assert len(retest.items) == 40 and set(recent).isdisjoint(retest.items)
    done = ledger.retract_all(rater="r1", since="2026-02-01", reason="Tired")
    assert [change.item for change in done.changes] == recent


def test_a_file_that_repeats_retracted_ratings_says_how_to_record_them(ledger, load, cli, write):
    load("first.csv", VOTES + "a,r1,include\nb,r1,exclude\n")
    ledger.retract_all(rater="r1", reason="Tired")
    redone = VOTES + "a,R1,include\nb,R1,include\n"
    said = " ".join(
        cli.run("import", write("redone.csv", redone), "--rubric=screening").out.split()
    )
    assert "1 rating with the same scores as a retracted one" in said and "--run" in said
    assert statuses(ledger) == {"a": "pending", "b": "approved"}
    load("redone.csv", redone, run="second")
    assert statuses(ledger) == {"a": "approved", "b": "approved"}
    assert load("redone.csv", redone).retracted == 0


def test_someone_whose_ratings_were_all_retracted_can_be_suspended(ledger, load):
    load("votes.csv", VOTES + "a,r1,include\n")
    ledger.retract_all(rater="r1", reason="Careless")
    rule(ledger, "suspend", rater="r1")
    assert ledger.acting_as("r1").suspended_in() == "case-1"
