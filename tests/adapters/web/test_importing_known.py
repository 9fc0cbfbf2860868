"""Public votes with a published kappa, through the Import page."""

import pytest

from tests.adapters.web.importer import send, upload, words
from tests.support.basics import SHARED, needs_shared


@needs_shared
def test_hearing_loss_screening(ledger, user):
    lead, folder = user("lead", "admin"), SHARED / "data" / "hearing-loss-screening"
    send(lead, lead.get("/import/template"), "adopt", {"criteria": "Hearing loss"})
    files = {path.name: path.read_bytes() for path in sorted(folder.glob("*.csv"))}
    meant = {"values.decision:1": "include", "values.decision:2": "exclude"}
    for expected in ("2,996 new ratings and 1,498 new papers", "2,996 duplicate ratings"):
        page = send(lead, upload(lead, files, rubric="screening"), "check")
        assert expected in words(send(lead, send(lead, page, "check", meant), "record"))
    kappa = ledger.agreement("screening").coefficients["cohen"].value
    assert kappa == pytest.approx(0.821504, abs=5e-7)
    disputed = {int(card.item) for card in ledger.cards(status="disputed")}
    assert disputed == {16, 43, 59, 82, 159, 365}
