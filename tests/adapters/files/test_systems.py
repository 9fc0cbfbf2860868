"""Importing systems' outputs, and refusing what looks like a new system under old ids."""

import json

import pytest

from tests.adapters.files.exports import RUBRIC, predictions, rows, score
from tests.adapters.web.importer import PAPERS
from tests.support.basics import SCREENING, adopt, refused
from verdict_ledger import ImportRefused, InvalidInput, Refused
from verdict_ledger.domain.errors import Forbidden

R = "screening"
ANSWERS = "item,text,rater,kind,decision\nq1,One,judge,judge,include\nq2,Two,judge,judge,exclude\n"
LABELS = "item,rater,decision\nq1,ann,exclude\n"
BOTH_READINGS = "Nothing was recorded.*--system NAME.*--revise"


@pytest.fixture
def take(ledger, write):
    adopt(ledger, SCREENING)
    adopt(ledger, RUBRIC.format("facts"))

    def take(*texts, rubric=R, **options):
        paths = [write(f"file-{n}.txt", text) for n, text in enumerate(texts)]
        return ledger.import_files(*paths, rubric=rubric, **options)

    return take


def outputs(ledger):
    return {card.item: (card.tags["system"], card.tags["input"]) for card in ledger.cards()}


def raters(ledger, item):
    return {rating.rater: rating.scores for rating in ledger.card(item).ratings}


def log(model, *answers, task="t", epochs=1, **more):
    samples = [
        {
            "id": n,
            "epoch": epoch,
            "input": f"Question {n}",
            "output": {"choices": [{"message": {"content": answer}}]},
            "scores": {"fact": {"value": "C"}},
        }
        | more
        for n, answer in enumerate(answers, 1)
        for epoch in range(1, epochs + 1)
    ]
    return json.dumps({"eval": {"task": task, "model": model, "run_id": model}, "samples": samples})


def test_two_systems_answer_the_same_inputs_and_a_second_import_adds_nothing(ledger, take):
    assert take(ANSWERS, system="a").systems == ["a"]
    take(ANSWERS.replace("One", "Uno"), system="b")
    position = ledger.position()
    take(ANSWERS, system="a")
    assert ledger.position() == position
    assert outputs(ledger) == {f"{s}/{q}": (s, q) for s in "ab" for q in ("q1", "q2")}
    assert [ledger.card(item).text for item in ("a/q1", "b/q1")] == ["One", "Uno"]


def test_the_command_names_the_system(cli, take, write):
    ran = cli.run("import", write("a.csv", ANSWERS), "--rubric", R, "--system", "a", "--revise")
    assert "The items go under the system a." in ran.out


def test_a_given_input_stands_even_when_a_file_of_labels_does_not_repeat_it(ledger, take):
    take("item,text,input\nq1,One,first\nq2,Two,\n", system="a", tags=["input"])
    assert take(LABELS, system="a").tags.recorded == 0
    assert outputs(ledger) == {"a/q1": ("a", "first"), "a/q2": ("a", "q2")}
    assert raters(ledger, "a/q1") == {"ann": {"decision": "exclude"}}


def test_ratings_land_in_a_round_in_a_trial_and_on_kept_text(ledger, take):
    take(ANSWERS, system="a")
    ledger.open_round("audit", rubric=R, items=["a/q1"])
    report = take(LABELS + "q9,ann,include\n", system="a", round="audit", skip_invalid=True)
    assert (report.ratings.recorded, report.ratings.invalid) == (1, 1)
    assert take(LABELS.replace("ann", "other"), system="a", trial="t").ratings.recorded == 1
    edited = "item,text,rater,decision\nq2,Too,bob,include\n"
    assert take(edited, system="a", keep_text=True).kept_text == ["a/q2"]
    assert (ledger.card("a/q2").text, [*raters(ledger, "a/q2")]) == ("Two", ["judge", "bob"])
    assert outputs(ledger).keys() == {"a/q1", "a/q2"}


def test_an_export_comes_back_under_the_same_ids_and_not_as_another_system(ledger, take, tmp_path):
    take(ANSWERS, system="a")
    ledger.export("ratings", path := tmp_path / "out.csv")
    position = ledger.position()
    ledger.import_files(path, system="a")
    take("item,rater,decision\n\na/q1,judge,\nitem,rater,decision\n", system="a")
    with refused(ImportRefused, "The tag system is 'a', but the system is 'b'"):
        ledger.import_files(path, system="b")
    with refused(InvalidInput, "The tag system is 'c', but the system is 'b'"):
        take(ANSWERS, system="b", tags={"system": "c"})
    assert ledger.position() == position


