"""Aspects as people and judges rate them, an answer's facts, and what holds an answer back."""

import io
import json
import random

import pytest
from sklearn.metrics import cohen_kappa_score

from tests.adapters.web.client import Client, score_fields
from tests.support.basics import STRONG, open_flags
from tests.support.model_server import evaluation
from verdict_ledger import Conflict, Content, InvalidInput, Rate, Refused, Submit
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.erasure import blanks
from verdict_ledger.domain.items.aspects import rated_aspects
from verdict_ledger.domain.items.events import JudgeRuled
from verdict_ledger.domain.rubrics.scoring import scorer_of

NOT, PART, WELL = LABELS = ["not-covered", "partially-covered", "well-covered"]
PLAN = ["Starch", "Water"]
GOOD = {"plan_quality_score": 0.95, "answer_quality_score": 0.95}
EVERY = GOOD | dict.fromkeys(
    ("plan_completeness", "breadth_score", "depth_score", "completeness_score", "relevance_score"),
    0.8,
)
ABOUT = {"rubric": "coverage", "item": "q"}


def submit(ledger, item="q", plan=PLAN, **more):
    ledger.submit(item, rubric="coverage", query="Why?", text="So.", plan=plan, **more)


def kappa(ledger, **options):
    return ledger.agreement("coverage", dimension="aspect_coverage", **options)


def statuses(ledger, item="q"):
    return [(a.rater, a.aspect, a.coverage_status) for a in ledger.coverage(item).aspects]


def judged(ledger, model, reply=None):
    submit(ledger)
    model.will_say(reply or evaluation(0.95, 0.95))
    ledger.judge("coverage", model="m", rater="gpt")
    ledger.factuality("q", 1)


def web(ledger, name, role):
    return Client(create_app(ledger), ledger.add_user(name, roles=[role]).token)


def exported(ledger):
    ledger.export("coverage", file := io.BytesIO())
    return json.loads(file.getvalue())


def test_a_person_who_differs_on_one_aspect_is_flagged_shown_and_counted(ledger, model, cli):
    judged(ledger, model)
    before = ledger.position()
    assert ledger.coverage("q").stop
    cli.run("rate", "q", "--by=ann", "--aspect=water=Not covered", "--aspect=#1=well-covered")
    [flag] = ledger.card("q").flags
    assert (flag.reason, flag.note) == (
        "aspects_differ",
        "aspect 2: gpt gave well-covered, ann gave not-covered",
    )
    found = cli.json("why", "q")["coverage"]
    assert (found["status"], found["next_action"], found["stop"]) == ("approved", "review", False)
    assert found["aspect_differences"] == [
        {"number": 2, "aspect": "Water", "statuses": {"gpt": WELL, "ann": NOT}}
    ]
    page = web(ledger, "boss", "admin").get("/why?item=q&rubric=coverage").text
    for text in (page, cli.run("why", "q").out):
        assert "2. Water: well-covered by gpt; not-covered by ann" in text
    assert kappa(ledger).table == [[0, 0, 1], [0, 0, 0], [0, 0, 1]]
    output = cli.run("agreement", "--rubric=coverage", "--dimension=aspect_coverage").out
    assert "Only 2 aspects could be compared" in output
    assert (kappa(ledger, as_of=before).items, ledger.coverage("q", as_of=before).stop) == (0, True)
    laxer = ledger.rubric("coverage").definition.model_copy(update={"approve": {"composite": 0.8}})
    assert not ledger.replay(laxer).flips
    ledger.adopt(laxer, reason="Laxer")
    assert open_flags(ledger.card("q")) == ["aspects_differ"]
    assert ledger.verify().ok and ledger.rebuild().corrected == 0

    assert open_flags(ledger.acting_as("ann").rate("q", aspects={"Water": WELL}).card) == []
    assert (kappa(ledger).table[0][2], kappa(ledger, basis="current").table[2][2]) == (1, 2)
    ledger.retract("q", rater="ann", reason="A slip")
    assert (kappa(ledger).items, kappa(ledger).first.table[0][2]) == (0, 1)


def test_twelve_raters_and_a_reconciliation(ledger):
    submit(ledger)
    for number in range(12):
        card = ledger.acting_as(f"r{number}").rate("q", GOOD, aspects=[WELL, None]).card
    assert open_flags(card) == []
    assert open_flags(ledger.acting_as("r3").rate("q", aspects=[PART, NOT]).card) == [
        "aspects_differ"
    ]
    ledger.reconcile("q", verdict="approved", reason="It is there")
    for name, status in (("r3", PART), ("r4", WELL)):
        assert open_flags(ledger.acting_as(name).rate("q", GOOD, aspects=[status, None]).card) == []
    assert ledger.coverage("q").next_action == "verify_facts"


