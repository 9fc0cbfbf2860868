"""Flags, earlier answers, `why`, erasing and the overview, as an auditor meets them."""

import random
import re
from base64 import b64decode
from datetime import UTC, datetime, timedelta
from html import unescape

import pytest

from tests.adapters.web.browser import is_usable, press, shows
from tests.support.basics import SCREENING, STRONG, WEAK, adopt, rate_all, refused, scale_rubric
from verdict_ledger import Content, InvalidInput, Ledger, NotFound, Rate, Refused, Submit
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.domain.research.catalogue import (
    CATALOGUE_STREAM,
    CatalogueRecorded,
    SubRequirement,
)

WHY, ERASE = "/why?item=c1&rubric=evidence", "/why/erase?item=c1&rubric=evidence"
PILLAR = "Pillar 1: Biological foundations of stimulus and response"


def words(reply):
    return " ".join(unescape(re.sub("<.*?>", " ", reply.text, flags=re.S)).split())


def link_to(reply, name):
    return unescape(re.search(rf'<a [^>]*href="([^"]*)">{name}</a>', reply.text)[1])


def listed(reply):
    return re.findall(r'href="/why\?item=(\w+)', reply.text)


def seen_on(reply):
    return re.search(r'name="seen" value="(\d+)"', reply.text)[1]


@pytest.fixture
def claim(ledger):
    entry = SubRequirement(id="Sub-1", text="Walking aids sleep", requirement="R", pillar=PILLAR)
    with ledger._session.writing() as work:
        work.append(CATALOGUE_STREAM, CatalogueRecorded(entries=[entry], document={}))
    ledger.submit("c1", rubric="evidence", text="A claim", evidence="Ménière", requirement="Sub-1")


def test_a_second_doubt_is_a_remark_that_can_be_erased(claim, ledger, user, cli):
    ann, bob = user("ann", "auditor"), user("bob", "auditor")
    assert "Say what your doubt is" in ann.fill_in(WHY, "/flag", reason=" ").text
    assert "Your flag is raised" in ann.fill_in(WHY, "/flag", reason="Retracted?").text
    shown = words(bob.fill_in(WHY, "/flag", reason="<b>Duplicate</b>"))
    assert "kept as a remark" in shown and "raised by ann on 20" in shown
    assert re.search(r"bob added, on [-\d: ]+ UTC: <b>Duplicate</b>", shown)
    assert "already" in ann.fill_in(WHY, "/flag", reason="Retracted?").text
    assert bob.call("flag", item="c1", rubric="evidence", reason="Retracted?").json()["recorded"]
    assert "lead added" in cli.run("flag", "c1", "--reason=Third").out
    assert not cli.json("flag", "c1", "--reason=Third")["recorded"]
    ledger.erase(matching="duplicate", reason="A name")
    [flag] = ledger.card("c1").flags
    remarks = [(remark.by, remark.note) for remark in flag.remarks]
    assert remarks == [("bob", "[erased]"), ("bob", "Retracted?"), ("lead", "Third")]
    ledger.reconcile("c1", verdict="approved", reason="Checked")
    for name in ("ann", "lead"):
        assert ledger.acting_as(name).flag("c1", reason="Third").recorded
    assert [(f.open, len(f.remarks)) for f in ledger.card("c1").flags] == [(False, 3), (True, 1)]
    assert ledger.verify().ok


def test_a_flag_on_text_that_was_never_seen_is_refused(claim, ledger, user):
    ann = user("ann", "auditor")
    seen = seen_on(ann.get(WHY))
    ledger.submit("c1", rubric="evidence", text="Other words")
    shown = words(ann.fill_in(WHY, "/flag", reason="My doubt", seen=seen))
    assert all(part in shown for part in ("item changed", "Other words", "My doubt"))
    assert ledger.card("c1").flags == []


