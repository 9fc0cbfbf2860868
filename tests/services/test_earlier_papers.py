"""Papers of the second release, which merged by id alone and kept only the first record."""

from pathlib import Path

import pytest

from tests.support.basics import refused
from tests.support.papers import EARLIER_FILES, decisions, flow
from verdict_ledger import Refused

SWIMMING = "10.5555/c"
WHY = {"reason": "Checked"}


@pytest.fixture
def earlier(ledger):
    ledger.restore(Path(__file__).with_name("earlier_papers.backup"))
    return ledger


@pytest.fixture
def import_again(earlier, write):
    return lambda *names: earlier.import_files(*(write(n, EARLIER_FILES[n]) for n in names))


def test_its_missed_duplicate_is_a_suspect_and_can_be_merged(earlier, import_again):
    [suspect] = earlier.duplicates().suspects
    assert SWIMMING in suspect.items and flow(earlier) == (6, 2, 5)
    earlier.merge_duplicates(*sorted(suspect.items, reverse=True), **WHY)
    assert decisions(earlier.card(SWIMMING)) == {"ana": "include"}
    assert import_again("two.ris").items.recorded == 0
    assert flow(earlier) == (6, 3, 4) and not earlier.duplicates().suspects


def test_its_files_record_only_what_it_lost(earlier, import_again):
    ids, position = {card.item for card in earlier.cards()}, earlier.position()
    import_again("bare.ris")
    assert earlier.position() == position
    assert import_again(*EARLIER_FILES).items.recorded == 1
    [article] = [card for card in earlier.cards() if card.item not in ids]
    assert (article.paper.pages, article.paper.abstract) == ("101-109", "We followed 120 adults.")
    assert flow(earlier) == (6, 1, 6) and earlier.card(SWIMMING).paper.abstract == "A small trial."
    position = earlier.position()
    import_again(*EARLIER_FILES)
    assert earlier.position() == position and earlier.verify().ok
    earlier.withdraw_import(5, **WHY)
    assert flow(earlier) == (6, 2, 5)


def test_a_record_that_it_merged_is_split_off_once_its_file_has_come_again(earlier, import_again):
    with refused(Refused, "record of two.ris .* Import that file again"):
        earlier.separate_duplicates(SWIMMING, **WHY)
    import_again("two.ris")
    earlier.separate_duplicates(SWIMMING, **WHY)
    assert flow(earlier) == (6, 1, 6)
    assert SWIMMING not in [group.item for group in earlier.duplicates().groups]


def test_a_vote_that_made_an_empty_paper_can_be_merged_into_the_real_one(earlier):
    earlier.merge_duplicates("10.5555/d", "10.5555/D", **WHY)
    card = earlier.card("10.5555/D")
    assert (card.paper.title, decisions(card)) == ("Cycling and mood", {"ana": "exclude"})
    assert flow(earlier) == (6, 2, 4)
