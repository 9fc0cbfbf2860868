"""Synthetic nights of a pipeline: answers that say whether they are good."""

from tests.support.judged import LABELS
from verdict_ledger import Content, Rate, Submit

R = "screening"


def answers(system, good, inputs=range(100)):
    """`good` holds the inputs that it answers well."""
    return [
        Submit(
            rubric=R,
            item=f"{system}/q{n}",
            content=Content(query=f"Question {n}", text="Good" if n in good else "Bad"),
            tags={"system": system, "input": f"q{n}"},
        )
        for n in inputs
    ]


def ratings(rater, system, good, inputs=range(100), **more):
    more = {"model": "m1"} | more if rater == "judge" else more
    scores = ({"decision": LABELS[n in good]} for n in inputs)
    return [
        Rate(rubric=R, item=f"{system}/q{n}", rater=rater, scores=own, **more)
        for n, own in zip(inputs, scores, strict=True)
    ]


def night(ledger, system, good, inputs=range(100), **more):
    ledger.record(answers(system, good, inputs) + ratings("judge", system, good, inputs, **more))


def reads(content):
    """A judge that is always right."""
    return {"decision": LABELS[content.text == "Good"]}


def label(ledger, items, rater="ann"):
    cards = (ledger.card(item, rubric=R) for item in items)
    ledger.record([Rate(rubric=R, item=c.item, rater=rater, scores=reads(c)) for c in cards])
