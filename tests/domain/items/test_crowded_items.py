"""An item with many raters keeps running counts. They must equal a fresh look at everyone."""

import random
from contextlib import suppress

import pytest

from tests.support.histories import random_scores
from tests.support.story import Story
from verdict_ledger import LedgerError
from verdict_ledger.domain.items import state as item
from verdict_ledger.domain.items import status, tally


def history(seed):
    chance, story, seen = random.Random(seed), Story(min_human_ratings=3), []
    for _ in range(400):
        name, roll = f"r{chance.randrange(14)}", chance.random()
        scores = random_scores(chance, 4.4 if chance.random() < 0.97 else 2)
        if chance.random() < 0.3:
            scores = dict(chance.sample(sorted(scores.items()), 2))
        with suppress(LedgerError):
            if roll < 0.1:
                story.retract(name)
            elif roll < 0.11:
                story.reconcile(verdict="approved")
            elif roll < 0.13:
                story.legacy(chance.choice(["approved", "rejected"]))
            elif roll < 0.25:
                story.judge(scores, stated_verdict=chance.choice(["approved", "rejected"]))
            else:
                story.rate(name, scores)
        revision = story.item.latest
        seen.append((story.card, [rater.independent.scores for rater in revision.raters.values()]))
    return seen


@pytest.mark.parametrize("seed", range(3))
def test_running_counts_and_condensed_ratings_change_nothing(seed, monkeypatch):
    monkeypatch.setattr(tally, "FEW", 0)
    running = history(seed)
    monkeypatch.setattr(tally, "FEW", 1000)
    monkeypatch.setattr(item, "_first_scores_ids", lambda ratings: set(map(id, ratings)))
    assert running == history(seed)
    assert len({card.status for card, _ in running}) > 1


def test_each_rater_is_looked_at_once_for_each_change():
    members, looks = {}, []
    counts = tally.Tally(members)

    def parity(context, member):
        looks.append(member)
        return member % 2

    for number in range(1000):
        members[f"r{number}"] = number
        counts.changed(f"r{number}")
        found = counts.counts(parity, None)
    assert dict(found) == {0: 500, 1: 500} and len(looks) < 1100


def test_a_second_rating_looks_at_no_other_raters_scores(monkeypatch):
    story, looked_at = Story(), set()
    scores = random_scores(random.Random(1), 4)
    for number in range(30):
        story.rate(f"r{number}", scores)
    scores_so_far = status.scores_so_far
    monkeypatch.setattr(
        status,
        "scores_so_far",
        lambda revision, rater: looked_at.add(rater.name) or scores_so_far(revision, rater),
    )
    story.rate("r7", scores)
    assert looked_at == {"r7"}
    assert story.item.latest.raters["r7"].ratings[-1].event.blind is False
