"""Commands on one item with no database, for tests that read like the rules."""

from verdict_ledger import Content, RaiseFlag, Rate, Reconcile, Retract, Submit
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.commands import RecordLegacyVerdict
from verdict_ledger.domain.items.decide import consequences, decide
from verdict_ledger.domain.items.evolving import evolve
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.model import Policy
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.projections.cards.card import card_of


class Story:
    def __init__(self, rubric=None, **policy):
        rubric = rubric or builtin_rubrics()["evidence"]
        if policy:
            rubric = rubric.model_copy(update={"policy": Policy(**policy)})
        self.item = Item("item/r/c1", {"r": [Scorer(rubric)]})
        self.submit("A claim")

    def when(self, kind, /, **fields):
        """The names of the events that a command gives."""
        before = len(self.item.records)
        if event := decide(
            self.item, kind(rubric="r", item="c1", **fields), Governance(), by="lead"
        ):
            for consequence in consequences(self.apply(event)):
                self.apply(consequence)
        return [r.event.topic.removesuffix(".v1") for r in self.item.records[before:]]

    def apply(self, event):
        number = len(self.item.records) + 1
        stamp = "2026-03-01T12:00:00.000000Z"
        return evolve(self.item, Record("item/r/c1", number, number, event, "lead", "test", stamp))

    def submit(self, text, **fields):
        return self.when(Submit, content=Content(text=text, **fields))

    def rate(self, rater, scores, **fields):
        return self.when(Rate, rater=rater, scores=scores, **fields)

    def judge(self, scores, **fields):
        return self.rate("judge", scores, kind="judge", **fields)

    def legacy(self, verdict):
        return self.when(RecordLegacyVerdict, rater="judge", verdict=verdict)

    def retract(self, rater):
        return self.when(Retract, rater=rater, reason="A slip")

    def flag(self):
        return self.when(RaiseFlag, reason="A doubt")

    def reconcile(self, **fields):
        return self.when(Reconcile, reason="Discussed", **fields)

    @property
    def card(self):
        return card_of(self.item)

    @property
    def standing(self):
        return self.card.status, sorted(f.reason for f in self.card.flags if f.open)
