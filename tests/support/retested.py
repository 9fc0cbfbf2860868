"""Synthetic earlier work under the screening rubric, and its retests."""

from tests.support.basics import SCREENING, adopt
from tests.support.judged import LABELS, numbers_in, truth, votes
from verdict_ledger import Content, Submit


def papers(numbers):
    return [
        Submit(rubric="screening", item=f"i{n}", content=Content(text=f"Paper {n}."))
        for n in numbers
    ]


def earlier_work(ledger, count=80, raters=("ann", "bob")):
    """Every rater gives the true label. It returns the position just after that."""
    adopt(ledger, SCREENING)
    numbers = range(count)
    ratings = [vote for rater in raters for vote in votes(rater, truth(numbers))]
    return ledger.record([*papers(numbers), *ratings])[-1].position + 1


def opened(ledger, rater="ann", name="again", **options):
    before = earlier_work(ledger, **options) - 1
    # The last rating is the last rater's, and is left out.
    return ledger.open_retest(name, rubric="screening", rater=rater, before=before)


def answer(ledger, retest, numbers=None, *, flipped=False):
    """The rater gives the true label again on these items, or else the opposite."""
    numbers = numbers_in(retest) if numbers is None else numbers
    labels = {n: right != flipped for n, right in truth(numbers).items()}
    ledger.record(votes(retest.rater, labels, trial=retest.retest))
    return ledger.retest(retest.retest)


def says(*, flipped=False, failing=()):
    """A model that gives the true label, or the opposite. It declines the items in `failing`."""

    def reply(request):
        number = int(request["messages"][1]["content"].split("Paper ")[1].split(".")[0])
        label = LABELS[truth([number])[number] != flipped]
        return "no" if number in failing else {"decision": {"reason": "Read it", "score": label}}

    return reply


def parted(ledger):
    """Ann and Bob agree on 220 items. On the next 80, Bob is wrong on every third.

    His slips go both ways, so the alert names nobody. It returns the last position.
    """
    adopt(ledger, SCREENING)
    commands = []
    for n, right in truth(range(300)).items():
        slip = n >= 220 and n % 3 == 0
        commands += [*papers([n]), *votes("ann", {n: right}), *votes("bob", {n: right != slip})]
    return ledger.record(commands)[-1].position
