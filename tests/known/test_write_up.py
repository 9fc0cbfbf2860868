"""The methods section of a real review, against what its authors published."""

import pytest

from tests.support.basics import SHARED, needs_shared

pytestmark = needs_shared
DATA = SHARED / "data" / "hearing-loss-screening"


def test_hearing_loss_screening(cli):
    cli.run("rubric", "adopt", DATA / "rubric.toml", "--reason", "The protocol")
    columns = ["--column", "item=ID", "--column", "decision=response", "--column", "note=comments"]
    for rater in ("R1", "R2"):
        path = DATA / f"{rater}_response_complete.csv"
        cli.run("import", path, "--rubric", "screening", "--rater", rater, *columns)
    found = cli.json("methods")
    [stage] = found["stages"]
    assert [stage[key] for key in ("items", "approved", "rejected", "open")] == [1498, 14, 1478, 6]
    assert stage["agreement"][0]["figure"]["value"] == pytest.approx(0.821504, abs=1e-6)
    for words in ("1,498 records", "6 conflicts", "0.82 by Cohen's kappa", "entered by import"):
        assert words in found["markdown"]
