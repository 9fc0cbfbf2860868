"""Whether a quotation is in a document. The texts are invented."""

import os
import random
import re

import pytest

from verdict_ledger.domain.documents.quotations import FullText
from verdict_ledger.domain.documents.words import marked

SEEDS = range(int(os.environ.get("VLEDGER_TEST_SEEDS", 20)))
WORDS = """the patients' first office visit was significantly different from fluid intake measured
among older adults whose naïve doctors reported sufficient benefit after treatment""".split()  # noqa: SIM905
NEGATIONS = ["not", "no", "never", "without", "didn't"]


def result(evidence, *pages):
    return FullText(pages).check(evidence).result


def sentence(chance):
    words = chance.choices(WORDS, k=chance.randint(8, 25))
    number = chance.choice(["12", "0.05", "37.5%", "1,250", "2019"])
    words.insert(chance.randint(0, len(words)), chance.choice(["", "-", "+", "p < "]) + number)
    words.insert(chance.randint(0, len(words)), f'"{chance.choice(WORDS[2:])}"')
    if chance.random() < 0.5:
        words.insert(chance.randint(0, len(words)), chance.choice(NEGATIONS))
    text = " ".join(words)
    return f"{text[0].upper()}{text[1:]}."


def typeset(text, chance):
    """As a journal might print it: other line breaks, hyphens, ligatures and quotation marks."""
    text = re.sub(r'"(\w+)"', "\u201c\\1\u201d", text).replace("'", "\u2019")
    text = re.sub(r"-(?=\d)", lambda _: chance.choice("-\u2212\u2013"), text)
    text = re.sub(" ", lambda _: chance.choice([" ", " ", " \n", "\r\n", "\u00a0"]), text)
    breaks = ["", "", "", "", "", "-\n", "\u00ad"]
    text = re.sub(r"(?<=[a-z]{2})(?=[a-z]{2})", lambda _: chance.choice(breaks), text)
    return text.replace("ffi", "\ufb03").replace("fi", "\ufb01").replace("fl", "\ufb02")


def alterations(text, chance):
    at = chance.choice([found.start() for found in re.finditer(r"\d", text)])
    yield text[:at] + chance.choice([d for d in "0123456789" if d != text[at]]) + text[at + 1 :]
    yield text[:at] + "7" + text[at:]
    yield text[:at] + text[at + 1 :] if text[at - 1 : at + 2].isdigit() else text[:at] + "99"
    for old, new in [("-", ""), ("-", "+"), ("+", "-"), ("<", ">"), ("0.05", "005"), ("% ", " ")]:
        if old in text:
            yield text.replace(old, new)
    yield re.sub(r"(?<![-+])(?=\d)", "-", text, count=1) if not re.search("[-+]", text) else "-1"
    words = text.split()
    at = chance.randint(1, len(words) - 1)
    yield " ".join([*words[:at], "not", *words[at:]])
    for at, word in enumerate(words[:-1]):
        if word.lower() in NEGATIONS:
            yield " ".join(words[:at] + words[at + 1 :])
            yield " ".join([*words[:at], "…", *words[at + 1 :]])


@pytest.mark.parametrize("seed", SEEDS)
def test_typesetting_makes_no_difference_and_no_altered_quotation_is_found(seed):
    chance = random.Random(seed)
    pages = [[f"Then {sentence(chance)}"[5 * (n % 2) :] for n in range(6)] for _ in range(4)]
    # Each page has a line of its own at either end, so that no sentence is taken for a header.
    edges = ["Alpha.", "Beta.", "Gamma.", "Delta."]
    plain = [f"{edge} {' '.join(page)} {edge}" for edge, page in zip(edges, pages, strict=True)]
    printings = FullText(plain), FullText([typeset(page, chance) for page in plain])
    for number, page in enumerate(pages, 1):
        for text in page:
            for document in printings:
                for quoted in (text, typeset(text, chance), text.upper()):
                    found = document.check(quoted)
                    assert (found.result, found.passages[0].page) == ("found", number), quoted
                for altered in alterations(text, chance):
                    assert document.check(altered).result != "found", (text, altered)


