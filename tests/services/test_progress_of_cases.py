"""The long reads behind a case, a retest or agreement report their progress, from start to end."""

import pytest

from tests.services.test_senate import MEMBERS, TWO_NEEDED, carry, lenient_judge
from verdict_ledger.core import progress


@pytest.fixture
def case(ledger, monkeypatch):
    monkeypatch.setattr("verdict_ledger.core.progress.ITEMS_AT_ONCE", 20)
    monkeypatch.setattr(progress, "PAGE", 20)
    alerts = lenient_judge(ledger)
    ledger.seat(*MEMBERS)
    return ledger.open_case(alerts[0].id).case


def check_progress(method, *arguments, steps=3, **options):
    reports = []
    method(*arguments, **options, progress=lambda *report: reports.append(report))
    shares = [done / total for done, total in reports]
    assert len(set(shares)) >= steps
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_dossier_reports_progress_before_during_and_after_a_motion(ledger, case):
    member = ledger.acting_as("m1")
    check_progress(ledger.dossier, case)
    check_progress(member.propose, case, "reopen")
    check_progress(member.vote, case, True)
    check_progress(ledger.dossier, case)
    ledger.acting_as("m2").vote(case, True)
    check_progress(ledger.dossier, case)


def test_an_amendments_flips_report_progress(ledger, case):
    carry(ledger, case, "amend", rubric=TWO_NEEDED)
    check_progress(ledger.flips, case, steps=1)


@pytest.mark.parametrize("before", [None, "2999-01-01"])
def test_opening_a_retest_reports_progress(ledger, case, before):
    check_progress(ledger.open_retest, "again", rubric="scale", rater="A", before=before)


def test_agreement_on_aspects_reports_progress(ledger, monkeypatch):
    monkeypatch.setattr("verdict_ledger.core.progress.ITEMS_AT_ONCE", 1)
    for item in "abc":
        ledger.submit(item, rubric="coverage", query="Why?", text="So.", plan=["Starch"])
    check_progress(ledger.agreement, "coverage", dimension="aspect_coverage")
