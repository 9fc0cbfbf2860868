import io
import json
import runpy

import pytest

from tests.support.basics import ROOT, open_flags
from tests.support.model_server import Reply, evaluation
from verdict_ledger import ImportRefused, InvalidInput, Refused

PLAN = [{"aspect": "Starch", "query": "Why?", "reason": "Core"}, {"aspect": "Water"}]


def entry(**changes):
    whole = {"query": "Why stale?", "answer": " Starch.\n", "plan": PLAN, "extra": {"n": 1}}
    return whole | {"coverage_evaluation": evaluation() | {"seen": True}} | changes


@pytest.fixture
def take(ledger, write):
    return lambda **entries: ledger.import_files(write("feedback.json", json.dumps(entries)))


def exported(ledger):
    ledger.export("coverage", file := io.BytesIO())
    return json.loads(file.getvalue())


def test_feedback_comes_in_once_and_goes_out_whole(take, ledger):
    entries = {"q1": entry(factuality_score=0.0), "q2": entry(plan=[]), "q3": entry(answer="")}
    assert take(**entries).ratings.recorded == 3
    position = ledger.position()
    assert (take(**entries).ratings.duplicates, ledger.position()) == (3, position)
    assert exported(ledger) == entries
    found = ledger.coverage("q1")
    assert (found.overall_coverage_score, found.scores["plan_completeness"]) == (0.885, 0.0)
    assert (found.plan_band, found.answer_band) == ("good", "excellent")
    assert (found.plan_refinements, found.answer_refinements) == (["Reheating"], ["Freezing"])
    assert (found.redundant_aspects, found.additional_coverage) == (["Crust colour"], ["Mould"])
    assert [s.priority for s in found.suggestions] == ["high", "low"]
    assert ledger.coverage("q2").overall_coverage_score == 0.9
    assert ledger.coverage("q3").status == "pending"


@pytest.mark.parametrize(
    ("score", "factuality", "band", "action", "unmet"),
    [
        (0.9, 0.8, "excellent", "finalize", []),
        (0.9, None, "excellent", "verify_facts", ["finalize"]),
        (0.9, 0.79, "excellent", "verify_and_correct", ["finalize"]),
        (0.8999, 1, "good", "finalize", ["good_enough"]),
        (0.8, None, "good", "verify_facts", ["good_enough", "finalize"]),
        (0.75, 1, "good", "expand_and_enrich", ["good_enough", "finalize"]),
        (0.6, 0, "fair", "verify_and_correct", ["good_enough", "finalize"]),
        (0.0, None, "poor", "expand_and_enrich", ["good_enough", "finalize"]),
    ],
)
def test_bands_and_the_next_action(score, factuality, band, action, unmet, take, ledger):
    take(q=entry(coverage_evaluation=evaluation(score, score), factuality_score=factuality))
    found = ledger.coverage("q")
    assert (found.plan_band, found.answer_band, found.next_action) == (band, band, action)
    assert (found.unmet, found.stop) == (unmet, not unmet)


def test_each_iteration_is_a_revision_even_with_the_same_scores(take, ledger, cli):
    take(q=entry(factuality_score=1))
    assert take(q=entry(answer="More.")).revised == 1
    take(
        q=entry(answer="All.", coverage_evaluation=evaluation(1, 1)),
        r=entry(coverage_evaluation=None),
    )
    assert [(s.overall_text, s.factuality_score) for s in ledger.coverage("q").trend] == [
        ("0.885", 1),
        ("0.885", None),
        ("1.000", None),
    ]
    summary = cli.json("coverage")
    assert (summary["total_queries"], summary["means"]["overall_coverage_score"]) == (2, 1)
    assert "0.885 -> 0.885 -> 1.000" in cli.run("coverage").out
    assert "No: the next action is not finalize" in cli.run("coverage", "q").out


def test_a_plan_is_judged_alone_and_then_with_its_answer(ledger, model, cli):
    cli.run("submit", "q", "--rubric=coverage", "--query=Why?", "--aspect=Starch", "--aspect=Water")
    model.will_say(evaluation(plan=0.5, aspects=("water", "starch")))
    ledger.judge("coverage", model="m")
    found = ledger.coverage("q")
    assert (found.status, found.plan_advice) == ("pending", "decompose the query anew")
    assert (found.answer_band, found.plan_refinements) == (None, ["Reheating"])
    assert ledger.judge("coverage", model="m").planned == 0
    with pytest.raises(Refused, match="no answer yet"):
        ledger.factuality("q", 1)
    ledger.submit("q", rubric="coverage", text="Starch.")
    ledger.submit("bare", rubric="coverage", query="Why?", text="Starch.")
    ledger.judge("coverage", model="m", items=["q"])
    ledger.judge("coverage", model="m")
    schemas = [r["response_format"]["json_schema"]["schema"] for r in model.requests]
    assert [[p for p in s["required"] if p.endswith("_coverage")] for s in schemas] == [
        ["plan_coverage"],
        ["plan_coverage", "answer_coverage"],
        ["answer_coverage"],
    ]
    aspects = [(a.aspect, a.explanation) for a in ledger.coverage("q").aspects]
    assert aspects == [("Starch", "On starch"), ("Water", "On water")]
    assert [card.composite for card in ledger.cards()] == [0.9, 0.78]
    assert len({card.ratings[0].call.prompt_id for card in ledger.cards()}) == 1


