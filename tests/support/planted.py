"""A synthetic ledger with a marker in every kind of free text, put there by every way in."""

import json

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, STRONG, WEAK, rate_all
from tests.support.model_server import Reply, evaluation, verdict
from verdict_ledger import Content, Rate, Submit
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.items.commands import RecordLegacyVerdict
from verdict_ledger.domain.rubrics.parsing import parse_rubric

# Found however its text was escaped.
CORE = "zq7marker"
LATER_STAGE = 'follows = "screening"\n' + SCREENING.replace('"screening"', '"full-text"')


def marker(chance):
    return f"{CORE} " + "".join(chance.choices('é<"\\😀&x', k=3)) + "z"


def plant(ledger, model, folder, chance, mark):
    """Returns the arguments of each import, so that it can be run again."""

    def text():
        return f"Words {chance.randrange(10**6)} {mark} and more"

    imports = _files(folder, text)
    for path, options in imports:
        ledger.import_files(path, **options)
    for name in ("paper.txt", "wrong.txt"):
        quoted = ledger.card("h1").evidence
        (folder / name).write_text(f"{text()}\f{text()}. {quoted}. {text()}")
        ledger.attach(folder / name)
    ledger.detach("wrong.txt", reason=text())
    for number in range(chance.randint(2, 3)):
        ledger.submit(
            "c1",
            rubric="evidence",
            text=text(),
            evidence=text(),
            source=text(),
            requirement="Sub-1",
            details={"title": text(), text(): 1},
            key=f"k{number}",
        )
    for _ in range(2):
        plan = [aspect := text(), "Water"]
        ledger.submit("q2", rubric="coverage", query=text(), plan=plan, text=text())
    facts = {kind: [text(), "Plain"] for kind in ("supported", "refuted", "unclear")}
    ledger.factuality("q2", 0.9, revision=2, note=text(), **facts)
    ledger.acting_as("a").rate("q2", aspects={aspect: "not-covered"})
    ledger.acting_as("a").rate("c1", STRONG, note=text(), key="rated")
    ledger.retract("c1", rater="a", reason=text())
    about = {"rubric": "evidence", "item": "c2"}
    batch = [Submit(**about, content=Content(text=text()), tags={"topic": "t"})]
    batch += [Rate(**about, rater="b", scores=WEAK, details={"why": text()})]
    batch += [
        RecordLegacyVerdict(
            **about, rater="old", verdict="approved", note=text(), details={"x": text()}
        )
    ]
    ledger.record(batch, key="batch")
    model.will_say(verdict(STRONG, strength_rationale=text()) | {"judge_notes": text()})
    ledger.judge("evidence", model="m", rater="gpt", items=["c1"])
    model.will_say(Reply(refusal=text()))
    ledger.judge("evidence", model="m", rater="gpt", items=["c2"])
    model.will_say(Reply(status=400, body=json.dumps({"error": {"message": text()}})))
    ledger.judge("evidence", model="m", rater="other", items=["c2"])
    model.will_say(evaluation(aspects=plan) | {"overall_feedback": text()})
    ledger.judge("coverage", model="m", rater="gpt", items=["q2"])
    model.will_say(Reply(refusal=text()))
    ledger.judge("evidence", model="m", rater="gpt", items=["c1"], trial="next")
    model.will_say(Reply(status=400, body=json.dumps({"error": {"message": text()}})))
    ledger.judge("evidence", model="m", rater="gpt", items=["c2"], trial="next")
    model.will_say(verdict(STRONG, strength_rationale=text()) | {"judge_notes": text()})
    ledger.judge("evidence", model="m", rater="gpt", items=["c1"], trial="next")
    _conversation(ledger, model, text)
    ledger.open_round("pilot", rubric="evidence", sample=2, reason=text())
    ledger.close_round("pilot")
    web = Client(create_app(ledger), ledger.add_user("web", roles=["admin"]).token)
    for route, body in {
        "flag": {"item": "c1", "reason": text()},
        "reconcile": {"item": "c2", "verdict": "rejected", "reason": text(), "key": "w"},
        "rate": {"item": "c1", "scores": WEAK, "note": text()},
    }.items():
        answer = web.call(route, rubric="evidence", **body)
        assert answer.is_success, answer.text
    ledger.flag("c1", reason=text())
    _retest(ledger, model, text)
    (folder / "wrong.ris").write_text(f"TY  - JOUR\nTI  - {text()}\nDO  - 10.5555/2\nER  -\n")
    ledger.import_files(folder / "wrong.ris", rubric="screening")
    ledger.withdraw_import("wrong.ris", reason=text())
    _senate(ledger, chance, text)
    ledger.adopt(parse_rubric(LATER_STAGE), reason=text())
    ledger.advance("full-text")
    ledger.merge_duplicates("10.5555/1", "10.5555/3", reason=text())
    ledger.separate_duplicates("10.5555/1", "10.5555/3", reason=text())
    ledger.acting_as("w").finish()
    ledger.set_roles("web", ["admin", "auditor"])
    ledger.submit("spare", rubric="evidence", text="Spare words")
    ledger.erase("spare", reason=text())
    return imports


