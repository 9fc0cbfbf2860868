import random
import re
import tomllib
import tracemalloc

import pytest

from tests.domain.rubrics.test_scoring import MIXED
from tests.support.basics import SCREENING
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.domain.rubrics.bounds import check_toml
from verdict_ledger.domain.rubrics.parsing import format_rubric, inherit, parse_rubric

ORDINAL = 'name = "r"\n[dimensions.d]\ntype = "ordinal"\nlabels = [1, 2, 3]\n'
NUMBER = 'name = "r"\n[dimensions.d]\ntype = "number"\nmin = 0\nmax = 1\n'


@pytest.mark.parametrize("rubric", [*builtin_rubrics().values(), parse_rubric(MIXED)])
def test_a_printed_rubric_reads_back_the_same(rubric):
    assert parse_rubric(format_rubric(rubric)) == rubric


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = ", "not valid TOML"),
        ('name = "r"', "dimensions: this key is required"),
        (ORDINAL + "wieght = 1", "dimensions.d.wieght: unknown key. Did you mean 'weight'?"),
        (ORDINAL + 'weight = "1"', "dimensions.d.weight: '1' should be a number"),
        (ORDINAL + "weight = nan", "dimensions.d.weight is NaN"),
        (ORDINAL + "divisor = 0", "dimensions.d.divisor: must be above 0"),
        (ORDINAL + "min = 0", "dimensions.d.min: type ordinal takes only"),
        (ORDINAL + "aliases = { x = 9 }", "aliases.x: 9 is not on the scale. Allowed: 1, 2 or 3"),
        (ORDINAL + "aliases = { 1 = 2 }", "already means another label"),
        (ORDINAL + 'levels = { 7 = "x" }', "levels.7: not on the scale"),
        (ORDINAL.replace("ordinal", "likert"), "'ordinal', 'nominal', 'boolean' or 'number'"),
        (ORDINAL.replace("[1, 2, 3]", "[1]"), "list from 2 to 200 labels"),
        (ORDINAL.replace("[1, 2, 3]", '["a", "A "]'), "two labels are the same"),
        (ORDINAL.replace("[1, 2, 3]", '["0", "1"]') + "weight = 1", "without quotes"),
        (ORDINAL.replace('"r"', '"a/b"'), "name: use up to 64"),
        (ORDINAL.replace(".d]", ".verdict]"), "dimensions.verdict: choose another name"),
        (ORDINAL + "[approve]\ncomposite = 2", "approve.composite: there is no composite"),
        (ORDINAL + "[approve]\ne = 2", "approve.e: unknown key. Allowed: composite, d"),
        (ORDINAL + "[approve]\nd = 4", "approve.d: 4 is not on the scale"),
        (ORDINAL + "[approve]\nd = [2, 3]", "approve.d: takes one minimum"),
        (ORDINAL + "[policy]\nmin_rating = 2", "Did you mean 'min_ratings'?"),
        (ORDINAL + "[policy]\nflag_gap = 0", "policy.flag_gap: must be 1 or more"),
        (ORDINAL + "[policy]\nkappa_floor = 1", "policy.kappa_floor"),
        (ORDINAL + "[policy]\nborderline = [3, 2]", "policy.borderline"),
        (SCREENING.replace("[approve]", "weight = 1\n[approve]"), "type nominal takes only"),
        (NUMBER.replace("max = 1", "max = 0"), "min below max"),
        (NUMBER + "bands = { a = 0.2, b = 0.5 }", "the lowest at min"),
    ],
)
def test_a_faulty_file_names_the_key_and_what_is_allowed(text, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        parse_rubric(text)


def test_bands_may_be_a_list_of_starts():
    bands = parse_rubric(NUMBER + "bands = [0.5, 0.9]").dimensions["d"].bands
    assert bands == {"from 0": 0, "from 0.5": 0.5, "from 0.9": 0.9}


def test_a_new_version_inherits_descriptions_but_not_levels_of_a_changed_scale():
    described = 'description = "What it means"\nlevels = { 1 = "Worst" }'
    earlier = parse_rubric('reply = "evidence"\n' + ORDINAL + described)
    assert inherit(parse_rubric(ORDINAL), earlier) == earlier
    wider = inherit(parse_rubric(ORDINAL.replace("[1,", "[0, 1,")), earlier).dimensions["d"]
    assert (wider.description, wider.levels) == ("What it means", {})


COSTLY = {
    "key": ("a." * 5_000 + "a=1", "Line 1 has a dotted key of more than the limit of 8 parts"),
    "header": ("\n[" + "a." * 5_000 + "a]", "Line 2 has a dotted key"),
    "array header": ("[[" + "a." * 5_000 + "a]]", "8 parts"),
    "quoted": ("\"=\".'#'." * 2_500 + "a=1", "8 parts"),
    "spaced": ("a \t. " * 5_000 + "a=1", "8 parts"),
    "inline": ("x={" + "1." * 5_000 + "a=1}", "8 parts"),
    "tables": ("x=" + "{a=" * 5_000, "limit of 32"),
    "lists": ("x=" + "[\n" * 5_000, "limit of 32"),
    "many tables": ("".join(f"[k{n}.a.a.a.a.a.a.a]\n" for n in range(12_501)), "limit of 100,000"),
    "long key": ("k" * 20_000 + "=[" + "1," * 1_000 + "]", "limit of 500"),
    "long list": (NUMBER + "bands=[" + "1," * 2_001 + "]", "bands: it has more than the limit"),
    "list of tables": (NUMBER + "labels=[{}]", "labels: should be a table, or a list of plain"),
    "many faults": (
        "".join(
            f"dimensions.d{n}.bands=[{','.join(map(repr, 'abcdefghij'))}]\n" for n in range(900)
        ),
        "dimensions.d0.type: this key is required",
    ),
}


@pytest.mark.parametrize(("text", "message"), COSTLY.values(), ids=COSTLY)
def test_costly_text_is_refused_in_little_memory(text, message):
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match=message):
            parse_rubric(text)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_full_stops_and_brackets_in_text_and_comments_are_free(quote):
    prose = ("a.b.[{" * 50 + "\n" * (len(quote) == 3)) * 200
    text = f"# {'.[' * 50}\ndescription = {quote}{prose}{quote}\n{NUMBER}"
    rubric = parse_rubric(text + f"bands = {[n / 100 for n in range(100)]}")
    assert (rubric.description, len(rubric.dimensions["d"].bands)) == (prose, 100)


