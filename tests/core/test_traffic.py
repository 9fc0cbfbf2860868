"""What the commonest jobs send to PostgreSQL and get back. They are counted, and never timed.

A feature that adds a statement, or a larger row, fails these tests. Before raising a limit, look
for a way to put the work in a following projection, or in a statement that is already sent.
"""

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, adopt
from tests.support.judged import items, truth, votes
from tests.support.traffic import counting_traffic
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.rubrics.parsing import parse_rubric


def review(ledger, size, changes):
    """Ann has rated three items in five, and Bob ten. `changes` amendments have carried."""
    adopt(ledger, SCREENING)
    ledger.seat("lead")
    for number in range(changes):
        ledger.add_user(f"user-{number}")
        changed = parse_rubric(f'description = "Draft {number:02}"\n{SCREENING}')
        ledger.vote(ledger.propose(None, "amend", rubric=changed, reason="Clearer").case, True)
    ahead, behind = truth(range(size * 3 // 5)), truth(range(10))
    ledger.record([*items(range(size)), *votes("ann", ahead), *votes("bob", behind)])
    return ledger


def one_rating(ledger):
    bob, numbers = ledger.acting_as("bob"), iter((11, 12))
    return lambda: bob.rate(f"i{next(numbers)}", {"decision": "exclude"}).recorded


def one_rate_page(ledger):
    """Two requests: one that chooses and holds an item, and one that shows it."""
    bob = Client(create_app(ledger), ledger.add_user("bob", roles=["rater"]).token)
    return lambda: "score.decision" in bob.get("/rate?rubric=screening", follow_redirects=True).text


def traffic_of(job):
    """That of a second call, since the first fills what is kept between transactions."""
    assert job()
    with counting_traffic() as traffic:
        assert job()
    return traffic


@pytest.mark.parametrize(
    ("job", "statements", "sent", "received"),
    [(one_rating, 11, 6_600, 2_700), (one_rate_page, 25, 7_000, 5_050)],
)
def test_the_cost_is_the_same_in_a_larger_ledger(new_ledger, job, statements, sent, received):
    small = traffic_of(job(review(new_ledger(), size=30, changes=1)))
    large = traffic_of(job(review(new_ledger(), size=600, changes=10)))
    assert small.statements == large.statements == statements
    # Positions have more digits in the larger ledger, and its Merkle tree has more peaks.
    assert large.sent <= min(sent, small.sent + 100)
    assert large.received <= min(received, small.received + 300)
