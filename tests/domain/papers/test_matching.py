"""Which pairs of invented records are one paper, which are doubtful, and which are two."""

from dataclasses import replace
from random import Random

import pytest

from verdict_ledger.domain.items.papers import Paper, filled, paper_of
from verdict_ledger.domain.papers import comparing, index
from verdict_ledger.domain.papers.comparing import compare
from verdict_ledger.domain.papers.ids import id_key
from verdict_ledger.domain.papers.traits import traits_of

TITLE = "Tumour markers after a walking programme in men with hypertension"
PAPER = Paper(
    TITLE, None, ["Müller, Ana"], "2020", "Journal of Examples", None, "12", "3", "101-109"
)
ABSTRACT = replace(PAPER, pages="S45", doi="10.5555/supplement")
PREFACE = Paper("Preface", None, ["Wang, Li"], "2020", "Handbook of Sleep", pages="5")
BARE = {"volume": None, "pages": None}
CASES = {
    "one": [
        (PAPER, {"title": TITLE.upper() + ".", "authors": ["Muller A."], "pages": "101-9"}),
        (PAPER, {"title": TITLE.replace("Tumour", "Tumor").replace("mme", "m"), **BARE}),
        (PAPER, {"title": f"[{TITLE}]. [Spanish]", "journal": "J Examples", "volume": "12 Suppl"}),
        (PAPER, {"title": f"<i>{TITLE}</i> [Review] [45 refs]", "authors": ["Ana Mueller"]}),
        (PAPER, {"title": TITLE + ": a randomised trial"}),
        (PAPER, {"year": "2019"}),
        (PAPER, {"journal": "Revista de Ejemplos"}),
        (replace(PAPER, doi="10.5555/a"), {"year": "2019", "pages": "1-9", "volume": None}),
        (replace(PAPER, pmid="7"), {"title": "Marcadores tumorales"}),
        (replace(PAPER, doi="10.5555/a"), {"title": "", **BARE}),
    ],
    "doubtful": [
        (PAPER, {"pages": "201-209"}),
        (PAPER, {"title": TITLE.replace("men", "women"), "pages": "S101-S109"}),
        (PAPER, {"issue": "Suppl 1", "pages": None}),
        (PAPER, {"authors": ["Müller, Ben"], **BARE}),
        (replace(PAPER, abstract="We followed 200 children."), {"abstract": "Of 40 men", **BARE}),
        (PAPER, {"journal": "Heart Meeting Supplements", **BARE}),
        (PAPER, {"title": "Marcadores tumorales tras un programa de caminatas"}),
        (replace(PAPER, doi="10.5555/a"), {"doi": "10.5555/b"}),
        (ABSTRACT, {"title": TITLE.replace("men", "women")}),
        (ABSTRACT, {"title": TITLE.replace("hyper", "hypo")}),
        (replace(ABSTRACT, title=TITLE + ", part 1"), {"title": TITLE + ", part 2"}),
        (replace(ABSTRACT, title=TITLE + " A"), {"title": TITLE}),
        (PAPER, {"title": TITLE + " - Reply"}),
        (replace(ABSTRACT, title="कल"), {"title": "काल"}),
        (PREFACE, {"journal": None, "pages": None}),
    ],
    "two": [
        (PAPER, {"journal": "Heart Meeting Supplements", "volume": "32", "pages": "597"}),
        (PAPER, {"title": f"Erratum: {TITLE}", "pages": "911"}),
        (PAPER, {"title": f"{TITLE} (vol 12, pg 101, 2020)", **BARE}),
        (PAPER, {"title": f"Correction to: {TITLE}", **BARE}),
        (ABSTRACT, {"title": "Sleep in shift workers", "authors": ["Roe, K"], "pages": "S46"}),
        (ABSTRACT, {"title": "Sleep in shift workers", "doi": "10.5555/other"}),
        (PREFACE, {"authors": ["Wang, Min"], "journal": "Advances in Cycling", "pages": "11"}),
    ],
}


def verdict(one, other):
    match = compare(traits_of(one), traits_of(other))
    return "two" if match is None else "one" if match.sure else "doubtful"


@pytest.mark.parametrize(
    ("expected", "paper", "changes"), [(kind, *case) for kind in CASES for case in CASES[kind]]
)
def test_a_pair_gets_the_same_answer_either_way_round(expected, paper, changes):
    other = replace(paper, **changes)
    assert (verdict(paper, other), verdict(other, paper)) == (expected, expected)


def test_a_ground_names_fields_and_quotes_none():
    match = compare(traits_of(PAPER), traits_of(replace(PAPER, pages="7")))
    assert (
        match.ground == "the same title, first author, year, journal and volume; another first page"
    )


def test_records_of_one_title_are_each_compared_with_a_few_and_still_find_their_own(monkeypatch):
    chance, compared = Random(1), []
    monkeypatch.setattr(comparing, "compare", lambda *pair: compared.append(pair) or compare(*pair))
    papers = index.Index()
    every = [
        traits_of(replace(PAPER, title="Editorial", volume=str(n // 40 + 1), pages=str(n % 40 + 1)))
        for n in range(2_000)
    ]
    for number, traits in enumerate(every):
        assert not any(match.sure for _, match in papers.matches(traits))
        papers.add(str(number), traits)
    assert 0 < len(compared) < 30 * len(every)
    for number in chance.sample(range(2_000), 20):
        paper, match = papers.matches(every[number])[0]
        assert (paper, match.sure) == (str(number), True)


def test_a_paper_takes_only_what_it_lacks_and_nothing_that_was_erased():
    fuller = replace(
        PAPER, title="Another wording", abstract="Words.", doi="10.5555/a", year="1999"
    )
    own, other = PAPER.as_content(), fuller.as_content()
    assert paper_of(filled(own, other)) == replace(PAPER, abstract="Words.", doi="10.5555/a")
    assert filled(own.model_copy(update={"text": "[erased]"}), other).text == "[erased]"
    assert filled(own, other.model_copy(update={"text": "[erased]"})).text == TITLE


def test_every_spelling_of_an_id_has_one_key():
    dois = [
        "10.5555/Ab.C",
        "doi: 10.5555/ab.c",
        "https://dx.doi.org/10.5555%2FAB.C",
        " DOI 10.5555/ab.c",
    ]
    pmids = ["pmid-77", "PMID: 77", "https://pubmed.ncbi.nlm.nih.gov/77/"]
    assert {*map(id_key, dois)} == {"10.5555/ab.c"} and {*map(id_key, pmids)} == {"pmid-77"}
