"""promptfoo's results, written here in the shape that version 0.121 gives them."""

import json

import pytest

from tests.support.basics import adopt, refused
from verdict_ledger import InvalidInput, Refused

RUBRIC = 'name = "r"\n[dimensions.{}]\n{}\n[approve]\n{} = {}\n'


def result(word, passed=True, column=0, **more):
    return {
        "promptIdx": column,
        "provider": {"id": "echo", "label": ""},
        "prompt": {"raw": f"Say {word}", "label": ["short", "Please say {{word}}"][column]},
        "testCase": {"vars": {"word": word}},
        "response": {"output": word},
        "success": passed,
        "failureReason": int(not passed),
        "gradingResult": {"pass": passed, "reason": "Checked"},
    } | more


def numbered(name, results):
    return [{"id": f"{name}{n}", "testIdx": n} | each for n, each in enumerate(results)]


def document(name, *results):
    return json.dumps(
        {"evalId": name, "results": {"version": 3, "results": numbered(name, results)}}
    )


def lines(name, *results):
    return "".join(json.dumps(each) + "\n" for each in numbered(name, results))


def graded(*checks):
    return {"pass": False, "reason": "No", "componentResults": checks}


@pytest.fixture
def take(ledger, write):
    def take(text, **options):
        path = write("out.json" if "evalId" in text else "out.jsonl", text)
        if "r" not in [rubric.name for rubric in ledger.rubrics()]:
            adopt(ledger, ledger.draft_rubric(path, name="r").toml)
        return ledger.import_files(path, rubric="r", **options)

    return take


def statuses(ledger):
    return {
        card.messages[0]["content"].removeprefix("Say "): card.status for card in ledger.cards()
    }


@pytest.mark.parametrize("saved", [document, lines])
def test_a_second_eval_needs_a_name_and_then_pairs_with_the_first(ledger, take, saved):
    first = saved("one", result("a"), result("b"))
    report = take(first)
    assert (report.files[0].format, report.systems) == ("promptfoo", ["echo/short"])
    position, second = ledger.position(), saved("two", result("c"), result("b", False), result("a"))
    take(first)
    with refused(Refused, "for 2 items.*--system NAME.*--revise"):
        take(second)
    assert ledger.position() == position
    assert take(second, system="tonight").systems == ["tonight"]
    pairs = {}
    for card in ledger.cards():
        pairs.setdefault(card.tags["input"], {})[card.tags["system"]] = card.text, card.status
    assert sorted(pairs.values(), key=lambda pair: pair["tonight"]) == [
        {"echo/short": ("a", "approved"), "tonight": ("a", "approved")},
        {"echo/short": ("b", "approved"), "tonight": ("b", "rejected")},
        {"tonight": ("c", "approved")},
    ]


def test_each_prompt_is_a_system_and_repeats_share_an_input(ledger, take):
    report = take(document("one", result("a"), result("a"), result("a", column=1)), system="n1")
    assert [name[:23] for name in report.systems] == ["n1/echo/please-say-word", "n1/echo/short"]
    [input] = {card.tags["input"] for card in ledger.cards()}
    own = {card.item for card in ledger.cards(where={"system": "n1/echo/short"})}
    assert own == {f"n1/echo/short/{input}", f"n1/echo/short/{input}-repeat-2"}


def test_results_with_nothing_else_go_by_their_index(ledger, take):
    bare = [{"promptIdx": 0, "success": ok, "response": {"output": "Hi"}} for ok in (True, False)]
    take(document("one", *bare))
    assert {card.item: card.status for card in ledger.cards()} == {
        "prompt-1/test-1": "approved",
        "prompt-1/test-2": "rejected",
    }


def test_an_error_is_a_failure_and_no_verdict(ledger, take):
    down = {"response": {"error": "Down"}, "failureReason": 2, "gradingResult": None}
    marked = graded({"pass": False, "reason": "Busy", "metadata": {"graderError": True}})
    thrown = graded(graded({"pass": False, "reason": "Custom function threw error: x"}))
    text = document(
        "one",
        result("wrong", False, error="Expected more"),
        result("down", False, **down),
        result("marked", False, gradingResult=marked),
        result("thrown", False, gradingResult=thrown),
        result("unchecked", gradingResult={"pass": True, "reason": "No assertions"}),
    )
    take(text)
    take(text)
    unrated = dict.fromkeys(["down", "marked", "thrown", "unchecked"], "pending")
    assert statuses(ledger) == {"wrong": "rejected"} | unrated
    assert sorted(
        (e.data["failure"], e.data["detail"]) for e in ledger.log() if "failure" in e.data
    ) == [
        ("no_reply", "Down"),
        ("unusable", "The grader failed: Busy"),
        ("unusable", "The grader failed: Custom function threw error: x"),
    ]


def test_a_thumb_in_the_viewer_is_a_persons_rating(ledger, take):
    grading = graded({"pass": True}, {"pass": False, "assertion": {"type": "human"}})
    take(document("one", result("a", False, gradingResult=grading)), rater="ann")
    [card] = ledger.cards()
    given = {rating.rater: (rating.kind, rating.scores["pass"]) for rating in card.ratings}
    assert given == {"ann": ("human", "fail"), "judge": ("judge", "pass")}


@pytest.mark.parametrize(
    ("name", "scale", "approving"),
    [
        ("quality", 'type = "nominal"\nlabels = ["good", "bad"]', '"good"'),
        ("correct", 'type = "boolean"', "true"),
        ("harmful", 'type = "nominal"\nlabels = ["no", "yes"]', '"no"'),
    ],
)
def test_a_pass_is_the_label_that_approves(ledger, take, name, scale, approving):
    adopt(ledger, RUBRIC.format(name, scale, name, approving))
    take(document("one", result("a"), result("b", False)))
    assert statuses(ledger) == {"a": "approved", "b": "rejected"}


def test_what_it_cannot_tell_is_refused(ledger, take):
    adopt(ledger, RUBRIC.format("stars", 'type = "ordinal"\nlabels = [1, 2, 3]', "stars", 2))
    with refused(InvalidInput, "no two labels of stars plainly mean those.*rubric init"):
        take(document("one", result("a")))
    with refused(InvalidInput, "rows 1 and 2 are of one test"):
        take(lines("one", result("a")) + lines("two", result("a")))


def test_what_grades_every_test_is_the_judges_prompt_and_a_systems_prompt_is_not(ledger, take):
    def night(system, rubric, words):
        shared = {"type": "llm-rubric", "value": rubric}
        tests = ({"vars": {"word": w}, "assert": [shared, {"value": w}]} for w in words)
        sent = {"raw": f"Prompt of {system}", "label": "p"}
        take(
            document(system, *(result("x", testCase=t, prompt=sent) for t in tests)), system=system
        )

    night("a", "Is polite", "pq")
    night("b", "Is polite", "pqr")
    night("c", "Is anything", "pq")
    same, other = (ledger.compare("a", system, rubric="r") for system in "bc")
    assert (same.same_version, other.same_version) == (True, False)
    assert "other_query" not in [caution.code for caution in same.cautions]
