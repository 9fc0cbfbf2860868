"""A conversation from rating to erasure, and two releases compared, by the pages alone."""

from tests.adapters.web.browser import is_usable, press, shows
from tests.support.basics import SCREENING, adopt
from tests.support.conversations import TRACE
from tests.support.nights import R, label, night


def test_a_conversation_is_rated_blind_judged_explained_and_erased(ledger, model, open_page):
    admin = open_page()
    adopt(ledger, SCREENING + "[policy]\nmin_human_ratings = 1\n")
    ledger.submit("t1", rubric=R, messages=TRACE, system="night-7", source="sly-9")
    model.will_say({"decision": {"reason": "It found the order", "score": "include"}})
    ledger.judge(R, model="m")
    assert "sly-9" not in str(model.requests)

    page = open_page(ledger.add_user("ann", roles=["rater"]).token, at=f"/rate?rubric={R}")
    assert page.locator(".turns small").all_inner_texts() == [
        "System",
        "User",
        "Assistant calls find_order (call_1)",
        "Result of find_order (call_1)",
        "Assistant",
    ]
    shows(page, '{"order": "<b>A-17</b>"}')
    for secret in ("It found the order", "sly-9", "night-7", "Claim"):
        assert secret not in page.inner_text("body") + page.title()
    is_usable(page)
    page.get_by_role("radio", name="include").check()
    press(page, "Save and go on")
    assert [(r.rater, r.verdict) for r in ledger.card("night-7/t1").ratings] == [
        ("judge", "approved"),
        ("ann", "approved"),
    ]

    admin.goto(f"/why?item=night-7/t1&rubric={R}")
    shows(admin, "It found the order")
    admin.get_by_text("Prompt and raw reply").click()
    shows(admin, '"conversation"')
    is_usable(admin)
    admin.goto(f"/why/erase?item=night-7/t1&rubric={R}")
    shows(admin, "blue kettle")
    admin.get_by_role("radio").first.check()
    admin.get_by_label("I understand").check()
    with admin.expect_navigation():
        admin.get_by_role("button", name="Erase").click()
    admin.goto(f"/why?item=night-7/t1&rubric={R}")
    shows(admin, "[erased]")
    assert "kettle" not in admin.content()
    assert ledger.verify().ok


def test_a_lead_compares_two_releases_and_draws_a_sample_of_both(ledger, open_page):
    page = open_page()
    adopt(ledger, SCREENING)
    night(ledger, "<first>", range(50), model="m0")
    night(ledger, "night 1", range(80))
    night(ledger, "night 2", range(30, 85))

    page.goto("/judges")
    press(page, "Compare releases", "link")
    shows(page, "In the judge's opinion, night 2 is worse than night 1.")
    first = page.locator("section", has=page.get_by_role("heading", name="q0", exact=True))
    assert ["Good" in side for side in first.locator(".answer").all_inner_texts()] == [True, False]
    is_usable(page)
    press(page, "Next →", "link")
    shows(page, "night 2/q10")
    press(page, "Better on 5 inputs, by the judge", "link")
    shows(page, "night 2/q84")

    press(page, "Draw a sample", "link")
    page.get_by_label("to draw at random").fill("120")
    press(page, "Open the round")
    assert ledger.round("audit").frame == 200
    label(ledger, ledger.round("audit").items)
    page.goto(f"/judges/compare?rubric={R}")
    page.get_by_text("Check it against a gate").click()
    page.get_by_label("Points worse").fill("five")
    press(page, "Show")
    shows(page, "Give a number of points")
    page.get_by_label("Points worse").fill("5")
    press(page, "Show")
    shows(page, "By people's labels, night 2 is worse than night 1.")
    shows(page, "The corrected difference fails: its upper bound is below -5 points.")

    page.get_by_label("Old").select_option("<first>")
    page.get_by_label("Go by the judge's opinion").check()
    press(page, "Show")
    shows(page, "<first> by m0; night 2 by m1")
