"""A ledger with a withdrawn import, against a twin that never had it. All of it is synthetic."""

import csv
import io
import os
from dataclasses import asdict, fields, replace
from hashlib import sha256
from random import Random

import pytest

from tests.support.basics import adopt
from verdict_ledger import Content, NotFound, RaiseFlag, Rate, Reconcile, Retract, Submit
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.domain.items.commands import Advance
from verdict_ledger.projections.write_up.flow import Flow

SEEDS = int(os.environ.get("VLEDGER_TEST_SEEDS", 3))
FIRST, FULL, PLAIN = "screening", "full-text", "plain"
PEOPLE = ("r1", "r2", "r3")
LABELS = ("include", "include", "exclude", "maybe")
PAPERS = [f"10.1000/p{n}" for n in range(24)]
# These never have a text. They are under a rubric with no papers, so any votes may bring them.
BARE = [f"bare-{n}" for n in range(6)]


class Twins:
    """Both ledgers get every action but the wrong imports, and the work that rests on those."""

    def __init__(self, real, twin, chance, write):
        self.real, self.twin, self.chance, self.write = real, twin, chance, write
        self.files = 0
        # Items that only the real ledger has had work on, or that were erased. No later file names
        # them, since it would bring the item to the twin without that work.
        self.apart, self.erased = set(), set()
        for ledger in (real, twin):
            for name in (FIRST, FULL):
                adopt(ledger, template_text(name))
            adopt(ledger, template_text(FIRST).replace(f'"{FIRST}"', f'"{PLAIN}"'))

    def step(self):
        self.chance.choice([self.search, self.votes, self.bare_votes, self.advance, self.erase])()
        for _ in range(6):
            self.work()

    def load(self, ending, content, wrong, rubric=FIRST, **options):
        self.files += 1
        file = self.write(f"file-{self.files}.{ending}", content)
        for ledger in [self.real] if wrong else [self.real, self.twin]:
            ledger.import_files(file, rubric=rubric, **options)
        return file.name

    def some(self, ids, count):
        free = [item for item in ids if item not in self.apart | self.erased]
        return self.chance.sample(free, min(count, len(free)))

    def search(self, wrong=False):
        papers = self.some(PAPERS, 8)
        # No two titles are alike, so no paper is a suspect.
        titles = {doi: f"Paper {sha256(doi.encode()).hexdigest()}" for doi in papers}
        records = [f"TY  - JOUR\nTI  - {titles[doi]}\nDO  - {doi}\nER  - \n" for doi in papers]
        # No two searches are the same file.
        records.append(
            f"TY  - JOUR\nTI  - {self.chance.random()}\nDO  - 10.1000/own{self.files}\nER  - \n"
        )
        return self.load("ris", "\n".join(records), wrong)

    def votes(self, wrong=False):
        """Each row has the text that the real ledger shows, or else a new one."""
        texts = {card.item: card.text for card in self.real.cards(rubric=FIRST)}
        rows = []
        for item in self.some([item for item in PAPERS if item in texts], 6):
            text = f"Revised {self.chance.random()}" if self.chance.random() < 0.3 else texts[item]
            # A vote adds no paper, so the twin is given one that only a wrong search brought.
            if not wrong and item not in {card.item for card in self.twin.cards(rubric=FIRST)}:
                self.twin.submit(item, rubric=FIRST, text=text)
            rows += [[item, text, *vote] for vote in self.cast()]
        return self.table(["item", "text", "rater", "decision"], rows, wrong)

    def bare_votes(self, wrong=False):
        rows = [[item, *vote] for item in self.some(BARE, 3) for vote in self.cast()]
        return self.table(["item", "rater", "decision"], rows, wrong, PLAIN)

    def cast(self):
        raters = self.chance.sample(PEOPLE, self.chance.choice([1, 2]))
        return [(rater, self.chance.choice(LABELS)) for rater in raters]

    def table(self, header, rows, wrong, rubric=FIRST):
        if not rows:
            return self.search(wrong)
        csv.writer(text := io.StringIO()).writerows([header, *rows])
        return self.load("csv", text.getvalue(), wrong, rubric, run=f"run-{self.files}")

    def work(self):
        chance, stage = self.chance, self.chance.choice([FIRST, FIRST, FULL, PLAIN])
        cards = [card for card in self.real.cards(rubric=stage) if card.item not in self.erased]
        if not cards:
            return
        card = chance.choice(cards)
        about = {"rubric": stage, "item": card.item}
        seen = about | {"revision": Content(text=card.text) if card.text else None}
        scores = {"decision": chance.choice(LABELS) if stage != FULL else "include"}
        rated = [rating.rater for rating in card.ratings]
        commands = [Rate(**seen, rater=chance.choice(PEOPLE), scores=scores)] * 3
        commands += [RaiseFlag(**seen, reason="A doubt")]
        commands += [Retract(**seen, rater=rater, reason="A slip") for rater in rated[:1]]
        if card.status == "disputed":
            commands += [Reconcile(**seen, scores=scores, reason="Agreed")] * 3
        if card.text:
            commands += [Submit(**about, content=Content(text=f"Edited {chance.random()}"))]
        self.record(chance.choice(commands))

    def record(self, command):
        self.real.record([command])
        try:
            self.twin.record([command])
        except NotFound:
            self.apart.add(command.item)

    def advance(self):
        """Each item that the real ledger approves goes on, since that is what its log says."""
        in_twin = {card.item for card in self.twin.cards(rubric=FIRST)}
        for card in self.real.cards(rubric=FIRST, status="approved"):
            if card.item in self.erased or not card.text:
                continue
            content = Content(text=card.text)
            about = {"stage": FIRST, "status": "approved", "changed_at": 0, "tags": None}
            command = Advance(rubric=FULL, item=card.item, content=content, **about)
            if card.item in in_twin:
                self.record(command)
            else:
                self.real.record([command])
                # A person's edit would bring it to the twin, so it is left alone from now on.
                self.erased.add(card.item)

    def erase(self):
        if cards := [c for c in self.twin.cards(rubric=FIRST) if c.text and c.item in PAPERS]:
            item = self.chance.choice(cards).item
            if item not in self.erased:
                self.erased.add(item)
                for ledger in (self.real, self.twin):
                    ledger.erase(item, reason="Asked to")


