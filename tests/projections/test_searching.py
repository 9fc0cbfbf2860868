import random
import sys
import unicodedata

import pytest

from verdict_ledger.projections.cards.searching import searchable, terms_of

TEXT = (
    "Ménière\u2019s disease: “vertigo, tinnitus” in 1,298 adults "
    "(Sørensen), aged 18\u201365; C++ かき"
)
SPACES = [letter for letter in map(chr, range(sys.maxunicode + 1)) if letter.isspace()]


def finds(search, *texts):
    return all(term in searchable(*texts) for term in terms_of(search))


@pytest.mark.parametrize(
    "search",
    [
        "Meniere",
        "MENIERE'S",
        "Ménière\u00b4s",
        unicodedata.normalize("NFD", "Ménière"),
        '"vertigo tinnitus"',
        "“vertigo, tinnitus in”",
        "tinnitus,vertigo",
        "adults, disease.",
        '"adults vertigo',
        "1,298 sorensen 18-65 c++",
    ],
)
def test_it_is_found_however_it_is_typed(search):
    assert finds(search, TEXT)


@pytest.mark.parametrize(
    "search", ['"tinnitus vertigo"', "1,29,9", "vertigo migraine", "?", "がき"]
)
def test_what_is_not_there_is_not_found(search):
    assert not finds(search, TEXT)


def test_a_phrase_stays_within_one_field():
    assert finds("one two", "one", "two") and not finds('"one two"', "one", "two")


def test_any_run_of_words_that_is_copied_finds_its_text():
    chance = random.Random(1)
    for _ in range(2_000):
        text = "".join(chance.choices("ab1É\u0301ßİ\u2019'.,-() \n한", k=25))
        words = text.split()
        start = chance.randrange(len(words))
        copied = " ".join(words[start : start + chance.randint(1, 4)])
        assert finds(copied, text) and finds(f'"{copied}"', text), (copied, text)


def test_any_run_of_spaces_between_words_is_one_space():
    chance = random.Random(1)
    for space in [*SPACES, *("".join(chance.choices(SPACES, k=2)) for _ in range(200)), "  "]:
        assert searchable(f"{space}Two{space}words{space}") == "two words"
