"""Whose score each entry of another tool's file is, and whether it still stands."""

import json
import random
from pathlib import Path

import pytest

from tests.adapters.files import exports
from tests.adapters.files.exports import (
    NAN,
    at,
    by,
    edited,
    inspect_log,
    panel,
    predictions,
    rayyan,
    rows,
    score,
)
from tests.adapters.files.saving import delimited, objects
from tests.support.basics import ROOT, adopt, refused
from verdict_ledger import ImportRefused, InvalidInput, Refused
from verdict_ledger.cli.wording import for_terminal


def notes(report):
    return " ".join(for_terminal(note) for file in report.files for note in file.notes)


def scores_of(ledger, item="t-1", rubric="r"):
    ratings = ledger.card(item, rubric=rubric).ratings
    return {
        rating.rater: "".join(v for _, v in sorted(rating.scores.items())) for rating in ratings
    }


def reasons(ledger):
    return [entry.data["reason"] for entry in ledger.log() if "retracted" in entry.type]


@pytest.fixture
def take(ledger, write):
    """Import, and see that doing so again records nothing. Gives the first time's notes."""
    adopt(ledger, exports.RUBRIC.format("r"))

    def take(*contents, rubric="r", **options):
        paths = [write(f"export{n}", content) for n, content in enumerate(contents)]
        report = ledger.import_files(*paths, rubric=rubric, **options)
        position = ledger.position()
        ledger.import_files(*paths, rubric=rubric, **options)
        assert ledger.position() == position
        return notes(report)

    return take


def test_a_rayyan_label_is_no_vote(take, ledger):
    with refused(ImportRefused, "'INCLUDED' could be a vote, or a label.*--skip-invalid"):
        take(exports.LABELLED.replace('"', ""), rubric=None)
    take(exports.LABELLED, rubric=None)
    assert [scores_of(ledger, item, "screening") for item in ("100", "101")] == [
        {"11": "exclude"},
        {"11": "include"},
    ]


def test_any_rayyan_history_ends_on_its_last_vote(take, ledger):
    lots = random.Random(3)
    keys, values = ["included", "included", '"Included"'], [1, -1, "deleted"]
    steps = [(lots.randrange(8), lots.choice(keys), lots.choice(values)) for _ in range(59)]
    take(rayyan(*steps[:30]), rubric=None)
    take(rayyan(*steps), rubric=None)
    last = {str(item): value for item, key, value in steps if key == "included"}
    found = {c.item: c.ratings[0].scores["decision"] for c in ledger.cards() if c.ratings}
    assert found == {i: {1: "include", -1: "exclude"}[v] for i, v in last.items() if v != "deleted"}


@pytest.mark.parametrize("seen_before", [False, True])
@pytest.mark.parametrize(
    ("log", "how"),
    [
        (inspect_log({"fact": edited("C", (NAN, by("ann")))}), "Withdrawn"),
        (inspect_log({"fact": {"value": "C"}}, invalidation=by("ann")), "Invalidated"),
    ],
    ids=["edit", "invalidation"],
)
def test_a_withdrawn_score_is_retracted(log, how, seen_before, take, ledger):
    if seen_before:
        take(inspect_log({"fact": {"value": "C"}}))
    take(log)
    assert (scores_of(ledger), ledger.card("t-1").status) == ({}, "pending")
    assert reasons(ledger) == [f"{how} in Inspect by ann: The target is wrong"]


@pytest.mark.parametrize(
    ("scores", "left"),
    [
        ({"fact": edited("C", (NAN, by("ann"))), "tone": {"value": "I"}}, {"judge": "I"}),
        ({"fact": {"value": "C"}, "unused": edited("I", (NAN, by("ann")))}, {"judge": "C"}),
        ({"fact": edited("C", ("I", by("bo", 1)), (NAN, by("ann")))}, {}),
        ({"fact": edited("C", (NAN, by("ann")), ("I", by("bo", 6)))}, {"bo": "I"}),
        ({"s": edited({"fact": "C", "tone": "I"}, (NAN, by("ann")))}, {}),
        (
            {"s": edited({"fact": "C", "tone": "I"}, ({"fact": NAN, "tone": "C"}, by("ann")))},
            {"judge": "I", "ann": "C"},
        ),
    ],
)
def test_a_withdrawal_takes_that_score_from_everyone_and_no_other(scores, left, take, ledger):
    take(inspect_log(scores))
    assert scores_of(ledger) == left


def test_a_withdrawal_spares_a_later_run_and_stores_no_address(take, ledger):
    log = inspect_log({"fact": {"value": "C"}}, invalidation=by("a@example.org"))
    with refused(ImportRefused, "--alias"):
        take(log)
    take(inspect_log({"fact": {"value": "C"}}), inspect_log({"fact": {"value": "I"}}, run="two"))
    take(log, aliases={"a@example.org": "ann"})
    assert scores_of(ledger) == {"judge": "I"}


