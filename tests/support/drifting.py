"""A synthetic history in which a certified judge gets worse, so that alerts and a lapse come."""

from itertools import chain

from tests.support.basics import SCREENING, adopt
from tests.support.judged import items, judged, truth, votes


def certified_judge(ledger, chance):
    adopt(ledger, SCREENING)
    numbers = range(200)
    checks = chain(*(votes(chance.choice("abc"), truth([n])) for n in numbers))
    ledger.record([*items(numbers), *votes("judge", judged(numbers)), *checks])
    ledger.certify("screening", reason="It agrees with the checkers")


def careless_work(chance, numbers):
    """Commands in which the judge guesses on three items in five."""
    return [
        command
        for n, right in truth(numbers).items()
        for command in items([n])
        + votes("judge", {n: (chance.random() < 0.4) if chance.random() < 0.6 else right})
        + votes(chance.choice("abc"), {n: right})
    ]


def monitored(ledger, as_of=None):
    """Every answer that rests on the monitors' rows."""
    return (
        ledger.drift(as_of=as_of),
        ledger.judges(at_risk=True, as_of=as_of),
        ledger.summary(as_of=as_of),
        ledger.senate(as_of=as_of),
        ledger.why("i0", as_of=as_of).certificates,
    )


def stored_position(owner):
    query = "SELECT notification_id FROM ledger_tracking WHERE application_name = 'monitors'"
    return owner.execute(query).fetchone()[0]
