"""Rubrics, users and the Senate are kept between transactions, and are never out of date."""

import pytest

from tests.support.basics import SCREENING, adopt
from verdict_ledger import InvalidInput, NotFound, StoreError


def governance(ledger, as_of=None):
    return ledger.rubrics(as_of=as_of), ledger.senate(as_of=as_of), ledger.users()


def govern(ledger, number):
    adopt(ledger, f'description = "Words {number}"\n{SCREENING}')
    ledger.add_user(f"user{number}", roles=["rater"])
    ledger.seat(f"member{number}")
    ledger.open_case(reason=f"A private doubt {number}")


def test_another_processs_changes_are_seen_at_once(ledger, new_ledger):
    other, past = new_ledger(ledger.name), {}
    for number in range(3):
        govern(other, number)
        assert governance(ledger) == governance(new_ledger(ledger.name))
        past[ledger.position()] = governance(ledger)[:2]
    assert {position: governance(ledger, position)[:2] for position in past} == past
    token = other.add_user("ann").token
    assert ledger.authenticate(token).name == "ann"
    other.revoke_user("ann")
    assert ledger.authenticate(token) is None


def test_erased_words_are_not_kept(ledger, new_ledger):
    govern(ledger, 0)
    assert ledger.senate().cases[0].reason == "A private doubt 0"
    new_ledger(ledger.name).erase(matching="private doubt", reason="It names someone")
    assert ledger.senate().cases[0].reason == "[erased]"


def test_a_write_that_fails_leaves_nothing_kept(ledger):
    govern(ledger, 0)
    before = governance(ledger)
    # This adopts the built-in rubric before it finds that there is no such item.
    with pytest.raises(NotFound):
        ledger.rate("c1", {"rigor_score": 4}, rubric="evidence")
    with pytest.raises(InvalidInput):
        ledger.seat("another", "")
    assert governance(ledger) == before


@pytest.mark.parametrize("rounds", [1, 2, 3])
def test_a_ledger_that_is_replaced_is_read_afresh(ledger, new_ledger, owner, rounds):
    for number in range(2):
        govern(ledger, number)
    governance(ledger)
    owner.execute(f'DROP SCHEMA "vledger_{ledger.name}" CASCADE')
    other = new_ledger(ledger.name)
    for number in range(rounds):
        govern(other, 10 + number)
    assert governance(ledger) == governance(other)


def test_a_ledger_whose_log_was_dropped_is_not_sent_to_rebuild(ledger, owner):
    ledger.seat("lead")
    owner.execute("DROP TABLE ledger_events CASCADE")
    with pytest.raises(StoreError, match="Restore a backup"):
        ledger.senate()
