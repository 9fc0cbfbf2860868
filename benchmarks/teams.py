"""Synthetic teams, and the product's own monitors run over them with no database.

Which series a rating feeds is found by folding one real item for each panel and set of labels.
Long streams are then put together from those answers, which is many times quicker than folding all.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.stats import multivariate_normal, norm

from verdict_ledger.domain.drift.evidence import brought_up_to_date
from verdict_ledger.domain.drift.observations import (
    Repeat,
    comparisons,
    partners_of,
    sidings,
    third_opinions,
)
from verdict_ledger.domain.drift.series import Observations
from verdict_ledger.domain.drift.watch import RubricMonitors
from verdict_ledger.domain.items.events import JudgeRuled, RaterScored
from verdict_ledger.domain.items.evolving import evolve
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.codes import category_in
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.domain.rubrics.scoring import scorer_of

JUDGE = "judge"


@dataclass
class Work:
    """A row per item: who rated it, in order, and the labels that they gave."""

    raters: np.ndarray
    labels: np.ndarray
    size: int = 2
    scale: str = "ordinal"
    topics: list[str] | None = None

    @property
    def rubric(self):
        return _rubric(self.size, self.scale, self.topics is not None)


@cache
def _rubric(size, scale, by_topic):
    text = f'name = "r"\n[dimensions.label]\ntype = "{scale}"\nlabels = {list(range(size))}\n'
    return parse_rubric(text + '[policy]\ntopic = "topic"' * by_topic)


@cache
def _routes(scorer, raters, labels):
    item, compared, sided = Item("item/r/i", {"r": [scorer]}), [], []
    given = dict(zip(raters, labels, strict=True))
    for step, (name, label) in enumerate(given.items()):
        kind = JudgeRuled if name == JUDGE else RaterScored
        event = kind(revision=1, rubric_version=1, rater=name, scores={"label": label})
        revision = evolve(item, Record(item.stream, step + 1, step, event, name, "", ""))
        for series, first, second, *_ in comparisons(revision, event, scorer):
            partners = partners_of(series.kind, first.name, second.name)
            compared.append((series, step, given[first.name], given[second.name], partners))
        for series, *codes, at in third_opinions(revision, event, scorer):
            # A code has the verdict, and then the one dimension.
            sides, _ = sidings(*([category_in(code, 1)] for code in codes), [at], [step])
            sided += [(series, *side) for side in sides]
    return compared, sided


class Simulation:
    """An alert's position is its item's number times the raters per item, plus the rating's."""

    def __init__(self, work):
        self.work, self.done, self.alerts = work, 0, {}
        self.watch = RubricMonitors(scorer_of(work.rubric), 1, judges={JUDGE})

    def advance(self, until):
        work, scorer, width = self.work, self.watch.scorer, self.work.raters.shape[1]
        rows, third = defaultdict(list), defaultdict(list)
        stretch = slice(self.done, until)
        items = zip(work.raters[stretch].tolist(), work.labels[stretch].tolist(), strict=True)
        for item, (raters, labels) in enumerate(items, self.done):
            compared, sided = _routes(scorer, tuple(raters), tuple(labels))
            topic = work.topics[item] if work.topics else ""
            for series, step, x, y, partners in compared:
                rows[series].append((x, y, item * width + step, topic, partners))
            for series, step, side in sided:
                third[series].append((item * width + step, side))
        new = {}
        for series, observed in rows.items():
            xs, ys, positions, topics, partners = zip(*observed, strict=True)
            times, repeats = [("", True)] * len(xs), [Repeat.NO] * len(xs)
            new[series, "label"] = Observations(
                bytes(xs), bytes(ys), positions, times, topics, repeats, partners, (), third[series]
            )
        earlier = {a: series for series in rows for a in self.watch.ready(series, "label").alerts}
        self.alerts |= {alert.id: alert for alert in self.watch.observe(new)}
        for alert, series in earlier.items():
            state = self.watch.series[series]["label"]
            self.alerts[alert] = brought_up_to_date(self.alerts[alert], state, third[series])
        self.done = until
        return list(self.alerts.values())

    def item_of(self, alert):
        return alert.position // self.work.raters.shape[1]


def erring(chance, raters, error):
    """Each rater gives the wrong one of two equally common labels with their own chance."""
    truth = chance.integers(2, size=(len(raters), 1))
    return Work(raters, truth ^ (chance.random(raters.shape) < error))


def panels(chance, items, people, each):
    """For each item, some of the people in a random order."""
    chosen = chance.random((items, people)).argsort(axis=1)[:, :each]
    return np.array([f"r{n}" for n in range(people)])[chosen]


def spot_checks(chance, items, people):
    return np.hstack([np.full((items, 1), JUDGE), panels(chance, items, people, 1)])


@cache
def _correlation(size, kappa):
    cuts = norm.ppf(np.linspace(0, 1, size + 1)).clip(-8, 8)
    distance = np.subtract.outer(range(size), range(size)) ** 2

    def kappa_of(rho):
        grid = np.dstack(np.meshgrid(cuts, cuts))
        below = multivariate_normal([0, 0], [[1, rho], [rho, 1]]).cdf(grid)
        return 1 - (np.diff(np.diff(below, axis=0), axis=1) * distance).sum() / distance.mean()

    return brentq(lambda rho: kappa_of(rho) - kappa, 0, 0.99, xtol=1e-5)


def near_misses(chance, raters, size, kappas):
    """All see one normal quantity through noise. `kappas` gives each item's quadratic kappa."""
    values, places = np.unique(kappas, return_inverse=True)
    rho = np.array([_correlation(size, kappa) for kappa in values])[places, None]
    seen = np.sqrt(rho) * chance.normal(size=(len(raters), 1))
    seen = seen + np.sqrt(1 - rho) * chance.normal(size=raters.shape)
    return Work(raters, (norm.cdf(seen) * size).astype(int).clip(0, size - 1), size)


def wild_misses(chance, raters, size, kappas, scale="ordinal"):
    """Each gives the true label or else any at random."""
    truth = chance.integers(size, size=(len(raters), 1))
    right = chance.random(raters.shape) < np.sqrt(kappas)[:, None]
    return Work(
        raters, np.where(right, truth, chance.integers(size, size=raters.shape)), size, scale
    )