def in_short(card):
    ratings = sorted((rating.rater, rating.scores["decision"]) for rating in card.ratings)
    flags = sorted(flag.reason for flag in card.flags if flag.open)
    return card.rubric, card.item, card.status, card.revision, ratings, flags


def flow_of(stage):
    counts = {count.name: getattr(stage, count.name) for count in fields(Flow)}
    return counts | {"searches": [(search.file, search.records) for search in stage.searches]}


def counts_and_lists(ledger, as_of=None):
    """Whatever does not depend on positions."""
    found = {
        "cards": [*map(in_short, ledger.cards(as_of=as_of))],
        "summary": asdict(ledger.summary(as_of=as_of))["rubrics"],
        "queue": {
            name: sorted((entry["rubric"], entry["item"]) for entry in entries)
            for name, entries in asdict(ledger.queue(as_of=as_of)).items()
            if isinstance(entries, list)
        },
        "progress": asdict(ledger.progress(as_of=as_of))["stages"],
        "flow": [*map(flow_of, ledger.methods(as_of=as_of).stages)],
    }
    for basis in ("independent", "current"):
        agreement = ledger.agreement(rubric=FIRST, basis=basis, as_of=as_of)
        found[basis] = agreement.items, agreement.coefficients
    return found


@pytest.mark.parametrize("seed", range(2 * SEEDS))
def test_a_withdrawal_leaves_the_ledger_that_never_had_the_import(new_ledger, write, seed):
    chance, real = Random(seed), new_ledger()
    twins = Twins(real, new_ledger(), chance, write)
    twins.search()
    kinds, wrong, earlier = [twins.search, twins.votes, twins.bare_votes], [], {}
    for step in range(9):
        twins.step()
        if step in (1, 4):
            wrong.append(kinds[(seed + step // 4 * (seed // 3)) % 3](wrong=True))
        if step in (1, 5, 8):
            earlier[real.position()] = counts_and_lists(real)
    checkpoint, end = write("checkpoint.txt", real.checkpoint().checkpoint), real.position()
    items = chance.sample(real.cards(rubric=FIRST), 3)
    receipts = [real.receipt(c.item, rubric=FIRST, checkpoint=checkpoint) for c in items]

    chance.shuffle(wrong)
    for file in wrong:
        planned = real.withdraw_import(file, reason="Wrong", dry_run=True)
        done = real.withdraw_import(file, reason="Wrong", with_later_work=True)
        assert replace(planned, dry_run=False, replays=[]) == done
        for replay in planned.replays:
            statuses = [card.status for card in real.cards(rubric=replay.rubric)]
            assert replay.after == {status: statuses.count(status) for status in statuses}
            if replay.agreement and replay.agreement.after.value is not None:
                now = real.agreement(rubric=replay.rubric, dimension="verdict").coefficients
                assert replay.agreement.after == now[replay.agreement.coefficient]

    assert counts_and_lists(real) == counts_and_lists(twins.twin)
    # A later erasure reaches into the past, so texts are compared only here.
    assert [card.text for card in real.cards()] == [card.text for card in twins.twin.cards()]
    for position, then in earlier.items():
        assert counts_and_lists(real, position) == then
    assert real.verify(checkpoint=checkpoint).ok
    assert real.rebuild().corrected == 0
    for card, receipt in zip(items, receipts, strict=True):
        assert real.receipt(card.item, rubric=FIRST, checkpoint=checkpoint) == receipt
        assert real.card(card.item, rubric=FIRST, as_of=end) == card
        assert (
            real.receipt(card.item, rubric=FIRST).status
            == real.card(card.item, rubric=FIRST).status
        )
