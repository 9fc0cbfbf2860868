"""A synthetic review in two stages, done at random, with its own note of what was searched."""

from contextlib import suppress

from tests.support.basics import adopt
from verdict_ledger import (
    Content,
    InvalidInput,
    NotFound,
    Rate,
    Reconcile,
    Refused,
    Retract,
    Submit,
)
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.domain.items.commands import Find, Origin

FIRST, FULL = "screening", "full-text"
REASONS = ("wrong population", "wrong outcome", "wrong design")


def search(ledger, file, ids, rubric=FIRST, digest=None):
    ids = list(ids)
    ledger.record(
        Find(
            rubric=rubric,
            item=item,
            content=Content(text=f"Synthetic paper {item}"),
            search=digest or file,
            record=row + 1,
            mark=f"{item}.{ids[: row + 1].count(item)}",
            ids=[item],
            origin=Origin(file, row + 1),
        )
        for row, item in enumerate(ids)
    )


class RandomReview:
    def __init__(self, ledger, chance):
        self.ledger, self.chance = ledger, chance
        self.people = [f"r{n}" for n in range(chance.choice([2, 3, 12]))]
        self.files = {FIRST: {}, FULL: {}}
        for name in self.files:
            adopt(ledger, template_text(name))
        self.find(FIRST, 60)

    def step(self):
        stage = self.chance.choice([FIRST, FULL])
        self.chance.choice([self.find, self.enter, self.advance, self.advance])(stage)
        self.rate(stage)
        for _ in range(4):
            change = self.chance.choice([self.retract, self.reconcile, self.revise, self.erase])
            if items := self.ids(stage):
                with suppress(InvalidInput, NotFound, Refused):
                    change({"rubric": stage, "item": self.chance.choice(items)})

    def ids(self, stage):
        return [card.item for card in self.ledger.cards(rubric=stage)]

    def find(self, stage, count=6):
        file = f"{stage}-{len(self.files[stage])}.ris"
        ids = self.files[stage][file] = [f"p{self.chance.randrange(70)}" for _ in range(count)]
        search(self.ledger, file, ids, stage)
        if self.chance.random() < 0.3:
            search(self.ledger, f"copy of {file}", ids, stage, digest=file)

    def enter(self, stage):
        self.revise({"rubric": stage, "item": f"p{self.chance.randrange(90)}"})

    def advance(self, stage):
        self.ledger.advance(FULL)

    def rate(self, stage):
        chance, commands = self.chance, []
        for item in self.ids(stage):
            raters = chance.sample(self.people, chance.choice([0, 0, 1, 2, 2]))
            for rater in raters + ["model"] * (chance.random() < 0.1):
                kind = "judge" if rater == "model" else "human"
                scores = self.scores(stage, item)
                seen = self.ledger.card(item, rubric=stage).revision if kind == "judge" else None
                about = {"rubric": stage, "item": item, "revision": seen}
                commands.append(Rate(**about, rater=rater, kind=kind, scores=scores))
        self.ledger.record(commands)

    def scores(self, stage, item):
        truth = int(item[1:]) if self.chance.random() < 0.85 else self.chance.randrange(6)
        if stage == FIRST:
            return {"decision": ("exclude", "maybe", "include")[truth % 3]}
        if truth % 2:
            return {"decision": "include"}
        return {"decision": "exclude", "reason": REASONS[truth % 3]}

    def retract(self, about):
        self.ledger.record([Retract(**about, rater=self.chance.choice(self.people), reason="Slip")])

    def reconcile(self, about):
        final = self.chance.choice(
            [
                {"verdict": self.chance.choice(["approved", "rejected"])},
                {"scores": self.scores(about["rubric"], about["item"])},
            ]
        )
        self.ledger.record([Reconcile(**about, **final, reason="Agreed")])

    def revise(self, about):
        self.ledger.record([Submit(**about, content=Content(text=str(self.chance.random())))])

    def erase(self, about):
        self.ledger.erase(about["item"], rubric=about["rubric"], reason="Asked to")