def test_a_reply_that_skips_an_aspect_is_unusable(take, ledger, model):
    take(q=entry(coverage_evaluation=None))
    model.will_say(evaluation(aspects=("Starch", "Starch")))
    assert "leaves out the aspect 'Water'" in ledger.judge("coverage", model="m").failures[0].detail


def test_people_rate_coverage_too(take, ledger):
    take(q=entry())
    card = ledger.rate("q", {"plan_quality_score": 0.95, "answer_quality_score": 0.9}).card
    assert (card.status, open_flags(card)) == ("disputed", ["verdicts_differ"])
    assert (ledger.coverage("q").plan_band, ledger.coverage("q").good_enough) == (
        "excellent",
        False,
    )
    bands = ledger.agreement("coverage", dimension="plan_quality_score")
    assert bands.table[2][3] == 1
    laxer = ledger.rubric("coverage").definition.model_copy(update={"approve": {"composite": 0.8}})
    assert [flip.after for flip in ledger.replay(laxer).flips] == ["approved"]


def test_faults_are_named(take, ledger):
    for bad, words in [
        (entry(coverage_evaluation=evaluation(answer=85)), "answer_quality_score cannot be 85"),
        (entry(query=" "), "query is missing"),
        (entry(plan=[{"why": 1}]), "needs an aspect"),
        (entry(factuality_score=2), "factuality cannot be 2"),
        (entry(coverage_evaluation={"error": "x"}), "none of the scores"),
    ]:
        with pytest.raises(ImportRefused, match=words):
            take(good=entry(), bad=bad)
    assert ledger.position() == 0
    take(q=entry())
    with pytest.raises(InvalidInput, match="from 0 to 1"):
        ledger.factuality("q", "nan")


def test_the_example_iterates_until_it_can_stop(ledger, model, cli, monkeypatch, capsys):
    for name, value in (cli.env | {"OPENAI_API_KEY": "none"}).items():
        monkeypatch.setenv(name, value)
    both, three = "- Starch\n- Water", ("Starch", "Water", "Reheating")
    model.will_say(
        *("Starch", evaluation(plan=0.5)),
        *(both, evaluation(plan=0.8)),
        *("Draft 1", evaluation(0.8, 0.5), both + "\n- Reheating"),
        *("Draft 2", evaluation(0.95, 0.95, three), "supported: It dries\nRefuted: Cold helps"),
        *("Draft 3", evaluation(0.95, 0.92, three), "supported: It dries"),
    )
    runpy.run_path(str(ROOT / "examples/iterate.py"))["main"]("m", "Why stale?")
    assert capsys.readouterr().out == "[None, None, '0.590', '0.950', '0.929'] finalize\n"
    asked = [request["messages"][0]["content"] for request in model.requests]
    assert "Reheating" in asked[2] and "Freezing" not in asked[6] and "Freezing" in asked[7]
    assert "Correct this: Cold helps" in asked[10]
    assert [step["aspect"] for step in ledger.card("example").plan] == list(three)


@pytest.mark.parametrize(
    ("replies", "why"),
    [
        (["Starch", "Fine", "Fine"], "no rating of revision 1. It holds no JSON object"),
        (["Starch", evaluation(), "Draft", Reply(refusal="No")], "of revision 2. The model or its"),
        (
            ["Starch", evaluation(), "Draft", evaluation(aspects=["Starch"]), "Hm"],
            "checked no fact",
        ),
        (["Starch", evaluation(), None], "gave no answer"),
        ([""], "gave no aspects"),
    ],
)
def test_the_example_stops_and_says_why_when_a_model_fails(replies, why, model, cli, monkeypatch):
    for name, value in (cli.env | {"OPENAI_API_KEY": "none"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("sys.argv", ["iterate.py", "m", "Why stale?"])
    model.will_say(*replies)
    with pytest.raises(SystemExit, match=why):
        runpy.run_path(str(ROOT / "examples/iterate.py"), run_name="__main__")
    assert len(model.requests) == len(replies)


def test_the_example_s_facts_stay_with_the_draft_that_was_verified(ledger, model):
    def verify(answer):
        ledger.submit("q", rubric="coverage", text="Another's draft")
        return {"supported": ["It dries"], "refuted": [], "unclear": []}

    model.will_say(evaluation(aspects=["Starch"]))
    jobs = {"plan": lambda *_: ["Starch"], "write": lambda *_: "Draft", "verify": verify}
    iterate = runpy.run_path(str(ROOT / "examples/iterate.py"))["iterate"]
    coverage = iterate(ledger, "q", "Why stale?", judge="m", rounds=1, **jobs)
    assert [step.factuality_score for step in coverage.trend] == [None, 1, None]
