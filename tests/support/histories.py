"""Random histories, and a model of their outcome that shares no code with the product."""

from fractions import Fraction

from tests.support.basics import DIMENSIONS
from verdict_ledger import Content, RaiseFlag, Rate, Reconcile, Retract, Submit

RATERS = ["a", "b", "c", "judge"]


def random_scores(chance, quality):
    scores = {name: min(5, max(1, round(chance.gauss(quality, 0.8)))) for name in DIMENSIONS}
    return scores | {"directness": chance.randint(1, 3), "is_recent": chance.random() < 0.5}


def composite(scores):
    weights = (90, 75, 75, 10, 15, 15)
    return Fraction(sum(w * scores[d] for w, d in zip(weights, DIMENSIONS, strict=True)), 300)


def verdict(scores):
    gates = scores["strength_score"] >= 3 and scores["relevance_score"] >= 3
    return "approved" if gates and composite(scores) >= 3 else "rejected"


class ModelItem:
    def __init__(self, revision):
        self.scores, self.ruling, self.revision = {}, None, revision

    @property
    def status(self):
        verdicts = {verdict(s) for s in self.scores.values() if len(s) == 6}
        return self.ruling or (
            "disputed" if len(verdicts) > 1 else min(verdicts, default="pending")
        )


def random_history(chance, length, items):
    """Commands that are all valid in order, and the model of each item after them."""
    commands, model = [], {}
    for step in range(length):
        name, roll = f"c{chance.randrange(items)}", chance.random()
        about = {"rubric": "evidence", "item": name}
        if name not in model or roll < 0.03:
            model[name] = ModelItem(model[name].revision + 1 if name in model else 1)
            content = Content(text=f"Claim {step}", requirement=f"Sub-{chance.randint(1, 3)}")
            commands.append(Submit(**about, content=content, key=f"k{step}"))
        elif roll < 0.08 and model[name].scores:
            rater = chance.choice(sorted(model[name].scores))
            del model[name].scores[rater]
            commands.append(Retract(**about, rater=rater, reason="A slip"))
        elif roll < 0.11:
            commands.append(RaiseFlag(**about, reason="A doubt"))
        elif roll < 0.13:
            model[name].ruling = chance.choice(["approved", "rejected"])
            commands.append(Reconcile(**about, reason="Agreed", verdict=model[name].ruling))
        elif roll < 0.15:
            scores = random_scores(chance, 3.4)
            model[name].ruling = verdict(scores)
            commands.append(Reconcile(**about, reason="Agreed", scores=scores))
        else:
            rater, scores = chance.choice(RATERS), random_scores(chance, 2.5 + int(name[1:]) % 3)
            if chance.random() < 0.2:
                scores = dict(chance.sample(sorted(scores.items()), chance.randint(1, 5)))
            model[name].scores.setdefault(rater, {}).update(scores)
            kind = "judge" if rater == "judge" else "human"
            about["revision"] = model[name].revision if kind == "judge" else None
            commands.append(Rate(**about, rater=rater, scores=scores, kind=kind))
    return commands, model


def answers(ledger, as_of=None):
    """All that a ledger says, for comparing two."""
    cards = ledger.cards(as_of=as_of)
    return {
        "cards": cards,
        "why": [ledger.why(card.item, as_of=as_of) for card in cards[:3]],
        "queue": ledger.queue(as_of=as_of),
        "summary": ledger.summary(as_of=as_of),
        "drift": ledger.drift(as_of=as_of),
        "log": ledger.log(as_of=as_of),
        "verdicts": ledger.agreement("evidence", as_of=as_of),
        "rigor": ledger.agreement(
            "evidence", dimension="rigor_score", basis="current", as_of=as_of
        ),
    }