def test_strings_end_where_tomllib_ends_them():
    rng, valid = random.Random(1), 0
    pieces = ['"', "'", '""', "''", "\\", "\\\\", '\\"', "\n", "#", "." * 9]
    for _ in range(5_000):
        quote = rng.choice(['"', "'", '"""', "'''"])
        value = quote + "".join(rng.choices(pieces, k=rng.randrange(6))) + quote
        try:
            tomllib.loads(text := f"x = {{ y = {value}, key = 1 }}")
        except tomllib.TOMLDecodeError:
            continue
        valid += 1
        check_toml(text.replace("key", "a." * 7 + "a"))
        with pytest.raises(InvalidInput, match="8 parts"):
            check_toml(text.replace("key", "a." * 8 + "a"))
    assert valid > 1_000


@pytest.mark.parametrize("number", ["1e308", "-1.1e20", "1e-308", "-9e-21"])
@pytest.mark.parametrize(
    ("text", "key"),
    [
        (NUMBER.replace("min = 0", "min = X"), "dimensions.d.min"),
        (NUMBER.replace("max = 1", "max = X"), "dimensions.d.max"),
        (NUMBER + "weight = X", "dimensions.d.weight"),
        (NUMBER + "divisor = X", "dimensions.d.divisor"),
        (NUMBER + "bands = { a = 0, b = X }", "dimensions.d.bands.b"),
        (ORDINAL.replace("3]", "X]"), "dimensions.d.labels"),
        (NUMBER + "weight = 1\n[approve]\ncomposite = X", "approve.composite"),
        (NUMBER + "weight = 1\n[policy]\nborderline = [X, X]", "policy.borderline"),
    ],
)
def test_a_number_past_the_limit_is_refused_by_its_key(text, key, number):
    with pytest.raises(InvalidInput, match=r"from 1e-20 to 1e\+20") as refusal:
        parse_rubric(text.replace("X", number))
    assert refusal.value.field == key


def test_weights_that_would_be_stretched_cannot_sum_to_zero():
    weights = {"plan_quality_score": 1, "a": 0.1, "b": 0.2, "c": -0.3}
    text = 'name = "coverage"\n' + "".join(
        f'dimensions.{name} = {{ type = "boolean", weight = {weight} }}\n'
        for name, weight in weights.items()
    )
    with pytest.raises(InvalidInput, match="sum to 0"):
        parse_rubric('reply = "coverage"\n' + text)
    never_stretched = parse_rubric(text)
    with pytest.raises(InvalidInput, match="sum to 0"):
        inherit(never_stretched, builtin_rubrics()["coverage"])
    assert parse_rubric('reply = "coverage"\n' + text.replace("plan_", "")).reply == "coverage"
