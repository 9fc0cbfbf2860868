"""Against a real model, if VLEDGER_TEST_BASE_URL and VLEDGER_TEST_MODEL name one.

It needs the reference data, and takes any key from VLEDGER_TEST_KEY. Run it with `pytest -s`.
"""

import os

import pytest

from tests.support.basics import SHARED, needs_shared

URL = os.environ.get("VLEDGER_TEST_BASE_URL")


@needs_shared
@pytest.mark.skipif(not URL, reason="VLEDGER_TEST_BASE_URL names no live endpoint")
@pytest.mark.parametrize(
    ("rubric", "folder", "wanted"),
    [("evidence", "literature-review", 10), ("coverage", "scholarqa", 2)],
)
def test_a_live_model_is_judged_with_provenance(rubric, folder, wanted, ledger, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", os.environ.get("VLEDGER_TEST_KEY", ""))
    ledger.import_files(*sorted((SHARED / "data" / folder).glob("*.json")))
    model, judged, failures = os.environ["VLEDGER_TEST_MODEL"], 0, []
    # The shortest first, and a penalty on loops, so that a small model on a CPU gets through.
    patient = {"max_tokens": 1500, "timeout": 900, "settings": {"frequency_penalty": 0.3}}
    for card in sorted(ledger.cards(), key=lambda card: len(f"{card.plan}{card.text}")):
        if judged == wanted:
            break
        report = ledger.judge(rubric, items=[card.item], model=model, base_url=URL, **patient)
        judged, failures = judged + report.judged, failures + report.failures
    print(f"{rubric}: {judged} valid, {len(failures)} failed", *failures, sep="\n")
    rated = [card for card in ledger.cards() if card.ratings]
    assert len(rated) == wanted
    for card in rated:
        call, shown = card.ratings[0].call, cli.run("why", card.item).out
        assert call.prompt_id in shown and f"{call.prompt_tokens} tokens in" in shown
        if card.plan:
            aspects = ledger.coverage(card.item).aspects
            assert [a.aspect for a in aspects] == [step["aspect"] for step in card.plan]
            assert all(a.coverage_status for a in aspects)