def test_a_time_or_position_can_be_copied_from_the_page(ledger, user, cli):
    start = datetime(2126, 3, 5, 14, 30, 7, 500_000, tzinfo=UTC)
    me = user("me", "auditor")

    def after(seconds):
        when = start + timedelta(seconds=seconds)
        return Ledger(cli.env["VLEDGER_DB"], ledger.name, by="lead", clock=lambda: when)

    with after(0) as then:
        first = then.submit("c1", rubric="evidence", text="A claim").position
    with after(20) as then:
        then.rate("c1", STRONG)
    for as_of, status in [
        ("2126-03-05 14:30:07 UTC,", "pending"),
        ("2126-03-05 14:30:27", "approved"),
        ("2126-03-05T14:30:27Z", "pending"),
        ("2126-03-05 14:30 UTC", "approved"),
        (f"Position {first}", "pending"),
    ]:
        assert ledger.card("c1", as_of=as_of).status == status, as_of
    shown = words(me.get(f"{WHY}&as_of=2126-03-05 14:30:10"))
    assert "stood on 2126-03-05 14:30 UTC" in shown
    with refused(InvalidInput, "1298 is not a position"):
        ledger.card("c1", as_of="1,298")
    with refused(NotFound, f"first recorded at position {first}, on 2126-03-05 14:30:07"):
        ledger.why("c1", rubric="evidence", as_of=0)
    for as_of, error in [
        ("1", "first recorded on 2126-03-05 14:30:07"),
        ("1,29", "Write a date"),
        ("2126-13-05 14:30", "Write a date"),
    ]:
        shown = words(me.get(f"{WHY}&as_of={as_of}"))
        assert error in shown and "approved" not in shown and "A claim" not in shown
    assert me.get("/why?item=none&as_of=1").status_code == 404


def test_why_gives_whole_reasons_and_the_requirement(claim, ledger, user, cli):
    reason = "Long. " * 100 + "The end"
    ledger.rate("c1", STRONG)
    ledger.retract("c1", rater="lead", reason=reason)
    for n in range(12):
        ledger.acting_as(f"r{n}").rate("c1", STRONG | {"rigor_score": 5 - n % 2})
    page = user("me", "auditor").get(WHY)
    for shown in (words(page), " ".join(cli.run("why", "c1").out.split())):
        assert reason in shown and "Sub-1: Walking aids sleep" in shown
    assert re.findall(r'scope="col"><b>(\w+)', page.text) == [f"r{n}" for n in range(12)]
    rows = re.findall(r'class="differs">\s*<th scope="row">([\w ]+)(.*?)</tr>', page.text, re.S)
    assert [(name, re.findall("<b>(.)</b>", cells)) for name, cells in rows] == [
        ("Rigor score", ["5", "4", "5", "4"])
    ] * 3


def test_a_reconciler_is_not_blamed_for_a_later_rubric(claim, ledger, user):
    ledger.reconcile("c1", scores=STRONG, reason="Discussed")
    rubric = ledger.rubric("evidence").definition
    adopt(ledger, rubric.model_copy(update={"approve": {"composite": 4}}))
    shown = words(user("me", "auditor").get(WHY))
    assert "It is rejected because version 2 of the rubric decides" in shown
    assert "under version 1, they had it approved" in shown


def test_why_offers_only_what_would_be_accepted(ledger, user):
    adopt(ledger, SCREENING + "[policy]\nindependent_reconciler = true\n")
    rate_all(
        ledger, "screening", "decision", ["bot"], ann=["exclude"], bot=["exclude"], cy=["exclude"]
    )
    ledger.seat("chair")
    chair = ledger.acting_as("chair")
    case = chair.open_case(reason="Conduct").case
    chair.propose(case, "suspend", rater="cy", reason="Conduct")
    if chair.dossier(case).open:
        chair.vote(case, True)
    for name, offers, cause in [
        ("dee", ["reconcile", "rate"], "ann, bot and cy chose exclude"),
        ("ann", ["rate"], "needs someone else to reconcile it"),
        ("bot", [], "as a judge"),
        ("cy", [], "suspended by the Senate"),
    ]:
        page = user(name, "admin").get("/why?item=i0")
        assert re.findall(r'href="/(rate|reconcile)\?item', page.text) == offers
        assert cause in words(page)
        acting, accepted = ledger.acting_as(name), []
        for job, expected in [
            ("reconcile", {"verdict": "rejected", "reason": "So"}),
            ("rate", {"scores": {"decision": "exclude"}}),
        ]:
            try:
                accepted += [job] * getattr(acting, job)("i0", **expected).recorded
            except Refused:
                continue
        assert accepted == offers