def test_made_up_ids_and_other_formats_go_under_the_system(ledger, take):
    for system, label in (("a", "include"), ("b", "exclude")):
        take(f"text,r1\nHello,{label}\n", wide={"ann": "r1"}, id_prefix="row", system=system)
    take(predictions(v1="C"), rows(score("C", "EVAL")), rubric="facts", system="a")
    take(json.dumps({"q": {"query": "Why?", "answer": "So"}}), rubric="coverage", system="a")
    ids = ["a/row-2", "b/row-2", "a/1", "a/t1", "a/q"]
    assert outputs(ledger) == {item: tuple(item.split("/")) for item in ids}


def test_what_cannot_be_a_systems_is_refused(ledger, take):
    position = ledger.position()
    with refused(InvalidInput, "format ris holds no system's outputs. Import it without --system"):
        take(PAPERS, system="a")
    with refused(ImportRefused, "The tag input is longer"):
        take(f"item,text\nq1,One\nq2,Two\n{'q' * 201},Long\n", system="a", batch_size=1)
    with pytest.raises(Forbidden):
        take("item,text\nq1,One\n", system="a", blind=True)
    assert ledger.position() == position


def test_a_systems_import_can_be_withdrawn_and_made_again(ledger, take):
    take(ANSWERS, system="a")
    take(ANSWERS, system="b")
    take(LABELS, system="a")
    ledger.withdraw_import(3, reason="The wrong labels")
    assert [*raters(ledger, "a/q1")] == ["judge"]
    ledger.withdraw_import(2, reason="The wrong file")
    assert outputs(ledger) == {"a/q1": ("a", "q1"), "a/q2": ("a", "q2")}
    take(ANSWERS, system="b")
    assert outputs(ledger)["b/q2"] == ("b", "q2")


@pytest.mark.parametrize("how", [{}, {"dry_run": True}, {"skip_invalid": True, "batch_size": 1}])
def test_a_new_night_under_old_ids_is_refused_whole(ledger, take, how):
    take(ANSWERS, tags={"night": "1"})
    position, tonight = ledger.position(), ANSWERS.replace("Two", "Dos") + "q3,Tres,,,\n"
    with refused(Refused, f"revise 1 item .*'q2' has night=1.* night=2. {BOTH_READINGS}"):
        take(tonight, tags={"night": "2"}, **how)
    assert ledger.position() == position
    assert take(tonight, tags={"night": "2"}, revise=True, **how).revised_items == ["q2"]


def test_new_text_alone_or_a_new_value_alone_is_no_new_night(take):
    take(ANSWERS, tags={"night": "1"})
    assert take(ANSWERS, tags={"night": "2"}).tags.recorded == 2
    mended = ANSWERS.replace("Two", "Dos")
    assert take(mended, tags={"night": "2", "checked": "yes"}).revised_items == ["q2"]


@pytest.mark.parametrize("how", [{}, {"dry_run": True}, {"keep_text": True}, {"system": "s"}])
@pytest.mark.parametrize("answer", ["Yes", "No"])
def test_another_models_log_is_refused_whatever_it_answered(ledger, take, how, answer):
    first, second = log("lab/a", "Yes", "Yes"), log("lab/b", "Yes", answer)
    cause = f"'lab/b', but for 2 items.* an answer of 'lab/a'. {BOTH_READINGS}"
    with refused(Refused, cause):
        take(first, second, rubric="facts", **how)
    take(first, rubric="facts", system=how.get("system"))
    position = ledger.position()
    with refused(Refused, cause) as caught:
        take(second, rubric="facts", skip_invalid=True, **how)
    assert "keep" not in str(caught.value) and ledger.position() == position


def test_a_log_that_was_told_to_revise_does_and_the_first_is_then_an_old_file(ledger, cli, write):
    adopt(ledger, RUBRIC.format("facts"))
    first, second = write("a.json", log("a", "Yes")), write("b.json", log("b", "No"))
    ledger.import_files(first, rubric="facts")
    shown = cli.run("import", second, "--rubric=facts", "--revise").out
    assert "began a revision" in shown and "--keep-text" not in shown
    assert ledger.import_files(first, rubric="facts").older_text == ["t-1"]


