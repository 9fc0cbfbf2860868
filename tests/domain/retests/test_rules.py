"""The draw and the sequential test, with no database."""

import random
from collections import Counter
from math import prod
from statistics import mean

import pytest

from benchmarks import retest as benchmark
from verdict_ledger.domain.retests.drawing import EarlierRating, draw
from verdict_ledger.domain.retests.events import Drawn
from verdict_ledger.domain.retests.sequential import RetestScale, SequentialTest, movement

FIVE, THREE_KINDS, TWO = (
    RetestScale(5, ordered=True),
    RetestScale(3, ordered=False),
    RetestScale(2, ordered=False),
)


def old(label, verdict=None, reference=None, balanced=False):
    fields = {"label": label, "verdict": verdict, "reference": reference, "balanced": balanced}
    return Drawn(item="i", rated_at=1, **fields)


@pytest.mark.parametrize(
    ("scale", "before", "label", "verdict", "expected"),
    [
        (TWO, old(0, 0, 0), 0, 0, (0, 0, 0)),
        (TWO, old(0, 0, 0), 1, 1, (1, 1, 0)),
        (TWO, old(1, 1, 0), 0, 0, (-1, -1, 0)),
        (TWO, old(1, 1), 0, 0, (-1, 0, 0.75)),
        (FIVE, old(3, 1, 4), 4, 1, (0.5, -0.5, 0)),
        (FIVE, old(2, 1, 4), 1, 0, (-1, 1, 0)),
        (FIVE, old(0, None, 2), 4, None, (1, 0, 0)),
        (FIVE, old(3), 2, None, (-0.5, 0, 0.375)),
        (THREE_KINDS, old(0, 0, 0), 2, 0, (0, 1, 0)),
        (THREE_KINDS, old(2, 0, 0), 1, 1, (1, 0, 0)),
    ],
)
def test_how_a_rating_has_moved(scale, before, label, verdict, expected):
    assert movement(before, label, verdict, scale) == expected


def by_the_formulas(moves, margin, number):
    """The manual's table, worked out afresh at every length."""

    def w(xs):
        return mean(prod(1 + stake * x for x in xs) for stake in (0.2, 0.5, 0.8))

    best = [0, 0, 0, 0]
    for n in range(1, len(moves) + 1):
        s, e, u = zip(*moves[:n], strict=True)
        down, nearer = [-x for x in s], [-x for x in e]
        if mean(map(w, (s, down, e, nearer))) >= number * (number + 1) / 0.06:
            return "changed", n
        changes = s, down, map(sum, zip(u, e, strict=True)), map(sum, zip(u, nearer, strict=True))
        best = [max(b, w([margin - x for x in xs])) for b, xs in zip(best, changes, strict=True)]
        if min(best) >= 20:
            return "unchanged", n
    return "unsettled", len(moves)


def test_random_retests_end_where_the_formulas_say():
    results = Counter()
    for seed in range(40):
        chance = random.Random(seed)
        margin, number, slips = (
            chance.choice([0.15, 0.1]),
            chance.randint(1, 3),
            chance.random() / 2,
        )
        test, moves = SequentialTest(FIVE, margin, number), []
        for _ in range(70):
            label = chance.randrange(5)
            new = chance.randrange(5) if chance.random() < slips**2 * 3 else label
            before = old(label, int(label > 2), chance.choice([None, label, label]))
            test.add(before, new, int(new > 2))
            moves.append(movement(before, new, int(new > 2), FIVE))
        assert (test.result, test.ratings) == by_the_formulas(moves, margin, number), seed
        results[test.result] += 1
    assert len(results) == 3


def frame_of(own, others):
    return benchmark.earlier(list(own), list(others))


def test_the_draw_does_not_depend_on_the_raters_old_labels():
    chance = random.Random(1)
    others = [int(chance.random() < 0.1) for _ in range(1_000)]
    one, other = (
        [each.item for each in draw(b"s", frame_of(own, others)).drawn]
        for own in (others, [chance.randrange(2) for _ in others])
    )
    assert one == other != [each.item for each in draw(b"t", frame_of(others, others)).drawn]
    assert len(set(one)) == len(one) == 400


def test_a_rare_verdict_is_drawn_by_a_coin_until_it_runs_out():
    verdicts = [int(n < 50) for n in range(1_000)]
    drawn, margin = draw(b"s", frame_of(verdicts, verdicts))
    tossed = [each.reference for each in drawn if each.balanced]
    assert (sum(tossed), margin) == (50, 0.025)
    assert 75 < len(tossed) < 125
    assert [each.balanced for each in drawn] == [n < len(tossed) for n in range(400)]


@pytest.mark.parametrize(("approved", "seen", "margin"), [(25, True, 0.125), (10, False, 0.05)])
def test_the_draw_is_simple_if_neither_verdict_is_rare_or_nobody_else_rated(approved, seen, margin):
    verdicts = [int(n < approved) for n in range(100)]
    sample = draw(b"s", frame_of(verdicts, verdicts if seen else [None] * 100))
    assert (any(each.balanced for each in sample.drawn), sample.margin) == (False, margin)


def test_references_are_left_out_if_the_raters_verdict_chose_which_items_have_one():
    def referenced(is_checked):
        others = [n % 2 if is_checked(n) else None for n in range(200)]
        frame = [EarlierRating(str(n), n, n % 2, n % 2, x, x) for n, x in enumerate(others)]
        return sum(each.reference is not None for each in draw(b"s", frame).drawn)

    assert [referenced(lambda n: n % 2), referenced(lambda n: n < 100)] == [0, 100]


def test_the_benchmark_tells_a_careless_rater_from_an_unchanged_one():
    same, careless = (
        benchmark.figures([benchmark.simulate(row, seed) for seed in range(20)])[0]
        for row in (benchmark.SAME, benchmark.CARELESS)
    )
    assert same <= 0.05 and careless >= 0.95
    assert [benchmark.watched_pair(who, 0)[0] for who in ("r0", None)] == [{"r0"}, set()]
