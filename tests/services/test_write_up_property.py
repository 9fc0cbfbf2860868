"""On random reviews the flow adds up, and the text says what `status` and `agreement` do."""

import os
import random
import re
from collections import Counter

import pytest

from tests.support.prisma import check_that_it_adds_up
from tests.support.random_review import FIRST, FULL, RandomReview
from tests.support.random_team import Team

SEEDS = range(int(os.environ.get("VLEDGER_TEST_SEEDS", "3")))


def check_the_diagram(found):
    for review in found.reviews:
        check_that_it_adds_up(review)


def section(found, rubric):
    return found.markdown.split(f"## Stage: {rubric}\n")[1].split("\n## ")[0]


def check_the_text(ledger, found):
    for stage in found.stages:
        [status] = [one for one in ledger.summary().rubrics if one.rubric == stage.rubric]
        counts, text = Counter(status.statuses), section(found, stage.rubric)
        left = counts["pending"] + counts["disputed"] + counts["scored"]
        told = [status.items, counts["approved"], counts["rejected"], left]
        assert [stage.items, stage.approved, stage.rejected, stage.open] == told
        assert stage.conduct.conflicts.endings.get("open", 0) >= counts["disputed"]
        if not (stage.items and stage.decides):
            continue
        outcome = (
            r"Of the (\d+) \w+ (?:at this stage|to be assessed), (\d+) \w+ included(?:,| and) "
        )
        sentence = re.search(outcome + r"(\d+) \w+ excluded(?: and (\d+) \w+ still open)?", text)
        assert [int(count or 0) for count in sentence.groups()] == told
        measured = ledger.agreement(stage.rubric, kind="human")
        lead = measured.coefficients[measured.lead]
        sentence = re.search(r"decision to include was (\S+) by (\w+).*?(\d+) records rated", text)
        if measured.items < 10 or lead.value is None:
            assert not sentence
            continue
        assert float(sentence[1]) == round(lead.value, 2)
        assert sentence[2] == ("Cohen" if measured.lead == "cohen" else "Krippendorff")
        assert int(sentence[3]) == measured.items


@pytest.mark.parametrize("seed", SEEDS)
def test_a_review_in_stages(ledger, seed):
    review, drafts = RandomReview(ledger, random.Random(seed)), []
    for _ in range(8):
        review.step()
        drafts.append(found := ledger.methods())
        check_the_diagram(found)
        check_the_text(ledger, found)
        cards = {name: ledger.cards(rubric=name) for name in (FIRST, FULL)}
        passed = {card.item for card in cards[FIRST] if card.status == "approved"}
        here = {card.item for card in cards[FULL]}
        first, full = found.stages
        assert (full.taken_on, full.waiting) == (len(passed & here), len(passed - here))
        for stage in found.stages:
            files = review.files[stage.rubric]
            assert [(s.file, s.records) for s in stage.searches] == [
                (file, len(ids)) for file, ids in files.items()
            ]
            unexplained = stage.reasons_differ + stage.without_reason
            assert sum(stage.reasons.values()) + unexplained == stage.rejected
        records = [item for ids in review.files[FIRST].values() for item in ids]
        assert first.duplicates == len(records) - len(set(records))
    for then in drafts[::3]:
        # Erasure reaches into the past too, so retractions may have lost their reasons since.
        texts = (ledger.methods(as_of=then.as_of).markdown, then.markdown)
        again, first_time = (re.sub("The reasons? given .*", "", text) for text in texts)
        assert again == first_time


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_any_history_with_amendments_and_a_senate(ledger, seed):
    team = Team(ledger, random.Random(seed))
    for _ in range(4):
        for _ in range(4):
            team.step()
        found = ledger.methods()
        check_the_diagram(found)
        check_the_text(ledger, found)
        assert found.markdown.count("amended the rubric to version") == len(team.versions) - 1
        assert len(found.rulings) == len(ledger.senate().cases)
