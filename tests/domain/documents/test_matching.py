"""Which paper a document is. The papers are invented."""

import pytest

from verdict_ledger.domain.documents.matching import PaperMatcher, TitleAndDois

WALKING = "A walking programme for older adults in the city"
PAPERS = PaperMatcher(
    [
        TitleAndDois("walking", WALKING, {"10.5555/a"}),
        TitleAndDois("longer", f"{WALKING}: ten years on [Review]", set()),
        TitleAndDois(
            "lancet", "Salt and the blood pressure of young children", {"10.5555/s01(20)3"}
        ),
        TitleAndDois("short", "Depression", set()),
        *(TitleAndDois(name, "Swimming and sleep among shift workers", set()) for name in "xy"),
    ]
)


@pytest.mark.parametrize(
    ("text", "paper", "candidates"),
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
def test_a_paper_is_found_only_if_it_is_sure(text, paper, candidates):
    assert PAPERS.match([text]) == (paper, candidates)


def test_only_the_first_two_pages_count():
    assert PAPERS.match(["A cover sheet", WALKING]).paper == "walking"
    assert PAPERS.match(["A title", "Its text", WALKING]).paper is None