def test_coverage_says_what_is_missing_and_lists_every_query(ledger, user, cli):
    plan = Content(query="Why?", plan=[{"aspect": "Starch"}])
    ledger.record(Submit(rubric="coverage", item=f"q{n:02}", content=plan) for n in range(60))
    expected = {
        "plan_coverage": {"missing_salient_points": ["Reheating"]},
        "improvement_suggestions": [{"level": "plan", "priority": "high", "suggestion": "Split"}],
    }
    scores = {"plan_quality_score": 0.5, "plan_completeness": 0.5}
    ledger.record([Rate(rubric="coverage", item="q00", rater="j", scores=scores, details=expected)])
    me = user("me", "auditor")
    for shown in (words(me.get("/why?item=q00")), " ".join(cli.run("why", "q00").out.split())):
        assert "Next action decompose the query anew" in shown
        assert re.search("Add to the plan (- )?Reheating Suggestions (- )?high, plan: Split", shown)
    first = me.get(link_to(me.get("/overview"), "All 60 queries"))
    assert "decompose the query anew Plan lacks: Reheating" in words(first)
    rest = me.get(link_to(first, "Next →"))
    assert listed(first) + listed(rest) == [f"q{n:02}" for n in range(60)]


def test_each_count_leads_to_its_items(claim, ledger, user):
    for item, requirement in (("c2", "Sub-10"), ("c3", "Sub-1")):
        ledger.submit(item, rubric="evidence", text="A claim", requirement=requirement)
    for item, scores in (("c1", STRONG), ("c2", STRONG), ("c3", WEAK)):
        ledger.rate(item, scores)
    ledger.flag("c2", reason="A doubt")
    me = user("me", "auditor")
    overview = me.get("/overview")
    leads = {n: listed(me.get(link_to(overview, n))) for n in ("items", "flagged", "approved", "1")}
    assert leads == {
        "items": ["c1", "c2", "c3"],
        "flagged": ["c2"],
        "approved": ["c1", "c2"],
        "1": ["c1"],
    }
    assert listed(overview) == ["c2"] and "status=disputed" not in overview.text
    assert listed(me.get("/cards?search=meniere,claim")) == ["c1"]
    charts = "".join(b64decode(d).decode() for d in re.findall('base64,(.*?)"', overview.text))
    assert PILLAR in " ".join(re.findall(">([^<]*)</text>", charts))


def test_the_overview_explains_an_alert_as_the_terminal_does(ledger, user, cli):
    auditor = user("me", "auditor")
    assert "An admin can import" in auditor.get("/overview").text
    assert link_to(user("lead", "admin").get("/overview"), "Invite the people") == "/people"
    adopt(ledger, scale_rubric([1, 2, 3]))
    chance = random.Random(2)
    a = [chance.randint(1, 3) for _ in range(500)]
    rate_all(ledger, "scale", "label", a=a, b=a[:300] + [2] * 200)
    terminal = " ".join(cli.run("drift").out.split())
    facts = re.search(r"Figures .* Cause .* Onset", terminal)[0]
    page = auditor.get("/overview")
    assert facts in words(page) and "See them on the Senate page" in page.text
    assert "Senate" not in user("r", "reconciler").get("/overview").text


def test_the_overview_s_answer_does_not_hide_a_judge_behind_the_people(ledger, user):
    adopt(ledger, SCREENING)
    me, agreed = user("me", "auditor"), ["include", "exclude"] * 10
    rate_all(ledger, "screening", "decision", prefix="few", ann=agreed[:4], bob=agreed[:4])
    assert "too early to say" in me.get("/overview").text
    judges = {f"j{n}": agreed for n in range(5)} | {"odd": agreed[::-1]}
    rate_all(ledger, "screening", "decision", [*judges], ann=agreed, bob=agreed, **judges)
    expected = "reaches the floor of 0.6 on decision, except for odd against people"
    assert expected in words(me.get("/overview"))


