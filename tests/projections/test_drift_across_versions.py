"""What becomes of a drift series when its dimension leaves the rubric and comes back."""

import pytest

from tests.support.basics import adopt, rate_all


def two_dimensions(second='type = "ordinal"\nlabels = [1, 2, 3]', rule="[approve]\nfirst = true"):
    second = f"[dimensions.second]\n{second}\n" if second else ""
    return f'name = "two"\n[dimensions.first]\ntype = "boolean"\n{second}{rule}'


def both_rate(ledger, item, one, other):
    ledger.submit(item, rubric="two", text="A claim")
    ledger.acting_as("A").rate(item, {"first": True, "second": one})
    ledger.acting_as("B").rate(item, {"first": False, "second": other})


@pytest.mark.parametrize(
    ("away", "back", "second"),
    [
        (two_dimensions(None), two_dimensions(), 2),
        (two_dimensions(None), two_dimensions('type = "nominal"\nlabels = [0, 1, 2, 3]'), 2),
        (two_dimensions(None, rule=""), two_dimensions(), 2),
        (two_dimensions(rule=""), two_dimensions(), 3),
        (two_dimensions('type = "number"\nmin = 1\nmax = 3'), two_dimensions(), 2),
    ],
    ids=["dimension", "on-another-scale", "dimension-and-rule", "rule", "categories"],
)
def test_a_series_that_was_away_starts_afresh(ledger, away, back, second):
    adopt(ledger, two_dimensions())
    both_rate(ledger, "before", 1, 2)
    adopt(ledger, away)
    adopt(ledger, back)
    both_rate(ledger, "after", 1, 1)
    both_rate(ledger, "later", 3, 3)
    series = {s.dimension: s for s in ledger.drift().series}
    assert {name: s.observations for name, s in series.items()} == {
        "first": 3,
        "second": second,
        "verdict": 2,
    }
    assert (series["second"].kappa == 1) == (second == 2)
    assert ledger.rebuild().corrected == 0


def test_a_monitor_with_an_open_alert_still_rests_when_its_dimension_is_back(ledger):
    def disagree(prefix):
        rate_all(ledger, "two", "second", prefix=prefix, A=[1, 3] * 30, B=[3, 1] * 30)

    adopt(ledger, two_dimensions())
    disagree("i")
    [alert] = ledger.drift().alerts
    adopt(ledger, two_dimensions(None))
    adopt(ledger, two_dimensions())
    disagree("j")
    assert ledger.drift().alerts == [alert]
