import random

import pytest

from verdict_ledger.domain.agreement.distances import Squared, linear, quadratic, unequal


@pytest.mark.parametrize("labels", [2, 3, 7])
@pytest.mark.parametrize("d", [unequal, linear, quadratic, Squared([0.5, 2, 2, 9, 11, 30, 31])])
def test_sums_in_one_pass_equal_sums_over_every_pair(d, labels):
    chance, scale = random.Random(labels), range(labels)
    u, v = ([chance.uniform(-2, 2) for _ in scale] for _ in "uv")
    assert d.to_all(u) == pytest.approx([sum(d(i, j) * u[j] for j in scale) for i in scale])
    expected = sum((d(i, j) + u[i] + v[j]) ** 2 for i in scale for j in scale)
    assert d.spread(u, v) == pytest.approx(expected)