def test_the_aspect_kappa_is_scikit_learns(ledger, new_ledger, tmp_path):
    chance, commands, pairs = random.Random(3), [], {"a": [], "b": []}
    for number in range(30):
        about, topic = {"rubric": "coverage", "item": f"q{number}"}, "ab"[number % 2]
        names = [f"Part {n}" for n in range(chance.randint(1, 5))]
        judge = {name: chance.choice(LABELS) for name in chance.sample(names, len(names))}
        ann = {n: chance.choice([s, s, *LABELS]) for n, s in judge.items() if chance.random() < 0.8}
        pairs[topic] += [(LABELS.index(ann[name]), LABELS.index(judge[name])) for name in ann]
        entries = [{"aspect": name, "coverage_status": status} for name, status in judge.items()]
        details = {"answer_coverage": {"aspect_coverage": entries}}
        content = Content(query="Why?", text="So.", plan=[{"aspect": name} for name in names])
        commands += [
            Submit(**about, content=content, tags={"topic": topic}),
            Rate(**about, rater="gpt", kind="judge", scores=GOOD, details=details),
            *[Rate(**about, rater="ann", scores={}, aspects=ann)] * bool(ann),
        ]
    ledger.record(commands)

    def check(found, expected):
        assert (found.items, found.unit) == (len(expected), "aspect")
        for key, weights in (("cohen", None), ("cohen_quadratic", "quadratic")):
            theirs = cohen_kappa_score(*zip(*expected, strict=True), weights=weights)
            assert found.coefficients[key].value == pytest.approx(theirs)

    whole = kappa(ledger, group_by="topic")
    check(whole, everything := pairs["a"] + pairs["b"])
    check(whole.by_tag[0].agreement, pairs["a"])
    check(kappa(ledger, where={"topic": "b"}), pairs["b"])
    ledger.export("ratings", path := tmp_path / "ratings.csv")
    assert "aspect_statuses" in path.read_text().splitlines()[0].split(",")
    (copy := new_ledger()).import_files(path)
    check(kappa(copy), everything)
    assert [each.import_files(path).ratings.recorded for each in (copy, ledger)] == [0, 0]
    ledger.erase(matching="Part ", reason="Private")
    check(kappa(ledger), everything)
    assert "Part " not in repr(ledger.log())


def test_aspects_are_named_exactly_or_refused(ledger, cli):
    submit(ledger, plan=["E=mc2", "C++", "C#", "Same", "Same", "2"])
    for aspects, words in [
        ({"E=mc3": WELL}, "no aspect 'E=mc3'"),
        ({"Same": WELL}, "Give #4 or #5"),
        ({"c": WELL}, "Give #2 or #3"),
        ({"#7": WELL}, "no aspect"),
        ({"C#": WELL, "#3": NOT}, "given twice"),
        ({"C#": "fine"}, "Allowed: well-covered"),
        ([WELL], "has 6 aspects"),
        ([None] * 6, "at least one score"),
        ("C#", "a dict or a list"),
    ]:
        with pytest.raises(InvalidInput, match=words):
            ledger.rate("q", aspects=aspects)
    cli.run("rate", "q", f"--aspect=E=mc2={NOT}", f"--aspect=#2={PART}", f"--aspect=2={WELL}")
    assert [entry[1:] for entry in statuses(ledger)] == [("E=mc2", NOT), ("C++", PART), ("2", WELL)]
    assert [ledger.rate("q", aspects={"#5": NOT}, key="k").recorded for _ in "ab"] == [True, False]
    with pytest.raises(Conflict):
        ledger.rate("q", aspects={"#5": WELL}, key="k")
    submit(ledger, "bare", plan=None)
    ledger.submit("claim", rubric="evidence", text="So.")
    for item, scores in (("bare", GOOD), ("claim", STRONG)):
        with pytest.raises(Refused, match=r"[Aa]spects"):
            ledger.rate(item, scores, aspects={"Starch": WELL})


