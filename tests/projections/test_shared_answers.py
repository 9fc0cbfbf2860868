"""Intervals on aspects, of which several belong to one answer."""

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from verdict_ledger import Content, Rate, Submit

LABELS = ("not-covered", "partially-covered", "well-covered")
# A judge's and a person's status, which each gives to all eight aspects of that answer.
ANSWERS = [(0, 0), (2, 2), (1, 1), (2, 2), (0, 0), (2, 1), (0, 2), (2, 2), (1, 1), (0, 1)]


def rated(ledger, numbers):
    plan = [{"aspect": f"Part {n}"} for n in range(8)]
    for n in numbers:
        about = {"rubric": "coverage", "item": f"q{n}"}
        ratings = [
            Rate(**about, rater=name, kind=kind, scores={}, aspects=[LABELS[status]] * 8)
            for name, kind, status in zip(
                ("gpt", "ann"), ("judge", "human"), ANSWERS[n], strict=True
            )
        ]
        ledger.record([Submit(**about, content=Content(query="Q", text="A", plan=plan)), *ratings])
    return ledger.agreement("coverage", dimension="aspect_coverage")


def test_aspects_that_repeat_their_answers_status_do_not_narrow_the_interval(ledger):
    assert rated(ledger, [6]).coefficients["percent"].low is None
    found = rated(ledger, [0, 1, 2, 3, 4, 5, 7, 8, 9])

    def kappa(answers):
        return cohen_kappa_score(*zip(*answers, strict=True), weights="quadratic")

    left_out = np.array([kappa(ANSWERS[:n] + ANSWERS[n + 1 :]) for n in range(10)])
    error = np.sqrt(0.9 * ((left_out - left_out.mean()) ** 2).sum())
    lows = [found.coefficients[found.lead].low, found.groups[0].low, found.pairs[0].kappa.low]
    assert lows == pytest.approx([kappa(ANSWERS) - 1.959964 * error] * 3, abs=1e-6)