def test_epochs_share_an_input_and_two_models_under_one_name_are_noted(ledger, take):
    logs = log("a", "Yes", epochs=2), log("b", "No", task="u")
    assert "a and b go under one name" in take(*logs, rubric="facts", system="s").files[1].notes[-1]
    take("item,rater,fact\nt-1-epoch-2,ann,I\n", rubric="facts", system="s")
    inputs = {"s/t-1": "t-1", "s/t-1-epoch-2": "t-1", "s/u-1": "u-1"}
    assert outputs(ledger) == {item: ("s", input) for item, input in inputs.items()}


def test_a_sample_on_which_the_system_crashed_is_a_failure(ledger, take):
    for _ in range(2):
        take(log("a", "", scores={}, error={"message": "Down"}), rubric="facts", system="a")
    failures = [(e.item, e.data["detail"]) for e in ledger.log() if "failure" in e.data]
    assert failures == [("a/t-1", "The sample ended in an error. Down")]


def test_ids_of_which_only_some_have_the_name_are_pointed_out(take):
    report = take(LABELS + "a/q2,ann,include\n", system="a")
    assert "as in a/a/q2." in report.files[0].notes[-1]


CALL = {"id": "toolu_9", "function": "add", "arguments": {"x": 1}}
TRACE = [
    {"role": "user", "content": "Question 1"},
    {"role": "assistant", "model": "lab/a", "content": [], "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "toolu_9", "content": "", "error": {"message": "No y"}},
    {"role": "assistant", "content": [{"type": "reasoning"}, {"type": "text", "text": "Yes"}]},
]


@pytest.mark.parametrize(("answer", "text"), [("Yes", None), ("Handed in", "Handed in")])
def test_a_sample_with_tool_calls_is_a_conversation(ledger, take, answer, text):
    take(log("lab/a", answer, messages=TRACE), rubric="facts")
    assert take(log("lab/a", answer, messages=TRACE), rubric="facts").ratings.duplicates == 1
    card, function = ledger.card("t-1"), {"name": "add", "arguments": '{"x": 1}'}
    call = {"id": "call_1", "type": "function", "function": function}
    assert (card.text, card.revision) == (text, 1)
    assert card.messages == [
        {"role": "user", "content": "Question 1"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "Error: No y", "tool_call_id": "call_1"},
        {"role": "assistant", "content": "Yes"},
    ]


def test_a_sample_that_was_imported_without_its_turns_stays_as_it_is(ledger, take):
    # Earlier releases did not look at the messages, so this is what they recorded.
    take(log("lab/a", "Yes"), rubric="facts")
    position = ledger.position()
    take(log("lab/a", "Yes", messages=TRACE), rubric="facts")
    assert ledger.position() == position


def test_a_name_that_is_used_again_is_refused_until_told_to_revise(ledger, take):
    other = ANSWERS.replace("One", "Uno")
    take(ANSWERS, system="pr")
    for night, (answers, text) in enumerate([(other, "Uno"), (ANSWERS, "One")]):
        with refused(Refused, f"other answers for 1 item, such as 'pr/q1'. {BOTH_READINGS}"):
            take(answers, system="pr")
        take(answers, system="pr", revise=True, run=str(night))
        assert (ledger.card("pr/q1").text, ledger.card("pr/q1").status) == (text, "approved")
    ledger.erase("pr/q1", reason="Private")
    position = ledger.position()
    take(ANSWERS, system="pr", run="1")
    assert ledger.position() == position


def test_a_graders_instructions_are_part_of_the_judges_version(ledger, take):
    for system, instructions in {"a": "Be strict", "b": "Be strict", "c": "Be kind"}.items():
        saved = json.loads(log(system, "Yes")) | {"status": "error"}
        options = {"instructions": instructions, "model": {"model_args": system}}
        saved["eval"]["scorers"] = [{"name": "fact", "options": options}]
        report = take(json.dumps(saved), rubric="facts", system=system)
    assert "stopped early" in " ".join(report.files[0].notes)
    a, b, c = (ledger.card(f"{system}/t-1").ratings[0].call.prompt_id for system in "abc")
    assert a == b != c
