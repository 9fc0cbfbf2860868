from tests.support.basics import SCREENING, adopt, rate_all
from verdict_ledger.domain.rubrics.parsing import parse_rubric

IN, OUT = "include", "exclude"


def test_methods_is_json_while_an_earlier_version_still_decides(ledger, cli):
    adopt(ledger, SCREENING)
    rate_all(ledger, "screening", "decision", ann=[IN, OUT])
    reworded = parse_rubric('description = "Is it a trial?"' + SCREENING)
    ledger.adopt(reworded, reason="Clearer", from_now=True)
    found = cli.json("methods")
    assert found["stages"][0]["conduct"]["by_earlier_version"] == {"1": 2}
    assert "Version 1, which asked for decision, applies to 2 records." in found["markdown"]
