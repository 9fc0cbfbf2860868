"""Two real searches, against the duplicates that the authors of bib-dedupe labelled in them."""

from benchmarks.duplicates import ours, total
from tests.support.basics import SHARED, needs_shared

pytestmark = needs_shared


def test_most_duplicates_are_merged_and_a_few_suspects_find_nearly_all(new_ledger):
    paths = sorted((SHARED / "data/duplicates").glob("*.ris"))
    found = total(ours(new_ledger(), path) for path in paths)
    assert found.duplicates == 571
    assert found.merged >= 525 and found.false_merges <= 1
    assert found.suspects <= 170 and found.in_the_end >= 560
