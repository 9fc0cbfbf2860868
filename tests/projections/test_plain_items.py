import pytest

from tests.support.basics import STRONG
from tests.support.story import Story
from verdict_ledger.projections.replay.plain_items import as_representative, plain_ratings


def test_an_item_with_state_that_its_row_lacks_is_not_plain():
    story = Story()
    story.rate("a", STRONG)
    assert plain_ratings(story.item)
    story.reconcile(verdict="rejected")
    assert plain_ratings(story.item) is None


def test_a_rule_cannot_read_what_differs_within_a_group():
    with pytest.raises(AttributeError):
        _ = as_representative(Story().item).latest.content