def _files(folder, text):
    def saved(name, content):
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return folder / name

    def cell():
        return '"' + text().replace('"', '""') + '"'

    parts = {text(): [f"Sub-1: {text()}", f"Sub-2: {text()}"], text(): [f"Sub-3: {text()}"]}
    catalogue = {
        text(): {"requirements": parts},
        text(): {"requirements": {text(): ["Sub-4: Plain"]}},
    }
    claim = {
        "claim_id": "h1",
        "claim_summary": text(),
        "evidence_chunk": text(),
        "status": "approved",
    }
    claim |= {"sub_requirement": f"Sub-2: {text()}", "judge_notes": text()}
    claim |= {"evidence_quality": STRONG | {"strength_rationale": text()}}
    versions = [
        {
            "timestamp": f"2026-01-0{day}T10:00:00",
            "changes": {"note": text()},
            "review": {"TITLE": text(), "Requirement(s)": [claim | {"claim_summary": text()}]},
        }
        for day in (1, 2)
    ]
    graded = evaluation(aspects=(aspect := text(), text())) | {"overall_feedback": text()}
    answer = {"query": text(), "plan": [{"aspect": aspect, "query": text()}], "answer": text()}
    answer |= {"factuality_score": 0.5, "verified_facts": {"refuted": [text()]}}
    rubric = saved("screening.toml", SCREENING)
    rows = "".join(f"s{n},{cell()},a,include,{cell()}\n" for n in (1, 2))
    record = f"TY  - JOUR\nTI  - {text()}\nAU  - {text()}\nDO  - 10.5555/1\nAB  - {text()}\nER  -\n"
    record += record.replace("JOUR", "EJOUR") + record.replace("10.5555/1", "10.5555/3")
    wide = f"text,a,b\n{cell()},include,exclude\nPlain,include,include\n"
    return [
        (saved("pillar_definitions.json", catalogue), {}),
        (saved("history.json", {"paper.pdf": versions}), {}),
        (saved("feedback.json", {"q1": answer | {"coverage_evaluation": graded}}), {}),
        (saved("long.csv", "item,text,rater,decision,note\n" + rows), {"rubric": rubric}),
        (saved("wide.csv", wide), {"rubric": "screening", "wide": {"a": "a", "b": "b"}}),
        (saved("search.ris", record), {"rubric": "screening"}),
    ]


def _conversation(ledger, model, text):
    call = {"id": text(), "function": {"name": text(), "arguments": json.dumps({"q": text()})}}
    messages = [
        {"role": "user", "name": text(), "content": [{"type": "text", "text": text()}]},
        {"role": "assistant", "tool_calls": [call], text(): text()},
        {"role": "tool", "tool_call_id": call["id"], "content": text()},
    ]
    for so_far in (messages[:1], messages):
        ledger.submit("talk", rubric="evidence", messages=so_far)
    model.will_say(verdict(STRONG))
    ledger.judge("evidence", model="m", rater="gpt", items=["talk"])
    sent = {"messages": messages, "reply": text()}
    ledger.acting_as("own").rate("talk", STRONG, prompt_id="v1", revision=2, key="own", **sent)

    def raises(content):
        raise ValueError(text())

    for name, call in {"f": lambda _: STRONG | sent | {"reasons": text()}, "g": raises}.items():
        ledger.judge("evidence", call=call, model="m", prompt_id="v1", rater=name, items=["talk"])


def _retest(ledger, model, text):
    for number in range(31):
        about = {"rubric": "evidence", "item": f"e{number}"}
        rating = Rate(**about, rater="steady", model="m", scores=STRONG if number % 2 else WEAK)
        ledger.record([Submit(**about, content=Content(text=text())), rating])
    ledger.open_retest("again", rubric="evidence", rater="steady", before=ledger.position())
    for reply in (
        Reply(refusal=text()),
        Reply(status=400, body=json.dumps({"error": {"message": text()}})),
        verdict(STRONG, strength_rationale=text()) | {"judge_notes": text()},
    ):
        model.will_say(reply)
        ledger.judge("evidence", model="m", rater="steady", trial="again", limit=1)
    ledger.close_retest("again", reason=text())


def _senate(ledger, chance, text):
    labels = ["exclude", "include"]
    votes = {rater: chance.choices(labels, k=150) for rater in ("x", "y")}
    rate_all(ledger, "screening", "decision", **votes)
    rate_all(ledger, "screening", "decision", ["z"], "j", z=labels * 10, w=labels * 10)
    ledger.certify("screening", reason=text())
    ledger.revoke_certificate("screening", reason=text())
    ledger.seat("chair")
    chair = ledger.acting_as("chair")
    stricter = parse_rubric('description = "Second"\n' + SCREENING)
    alerts = [alert.id for alert in ledger.drift().alerts]
    assert alerts
    for on, motion, options in [
        (alerts[:1], "reopen", {}),
        ([], "amend", {"rubric": stricter}),
        ([], "recalibrate", {}),
    ]:
        case = chair.open_case(*on, reason=text()).case
        chair.propose(case, motion, reason=text(), **options)
        chair.vote(case, True, reason=text())
    ledger.acting_as("x").acknowledge_instruction(case)
