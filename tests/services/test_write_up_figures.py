import pytest
from sklearn.metrics import cohen_kappa_score

from tests.adapters.web.client import Client
from tests.adapters.web.reading import words
from tests.support.basics import SCREENING, adopt, rate_all
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.adapters.web.server import create_app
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


def test_a_pilot_has_one_figure_which_is_that_of_its_own_raters(ledger, cli):
    adopt(ledger, template_text("screening"))
    rate_all(ledger, "screening", "decision", old=[IN, OUT] * 6, older=[OUT] * 12)
    lead = Client(create_app(ledger), ledger.add_user("lead", roles=["admin"]).token)
    ledger.open_round("pilot", rubric="screening", raters=["Ann", "ben"], ratings=2)
    assert ledger.agreement("screening", round="pilot").items == 0

    ann = [IN] * 4 + ["maybe"] * 2 + [OUT] * 6
    ben = ["maybe"] * 3 + [IN, IN, OUT] + [OUT] * 5 + ["maybe"]
    rate_all(ledger, "screening", "decision", ann=ann, ben=ben)
    kappa = cohen_kappa_score([x != OUT for x in ann], [x != OUT for x in ben])
    found = cli.json("agreement", "--rubric=screening", "--round=pilot")
    assert (found["raters"], found["lead"]) == ({"ann": 12, "ben": 12}, "cohen")
    assert found["coefficients"]["cohen"]["value"] == pytest.approx(kappa)
    told = ledger.methods().markdown.partition("The round “pilot”")[2]
    assert "Only the ratings of Ann and ben count towards it." in told
    assert f"was {kappa:.2f} by Cohen's kappa (" in told
    page = words(lead.get("/stages/round", params={"name": "pilot"}))
    assert f"verdict Cohen's kappa 12 {kappa:.2f}" in page and page.count("Cohen's kappa") == 1

    others = ledger.agreement("screening", round="pilot", raters=["ann", "old"])
    assert others.raters == {"ann": 12, "old": 12}
    rate_all(ledger, "screening", "decision", ["gpt"], gpt=ann)
    groups = ledger.agreement("screening", round="pilot").groups
    assert [group.title for group in groups] == ["people against people", "gpt against people"]
    assert groups[0].value == pytest.approx(kappa)
