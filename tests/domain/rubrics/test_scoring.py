from fractions import Fraction
from itertools import product

import pytest

from tests.support.basics import EDGE, STRONG, evidence
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.domain.exact import mean, show
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.domain.rubrics.scoring import Scorer, scorer_of, widens

EVIDENCE = scorer_of(builtin_rubrics()["evidence"])
FIVE = range(1, 6)
MIXED = """
name = "mixed"
[dimensions.design]
type = "nominal"
labels = ["trial", "cohort", "opinion"]
[dimensions.bias]
type = "ordinal"
labels = ["high", "some", "low"]
weight = 2
[dimensions.registered]
type = "boolean"
[dimensions.share]
type = "number"
min = 0
max = 1
bands = { low = 0, high = 0.3 }
[dimensions.pages]
type = "number"
min = 1
max = 5000
[approve]
design = ["trial", "cohort"]
bias = "some"
registered = true
share = 0.3
"""
TWO_LEVELS = """
name = "two"
reply = "coverage"
[dimensions.plan_quality_score]
type = "number"
min = 0
max = 1
weight = 0.3
[dimensions.answer_quality_score]
type = "number"
min = 0
max = 1
weight = 0.7
[approve]
composite = 0.9
"""


def test_every_combination_of_evidence_scores_against_integer_arithmetic():
    approved, composites = 0, []
    for s, g, r, d, recent, p in product(FIVE, FIVE, FIVE, (1, 2, 3), (False, True), FIVE):
        three_hundredths = 90 * s + 75 * g + 75 * r + 10 * d + 15 * recent + 15 * p
        passes = three_hundredths >= 900 and s >= 3 and r >= 3
        found = EVIDENCE.assess(evidence(s, g, r, d, recent, p))
        assert found.composite == Fraction(three_hundredths, 300)
        assert found.verdict == ("approved" if passes else "rejected")
        assert EVIDENCE.is_borderline(found.composite) == (750 <= three_hundredths <= 1050)
        approved += passes
        composites.append(found.composite)
    assert (len(composites), approved) == (3750, 876)
    assert [EVIDENCE.show(min(composites)), EVIDENCE.show(max(composites))] == ["0.88", "4.40"]


def test_a_partial_rating_has_no_composite_or_verdict():
    found = EVIDENCE.assess({"strength_score": 5, "is_recent": False})
    assert (found.complete, found.composite, found.verdict) == (False, None, None)
    assert found.missing == (
        "rigor_score",
        "relevance_score",
        "directness",
        "reproducibility_score",
    )


def test_each_clause_reports_its_margin():
    checks = EVIDENCE.assess(evidence(2, 5, 5, 3, True, 5)).checks
    assert [(c.clause, c.holds, c.margin) for c in checks] == [
        ("composite", True, Fraction(1, 2)),
        ("strength_score", False, -1),
        ("relevance_score", True, 2),
    ]


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({}, "approved"),
        ({"design": "opinion"}, "rejected"),
        ({"bias": "high"}, "rejected"),
        ({"bias": "low"}, "approved"),
        ({"registered": False}, "rejected"),
        ({"share": 0.29999}, "rejected"),
    ],
)
def test_clauses_on_every_type_of_dimension(change, verdict):
    scores = {"design": "cohort", "bias": "some", "registered": True, "share": 0.3, "pages": 9.0}
    assert Scorer(parse_rubric(MIXED)).assess(scores | change).verdict == verdict


def test_a_word_counts_as_its_place_on_the_scale():
    scorer = Scorer(parse_rubric(MIXED))
    assert scorer.assess({"bias": "low"}).composite == 6
    assert scorer.show(Fraction(6)) == "6.00"
    assert not scorer.is_borderline(Fraction(6))


def test_decimals_are_exact_where_floats_would_fail():
    scorer = Scorer(parse_rubric(TWO_LEVELS))
    scores = {"plan_quality_score": 0.97, "answer_quality_score": 0.87}
    assert 0.3 * 0.97 + 0.7 * 0.87 < 0.9
    assert scorer.assess(scores).verdict == "approved"


def test_an_answer_with_no_plan_is_marked_on_the_answer_alone():
    scorer, scores = Scorer(parse_rubric(TWO_LEVELS)), {"answer_quality_score": 0.92}
    assert scorer.assess(scores).composite == Fraction(92, 100)
    assert scorer.assess(scores, has_plan=True).missing == ("plan_quality_score",)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("2.9996", "2.9996"),
        ("3", "3.00"),
        ("3.004", "3.004"),
        ("3.125", "3.13"),
        ("3.501", "3.501"),
    ],
)
def test_rounding_never_hides_the_side_of_a_threshold(value, shown):
    assert EVIDENCE.show(Fraction(value)) == shown


