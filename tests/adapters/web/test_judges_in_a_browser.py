"""From an audit sample to a checked receipt, by the Work, Judges and Publish pages alone."""

from tests.adapters.web.browser import is_usable, press, shows
from tests.support.basics import SCREENING, adopt
from tests.support.judged import items, judged, numbers_in, truth, votes


def test_a_lead_audits_certifies_and_publishes(ledger, open_page):
    page, every = open_page(), range(150)
    adopt(ledger, SCREENING)
    adopt(ledger, SCREENING.replace('"screening"', '"full-text"\nfollows = "screening"'))
    ledger.record(items(every) + votes("judge", judged(every)))
    ledger.add_user("ann")

    page.goto("/stages")
    press(page, "Audit sample", "link")
    page.get_by_label("to draw at random").fill("100")
    page.get_by_label("ann", exact=True).check()
    is_usable(page)
    press(page, "Open the round")
    ledger.record(votes("ann", truth(numbers_in(ledger.round("audit")))))
    page.reload()
    is_usable(page)
    press(page, "How often judge is wrong on this sample", "link")
    page.get_by_label("Minimum sensitivity").fill("60")
    press(page, "Show")
    is_usable(page)
    page.get_by_label("Why is this good enough?").fill("It meets our protocol")
    press(page, "Certify")
    shows(page, "judge (m1) is certified")
    is_usable(page)
    press(page, "Corrected rate", "link")
    page.get_by_label("Split by a tag").select_option("arm")
    press(page, "Show")
    is_usable(page)

    page.goto("/stages")
    press(page, "Advance to full-text")
    is_usable(page)
    page.goto("/publish")
    is_usable(page)
    press(page, "Sign a checkpoint")
    is_usable(page)
    page.goto("/why?item=i1&rubric=screening")
    with page.expect_download() as receipt:
        page.get_by_role("link", name="Download the receipt").click()
    page.goto("/publish/receipt")
    page.get_by_label("Receipt").set_input_files(receipt.value.path())
    press(page, "Check it")
    shows(page, "The receipt holds")
    is_usable(page)


def test_certify_without_show_keeps_to_the_minimums_that_were_typed(ledger, open_page):
    page, every = open_page(), range(100)
    adopt(ledger, SCREENING)
    # It finds 8 of the 40 that people approve.
    strict = {n: approved and n < 20 for n, approved in truth(every).items()}
    ledger.record(items(every) + votes("judge", strict) + votes("ann", truth(every)))

    page.goto("/judges/validation?rubric=screening")
    for measure in ("sensitivity", "specificity"):
        page.get_by_label(f"Minimum {measure}").fill("90")
    page.get_by_label("Why is this good enough?").fill("It meets our protocol")
    press(page, "Certify")
    shows(page, "Sensitivity fails: its upper bound is below 90%")
    assert page.get_by_label("Minimum sensitivity").input_value() == "90"

    # Enter in a field shows the figures, though the reason is filled in and the gates would pass.
    page.get_by_label("Minimum sensitivity").fill("5")
    with page.expect_navigation():
        page.get_by_label("Minimum sensitivity").press("Enter")
    shows(page, "Sensitivity passes")
    assert ledger.judges().judges[0].certificates == []


def test_a_lead_revokes_a_certificate(ledger, open_page):
    page, every = open_page(), range(60)
    adopt(ledger, SCREENING)
    ledger.record(items(every) + votes("judge", judged(every)) + votes("ann", truth(every)))
    ledger.certify("screening", reason="It meets our protocol")
    ledger.record(items([60]) + votes("judge", judged([60])))
    page.goto("/judges/mistakes?rubric=screening&kind=missed")
    shows(page, "Missed")
    is_usable(page)
    page.goto("/judges")
    page.get_by_text("Revoke its certificates").click()
    press(page, "Revoke")
    shows(page, "Say why")
    is_usable(page)
    page.get_by_label("Why", exact=True).fill("The <answer key> was wrong")
    press(page, "Revoke")
    shows(page, "The <answer key> was wrong")
    shows(page, "1 decision at risk")
    is_usable(page)
    assert page.get_by_text("Revoke its certificates").count() == 0
