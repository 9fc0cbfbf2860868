import pytest

from tests.support.review import RUBRIC, Review
from verdict_ledger import Conflict, Refused

STRICTER = RUBRIC.replace("grade = 2", "grade = 3")


@pytest.fixture
def review():
    review = Review()
    review.rate("middling", a=2)
    return review


def test_a_new_version_redecides_each_item(review):
    assert review.adopt(STRICTER) == ["rubric.adopted", "item.moved"]
    assert review.statuses == {"middling": "rejected"}


def test_an_item_whose_scores_do_not_fit_keeps_its_version(review):
    assert review.adopt(STRICTER.replace("3]", "3, 4]")) == ["rubric.adopted", "item.held"]
    assert review.statuses == {"middling": "approved"}


def test_the_same_rubric_is_adopted_again_only_to_bring_older_items_along(review):
    assert review.adopt(RUBRIC) == []
    assert review.adopt(STRICTER, from_now=True) == ["rubric.adopted"]
    assert review.adopt(STRICTER, from_now=True) == []
    assert review.adopt(STRICTER) == ["rubric.adopted", "item.moved"]


def test_a_replay_against_an_earlier_version_is_stale(review):
    review.adopt(STRICTER, replacing=1)
    with pytest.raises(Conflict, match="moved on to version 2"):
        review.adopt(RUBRIC, replacing=1)


def test_under_a_senate_only_a_rubric_with_no_ratings_changes_without_a_vote():
    review = Review("x")
    review.adopt(STRICTER)
    review.rate("one", a=2)
    with pytest.raises(Refused, match="only by vote"):
        review.adopt(RUBRIC)
