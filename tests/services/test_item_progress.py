"""Jobs that go through many items report their progress. All the data is synthetic."""

import pytest

from tests.support.wrong_files import VOTES, loader


@pytest.fixture
def ledger(ledger, write, monkeypatch):
    monkeypatch.setattr("verdict_ledger.core.progress.ITEMS_AT_ONCE", 2)
    loader(ledger, write)("votes.csv", VOTES + "".join(f"i{n},r1,include\n" for n in range(5)))
    return ledger


def steps_of(job, *arguments, **options):
    steps = []
    job(*arguments, **options, progress=lambda done, total: steps.append((done, total)))
    return steps


WHOLE_JOB = [(2, 5), (4, 5), (5, 5)]


@pytest.mark.parametrize("options", [{}, {"rater": "r1", "since": 1}])
def test_listing_cards(ledger, options):
    assert steps_of(ledger.cards, **options) == WHOLE_JOB


def test_adopting_a_rubric(ledger):
    reworded = ledger.rubric("screening").definition.model_copy(update={"description": "New"})
    assert steps_of(ledger.adopt, reworded, reason="Clearer") == WHOLE_JOB


@pytest.mark.parametrize("dry_run", [True, False])
def test_withdrawing_an_import(ledger, dry_run):
    assert steps_of(ledger.withdraw_import, 1, reason="Wrong", dry_run=dry_run) == WHOLE_JOB


def test_summarising_coverage(ledger):
    for number in range(5):
        ledger.submit(f"q{number}", rubric="coverage", query="Why?")
    assert steps_of(ledger.coverage_summary) == WHOLE_JOB