@pytest.mark.parametrize(
    ("evidence", "printed"),
    [
        ("5% of them", "In all, 15% of them left."),
        ("it rose by 5", "And it rose by 5.3 points."),
        ("it rose by 1", "And it rose by 1,000 points."),
        ("0.4 on average", "It was \u2212 0.4 on average."),
        ("r was 0.4", "And r was\u22120.4 there."),
        ("doses of 12 mg", "We gave doses of 1\u20132 mg."),
        ("see figures 12", "Also see figures 1, 2."),
        ("p < 0.05", "It held at p ≤ 0.05."),
        ("a = b", "We know that a ≠ b."),
        ("significant change", "A non-significant change."),
        ("significant change", "An in-\nsignificant change."),
        ("the drug can", "So the drug can't help."),
        ("patients died", "No patients died."),
        ("the drug did", "But the drug did not."),
        ("The drug … reduce pain", "The drug did not clearly reduce pain."),
        ("... reduce pain", "The drug did not clearly reduce pain."),
        ("The drug is safe [...]", "The drug is safe only if it is never mixed."),
        ("It helped … It hurt", "It hurt some. It helped others."),
        ("HER2 and ER+", "All were HER2\u2212 and ER+ here."),
        ("CI -0.2--0.9", "It had a CI -0.2-0.9 here."),
        ("deaths ↑ 20%", "We saw deaths ↓ 20% here."),
        ("cost $400", "It cost £400."),
        ("3 died", "In all, 3‰ died."),
        ("5% had a rash", "Of these, <5% had a rash."),
        ("We screened 10", "We screened 10 000 women."),
        ("P < 7.9", "At P < 7.9 × 10\u22123 it held."),
        ("P < 7.9 × 10", "At P < 7.9 × 10\u22123 it held."),
        ("took 11/2 tablets", "Half took 1½ tablets."),
        ("it was not able", "So it was notable."),
        ("significant change", "A non significant change."),
        ("It is quite … plausible", "It is quite implausible. A second idea is plausible too."),
        ("CD4+ cells", "Most were CD4\u2212 cells."),
    ],
)
def test_what_changes_the_meaning_is_not_found(evidence, printed):
    assert result(evidence, printed) != "found"


@pytest.mark.parametrize(
    ("evidence", "printed"),
    [
        ("aged 21-30 years", "All were aged 21 \u2013 30 years."),
        ("12500 adults", "We saw 12 500 adults."),
        ("a ratio of 0.56", "It had a ratio of 0·56."),
        ("p <= .05", "At p ≤ .05 it held."),
        ("IL 6 and kg-1", "Both IL-6 and kg\u22121 appear."),
        ("trained on images.", "It was trained on images24,25. Then more."),
        ("patients died", "Was it safe? No. Patients died."),
        ("It helped … Few left", "It helped. It did not cure. Few left."),
        ("The drug … reduced pain", "The drug did not work. Later the drug clearly reduced pain."),
        ("P < 10^-3 in 10^4 runs", "It had P < 10⁻³ in 10⁴ runs."),
        (
            "we asked all of the adults … to walk for an hour",
            "First we asked all of the adults for consent. They were to walk for an hour a day.",
        ),
        ("血压下降", "结果显示血压下降了。"),
    ],
)
def test_what_leaves_the_meaning_is_found(evidence, printed):
    assert result(evidence, printed) == "found"


def test_a_skipped_negation_is_shown_in_the_passage():
    found = FullText(["We saw that the drug did not clearly reduce pain."]).check(
        "the drug … reduce pain"
    )
    assert found.result == "near"
    assert "not" in found.passages[0].context[slice(*found.passages[0].marked)]


def test_a_quotation_may_run_over_a_header_and_is_near_if_more_comes_between():
    bodies = [
        "Our first finding was that walking each day\n1 Funded by a small charity.",
        "lowered the pressure of most older adults.\nIt was also the case that cycling to work",
        "Figure 1. Pressure by week.",
        "did little for those who took it up late.",
    ]
    pages = [f"Journal of Examples {n}\n{body}\nPage {n} of 4" for n, body in enumerate(bodies, 1)]
    document = FullText(pages)
    for evidence, expected in {
        "Funded by a small charity. Lowered": ("found", [1]),
        "walking each day lowered the pressure of most": ("near", [1, 2]),
        "the case that cycling to work did little for those": ("near", [2, 4]),
        # A false sentence can be put together from two lines in just the same way.
        "finding was that walking each day it was also the case": ("near", [1, 2]),
        "finding was that walking did little for those": ("not_found", [None]),
    }.items():
        found = document.check(evidence)
        assert (found.result, [passage.page for passage in found.passages]) == expected


def test_a_comment_among_true_sentences_is_told_apart():
    evidence = "Pressure fell in both groups. This proves that nobody needs any medicine at all."
    found = FullText(["Methods.", "Pressure fell in both groups."]).check(evidence)
    assert found.result == "not_found"
    assert [(evidence[slice(*p.part)][:8], p.page) for p in found.passages] == [
        ("Pressure", 2),
        ("This pro", None),
    ]


def test_a_long_quotation_with_one_wrong_digit_is_near():
    chance = random.Random(1)
    sentences = [sentence(chance) for _ in range(60)]
    long = " ".join(sentences[10:40]).replace("12", "13", 1)
    assert long not in " ".join(sentences)
    assert result(long, " ".join(sentences)) == "near"


def test_evidence_with_no_words_is_unchecked_and_with_too_many_parts_is_not_found():
    assert result(" … ", "Words.") == "unchecked"
    assert result(" … ".join(["word"] * 30), "word " * 200) == "found"
    assert result(" … ".join(["word"] * 31), "word " * 200) == "not_found"


def test_only_the_words_that_differ_are_marked():
    mine, theirs = marked("A salt and pepper map, r = 0.4", "a salt-and-pepper map (r = \u22120.4)")
    assert [[words for words, differs in side if differs] for side in (mine, theirs)] == [
        ["0.4"],
        ["\u22120.4"],
    ]
