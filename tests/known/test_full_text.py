"""A real paper, and claims whose right result and page are known."""

import pytest

from tests.support.basics import SHARED

DATA = SHARED / "data" / "full-text"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="The reference data is absent")


@pytest.mark.parametrize("paper_first", [True, False])
def test_every_claim_gets_its_result_and_page(ledger, paper_first):
    steps = [
        lambda: ledger.attach(DATA / "lu-2025.pdf"),
        lambda: ledger.import_files(DATA / "claims.csv", rubric="evidence"),
    ]
    for step in steps if paper_first else reversed(steps):
        step()
    cards = ledger.cards()
    assert len(cards) == 30
    assert [(c.quotation.result, str(c.quotation.page or "")) for c in cards] == [
        (c.tags["expected"], c.tags.get("page", "")) for c in cards
    ]
