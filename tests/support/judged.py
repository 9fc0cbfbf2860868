"""Synthetic work by a judge and its checkers, under the screening rubric."""

from verdict_ledger import Content, Rate, Submit

LABELS = ("exclude", "include")


def votes(rater, approvals, **more):
    """Each item's number, with whether it is approved."""
    more = {"kind": "judge", "model": "m1"} | more if rater == "judge" else more
    return [
        Rate(rubric="screening", item=f"i{n}", rater=rater, scores={"decision": LABELS[v]}, **more)
        for n, v in approvals.items()
    ]


def items(numbers):
    return [
        Submit(
            rubric="screening", item=f"i{n}", content=Content(text="x"), tags={"arm": "ab"[n % 2]}
        )
        for n in numbers
    ]


def truth(numbers):
    return {n: n % 5 < 2 for n in numbers}


def judged(numbers):
    """Wrong on every 23rd item."""
    return {n: v != (n % 23 == 0) for n, v in truth(numbers).items()}


def numbers_in(found):
    return [int(item[1:]) for item in found.items]