def test_two_scorers_keys_stay_apart(take, ledger, write):
    draft = ledger.draft_rubric(write("log.json", exports.KEYED))
    assert list(draft.definition.dimensions) == ["one_fact", "two_fact", "tone"]
    with refused(ImportRefused, "'one.fact' or 'two.fact'.* --column fact=one.fact"):
        take(exports.KEYED)
    take(exports.KEYED, columns={"fact": "one.fact"})
    assert scores_of(ledger) == {"judge": "CC"}
    ledger.adopt(draft.definition, reason="A draft")
    take(exports.KEYED, rubric="log")
    [rating] = ledger.card("t-1", rubric="log").ratings
    assert rating.scores == {"one_fact": "C", "two_fact": "I", "tone": "C"}


@pytest.mark.parametrize(
    ("log", "votes"),
    [
        (
            panel("C", "I", "I"),
            {"lab/a": ("C", "lab/a"), "lab/b": ("I", "lab/b"), "lab/c": ("I", "lab/c")},
        ),
        (panel("C", None, "I", models="aaa"), {"a": ("C", "a"), "a-3": ("I", "a")}),
        (panel("C", "I", models=()), {"judge-1": ("C", None), "judge-2": ("I", None)}),
        (panel(), {"judge": ("I", None)}),
        (panel("C", "I", "I", invalidation=by("ann")), {}),
    ],
    ids=["named", "one model", "unnamed", "no votes", "invalidated"],
)
def test_each_grader_has_its_own_vote(log, votes, take, ledger):
    take(log)
    assert {r.rater: (r.scores["fact"], r.model) for r in ledger.card("t-1").ratings} == votes


def test_the_caller_names_an_unnamed_editor(take, ledger):
    events = [{"event": "score_edit", "score_name": "fact", "timestamp": at(n)} for n in (1, 2)]
    log = inspect_log({"fact": edited("I", ("I", by("ann", 1)), ("C", None))}, events=events)
    with refused(ImportRefused, "names no author.* --rater"):
        take(log)
    other = inspect_log({"fact": {"value": "C"}}, id=2)
    with refused(Refused, "both a person and a judge"):
        take(log, other, rater="ann")
    assert "--alias judge=NAME" in take(log, rater="ann")
    assert scores_of(ledger) == {"judge": "I", "ann": "C"}
    take(other, rater="ann")
    take(other, rater="grader", id_prefix="u")
    assert (scores_of(ledger, "t-2"), scores_of(ledger, "u-2")) == ({"judge": "C"}, {"grader": "C"})


def test_version_3_of_langfuses_api(take, ledger):
    def scored(**subject):
        row = score("", authorUserId="u1", projectId="p") | {"value": "C"}
        del row["traceId"], row["stringValue"]
        return row | ({"subject": subject} if subject else {})

    data = [
        scored(kind="trace", id="t1"),
        scored(kind="observation", id="o1", traceId="t1"),
        scored(kind="session", id="s1"),
    ]
    assert "one page" in take(json.dumps({"data": data, "meta": {"cursor": "x"}}))
    assert [scores_of(ledger, item) for item in ("t1", "t1/o1", "s1")] == [{"u1": "C"}] * 3
    with refused(ImportRefused, "fields=details,subject,annotation"):
        take(rows(scored()))


def test_each_of_langfuses_sources_is_a_rater(take, ledger):
    take(rows(score("C", "EVAL")))
    take(rows(score("C", "EVAL"), score("C", "API"), score("I", "API", 1)))
    assert scores_of(ledger, "t1") == {"judge": "C", "api": "I"}


def test_in_langfuses_blobs_the_caller_names_only_the_annotator(take, ledger):
    take(rows(score("I", "EVAL", traceId="t0")), rater="ann")
    take(rows(score("C"), score("C", "EVAL")), rater="ann")
    assert (scores_of(ledger, "t0"), scores_of(ledger, "t1")) == (
        {"judge": "I"},
        {"ann": "C", "judge": "C"},
    )


def test_one_person_in_two_of_langfuses_exports(take, ledger):
    table = rows(score("C", authorUserName="Ann"))
    api = rows(score("C", authorUserId="u1", createdAt=at(1), updatedAt=at(1, 1)))
    assert "--alias u1=Ann" in take(table, api, dry_run=True)
    take(table)
    assert "--alias u1=Ann" in take(api, dry_run=True)
    position = ledger.position()
    assert not take(api, aliases={"u1": "Ann"}) and ledger.position() == position
    assert not take(rows(score("C", minute=2, authorUserName="Bo")))


def test_langfuses_edits_go_by_their_own_time(take, ledger):
    def version(value, minute):
        return rows(score(value, authorUserId="u1", createdAt=at(0), updatedAt=at(minute)))

    for value, minute, now in ("C", 0, "C"), ("I", 1, "I"), ("C", 2, "C"), ("I", 1, "C"):
        assert not take(version(value, minute))
        assert scores_of(ledger, "t1") == {"u1": now}