def test_the_page_and_the_api_take_aspects_blind(ledger, model):
    judged(ledger, model)
    ann, bob = (web(ledger, name, "rater") for name in ("ann", "bob"))
    page = ann.get(address := "/rate?item=q&rubric=coverage").text
    assert "Aspect 2: Water" in page and " checked" not in page and "On Water" not in page
    ann.fill_in(address, "/rate?", **score_fields(EVERY), **{"aspect.1.2": PART})
    assert f'name="aspect.1.2" value="{PART}" checked' in ann.get(address).text
    assert bob.call("rate", **ABOUT, aspects={"Water": NOT}).status_code == 422
    assert bob.call("rate", **ABOUT, scores=EVERY, aspects={"Water": NOT}).is_success
    assert statuses(ledger)[2:] == [("ann", "Water", PART), ("bob", "Water", NOT)]
    assert "late_aspects" not in [caution.code for caution in kappa(ledger).cautions]
    assert bob.call("rate", **ABOUT, aspects={"Starch": WELL}).is_success
    assert "late_aspects" in [caution.code for caution in kappa(ledger).cautions]

    action, hidden = ann.form(address, "/rate?")
    submit(ledger, plan=PLAN[::-1])
    typed = hidden | score_fields(EVERY) | {"aspect.1.1": NOT}
    stale = ann.post(action, data=typed, follow_redirects=True)
    assert (stale.status_code, " checked" in stale.text, statuses(ledger)) == (409, False, [])


@pytest.mark.parametrize(
    ("given", "stated", "note"),
    [
        ([NOT, NOT], 0.2, "stated an overall of 0.2 and found 2 of 2 aspects not covered"),
        ([WELL, NOT], 0.95, "found 1 of 2 aspects not covered"),
        ([WELL, PART], 0.84, "stated an overall of 0.84"),
        ([WELL, PART], 0.85, None),
    ],
)
def test_a_judge_at_odds_with_its_own_scores_stops_nothing(given, stated, note, ledger, model):
    reply = evaluation(0.95, 0.95) | {"overall_coverage_score": stated}
    for entry, status in zip(reply["answer_coverage"]["aspect_coverage"], given, strict=True):
        entry["coverage_status"] = status
    judged(ledger, model, reply)
    why = ledger.why("q")
    assert [(flag.reason, flag.note) for flag in why.card.flags] == [
        ("judge_inconsistent", f"gpt {note}, but its own scores give 0.950")
    ] * bool(note)
    assert (why.coverage.stop, "review it" in why.conclusion) == (not note, bool(note))


def test_an_answer_that_a_person_rejects_is_not_finalized(ledger, model):
    judged(ledger, model)
    ledger.rate("q", dict.fromkeys(GOOD, 0.85))
    assert ledger.coverage("q").next_action == "review"
    ledger.reconcile("q", verdict="rejected", reason="Thin")
    assert ledger.coverage("q").next_action == "expand_and_enrich"
    ledger.reconcile("q", verdict="approved", reason="It will do")
    assert ledger.coverage("q").stop
    submit(ledger, "r")
    ledger.rate("r", dict.fromkeys(GOOD, 0.85))
    ledger.factuality("r", 1)
    assert ledger.coverage("r").next_action == "expand_and_enrich"


def test_facts_are_kept_shown_and_exported(ledger, model, cli, new_ledger, write):
    judged(ledger, model)
    cli.run("factuality", "q", "0.1", "--refuted=Cold helps", "--supported=A", "--supported=B")
    facts = {"supported": ["A", "B"], "refuted": ["Cold helps"], "unclear": []}
    why = ledger.why("q")
    assert why.coverage.facts == facts
    assert why.conclusion.endswith("is 0.1, so the next action is to verify and correct it.")
    assert "Refuted facts\n  - Cold helps" in cli.run("why", "q").out
    path = write("out.json", json.dumps(exported(ledger)))
    (copy := new_ledger()).import_files(path)
    size = copy.position()
    copy.import_files(path)
    assert (copy.coverage("q").facts, copy.position()) == (facts, size)
    with pytest.raises(InvalidInput, match="list of facts"):
        ledger.factuality("q", 1, refuted="Cold helps")
    web(ledger, "bot", "admin").call("factuality", **ABOUT, score=0.9, unclear=["C"])
    assert ledger.coverage("q").facts == {"supported": [], "refuted": [], "unclear": ["C"]}


def test_the_summary_keeps_the_levels_and_the_fixes_apart(ledger, model, cli):
    reply = evaluation()
    reply["improvement_suggestions"][0]["priority"] = "high"
    judged(ledger, model, reply)
    lines = [" ".join(line.split()) for line in cli.run("coverage").out.splitlines()]
    assert lines[lines.index("Plan lacks Reheating") :][1:4] == [
        "Answer lacks Freezing",
        "Fix first - Mention freezing",
        "- Add reheating",
    ]


