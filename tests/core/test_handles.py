"""One person is one rater, user and member, however their name is typed."""

import pytest

from tests.support.basics import SCREENING, STRONG, WEAK, adopt
from verdict_ledger import NotFound
from verdict_ledger.domain import handles

WIDE = "\uff21\uff4e\uff4e"


@pytest.fixture
def items(ledger):
    for item in ("c1", "c2", "c3"):
        ledger.submit(item, rubric="evidence", text="A claim")


def raters(ledger):
    return [[rating.rater for rating in card.ratings] for card in ledger.cards()]


def test_ratings_and_retractions_use_the_first_spelling(ledger, items, cli):
    for item, name in (("c1", "ann"), ("c2", "Ann"), ("c3", WIDE)):
        ledger.acting_as(name).rate(item, STRONG)
    assert raters(ledger) == [["ann"]] * 3
    assert {entry.by for entry in ledger.log()} == {"lead", "ann"}
    assert ledger.agreement("evidence", raters=["ANN"]).raters == {"ann": 3}
    assert ledger.acting_as(WIDE).workload()[0].rated == 3
    for item in ("c1", "c2", "c3"):
        cli.run("retract", item, "--rater", "ANN", "--reason", "A slip")
    assert raters(ledger) == [[]] * 3
    assert ledger.rebuild().corrected == 0


def test_an_import_under_another_rubric_uses_it_too_and_repeats_as_a_duplicate(
    ledger, items, write
):
    ledger.acting_as("ann").rate("c1", STRONG)
    adopt(ledger, SCREENING)
    votes = write("votes.csv", "item,rater,decision\np1,ANN,include\n")
    assert [ledger.import_files(votes, rubric="screening").ratings.recorded for _ in "12"] == [1, 0]
    assert ledger.card("p1").ratings[0].rater == "ann"


def test_users_and_seats_use_it_too(ledger, items):
    ledger.acting_as("ann").rate("c1", STRONG)
    assert ledger.add_user("Ann").name == "ann"
    assert ledger.seat(WIDE, "ANN", "Bo", "b\u200bo").members == ["ann", "Bo"]
    assert ledger.add_user("BO").name == "Bo" and all(user.seated for user in ledger.users())
    case = ledger.open_case(reason="A question").case
    ledger.acting_as("ANN").propose(case, "dismiss")
    assert ledger.acting_as("bO").vote(case, True).motions[0].awaiting == ["ann"]
    assert ledger.revoke_user(WIDE).revoked
    assert ledger.unseat("bo").members == ["ann"]
    with pytest.raises(NotFound):
        ledger.unseat("Bo")


def test_an_item_keeps_a_second_spelling_that_an_earlier_release_let_in(ledger, items, monkeypatch):
    ledger.acting_as("ann").rate("c1", STRONG)
    with monkeypatch.context() as patch:
        patch.setattr(handles, "folded", str)
        handles.handle_key.cache_clear()
        ledger.acting_as("Ann").rate("c2", STRONG)
    handles.handle_key.cache_clear()
    ledger.rebuild()
    ledger.acting_as("ann").rate("c2", WEAK)
    ledger.acting_as("Ann").rate("c3", WEAK)
    assert raters(ledger) == [["ann"], ["Ann"], ["ann"]]
    assert ledger.retract("c2", rater="ann", reason="A slip").card.ratings == []
