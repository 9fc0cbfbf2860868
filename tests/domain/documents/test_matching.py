"""Which paper a document is. The papers are invented."""

import pytest

from verdict_ledger.domain.documents.matching import Citation, Citations

WALKING = "A walking programme for older adults in the city"
PAPERS = Citations(
    [
        Citation("walking", WALKING, {"10.5555/a"}),
        Citation("longer", f"{WALKING}: ten years on [Review]", set()),
        Citation("lancet", "Salt and the blood pressure of young children", {"10.5555/s01(20)3"}),
        Citation("short", "Depression", set()),
        *(Citation(name, "Swimming and sleep among shift workers", set()) for name in "xy"),
    ]
)


@pytest.mark.parametrize(
    ("text", "paper", "doubted"),
    [
        ("Another title. doi:10.5555/A.", "walking", []),
        ("This follows an earlier trial (doi:10.5555/A).", None, ["walking"]),
        (f"{WALKING} (doi:10.5555/A)", "walking", []),
        ("https://doi.org/10.5555/\ns01(20)3", "lancet", []),
        ("A WALKING PRO-\nGRAMME for older\nadults in the city", "walking", []),
        (f"{WALKING}: ten years on", "longer", []),
        (f"{WALKING} 10.5555/a\nAs 10.5555/s01(20)3 found", "walking", []),
        ("Depression\nBy someone", "short", []),
        ("Depression is common in this group", None, []),
        ("Nothing known\nReferences\n1. See 10.5555/a", None, []),
        ("See 10.5555/ab", None, []),
        (f"Erratum: {WALKING}\n10.5555/e, which corrects 10.5555/a", None, ["walking"]),
        ("10.5555/a and 10.5555/s01(20)3", None, ["lancet", "walking"]),
        ("Swimming and sleep among shift workers", None, ["x", "y"]),
    ],
)
def test_a_paper_is_found_only_if_it_is_sure(text, paper, doubted):
    assert PAPERS.fit([text]) == (paper, doubted)


def test_only_the_first_two_pages_count():
    assert PAPERS.fit(["A cover sheet", WALKING]).paper == "walking"
    assert PAPERS.fit(["A title", "Its text", WALKING]).paper is None
