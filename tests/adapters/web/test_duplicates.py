"""Suspected duplicates of invented papers, settled in a browser and through the API."""

from tests.adapters.web.browser import is_usable, press, shows
from tests.support.papers import FIRST, SWIMMING, WALKING, flow, ris, two_stages, vote

A, B, C, D = (f"10.5555/{letter}" for letter in "abcd")
HOSTILE = {"AB": "<script>alert(1)</script> We followed 120 adults."}


def two_suspects(ledger, write):
    two_stages(ledger)
    records = [WALKING | {"DO": A} | HOSTILE, WALKING | {"DO": B, "SP": "101-119"}]
    records += [SWIMMING | {"DO": C}, SWIMMING | {"DO": D}, SWIMMING | {"DO": D, "AB": "A trial."}]
    ledger.import_files(write("search.ris", ris(*records)))
    return [suspect.items for suspect in ledger.duplicates().suspects]


def test_a_blind_lead_settles_each_pair_with_one_key_and_undoes_it(ledger, write, open_page):
    pairs = two_suspects(ledger, write)
    page = open_page(ledger.add_user("lead", roles=["admin", "rater"]).token, at="/duplicates")
    for pair in pairs:
        shows(page, pair[1])
        if A in pair:
            assert page.locator("mark").all_inner_texts() == ["-109", "-119", "a", "b"]
            shows(page, HOSTILE["AB"])
            is_usable(page)
            page.get_by_label("Why (optional)").fill("The same trial")
            page.keyboard.press("Enter")
            assert len(ledger.duplicates().suspects) == 2 - pairs.index(pair)
            page.get_by_label("Why (optional)").blur()
        with page.expect_navigation():
            page.keyboard.press("m" if A in pair else "t")
    shows(page, "No suspected duplicates are waiting.")
    assert page.get_by_role("link", name="See what waits").get_attribute("href") == "/"
    assert flow(ledger) == (5, 2, 3) and "The same trial" in str(ledger.log(item=A))
    press(page, "Merged (2)", "link")
    is_usable(page)
    press(page, "Undo")
    shows(page, f"{B} is a paper of its own again")
    press(page, "Split off")
    shows(page, "No records have been merged.")
    assert flow(ledger) == (5, 0, 5)
    page.goto("/duplicates")
    page.get_by_text("kept apart by mistake").click()
    for label, text in {
        "paper to keep": C,
        "Its duplicate": "10.5555/x",
        "Why are": "Same",
    }.items():
        page.get_by_label(label).fill(text)
    press(page, "Merge them")
    shows(page, "There is no item '10.5555/x'")
    page.get_by_label("Its duplicate").fill(D)
    press(page, "Merge them")
    shows(page, "Swimming and sleep in shift workers | Roe, Kim | 2019")
    assert flow(ledger) == (5, 1, 4)


def test_a_stale_page_does_not_overturn_what_someone_else_settled(ledger, write, user):
    first, _ = two_suspects(ledger, write)
    admin = user("lead", "admin")
    seen = admin.ask("/api/v1/duplicates").json()["as_of"]
    ledger.merge_duplicates(*first, reason="One paper")
    about = {"item": first[0], "other": first[1], "reason": "Looked", "seen": seen}
    assert admin.call("duplicates/separate", **about).status_code == 409
    assert admin.call("duplicates/merge", **about).json()["recorded"] is False
    assert flow(ledger) == (5, 2, 3)


def test_another_id_of_a_paper_is_as_blind_as_its_own(ledger, write, user):
    two_suspects(ledger, write)
    vote(ledger, B, ben="exclude")
    ledger.merge_duplicates(A, B, reason="One paper")
    ann = user("ann", "rater")
    for name in (A, B, "doi:10.5555/B"):
        assert ann.ask("/api/v1/why", item=name, rubric=FIRST).status_code == 403
    rated = ann.call("rate", item=B, rubric=FIRST, scores={"decision": "include"}).json()
    assert (rated["card"]["item"], rated["card"]["status"]) == (A, "disputed")
    assert "ben gave" in ann.ask("/why", item=A, rubric=FIRST).text
    ledger.separate_duplicates(A, B, reason="Two papers")
    assert "ben gave" not in ann.ask("/why", item=A, rubric=FIRST).text
