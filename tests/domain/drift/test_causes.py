"""A cause's sentences are read back, and each claim is checked against the alert's own tables."""

import random
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.contingency_tables import StratifiedTable

from verdict_ledger import Alert
from verdict_ledger.domain.drift.alerts import JudgeChange, RaterChange
from verdict_ledger.domain.drift.causes import rise_of, rose_with_every_partner, with_cause
from verdict_ledger.projections.drift import sentences

BALANCED = {(0, 0): 450, (1, 1): 450, (0, 1): 50, (1, 0): 50}


def rows(*periods):
    return np.array([(x, y) for cells in periods for x, y, n in cells for _ in range(n)])


def weighted(alert):
    return alert.ordered and alert.monitor != "exact"


def kappa(alert, pairs):
    if len(np.unique(pairs)) == 1:
        return None
    weights, labels = "quadratic" if weighted(alert) else None, range(len(alert.labels))
    return cohen_kappa_score(*pairs.T, labels=labels, weights=weights)


def alert_of(before, since, labels=2, **fields):
    cells = [[[*cell, n] for cell, n in sorted(table.items())] for table in (before, since)]
    names = [f"L{n}" for n in range(labels)]
    where = ("id", "drift", "r", 1, ["A", "B"], "d", 900, 800, 9000, 8000, 1e4, "unclear", None)
    alert = replace(Alert(*where, None, None, names, False, *cells), **fields)
    before, since = (kappa(alert, rows(period)) for period in cells)
    return with_cause(replace(alert, kappa_before=before, kappa_since=since))


@pytest.mark.parametrize(
    ("since", "cause", "named"),
    [
        ({(0, 0): 20, (1, 1): 50, (0, 1): 30}, "rater_shifted", "B"),
        ({(0, 0): 20, (1, 1): 50, (1, 0): 30}, "rater_shifted", "A"),
        ({(0, 0): 35, (1, 1): 35, (0, 1): 30}, "raters_parted", None),
        ({(0, 0): 30, (1, 1): 30, (0, 1): 20, (1, 0): 20}, "raters_disagree", None),
        ({(0, 0): 78, (1, 1): 12, (0, 1): 5, (1, 0): 5}, "label_mix", None),
        ({(0, 0): 88, (1, 1): 2, (0, 1): 5, (1, 0): 5}, "rare_label", None),
        ({(0, 0): 67, (1, 1): 15, (0, 1): 9, (1, 0): 9}, "both", None),
        ({(0, 0): 50, (1, 1): 48, (0, 1): 1, (1, 0): 1}, "unclear", None),
    ],
)
def test_causes(since, cause, named):
    alert = alert_of(BALANCED, since)
    assert (alert.cause, alert.shifted_rater) == (cause, named)


def test_a_shift_on_unordered_labels_is_found_though_the_mean_position_holds_still():
    before = {(0, 0): 300, (1, 1): 300, (2, 2): 300, (0, 1): 10, (1, 0): 10}
    since = {(0, 1): 20, (2, 1): 20, (0, 0): 15, (1, 1): 35, (2, 2): 15}
    assert alert_of(before, since, 3).shifted_rater == "B"


def test_third_raters_or_a_new_model_name_a_rater_whom_the_tables_do_not():
    since = {(0, 0): 30, (1, 1): 30, (0, 1): 20, (1, 0): 20}
    new_model = [JudgeChange("A", "model", "m1", "m2", -3, 7990)]
    for fields, named in [
        ({"sided": [[50, 50], [34, 6]]}, "B"),
        ({"sided": [[85, 15], [34, 6]]}, None),
        ({"judge_changes": new_model}, "A"),
        ({"judge_changes": [*new_model, replace(new_model[0], rater="B")]}, None),
    ]:
        assert alert_of(BALANCED, since, **fields).shifted_rater == named


