"""How the flow of a stage counts its items. These tests need no database."""

import pytest

from tests.support.basics import SCREENING
from tests.support.story import Story
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.projections.cards.table import CARDS, card_row
from verdict_ledger.projections.engine.store import MemoryStore
from verdict_ledger.projections.write_up.flow import reason_counts
from verdict_ledger.projections.write_up.reviews import LinkedStages, StageInput
from verdict_ledger.projections.write_up.stage_facts import read_facts

WITH_REASONS = parse_rubric(
    SCREENING
    + """
[dimensions.reason]
type = "nominal"
labels = ["design", "population"]
when = { decision = "exclude" }
"""
)
INCLUDE = {"decision": "include"}


def exclude(reason):
    return {"decision": "exclude", "reason": reason}


def flow_of(story):
    store, item = MemoryStore(), story.item
    store.put(CARDS, [card_row(item)])
    stage = StageInput(item.latest.scorer, read_facts(store, item.rubric), {})
    return LinkedStages({item.rubric: stage}).flow(item.rubric)


@pytest.mark.parametrize(
    ("kinds", "by_models"),
    [(["judge"], 1), (["judge", "judge"], 1), (["judge", "human"], 0), (["human"], 0)],
)
def test_an_item_is_decided_by_models_only_if_all_of_its_raters_are_models(kinds, by_models):
    approved, rejected = Story(WITH_REASONS), Story(WITH_REASONS)
    for name, kind in zip("ab", kinds, strict=False):
        approved.rate(name, INCLUDE, kind=kind)
        rejected.rate(name, exclude("design"), kind=kind)
    assert (flow_of(approved).approved, flow_of(approved).approved_by_models) == (1, by_models)
    assert (flow_of(rejected).rejected, flow_of(rejected).rejected_by_models) == (1, by_models)


@pytest.mark.parametrize(
    ("second_reason", "heading"),
    [("design", "design"), ("population", "raters gave different reasons")],
)
def test_a_rejected_item_is_counted_once_whatever_reasons_its_raters_gave(second_reason, heading):
    story = Story(WITH_REASONS)
    story.rate("ann", exclude("design"))
    story.rate("bob", exclude(second_reason))
    flow = flow_of(story)
    assert (flow.rejected, reason_counts(flow)) == (1, [(heading, 1)])