def test_an_export_gives_each_raters_status(ledger, model, new_ledger, write):
    judged(ledger, model)
    ledger.acting_as("ann").rate("q", aspects=[WELL, NOT])
    submit(ledger, "twins", plan=["Same", "Same"])
    ledger.rate("twins", aspects=[PART, NOT])
    out = exported(ledger)
    entries = out["q"]["coverage_evaluation"]["answer_coverage"]["aspect_coverage"]
    assert [(e["coverage_status"], e.get("explanation"), e["raters"]) for e in entries] == [
        (WELL, "On Starch", {"gpt": WELL, "ann": WELL}),
        (None, None, {"gpt": WELL, "ann": NOT}),
    ]
    (copy := new_ledger()).import_files(write("out.json", json.dumps(out)))
    assert [status for _, _, status in statuses(copy, "twins")] == [PART, NOT]
    assert exported(copy)["twins"] == out["twins"]
    assert out["q"]["evaluation_merged_from"] == ["gpt", "ann"]
    assert "coverage_evaluation" not in exported(copy)["q"]


def test_an_export_imports_whatever_the_details(ledger, new_ledger, write):
    chance, commands = random.Random(5), []
    names = ["plan_coverage", "answer_coverage", "Answer Coverage", "improvement_suggestions"]
    names += ["overall_feedback", "overall_coverage_score", "aspect_coverage", "missing_aspects"]
    names += ["coverage_status", "priority", "aspect", "depth_score", "query", "set_aside"]
    names += ["coverage_evaluation", "factuality_score", "verified_facts", "refuted"]

    def odd(depth):
        kind = chance.randrange(4) if depth else 0
        if kind > 1:
            return {name: odd(depth - 1) for name in chance.sample(names, 5)}
        return [odd(depth - 1)] if kind else chance.choice(["x", 7, None, True, [], "Starch"])

    for number in range(150):
        about = {"rubric": "coverage", "item": f"q{number}"}
        plan, query = chance.choice([None, [{"aspect": "Starch"}]]), chance.choice([None, "Why?"])
        content = Content(query=query, text="So.", plan=plan, details={"fields": odd(2)})
        details = {name: odd(3) for name in chance.sample(names[:6], 3)}
        scores = GOOD if plan else {"answer_quality_score": 0.5}
        commands += [Submit(**about, content=content)]
        commands += [Rate(**about, rater="j", kind="judge", scores=scores, details=details)]
    ledger.record(commands)
    ledger.import_files(write("ids.csv", "item,rater,depth_score\nid,a,0.5\n"), rubric="coverage")
    (copy := new_ledger()).import_files(write("out.json", json.dumps(exported(ledger))))
    ours, theirs = (
        {q.item: (q.query, q.scores, q.factuality_score) for q in each.coverage_summary().queries}
        for each in (ledger, copy)
    )
    assert theirs == ours and len(ours) == 151


def test_ratings_stored_without_statuses_are_matched_by_their_words():
    scorer = scorer_of(builtin_rubrics()["coverage"])
    content = Content(query="Why?", text="So.", plan=[{"aspect": name} for name in PLAN])
    entries = [
        {"aspect": "water", "coverage_status": NOT},
        {"aspect": "Crumb", "coverage_status": WELL},
    ]
    details = {"answer_coverage": {"aspect_coverage": entries}}
    event = JudgeRuled(revision=1, rubric_version=1, rater="j", scores=GOOD, details=details)
    assert rated_aspects(event, scorer, content) == {1: NOT}
    erased = event.model_copy(update={"details": blanks.evaluation(details)})
    assert rated_aspects(erased, scorer, content) == {}


def test_several_raters_mean_does_not_come_back_as_the_judge_s(ledger, new_ledger, tmp_path):
    ledger.submit("q", rubric="coverage", query="Why?", plan=["Starch"], text="Because")
    for rater, kind, score in (("judge", "judge", 0.95), ("ann", "human", 0.89)):
        scores = {"plan_quality_score": score, "answer_quality_score": score}
        ledger.acting_as(rater).rate("q", scores, kind=kind)
    ledger.export("coverage", path := tmp_path / "out.json", rubric="coverage")
    for target, status in ((ledger, "disputed"), (new_ledger(), "pending")):
        report = target.import_files(path)
        assert (report.ratings.recorded, target.card("q").status) == (0, status)
        assert "merged from several" in report.files[0].notes[0]
