"""Whatever is imported, merged, separated or withdrawn, every account of the flow is the same."""

import io
import json
import os
import random
import re
from collections import Counter
from contextlib import suppress

import pytest

from tests.support.basics import adopt
from tests.support.prisma import boxes, check_that_it_adds_up, import_search
from tests.support.random_review import FIRST, FULL
from verdict_ledger import InvalidInput, NotFound, Rate, Refused
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.projections.write_up.diagram import diagram_of

SEEDS = range(int(os.environ.get("VLEDGER_TEST_SEEDS", "3")))
ENDINGS = [None, None, None, "not retrieved", "wrong design"]


class Searching:
    """A review done at random, which keeps its own note of the searches that count."""

    def __init__(self, ledger, folder, chance):
        self.ledger, self.folder, self.chance = ledger, folder, chance
        # By file: its records with those removed beforehand, and whether it is of another method.
        self.searches, self.imports = {}, 0
        # The files that were imported before the update.
        self.earlier = set()
        for name in (FIRST, FULL):
            adopt(ledger, template_text(name))

    def cards(self, rubric):
        return {card.item: card for card in self.ledger.cards(rubric=rubric)}

    def some(self, rubric, most):
        items = sorted(self.cards(rubric))
        return self.chance.sample(items, min(most, len(items)))

    def search(self):
        chance, self.imports = self.chance, self.imports + 1
        file, other = f"s{self.imports}.ris", chance.random() < 0.3
        numbers, removed = chance.choices(range(10 + 4 * self.imports), k=8), chance.choice([0, 2])
        rubric = FULL if other and chance.random() < 0.5 else FIRST
        facts = {"other_method": other, "removed": removed}
        import_search(self.ledger, self.folder / file, numbers, rubric, **facts)
        self.searches[file] = (len(numbers) + removed, other)

    def rate(self):
        for rubric in (FIRST, FULL):
            self.ledger.record(
                Rate(rubric=rubric, item=item, rater=rater, scores=scores)
                for item in self.some(rubric, 9)
                for scores in [self.scores(rubric)]
                for rater in ("ann", "bob")[: self.chance.choice([1, 2, 2, 2, 2])]
            )
            if self.chance.random() < 0.7:
                self.ledger.advance(FULL)
        for item in self.some(FULL, 2):
            self.ledger.tag(item, {"study": self.chance.choice("AB")}, rubric=FULL)

    def scores(self, rubric):
        if not (reason := self.chance.choice(ENDINGS)):
            return {"decision": "include"}
        return {"decision": "exclude"} | ({"reason": reason} if rubric == FULL else {})

    def merge(self):
        if len(pair := self.some(self.chance.choice([FIRST, FULL]), 2)) == 2:
            self.ledger.merge_duplicates(*pair, reason="One paper")

    def separate(self):
        if groups := self.ledger.duplicates().groups:
            group = self.chance.choice(groups)
            which = self.chance.choice(group.records)
            about = {"record": which.record, "file": which.file}
            if group.merged and self.chance.random() < 0.7:
                about = {"other": self.chance.choice(group.merged)}
            self.ledger.separate_duplicates(group.item, **about, reason="Two papers")

    def withdraw(self):
        if len(self.searches) > 1:
            file = self.chance.choice(sorted(self.searches))
            self.ledger.withdraw_import(file, reason="The wrong file", with_later_work=True)
            del self.searches[file]

    def step(self):
        self.search()
        self.rate()
        for _ in range(3):
            change = self.chance.choices([self.merge, self.separate, self.withdraw], [3, 3, 1])[0]
            with suppress(InvalidInput, NotFound, Refused):
                change()


def numbers_in(text, pattern):
    return [int(number) for number in re.search(pattern, text).groups()]


def check_the_accounts(review, since):
    """Returns the diagram's counts by title, once they are the text's and the searches'."""
    found = review.ledger.methods(rubric=FIRST, since=since)
    [counts], text, drawn = found.reviews, found.markdown, Counter()
    check_that_it_adds_up(counts)
    new = [own for file, own in review.searches.items() if not (since and file in review.earlier)]
    for arm in range(len(diagram_of(counts).arms)):
        own = boxes(counts, arm)
        identified = sum(count for title, count in own if title.startswith("Records identified"))
        direct = (counts.databases, counts.other_methods)[arm][0].direct
        assert identified - direct == sum(records for records, other in new if other == arm)
        for title, count in own:
            drawn[title] += count
    stages = text.partition("## Included studies")[0]
    assert sum(map(int, re.findall(r"We identified (\d+)", stages))) == sum(n for n, _ in new)
    removed = drawn["Records removed before screening"] + drawn["Duplicate records removed"]
    assert sum(map(int, re.findall(r"We removed (\d+)", stages))) == removed
    if drawn["Reports sought for retrieval"]:
        assert numbers_in(stages, r"sought (\d+) \w+, of which (\d+) .* (\d+) \w+ excluded") == [
            drawn[f"Reports {step}"]
            for step in ("sought for retrieval", "not retrieved", "excluded")
        ]
    assert numbers_in(text, r"includes (\d+) \w+, in (\d+)") == [counts.studies, counts.reports]
    return counts, drawn


def check_the_references(review, counts, drawn):
    review.ledger.export("references", file := io.BytesIO(), file_type="json")
    rows, first, full = json.loads(file.getvalue()), review.cards(FIRST), review.cards(FULL)
    assert sorted(row["item"] for row in rows) == sorted({*first, *full})
    assert [drawn["Records screened"], drawn["Reports sought for retrieval"]] == [
        len(first),
        len(full),
    ]
    included = [row for row in rows if row["status"] == "approved"]
    assert {row["item"] for row in included} == {i for i in full if full[i].status == "approved"}
    assert len(included) == counts.reports
    assert len({row["study"] or row["item"] for row in included}) == counts.studies
    ends = Counter(row["status"] for row in rows if row["stage"] == FULL)
    assert [ends["rejected"], ends["not retrieved"]] == [
        drawn["Reports excluded"],
        drawn["Reports not retrieved"],
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_text_the_diagram_and_the_references_agree(ledger, tmp_path, seed):
    review, since = Searching(ledger, tmp_path, random.Random(seed)), None
    for step in range(5):
        if step == 2:
            since, review.earlier = ledger.position() + 1, {*review.searches}
        review.step()
        whole, drawn = check_the_accounts(review, None)
        check_the_references(review, whole, drawn)
        if since:
            updated, _ = check_the_accounts(review, since)
            assert (updated.studies, updated.reports) == (whole.studies, whole.reports)
    assert ledger.verify().ok