@pytest.mark.parametrize("counts", [(17, 0), (20, 1)])
def test_disagreements_that_go_one_way_are_not_said_to_go_both(counts):
    before = {(0, 0): 450, (1, 1): 450, (0, 1): 95, (1, 0): 5}
    since = Counter({(0, 0): 50, (1, 1): 50, (0, 1): counts[0], (1, 0): counts[1]})
    text = sentences.cause(alert_of(before, +since))
    assert f"mostly one way: B alone gave L1 {counts[0]} times, and A {counts[1]}." in text


def partner(name, before, since):
    return RaterChange(name, *before, *since, before[1], since[1], before[1] + since[1])


def test_the_rise_within_partners_is_mantel_and_haenszels():
    changes = [partner("B", (90, 8), (30, 9)), partner("C", (60, 9), (45, 13))]
    tables = [[[9, 21], [8, 82]], [[13, 32], [9, 51]]]
    excess, variance = map(sum, zip(*map(rise_of, changes), strict=True))
    assert excess**2 / variance == pytest.approx(StratifiedTable(tables).test_null_odds().statistic)


def test_a_rater_is_not_named_for_one_partner_a_few_or_new_ones():
    steady = [partner(f"s{n}", (100, 10), (40, 4)) for n in range(8)]
    worse = [partner(f"w{n}", (100, 10), (40, 20)) for n in range(8)]
    new = [partner(f"n{n}", (0, 0), (40, 20)) for n in range(8)]
    assert rose_with_every_partner(worse[:2])
    for ranking in (worse[:1], steady + worse[:1], steady + worse[:4], steady + new):
        assert not rose_with_every_partner(ranking)


def random_alert(chance):
    labels = chance.choice([2, 2, 3, 5])

    def table(size):
        mix = [chance.random() ** 3 + 0.01 for _ in range(labels)]
        error, push = chance.choice([0.05, 0.2, 0.5]), chance.choice([0, 0, 0.3])
        side, towards, counts = chance.randrange(2), chance.randrange(labels), Counter()
        for truth in chance.choices(range(labels), mix, k=size):
            pair = [chance.randrange(labels) if chance.random() < error else truth for _ in "xy"]
            pair[side] = towards if chance.random() < push else pair[side]
            counts[tuple(pair)] += 1
        return counts

    before, since = table(chance.choice([30, 300])), table(chance.choice([8, 40, 150]))
    to_date = since + table(chance.choice([0, 100]))
    ordered = labels > 2 and chance.random() < 0.5
    monitor = chance.choice(["drift", "floor", "exact" if ordered else "drift"])
    return alert_of(
        before,
        since,
        labels,
        ordered=ordered,
        monitor=monitor,
        kappa_floor=0.6,
        from_start=monitor == "floor" and chance.random() < 0.5,
        to_date=[[*cell, n] for cell, n in sorted(to_date.items())],
        sided=[[chance.randrange(40) for _ in "ab"] for _ in "12"]
        if chance.random() < 0.2
        else None,
    )


CLAIMS = {}


def claim(words):
    """The words that make a claim, for the method that checks it."""
    return lambda check: CLAIMS.setdefault(words, check)


