"""From an alert, through a retest and a redo, to the outcome, in a browser."""

from tests.adapters.web.browser import is_usable, press, shows
from tests.support.basics import adopt
from tests.support.careless import TWO_NEEDED
from tests.support.judged import LABELS, truth, votes
from tests.support.retested import papers

# Bob is wrong on every second one of these, both ways, so the labels do not show who changed.
CARELESS = range(220, 260)


def shown_number(page):
    return int(page.locator("h1").inner_text().removeprefix("Rate i"))


def rate(page, *, rightly):
    [right] = truth([number := shown_number(page)]).values()
    page.get_by_label(LABELS[right == rightly]).check()
    press(page, "Save and go on")
    return number


def test_a_senate_goes_from_an_alert_through_a_retest_and_a_redo_to_the_outcome(ledger, open_page):
    adopt(ledger, TWO_NEEDED)
    commands = []
    for n, right in truth(range(CARELESS.stop)).items():
        slip = n in CARELESS and n % 2 == 0
        commands += [*papers([n]), *votes("ann", {n: right}), *votes("bob", {n: right != slip})]
    ledger.record(commands)
    ledger.seat("chair", "second")
    chair = open_page(ledger.add_user("chair", roles=[]).token, at="/senate")

    press(chair, "Open the case")
    chair.get_by_label("Redo").first.check()
    press(chair, "Propose")
    shows(chair, "Choose whose work to redo")
    chair.goto("/case?case=case-1")
    chair.get_by_label("Whom to retest").select_option("bob")
    press(chair, "Open a retest")

    bob = open_page(ledger.add_user("bob").token, at="/work")
    press(bob, "Go to the retest", "link")
    while "part of a retest" in bob.locator("main").inner_text():
        rate(bob, rightly=False)

    chair.reload()
    shows(chair, "A retest shows that bob has changed")
    chair.get_by_label("Redo").first.check()
    shows(chair, "bob, whom the case names")
    is_usable(chair)
    press(chair, "Propose")
    shows(chair, f"retracts {len(CARELESS)} ratings by bob")
    second = open_page(ledger.add_user("second", roles=[]).token, at="/case?case=case-1")
    for member in (chair, second):
        member.get_by_label("Yes").check()
        press(member, "Cast the vote")
    shows(second, "40 decisions were taken back, and 40 still wait for a rating")

    cy = open_page(ledger.add_user("cy").token, at="/work")
    bob.goto("/work")
    shows(bob, "Nothing is needed from you now")
    shows(cy, "You are needed on 40 papers")
    press(cy, "Start rating", "link")
    rated = {rate(cy, rightly=True) for _ in range(2)}
    assert rated < {*CARELESS}
    # Clicking through the rest would only make the test slow.
    ledger.record(votes("cy", truth(n for n in CARELESS if n not in rated)))

    chair.reload()
    shows(chair, "40 decisions were made again, and 20 changed")
    chair.get_by_text("from disputed to included (8)").click()
    is_usable(chair)
    press(chair, "40 decisions", "link")
    shows(chair, "Only the items of case-1")
    is_usable(chair)
    press(chair, "i220", "link")
    shows(chair, "It was disputed, and is now approved")
