"""How an import matches its records, and its votes, with the papers that are there."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from tests.support.basics import refused
from tests.support.papers import (
    FIRST,
    SWIMMING,
    WALKING,
    decisions,
    flow,
    ris,
    two_stages,
    vote,
)
from verdict_ledger import ImportRefused, InvalidInput
from verdict_ledger.domain.papers import comparing

A, C = "10.5555/a", "10.5555/c"


def test_a_duplicate_is_recorded_with_its_ground_and_fills_the_gaps(ledger, write, cli):
    ledger.import_files(write("one.ris", ris(SWIMMING, WALKING)))
    item = ledger.cards(search="walking")[0].item
    vote(ledger, item, ana="include")
    again = WALKING | {"AU": "Moreno A.", "T2": "J Examples", "DO": A, "AB": "An abstract."}
    ledger.import_files(write("two.ris", ris(again)))
    [group] = cli.json("duplicates", "list")["groups"]
    assert group["item"] == item
    assert group["records"] == [{"file": "one.ris", "record": 2}, {"file": "two.ris", "record": 1}]
    assert (
        "the same title, first author, year, journal, volume and first page"
        in cli.run("why", A).out
    )
    card = ledger.card("https://doi.org/10.5555/A")
    assert (card.item, card.revision, decisions(card)) == (item, 1, {"ana": "include"})
    assert (card.paper.abstract, card.paper.authors) == ("An abstract.", ["Moreno, Ana"])
    assert "abstract was added later" in cli.run("card", item).out
    ledger.withdraw_import("two.ris", reason="Checked")
    assert (ledger.card(item).paper.abstract, flow(ledger)) == (None, (2, 0, 2))


def test_an_id_that_two_papers_had_is_not_guessed(ledger, write):
    header = "id,title,abstract,doi\n"
    ledger.import_files(write("a.csv", header + f"x,Walking,,{A}\ny,Swimming,,{C}\n"))
    ledger.import_files(write("b.csv", header + f"1,Walking,,{A}\n"))
    ledger.import_files(write("c.csv", header + f"1,Swimming,,{C}\n"))
    with refused(InvalidInput, "several papers had the id '1', such as x and y"):
        ledger.card("1")
    with pytest.raises(ImportRefused, match="row 2: Records of several papers"):
        ledger.import_files(write("v.csv", "item,rater,decision\n1,ana,include\n"), rubric=FIRST)


def test_votes_that_came_first_get_their_paper(ledger, write):
    two_stages(ledger)
    ledger.import_files(
        write("v.csv", "item,rater,decision\n10.5555/A,ana,include\n"), rubric=FIRST
    )
    ledger.import_files(write("one.ris", ris(WALKING | {"DO": A})))
    [card] = ledger.cards()
    assert (card.paper.title, decisions(card)) == (WALKING["TI"], {"ana": "include"})


def test_a_further_search_is_compared_only_with_its_likely_papers(ledger, write, monkeypatch):
    chance = Random(1)
    words = [["".join(chance.choices("abcdefgh", k=8)) for _ in range(4)] for _ in range(210)]
    records = [{"TI": " ".join(each), "AU": each[0], "PY": 2020} for each in words]
    ledger.import_files(write("one.ris", ris(*records[:200])))
    compared, compare = [], comparing.compare
    monkeypatch.setattr(comparing, "compare", lambda *pair: compared.append(pair) or compare(*pair))
    ledger.import_files(write("two.ris", ris(*(r | {"VL": 1} for r in records[195:]))))
    assert len(compared) == 5 and flow(ledger) == (215, 5, 210)


def test_searches_that_are_imported_at_once_still_meet(ledger, write):
    two_stages(ledger)
    files = [write(f"{n}.ris", ris(WALKING | {"DB": n, "DO": A if n else None})) for n in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(ledger.import_files, files))
    assert flow(ledger) == (3, 2, 1)


def test_a_record_that_is_mended_counts_once_and_gives_what_it_has_gained(ledger, write):
    first = [WALKING | {"DO": A}, WALKING | {"DO": A}]
    for last in [{}, {"AB": "A small trial."}, {"AB": "A small trial.", "SP": 33}, {}] * 2:
        ledger.import_files(write("s.ris", ris(*first)))
        ledger.import_files(write("s.ris", ris(*first, SWIMMING | {"DO": C} | last)))
        assert flow(ledger) == (3, 1, 2)
    assert (ledger.card(C).paper.abstract, ledger.card(C).paper.pages) == ("A small trial.", "33")
    assert [group.item for group in ledger.duplicates().groups] == [A]