class Tables:
    def __init__(self, alert):
        self.alert, self.whole = alert, rows(alert.before, alert.since)
        self.before, self.since, self.to_date = map(
            rows, (alert.before, alert.since, alert.to_date)
        )

    def distance(self, x, y):
        return (x - y) ** 2 if weighted(self.alert) else x != y

    def values(self, pairs, name, words):
        given = pairs[:, "AB".index(name)]
        label = re.search(r"L(\d)", words)
        values = (given == int(label[1])).astype(int) if label else given
        return -values if re.search("lower|less", words) else values

    @claim(" on d fell")
    def fell(self):
        return kappa(self.alert, self.since) < kappa(self.alert, self.before)

    @claim("was below the floor of 0.6")
    def below(self):
        return kappa(self.alert, self.since) < 0.6

    @claim(
        r"has been below the floor of 0.6 from the start: .*kappa was (\S+) over the first (\d+)"
    )
    def below_throughout(self, shown, count):
        value = kappa(self.alert, self.whole)
        return value < 0.6 and abs(float(shown) - value) < 0.0051 and int(count) == len(self.whole)

    @claim(r"kappa was (-?[\d.]+) before the onset, and (-?\d.\d+) from then")
    def kappas(self, *shown):
        found = [kappa(self.alert, pairs) for pairs in (self.before, self.since)]
        return [float(value) for value in shown] == pytest.approx(found, abs=0.0051)

    @claim(r"^Most likely (\w) has shifted, unless the items changed: \w gives (.*) than before")
    def shifted(self, name, words):
        return (
            self.values(self.to_date, name, words).mean()
            > self.values(self.before, name, words).mean()
        )

    @claim(r"^They have parted: relative to (\w), (\w) gives (.*) than before.*cannot tell who")
    def parted(self, other, name, words):
        then, now = (
            (self.values(pairs, name, words) - self.values(pairs, other, words)).mean()
            for pairs in (self.before, self.to_date)
        )
        return now > then

    @claim(r"^Most likely (\w) has changed: .* sided with (\w) (\d+) times and with \w (\d+)")
    def outvoted(self, name, other, theirs, own):
        sided = dict(zip("AB", self.alert.sided[1], strict=True))
        return sided[other] == int(theirs) > int(own) == sided[name]

    @claim("^The labels given have become more alike")
    def mix(self):
        then, now = (self.distance(p[:, :1], p[:, 1]).mean() for p in (self.before, self.since))
        uses = Counter(self.since.ravel().tolist())
        rare = min(sorted(uses), key=uses.get)
        near = int(self.alert.ordered)
        shares = [
            (abs(theirs - rare) > near).mean()
            for side in (0, 1)
            if len(theirs := self.since[self.since[:, 1 - side] == rare, side])
        ]
        return now < then and self.fell() and max(shares) < 0.5

    @claim("[Tt]hey disagree more often")
    def more_often(self):
        then, now = ((p[:, 0] != p[:, 1]).mean() for p in (self.before, self.since))
        return now > then and self.fell()

    @claim("[Tt]heir disagreements are wider")
    def wider(self):
        then, now = (
            self.distance(*p[p[:, 0] != p[:, 1]].T).mean() for p in (self.before, self.since)
        )
        return now > then and self.fell()

    @claim(r"where (\w) gave L(\d) .* did not give it( or a label next to it)? in (\d+) of (\d+)")
    def missed(self, other, label, near, misses, of):
        side = "AB".index(other)
        theirs = self.since[self.since[:, side] == int(label), 1 - side]
        uses = Counter(self.since.ravel().tolist())
        found = (abs(theirs - int(label)) > bool(near)).sum(), len(theirs)
        return found == (int(misses), int(of)) and uses[int(label)] == min(uses.values())

    @claim(
        r"^(.*), they differed (mostly one way|in both directions): "
        r"(\w) (.*) (\d+) times?, and (\w) (\d+)"
    )
    def direction(self, when, how, name, words, more, other, fewer):
        pairs = self.whole if when == "Up to the alert" else self.since
        gap = self.values(pairs, name, words) - self.values(pairs, other, words)
        more, fewer = int(more), int(fewer)
        fair = more > fewer if "one way" in how else 2 * fewer >= more
        return fair and ((gap > 0).sum(), (gap < 0).sum()) == (more, fewer)

    @claim("^The tables show no clear cause|lower than the monitor expected")
    def nothing(self):
        return True


def test_each_sentence_is_true_of_the_tables_shown_with_it():
    chance, checked = random.Random(1), Counter()
    for _ in range(700):
        tables = Tables(alert := random_alert(chance))
        headline = f"{sentences.finding(alert)}: {sentences.kappas(alert)}"
        for sentence in [headline, *sentences.causes(alert)]:
            made = {words: found for words in CLAIMS if (found := re.search(words, sentence))}
            assert made, sentence
            for words, found in made.items():
                assert CLAIMS[words](tables, *found.groups()), (words, sentence, alert)
            checked.update(made.keys())
    assert checked.keys() == CLAIMS.keys()
