import random
from collections import Counter

import pytest

from tests.support.basics import scale_rubric
from tests.support.streams import first_alert, stream
from verdict_ledger.domain.drift.alerts import table_of
from verdict_ledger.domain.drift.observations import TEAM, Repeat, SeriesName
from verdict_ledger.domain.drift.series import Observations
from verdict_ledger.domain.drift.watch import RubricMonitors
from verdict_ledger.domain.rubrics.scoring import scorer_of

PAIR, RATER = SeriesName("pair", "A", "B"), SeriesName("rater", "A", "*")


def run(pairs, labels, ordered, step=5000, *, name=PAIR, others=0, topics=None, partners=()):
    policy = '[policy]\ntopic = "topic"' if topics else ""
    rubric = scale_rubric([*range(labels)], "ordinal" if ordered else "nominal", extra=policy)
    watch, alerts = RubricMonitors(scorer_of(rubric), 1, watched=Counter({name.kind: others})), []
    count = len(pairs)
    columns = (
        *map(bytes, zip(*pairs, strict=True)),
        range(1, count + 1),
        [("2026-03-01", False)] * count,
        topics or [""] * count,
        [Repeat.NO] * count,
        partners,
    )
    for start in range(0, count, step):
        new = Observations(*(column[start : start + step] for column in columns))
        alerts += watch.observe({(name, "label"): new})
    return watch, {alert.monitor: alert for alert in alerts}


def place(alert):
    return alert.observation, alert.onset, alert.score


@pytest.mark.parametrize("seed", range(3))
def test_a_bad_spell_alerts_although_agreement_recovers_within_the_same_batch(seed):
    pairs = stream(random.Random(seed), 2, (600, 0.9), (200, 0.1), (2000, 0.95))
    _, alerts = run(pairs, 2, False)
    for name in ("drift", "floor"):
        assert place(alerts[name]) == pytest.approx(first_alert(pairs, 2, name, ordered=False))


@pytest.mark.parametrize(("labels", "ordered"), [(2, False), (5, True), (4, False)])
@pytest.mark.parametrize("seed", range(4))
def test_both_monitors_match_the_plain_definition(labels, ordered, seed):
    pairs = stream(random.Random(seed), labels, (320, 0.85), (330, 0.2))
    _, alerts = run(pairs, labels, ordered, others=seed)
    for name in ("drift", "floor"):
        found = alerts[name]
        expected = first_alert(pairs, labels, name, ordered=ordered, watched=1 + seed)
        assert place(found) == pytest.approx(expected)
        assert table_of(found.before) == Counter(pairs[: found.onset - 1])
        assert table_of(found.since) == Counter(pairs[found.onset - 1 : found.observation])
        assert table_of(found.to_date) == Counter(pairs[found.onset - 1 :])


@pytest.mark.parametrize("seed", range(6))
def test_exact_is_drift_on_plain_misses_and_rests_once_drift_has_alerted(seed):
    pairs = stream(random.Random(seed), 5, (300, 0.85), (200, 0.45))
    _, alerts = run(pairs, 5, True)
    exact = first_alert(pairs, 5, "drift", ordered=False, limit=25_000)
    drift = first_alert(pairs, 5, "drift")
    if drift and drift[0] <= exact[0]:
        assert "exact" not in alerts
    else:
        assert place(alerts["exact"]) == pytest.approx(exact)


@pytest.mark.parametrize("seed", range(3))
def test_each_topic_has_its_own_baseline_under_one_score(seed):
    chance = random.Random(seed)
    topics = [chance.choice(["easy", "hard"]) for _ in range(800)]
    kappas = [{"easy": 0.95, "hard": 0.7}[t] - 0.5 * (n > 550) for n, t in enumerate(topics)]
    pairs = stream(chance, 2, *[(1, kappa) for kappa in kappas])
    found = run(pairs, 2, False, topics=topics)[1]["drift"]
    assert place(found) == pytest.approx(first_alert(pairs, 2, "drift", topics=topics))


@pytest.mark.parametrize(("name", "limit"), [(RATER, 6_000), (TEAM, 12_000)])
def test_a_pooled_series_has_its_own_threshold_and_needs_a_second_pair(name, limit):
    pairs = stream(random.Random(1), 2, (320, 0.85), (200, 0.2))
    first = ("A",) if name == TEAM else ()
    varied = [(*first, "BC"[n % 2]) for n in range(len(pairs))]
    found = run(pairs, 2, False, name=name, partners=varied)[1]["drift"]
    assert place(found) == pytest.approx(first_alert(pairs, 2, "drift", limit=limit))
    assert run(pairs, 2, False, name=name, partners=[(*first, "B")] * len(pairs))[1] == {}


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize("step", [1, 7, 199, 201])
def test_how_observations_are_split_changes_nothing(ordered, step):
    chance = random.Random(1)
    pairs = stream(chance, 3, (600, 0.8), (700, 0.4))
    options = {
        "name": RATER,
        "topics": [chance.choice("aab") for _ in pairs],
        "partners": [(chance.choice("BCD" if n > 50 else "B"),) for n in range(len(pairs))],
    }
    (split, alerts), (whole, same) = (run(pairs, 3, ordered, s, **options) for s in (step, 5000))
    assert split == whole and alerts
    assert [(a.id, a.before, a.since) for a in map(same.get, alerts)] == [
        (a.id, a.before, a.since) for a in alerts.values()
    ]


def test_perfect_agreement_on_one_label_raises_nothing():
    assert run([(1, 1)] * 600, 2, False, 50)[1] == {}
