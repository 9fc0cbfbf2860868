"""Real exports of six databases, against a plain reading of their lines."""

import re

import pytest

from tests.support.basics import SHARED, needs_shared

pytestmark = needs_shared
FILES = ["cochrane", "embase", "eric-ovid", "scopus", "web-of-science"]


@pytest.mark.parametrize("name", [*(f"{name}.ris" for name in FILES), "pubmed.nbib"])
def test_titles_and_abstracts_come_in_once(name, ledger):
    path = SHARED / "data/citations" / name
    unwrapped = re.sub(r"\n +", " ", path.read_text(encoding="utf-8-sig"))
    expected = [
        " ".join(" ".join(re.findall(r"^(?:TI|T1|AB|N2)  - (.*)", record, re.M)).split())
        for record in re.split(r"(?m)^(?:TY  |PMID)- ", unwrapped)[1:]
    ]
    assert ledger.import_files(path).items.recorded == 3
    assert sorted(" ".join(card.text.split()) for card in ledger.cards()) == sorted(expected)
    position = ledger.position()
    assert (ledger.import_files(path).items.duplicates, ledger.position()) == (3, position)
