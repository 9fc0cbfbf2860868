"""A synthetic review in which one of four people turns lenient, and a Senate to rule on it."""

import random

from tests.support.basics import SCREENING, adopt
from tests.support.judged import items, truth, votes

TWO_NEEDED = f"{SCREENING}[policy]\nmin_ratings = 2\n"


def careless_rater(ledger, careful=120, careless=80):
    """Dee rates every item, with one of three others. Dee alone errs, and only later."""
    adopt(ledger, TWO_NEEDED)
    chance, commands = random.Random(3), []
    for n, right in truth(range(careful + careless)).items():
        said = right if n < careful else chance.random() < 0.9
        commands += items([n]) + votes("dee", {n: said}) + votes("abc"[n % 3], {n: right})
    ledger.record(commands)
    return next(alert for alert in ledger.drift().alerts if alert.shifted_rater == "dee")


def rule(ledger, motion, *about, lapse=None, **options):
    """Open a case and carry a motion in it, in a Senate of one."""
    ledger.seat("chair")
    chair, case = ledger.acting_as("chair"), ledger.open_case(*about, lapse=lapse).case
    chair.propose(case, motion, **options)
    return chair.vote(case, True)