def test_an_edit_back_with_no_time_is_left_to_the_caller(take, ledger):
    first, second = (rows(score(value, authorUserName="Ann")) for value in "CI")
    assert not take(first) + take(second)
    assert "changed back" in (told := take(first)) and "--run" in told
    assert scores_of(ledger, "t1") == {"Ann": "I"}
    take(first, run="third")
    assert scores_of(ledger, "t1") == {"Ann": "C"}


@pytest.mark.parametrize(
    ("imports", "raters"),
    [
        ([[{"v1": "C", "v2": "I"}]], {"v1": "C", "v2": "I"}),
        ([[{"v1": "C", "v2": "I"}], [{"v2": "I"}]], {"v1": "C", "v2": "I"}),
        ([[{"v1": "C"}], [{"v1": "C", "v2": "I"}]], {"judge": "C", "v2": "I"}),
        ([[{"v1": "C"}], [{"v2": "I"}]], {"judge": "C", "v2": "I"}),
        ([[{"v1": "C"}, {"v2": "I"}]], {"judge": "C", "v2": "I"}),
    ],
)
def test_each_of_label_studios_models_is_a_rater(imports, raters, take, ledger):
    for files in imports:
        take(*(predictions(**models) for models in files))
    assert scores_of(ledger, "1") == raters


@pytest.mark.parametrize("flat", [delimited(exports.FLAT), json.dumps(objects(exports.FLAT))])
def test_label_studios_flat_exports_are_recognised(flat, take, ledger, write):
    with refused(InvalidInput, "Label Studio, export as JSON.* --column item=id"):
        take(flat)
    with refused(InvalidInput, "export as JSON"):
        ledger.draft_rubric(write("flat", flat))


@pytest.mark.parametrize(
    ("first", "grown", "item", "raters"),
    [
        (predictions(v1="C"), predictions(v1="C", v2="I"), "1", {"grader": "C", "v2": "I"}),
        (
            rows(score("C", "API", authorUserId="")),
            rows(score("C", "API", authorUserId=""), score("I", "EVAL", 1)),
            "t1",
            {"grader": "I"},
        ),
    ],
    ids=["label-studio", "langfuse"],
)
def test_a_named_judge_does_not_count_twice_when_its_file_gains_another(
    first, grown, item, raters, take, ledger
):
    take(first, rater="grader")
    take(grown, rater="grader")
    assert scores_of(ledger, item) == raters


def test_a_new_ledger_with_no_text_is_not_taken_for_the_first_releases(ledger, write):
    votes = [(100, "included", 1), (101, "included", 1)]
    ledger.import_files(write("log", rayyan(*votes)))
    grown = write("grown", rayyan(*votes, (100, "included", -1)))
    ratings = ledger.import_files(grown).ratings
    assert (ratings.recorded, ratings.duplicates) == (1, 2)


@pytest.fixture
def first_release(ledger):
    ledger.restore(Path(__file__).with_name("first_readings.backup"))


def test_a_tools_file_is_refused_for_items_that_the_first_release_imported(
    first_release, ledger, write
):
    position = ledger.position()
    for name, (content, options) in exports.FIRST_RELEASE.items():
        again = write("again", content)
        with refused(ImportRefused, "imported in format 1.* into a new ledger"):
            ledger.import_files(again, rubric=name, **options)
        report = ledger.import_files(again, rubric=name, skip_invalid=True, **options)
        assert report.ratings.invalid and not report.ratings.duplicates, name
        assert ledger.position() == position, name
    # A plain table is read as it always was, so its duplicates are found.
    columns = {"item": "id", "rater": "annotator"}
    report = ledger.import_files(
        write("flat", delimited(exports.FLAT)), rubric="flat", columns=columns
    )
    assert (report.ratings.duplicates, ledger.position()) == (1, position)


def test_the_first_releases_ledger_takes_a_tools_other_items_and_other_rubrics(
    first_release, take, ledger, write
):
    both = json.loads(predictions(1, v1="C", v2="I")) + json.loads(predictions(2, v1="C", v2="I"))
    grown, before = write("grown", json.dumps(both)), ledger.card("1", rubric="models")
    for duplicates in (0, 2):
        ratings = ledger.import_files(grown, rubric="models", skip_invalid=True).ratings
        assert (ratings.invalid, ratings.duplicates) == (2, duplicates)
    assert ledger.card("1", rubric="models") == before
    assert scores_of(ledger, "2", "models") == {"v1": "C", "v2": "I"}
    take(json.dumps(both))
    assert scores_of(ledger, "1") == {"v1": "C", "v2": "I"}


def test_only_imported_ratings_of_format_1_keep_a_tools_file_out(ledger, write):
    ledger.restore(ROOT / "tests/store/released/format-1/ledger.backup")
    by_hand = next(
        entry.item
        for entry in ledger.log()
        if entry.type == "rating.scored.v1" and entry.rubric == "screening" and not entry.origin
    )
    log = write("log", rayyan(("w-2", "included", 1), (by_hand, "included", 1)))
    report = ledger.import_files(log, skip_invalid=True)
    assert [(problem.place, "'w-2'" in problem.message) for problem in report.problems] == [
        (2, True)
    ]
    assert report.ratings.recorded == 1
