"""Importing a review's votes: Rayyan's remarks, templates, conditions and changed text."""

import pytest

from tests.adapters.files.saving import delimited
from tests.support.basics import SCREENING, adopt

# What the first release adopted for a Rayyan file.
RELEASED = """
name = "screening"
description = "Whether an article belongs in the review."
[dimensions.decision]
type = "ordinal"
labels = ["exclude", "maybe", "include"]
[approve]
decision = "include"
[policy]
flag_gap = 1
"""
STEPS = [
    (1, 5, "included", -1),
    (1, 5, '"__EXR__wrong design"', 1),
    (1, 5, '"__EXR__too old"', 1),
    (1, 5, '"__EXR__too old"', "deleted"),
    (1, 5, "note-9", "Not randomised"),
    (2, 5, '"__EXR__Wrong design"', 1),
    (2, 5, "included", -1),
    (1, 6, "included", 0),
    (2, 6, "included", 0),
    (1, 7, "included", 1),
    (2, 7, '"__EXR__wrong outcome"', 1),
]


def log(keep=lambda step: True):
    rows = [[f"2026-03-01 09:{n:02}:00 UTC", *s] for n, s in enumerate(STEPS) if keep(s)]
    return delimited([["created_at", "user_id", "article_id", "key", "value"], *rows])


def statuses(ledger):
    return {card.item: card.status for card in ledger.cards()}


def notes(ledger, item):
    return {rating.rater: rating.note for rating in ledger.card(item).ratings}


def test_rayyans_maybe_goes_on_and_its_remarks_are_kept(ledger, write):
    report = ledger.import_files(write("log.csv", log()))
    assert statuses(ledger) == {"5": "rejected", "6": "approved", "7": "pending"}
    assert notes(ledger, "5") == {
        "1": "Exclusion reasons: wrong design\nNot randomised",
        "2": "Exclusion reasons: Wrong design",
    }
    assert "no vote to go with, which were left out (1)" in str(report.files[0].notes)
    again = ledger.import_files(write("log.csv", log()))
    assert (again.ratings.recorded, again.unrecorded_notes) == (0, 0)


def test_a_ledger_with_the_released_reading_records_nothing(ledger, write):
    adopt(ledger, RELEASED)
    ledger.import_files(write("log.csv", log(lambda step: step[2] == "included")))
    position = ledger.position()
    assert ledger.import_files(write("log.csv", log())).unrecorded_notes == 2
    assert (ledger.position(), statuses(ledger)["6"]) == (position, "rejected")


def test_remarks_in_rayyans_articles(ledger, write):
    remarks = (
        'RAYYAN-INCLUSION: {"A"=>"Excluded", "B"=>"Included"} | '
        'RAYYAN-EXCLUSION-REASONS: wrong design,too old | USER-NOTES: {"B"=>["A \\"pilot\\""]}'
    )
    rows = [["key", "title", "authors", "notes"], ["rayyan-5", "A trial", "", remarks]]
    ledger.import_files(write("articles.csv", delimited(rows)))
    assert notes(ledger, "5") == {"A": "Exclusion reasons: wrong design; too old", "B": 'A "pilot"'}


@pytest.fixture
def staged(cli, tmp_path):
    for name in ("screening", "full-text"):
        path = tmp_path / f"{name}.toml"
        cli.run("rubric", "init", "--template", name, "-o", path)
        cli.run("rubric", "adopt", path, "--reason", "The protocol")


def test_rayyans_reason_answers_a_rubric_that_asks_for_one(staged, ledger, write):
    ledger.import_files(write("log.csv", log(lambda step: step[1] == 5)), rubric="full-text")
    scores = {"decision": "exclude", "reason": "wrong design"}
    assert [rating.scores for rating in ledger.card("5").ratings] == [scores] * 2


def test_a_table_needs_a_reason_only_with_an_exclusion(staged, ledger, write):
    head = "item,rater,decision,reason\n"
    rows = "1,a,include,\n1,b,include,N/A\n2,a,exclude,wrong design\n2,b,exclude,\n"
    ledger.import_files(write("t.csv", head + rows), rubric="full-text")
    assert statuses(ledger) == {"1": "approved", "2": "pending"}
    # Reasons that were not asked for make no dispute.
    rows = "3,a,include,wrong design\n3,b,include,wrong outcome\n"
    ledger.import_files(write("u.csv", head + rows), rubric="full-text")
    assert statuses(ledger)["3"] == "approved"


def test_not_applicable_is_an_answer_even_if_it_is_named_as_missing(ledger, write):
    scale = 'type = "ordinal"\nlabels = [1, 2, 3]\n'
    off = 'not_applicable = ["N/A", 0]'
    adopt(ledger, f'name = "r"\n[dimensions.x]\n{scale}[dimensions.y]\n{scale}{off}')
    path = write("t.csv", "item,rater,x,y\n1,a,2,n/a\n1,b,2,0\n1,c,N/A,3\n")
    ledger.import_files(path, rubric="r", missing=["N/A"])
    scores = [rating.scores for rating in ledger.card("1").ratings]
    assert scores == [{"x": 2, "y": "N/A"}, {"x": 2, "y": "N/A"}, {"y": 3}]


def test_drafts(ledger, write, cli):
    def consensus(*labels):
        rows = "".join(f"1,r{n},{label}\n" for n, label in enumerate(labels))
        draft = ledger.draft_rubric(write("t.csv", "item,rater,answer\n" + rows))
        return draft.definition.policy.consensus

    assert consensus("red", "blue") and not consensus("include", "exclude")
    assert ledger.draft_rubric(template="screening", name="first").definition.name == "first"
    assert "--template" in cli.run("rubric", "init", code=None).err
    assert "full-text" in cli.run("rubric", "init", "--template", "other", code=None).err


def test_changed_text_is_named_and_can_be_kept(ledger, write, cli):
    adopt(ledger, SCREENING)
    head = "item,rater,decision,text\n"
    first = write("a.csv", head + "1,a,include,10 mg\n2,a,include,Same\n")
    second = write("b.csv", head + "1,b,include,10Â mg\n2,b,include,Same\n3,b,exclude,New\n")
    ledger.import_files(first, rubric="screening")
    words = "import", second, "--rubric", "screening"
    assert cli.json(*words, "--dry-run")["revised_items"] == ["1"]
    report = cli.json(*words, "--keep-text")
    assert (report["kept_text"], report["revised"], report["ratings"]["recorded"]) == (["1"], 0, 3)
    card = ledger.card("1")
    assert (card.text, [r.rater for r in card.ratings]) == ("10 mg", ["a", "b"])
    assert ledger.card("3").text == "New"
    position = ledger.position()
    assert "left as it is" in cli.run(*words, "--keep-text").out
    assert ledger.position() == position
