"""Rewording a review's criteria in the form that made them. All the data is synthetic."""

import re

import pytest

from tests.adapters.web.client import Client
from tests.adapters.web.importer import FirstForm, send, words
from tests.support.basics import SCREENING, adopt, scale_rubric
from verdict_ledger.adapters.web.server import create_app

PAGE = "/import/criteria?rubric=screening"
INCLUDE, EXCLUDE = {"decision": "include"}, {"decision": "exclude"}


def start(ledger, *roles, reasons=""):
    lead = Client(create_app(ledger), ledger.add_user("lead", roles=["admin", *roles]).token)
    send(lead, lead.get("/import/template"), "adopt", {"criteria": "Adults", "reasons": reasons})
    for item in ("in", "out", "new"):
        ledger.submit(item, rubric="screening", text=item)
    return lead


def rate(ledger, item, scores, raters=("ann", "bob")):
    for rater in raters:
        ledger.acting_as(rater).rate(item, scores, rubric="screening")


def save(lead, page=None, action="", **changes):
    return send(lead, page or lead.get(PAGE), action, {"reason": "After the pilot"} | changes)


def accept(lead, page, **changes):
    [box] = [name for name in FirstForm(page).offered if name and name.startswith("accept.")]
    return save(lead, page, **{box: "on"} | changes)


def standing(ledger):
    return {c.item: (c.status, c.rubric_version) for c in ledger.cards()}


def test_rewording_and_adding_reasons_change_nothing_else(ledger):
    lead = start(ledger, reasons="animals\nchildren")
    rate(ledger, "in", INCLUDE)
    rate(ledger, "out", EXCLUDE | {"reason": "animals"})
    first = ledger.rubric("screening").definition
    assert "nothing changed" in words(save(lead))
    for criteria, reasons in [
        ("Adults\n\nin trials", "reviews\nAnimals\nchildren"),
        ("Over 18", None),
    ]:
        page = save(lead, criteria=criteria, **{"reasons": reasons} if reasons else {})
        assert "are saved" in words(page) and FirstForm(page).values["criteria"] == criteria
    now = ledger.rubric("screening").definition
    assert now.description == first.description.replace("Adults", "Over 18")
    assert now.dimensions["reason"].labels == ["reviews", "animals", "children"]
    assert (now.dimensions["decision"], now.policy) == (first.dimensions["decision"], first.policy)
    assert standing(ledger) == {
        "in": ("approved", 3),
        "out": ("rejected", 3),
        "new": ("pending", 3),
    }


def test_a_change_that_bears_on_ratings_needs_a_tick_for_that_very_change(ledger):
    lead = start(ledger)
    rate(ledger, "in", INCLUDE)
    rate(ledger, "out", EXCLUDE)
    assert "at least two reasons" in words(save(lead, reasons="animals"))
    page = save(lead, reasons="animals\nchildren")
    assert "to be given a reason" in words(page) and "1 would go back and 0 change" in words(page)
    page = accept(lead, page, people="3")
    assert "undecided again" in words(page) and ledger.rubric("screening").version == 1
    accept(lead, save(lead, page, people="2"))
    assert standing(ledger) == {
        "in": ("approved", 2),
        "out": ("rejected", 1),
        "new": ("pending", 2),
    }
    rate(ledger, "out", EXCLUDE | {"reason": "animals"})
    assert "removed or reworded" in words(save(lead, reasons="mice\nchildren"))
    accept(lead, save(lead, reasons="", people="3"))
    assert standing(ledger) == dict.fromkeys(("in", "out", "new"), ("pending", 3))


def test_a_blind_lead_learns_nothing_from_it(new_ledger):
    """Two ledgers differ only in what others said, so every page must be the same."""
    seen = []
    for scores in (INCLUDE, EXCLUDE):
        lead = start(ledger := new_ledger(), "rater")
        rate(ledger, "out", scores)
        pages = [lead.get(PAGE), save(lead, criteria="Over 18"), save(lead, reasons="a\nb")]
        assert "are saved" in words(pages[1]) and "rate those first" in words(pages[2])
        rate(ledger, "out", INCLUDE, ["lead"])
        pages.append(save(lead, reasons="a\nb"))
        pages.append(accept(lead, pages[-1]))
        assert ledger.rubric("screening").version == 3
        seen.append([re.sub(r"[\d-]+ [\d:]+ UTC", "", words(page)) for page in pages])
    assert seen[0] == seen[1]


def test_a_stale_page_shows_what_it_would_replace(ledger):
    lead = start(ledger)
    stale = lead.get(PAGE)
    save(lead, criteria="Theirs")
    page = save(lead, stale, criteria="Mine")
    assert "Theirs" in words(page) and ledger.rubric("screening").version == 2
    save(lead, page)
    assert ledger.rubric("screening").definition.description.endswith("Mine")


@pytest.mark.parametrize(
    ("roles", "member", "then"),
    [
        (["rater"], "lead", "/case"),
        ([], "chair", "/replay"),
        (["rater"], "chair", "/import/criteria"),
    ],
)
def test_under_a_senate_it_changes_only_by_vote(ledger, roles, member, then):
    lead = start(ledger, *roles)
    ledger.seat(member)
    assert "are saved" in words(save(lead, criteria="Before any rating"))
    rate(ledger, "in", INCLUDE)
    assert "Save the criteria" not in words(save(lead, criteria="Unvoted"))
    page = save(lead, action="propose", criteria="Over 18")
    assert page.url.path == then and "Over 18" in words(page)
    assert ledger.rubric("screening").version == 2
    if member == "lead":
        ledger.acting_as("lead").vote("1", True)
        assert ledger.rubric("screening").definition.description.endswith("Over 18")


@pytest.mark.parametrize(
    "text",
    [
        scale_rubric([1, 2, 3], extra="[policy]\nmin_ratings = 3\nmin_human_ratings = 1"),
        SCREENING + '[dimensions.reason]\ntype = "ordinal"\nlabels = [1, 2]',
    ],
)
def test_what_the_form_cannot_express_is_kept(ledger, user, text):
    before = ledger.rubric(adopt(ledger, text).rubric).definition
    lead = user("lead", "admin")
    page = lead.get(f"/import/criteria?rubric={before.name}")
    assert "reasons" not in FirstForm(page).offered
    save(lead, page, criteria="New")
    assert ledger.rubric(before.name).definition == before.model_copy(update={"description": "New"})