def test_means_and_negative_numbers():
    assert mean([EVIDENCE.assess(STRONG).composite, EVIDENCE.assess(EDGE).composite]) == 3.5
    assert show(Fraction(-5, 4), 2) == "-1.25"


@pytest.mark.parametrize("typed", [4, "4", " 4 ", "4.0", "4,0", 4.0, "+4", "\uff14"])
def test_a_number_is_read_however_it_is_typed(typed):
    [score] = EVIDENCE.read({"rigor_score": typed}).values()
    assert (score, type(score)) == (4, int)


@pytest.mark.parametrize("typed", [False, "FALSE", "no", "0", 0, "N", "FALSCH"])
def test_false_is_a_value(typed):
    assert EVIDENCE.read({"is_recent": typed})["is_recent"] is False


@pytest.mark.parametrize("typed", [0, 6, 3.5, True, "", "nan", float("nan"), "1,000", "0_4", None])
def test_an_off_scale_score_is_refused_with_what_is_allowed(typed):
    with pytest.raises(InvalidInput, match=r"rigor_score cannot be .* Allowed: 1, 2, 3, 4 or 5"):
        EVIDENCE.read({"rigor_score": typed})


def test_a_comma_that_may_mark_thousands_is_not_guessed():
    scorer = Scorer(parse_rubric(MIXED))
    assert scorer.read({"share": "0,125"}) == {"share": 0.125}
    with pytest.raises(InvalidInput, match="pages"):
        scorer.read({"pages": "1,250"})


def test_a_misspelt_dimension_gets_a_suggestion():
    with pytest.raises(InvalidInput, match="Did you mean 'rigor_score'"):
        EVIDENCE.read({"rigour_score": 3})


@pytest.mark.parametrize("scores", [STRONG, EDGE, {"directness": 2, "is_recent": False}])
def test_an_assessments_code_gives_back_its_scores(scores):
    assert EVIDENCE.scores_of(EVIDENCE.assess(scores).code) == scores


def test_only_scores_on_an_unchanged_scale_carry_over_to_another_version():
    old = Scorer(parse_rubric(MIXED))
    new = Scorer(parse_rubric(MIXED.replace("max = 5000", "max = 900")))
    assert new.carried_over({"bias": "low", "pages": 12.0}, old) == {"bias": "low"}


SCREENING = """
name = "screening"
[dimensions.decision]
type = "nominal"
labels = ["include", "exclude"]
[dimensions.reason]
type = "nominal"
labels = ["design", "population"]
when = { decision = "exclude" }
[dimensions.design]
type = "nominal"
labels = ["review", "letter"]
when = { reason = "design" }
[dimensions.blinding]
type = "ordinal"
labels = [1, 2]
not_applicable = ["N/A"]
[approve]
decision = "include"
"""


def screening(old="", new=""):
    return Scorer(parse_rubric(SCREENING.replace(old, new)))


@pytest.mark.parametrize(
    ("given", "kept", "missing", "verdict"),
    [
        (["include", "design", "letter"], ["include"], (), "approved"),
        (["exclude"], ["exclude"], ("reason",), None),
        (["exclude", "design"], ["exclude", "design"], ("design",), None),
        (["exclude", "population", "letter"], ["exclude", "population"], (), "rejected"),
    ],
)
def test_a_dimension_counts_only_when_its_condition_is_met(given, kept, missing, verdict):
    assessed = screening().assess(dict(zip(("decision", "reason", "design"), given, strict=False)))
    assert list(assessed.scores.values()) == kept
    assert (assessed.missing, assessed.verdict) == (missing, verdict)


def test_not_applicable_carries_over_only_to_a_scale_that_has_it():
    scores = {"blinding": "N/A"}
    assert screening("N/A", "none").carried_over(scores, screening()) == {"blinding": "none"}
    assert screening('not_applicable = ["N/A"]').carried_over(scores, screening()) == {}


def test_whole_and_decimal_nominal_labels_make_different_rubrics():
    whole, decimal = (screening('"review", "letter"', labels) for labels in ("1, 2", "1.0, 2.0"))
    assert whole.is_of(whole.rubric) and not whole.is_of(decimal.rubric)


def test_only_a_new_nominal_label_widens_a_rubric():
    assert widens(screening('"letter"]', '"letter", "protocol"]').rubric, [screening()])
    assert not widens(screening("[1, 2]", "[1, 2, 3]").rubric, [screening()])
    assert not widens(screening().rubric, [screening()])
