import random
from collections import Counter

import pytest

from tests.support.streams import first_alert, stream
from verdict_ledger.domain.agreement.alerts import likely_cause
from verdict_ledger.domain.agreement.series import Series, observe


def run(pairs, labels, ordered, step, watched=1):
    series, signals = Series.empty(labels, ordered=ordered), []
    for start in range(0, len(pairs), step):
        xs, ys = zip(*pairs[start : start + step], strict=True)
        positions = range(start + 1, start + step + 1)
        signals += observe(series, xs, ys, positions, 0.6, lambda position: watched)
    return series, {signal.monitor: signal for signal in signals}


@pytest.mark.parametrize(("labels", "ordered"), [(2, False), (5, True), (4, False)])
@pytest.mark.parametrize("seed", range(4))
def test_both_monitors_match_the_plain_definition(labels, ordered, seed):
    pairs = stream(random.Random(seed), labels, (320, 0.85), (330, 0.2))
    _, signals = run(pairs, labels, ordered, step=1000, watched=1 + seed)
    for name in ("drift", "floor"):
        found = signals[name]
        expected = first_alert(pairs, labels, name, ordered=ordered, watched=1 + seed)
        assert (found.observation, found.onset, found.score) == pytest.approx(expected)
        assert found.before == Counter(pairs[: found.onset - 1])
        assert found.since == Counter(pairs[found.onset - 1 : found.observation])


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize("step", [1, 7, 199, 201])
def test_how_observations_are_split_changes_nothing(ordered, step):
    pairs = stream(random.Random(1), 3, (400, 0.8), (900, 0.5))
    assert run(pairs, 3, ordered, step) == run(pairs, 3, ordered, 5000)


def test_perfect_agreement_on_one_label_raises_nothing():
    assert run([(1, 1)] * 600, 2, False, 50)[1] == {}


BALANCED = {(0, 0): 450, (1, 1): 450, (0, 1): 50, (1, 0): 50}


@pytest.mark.parametrize(
    ("since", "cause"),
    [
        ({(0, 0): 20, (1, 1): 50, (0, 1): 30}, ("rater_shifted", 1)),
        ({(0, 0): 20, (1, 1): 50, (1, 0): 30}, ("rater_shifted", 0)),
        ({(0, 0): 30, (1, 1): 30, (0, 1): 20, (1, 0): 20}, ("raters_disagree", None)),
        ({(0, 0): 88, (1, 1): 2, (0, 1): 5, (1, 0): 5}, ("label_mix", None)),
        ({(0, 0): 68, (1, 1): 2, (0, 1): 15, (1, 0): 15}, ("both", None)),
    ],
)
def test_likely_causes(since, cause):
    assert likely_cause(BALANCED, since, 2, ordered=False) == cause


def test_a_shift_on_unordered_labels_is_found_though_the_mean_position_holds_still():
    before = {(0, 0): 300, (1, 1): 300, (2, 2): 300, (0, 1): 10, (1, 0): 10}
    since = {(0, 1): 20, (2, 1): 20, (0, 0): 15, (1, 1): 35, (2, 2): 15}
    assert likely_cause(before, since, 3, ordered=False) == ("rater_shifted", 1)
