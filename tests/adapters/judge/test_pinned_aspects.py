"""A judge's word on an aspect goes to the aspect that it meant, or nowhere."""

import json
from datetime import date

import pytest

from tests.support.model_server import evaluation
from verdict_ledger import Content, InvalidInput
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.adapters.judge.forms import form_for
from verdict_ledger.adapters.judge.prompt import prompt_for
from verdict_ledger.adapters.judge.replies import read_reply
from verdict_ledger.domain.rubrics.scoring import scorer_of

WELL, NOT = "well-covered", "not-covered"
ODD = ['The "crumb"\nand\\crust', "C++", "C#", "水分", "C++", "aspect_1", "</item>"]
# What both OpenAI's strict mode and llama.cpp's grammars take.
KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum"}
KEYWORDS |= {"minimum", "maximum"}


def form(*plan):
    content = Content(query="Why?", text="So.", plan=[{"aspect": name} for name in plan])
    return form_for(scorer_of(builtin_rubrics()["coverage"]), content)


def reply(*given, keyed):
    entries = [{"aspect": name, "explanation": "", "coverage_status": s} for name, s in given]
    whole = evaluation()
    whole["answer_coverage"]["aspect_coverage"] = (
        {f"aspect_{n}": entry for n, entry in enumerate(entries, 1)} if keyed else entries
    )
    return json.dumps(whole)


def read(text, *plan):
    entries = read_reply(text, form(*plan)).details["answer_coverage"]["aspect_coverage"]
    return [(entry["aspect"], entry["coverage_status"]) for entry in entries]


def check_strict(schema):
    assert schema.keys() <= KEYWORDS
    if schema["type"] == "object":
        assert schema["required"] == list(schema["properties"])
        assert schema["additionalProperties"] is False
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        check_strict(inner)


def test_the_schema_has_a_key_for_each_aspect_and_none_of_its_words():
    prompt, plain = (prompt_for(form(*plan), None, date.min) for plan in (ODD, "abcdefg"))
    check_strict(prompt.schema)
    assert (prompt.schema, prompt.messages[0]) == (plain.schema, plain.messages[0])
    pinned = prompt.schema["properties"]["answer_coverage"]["properties"]["aspect_coverage"]
    shown = json.loads(prompt.messages[1]["content"].split("<item>")[1].removesuffix("</item>"))
    assert [shown["plan"][key]["aspect"] for key in pinned["required"]] == ODD


def test_any_words_can_be_pinned():
    given = list(zip(ODD, [WELL, NOT, WELL, NOT, WELL, NOT, WELL], strict=True))
    assert read(reply(*given, keyed=True), *ODD) == given


def test_a_list_is_read_by_its_names():
    text = reply(("moisture.", NOT), ("STARCH", WELL), keyed=False)
    assert read(text, "Starch", "Moisture") == [("Starch", WELL), ("Moisture", NOT)]


@pytest.mark.parametrize(
    ("plan", "names", "keyed"),
    [
        (["Starch", "Moisture"], ["Moisture loss", "Starch retrogradation"], False),
        (["Starch", "Moisture"], ["Moisture loss", "Starch retrogradation"], True),
        (["Starch", "Moisture"], ["Moisture", "Starch"], True),
        (["Starch", "Moisture"], ["Starch"], True),
        (["Starch", "Moisture"], ["Starch", "Moisture", "Starch"], False),
        (["Starch", "Starch"], ["Starch", "Starch"], False),
        (["C++", "C#"], ["C#", "C++"], True),
    ],
)
def test_nothing_is_matched_by_its_place(plan, names, keyed):
    with pytest.raises(InvalidInput, match="aspect"):
        read(reply(*((name, WELL) for name in names), keyed=keyed), *plan)


DOSES = [f"Answer should give the usual daily dose for {who}" for who in ("men", "women")]


def test_a_near_copy_under_its_own_key_is_that_aspect():
    text = reply((f"Also: {DOSES[0]}", WELL), (DOSES[1].replace("usual ", ""), NOT), keyed=True)
    assert read(text, *DOSES) == [(DOSES[0], WELL), (DOSES[1], NOT)]


@pytest.mark.parametrize(
    "first", [f"Also: {DOSES[1]}", DOSES[0].removesuffix(" men"), "Daily dose for men", ""]
)
def test_words_as_near_to_another_aspect_or_far_from_all_are_refused(first):
    with pytest.raises(InvalidInput, match="aspect_1 is about"):
        read(reply((first, WELL), (DOSES[1], NOT), keyed=True), *DOSES)


def test_a_reworded_reply_is_repaired_or_fails(ledger, model):
    swapped = reply(("Moisture loss", NOT), ("Starch retrogradation", WELL), keyed=True)
    model.will_say(swapped, reply(("Starch", WELL), ("Moisture", NOT), keyed=True), swapped)
    for item in "ab":
        ledger.submit(item, rubric="coverage", query="?", text="So.", plan=["Starch", "Moisture"])
        ledger.judge("coverage", model="m")
    assert [a.coverage_status for a in ledger.coverage("a").aspects] == [WELL, NOT]
    card = ledger.card("b")
    assert ([failed.failure for failed in card.failures], card.ratings) == (["unusable"], [])