def test_an_admin_erases_only_what_they_were_shown(claim, ledger, user):
    ledger.rate("c1", STRONG, note="Patient 4471")
    admin = user("lead", "admin")
    assert "/why/erase" not in user("me", "auditor").get(WHY).text
    preview = admin.get(link_to(admin.get(WHY), "Erase text…"))
    assert "Would erase 3 texts from 2 events" in preview.text and "Patient 4471" in preview.text
    assert "Tick the box" in admin.fill_in(ERASE, "/why/erase", reason="Asked").text
    ledger.flag("c1", reason="A later doubt")
    sure = {"reason": "Asked", "sure": "on"}
    stale = admin.fill_in(ERASE, "/why/erase", **sure, seen=seen_on(preview))
    assert "since you looked" in stale.text and "A later doubt" in stale.text
    assert ledger.card("c1").ratings[0].note == "Patient 4471"

    one = link_to(preview, "Choose only this note")
    shown = words(admin.fill_in(one, "/why/erase", **sure))
    assert "Erased 1 text from 1 event" in shown and "4471" not in shown and "A claim" in shown
    assert "A claim" not in words(admin.fill_in(ERASE, "/why/erase", **sure))
    assert "There is no text" in admin.get(ERASE).text
    assert ledger.card("c1").status == "approved" and ledger.verify().ok


def test_an_audit_in_a_browser(claim, ledger, open_page):
    for name, scores in (("ann", STRONG), ("bob", WEAK)):
        ledger.acting_as(name).rate("c1", scores, note=f"As {name} read the trial's methods")
    ledger.reconcile("c1", scores=STRONG, reason="It was randomised")
    ledger.acting_as("cy").flag("c1", reason="Was it retracted?")
    page = open_page(at="/overview")
    is_usable(page)
    press(page, "flagged", "link")
    is_usable(page)
    press(page, "c1", "link")
    page.get_by_label("Have a doubt").fill("It may be a duplicate")
    press(page, "Add to the open flag")
    page.set_viewport_size({"width": 360, "height": 800})
    last = page.get_by_role("columnheader", name="bob").bounding_box()
    assert last["x"] + last["width"] <= 360
    # Each rater's clauses have the whole width, so that no word in them breaks.
    assert min(cell.bounding_box()["width"] for cell in page.locator(".rule td").all()) > 280
    is_usable(page)
    press(page, "Erase text…", "link")
    is_usable(page)
    page.get_by_label("Personal data").check()
    page.get_by_label("I understand").check()
    press(page, "Erase 7 texts")
    shows(page, "Erased 7 texts")
    page.get_by_label("As of").fill("1")
    press(page, "Show")
    shows(page, "It was first recorded on")
    is_usable(page)
    ledger.submit("q", rubric="coverage", query="Why does bread go stale?", plan=["Starch"])
    page.goto("/overview/queries")
    is_usable(page)


def test_a_lost_approval_does_not_hide_a_paper_that_waits_to_be_advanced(ledger, user):
    for stage in ("screening", "full-text"):
        adopt(ledger, template_text(stage))

    def decide(item, stage, decision):
        for rater in "ab":
            ledger.acting_as(rater).rate(item, {"decision": decision}, rubric=stage)

    for item in ("kept", "lost", "late"):
        ledger.submit(item, rubric="screening", text=item)
    decide("kept", "screening", "include")
    decide("lost", "screening", "include")
    ledger.advance("full-text")
    decide("kept", "full-text", "include")
    ledger.reconcile("lost", rubric="screening", verdict="rejected", reason="Looked again")
    decide("late", "screening", "include")
    page = user("auditor", "auditor").get("/cards?rubric=full-text&status=approved")
    assert "2 more have yet to be decided" in words(page)
