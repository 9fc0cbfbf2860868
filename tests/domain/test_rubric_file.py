import re

import pytest

from tests.domain.test_scoring import MIXED
from tests.support import SCREENING
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.domain.rubric_file import format_rubric, inherit, parse_rubric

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
