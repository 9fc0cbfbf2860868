from datetime import UTC, datetime
from hashlib import sha256

import pytest

from tests.support.basics import SCREENING, STRONG, adopt, refused
from verdict_ledger import ImportRefused, InvalidInput, NotFound

HEADER = "item,rater,decision\n"


@pytest.fixture
def take(ledger, write):
    adopt(ledger, SCREENING)

    def take(text, **options):
        return ledger.import_files(write("votes.csv", text), **{"rubric": "screening"} | options)

    return take


def counts(of):
    return of.recorded, of.duplicates, of.invalid


def rated(ledger):
    return [entry for entry in ledger.log() if entry.type.startswith("rating.")]


def test_a_reimport_records_nothing_and_a_grown_file_only_what_is_new(take):
    text = HEADER + "1,A,include\n1,B,exclude\n2,A,\n"
    first = take(text)
    assert (counts(first.ratings), counts(first.items), first.files[0].blank) == (
        (2, 0, 0),
        (1, 0, 0),
        1,
    )
    assert counts(take(text).ratings) == (0, 2, 0)
    assert counts(take(text + "2,B,include\n").ratings) == (1, 2, 0)


def test_votes_of_a_b_a_end_at_a(take, ledger):
    rows = ["1,A,include\n", "1,A,exclude\n", "1,A,include\n"]
    take(HEADER + "".join(rows[:2]))
    assert counts(take(HEADER + "".join(rows)).ratings) == (1, 2, 0)
    assert ledger.card("1").status == "approved"


def test_a_repeated_vote_is_counted_among_hundreds_of_raters(take, ledger):
    crowd = "".join(f"{n // 3},R{n},include\n" for n in range(300))
    text = HEADER + crowd + "x,R299,include\nx,R299,exclude\nx,R299,include\n"
    assert [counts(take(text).ratings) for _ in range(2)] == [(303, 0, 0), (0, 303, 0)]
    assert ledger.card("x").status == "approved"


def test_a_reimport_never_revives_a_superseded_or_retracted_rating(take, ledger):
    text = HEADER + "1,A,include\n2,A,include\n"
    take(text)
    ledger.acting_as("A").rate("1", {"decision": "exclude"})
    ledger.retract("2", rater="A", reason="A slip")
    take(text)
    assert [card.status for card in ledger.cards()] == ["rejected", "pending"]


def test_another_model_run_or_time_makes_a_new_rating(take):
    text = "item,rater,kind,model,rated_at,decision\n1,J,llm,m1,2026-01-01,include\n"
    reports = [take(text), take(text, run="two"), take(text, run="two")]
    reports += [take(text.replace("m1", "m2")), take(text.replace("-01,", "-02,"))]
    assert [report.ratings.recorded for report in reports] == [1, 1, 0, 1, 1]


def test_an_interrupted_import_is_finished_by_running_it_again(take, ledger):
    def interrupt(done, total):
        if ledger.cards():
            raise KeyboardInterrupt

    text = HEADER + "".join(f"{n // 3},A,{['include', 'exclude'][n % 3 % 2]}\n" for n in range(9))
    with pytest.raises(KeyboardInterrupt):
        take(text, batch_size=4, progress=interrupt)
    assert counts(take(text).ratings) == (5, 4, 0)
    assert {card.status for card in ledger.cards()} == {"approved"}


def test_one_invalid_row_refuses_every_file_and_each_fault_is_placed(take, ledger, write):
    good = write("good.csv", HEADER + "9,A,include\n")
    bad = write(
        "bad.csv", HEADER + "1,A,include\n\n2,A,maybe\n3,,include\n,A,include\n4,A,include,x\n"
    )
    with pytest.raises(ImportRefused) as caught:
        ledger.import_files(good, bad, rubric="screening")
    assert (
        "bad.csv, row 4, column decision: decision cannot be 'maybe'. Allowed: exclude or"
        in str(caught.value)
    )
    places = [(problem.place, problem.column) for problem in caught.value.report.problems]
    assert places == [(4, "decision"), (5, "rater"), (6, "item"), (7, None)]
    assert ledger.position() == 1
    assert counts(ledger.import_files(bad, rubric="screening", skip_invalid=True).ratings) == (
        1,
        0,
        4,
    )


def test_a_refusal_that_depends_on_the_ledger_is_found_before_anything_is_recorded(take, ledger):
    take(HEADER + "9,J,include\n", kind="judge")
    before = ledger.position()
    with pytest.raises(ImportRefused, match=r"row 10: 'J' rated '9' as a judge"):
        take(
            HEADER + "".join(f"{n},J,exclude\n" for n in range(1, 10)), in_order=True, batch_size=2
        )
    assert ledger.position() == before


def test_a_dry_run_reports_what_the_import_then_does(take, ledger):
    take(HEADER + "1,A,include\n")
    text, before = HEADER + "1,A,include\n2,A,include\n1,B,x\n2,B,exclude\n", ledger.position()
    dry = take(text, dry_run=True, skip_invalid=True, batch_size=1)
    assert ledger.position() == before
    real = take(text, skip_invalid=True)
    assert (dry.ratings, dry.items) == (real.ratings, real.items)
    assert (counts(dry.ratings), counts(dry.items)) == ((2, 1, 1), (1, 0, 0))


@pytest.mark.parametrize("in_order", [False, True])
def test_row_order_is_time_only_when_said_to_be(take, ledger, in_order):
    items = [str(n) for n in range(12)]
    take(HEADER + "".join(f"{n},{r},include\n" for r in "BA" for n in items), in_order=in_order)
    hashed = sorted(items, key=lambda item: sha256(item.encode()).hexdigest())
    expected = (
        [(n, r) for r in "BA" for n in items]
        if in_order
        else [(n, r) for n in hashed for r in "BA"]
    )
    assert [(entry.item, entry.data["rater"]) for entry in rated(ledger)] == expected


def test_times_set_the_order_and_are_kept(take, ledger):
    take(
        "item,rater,decision,rated_at\n1,A,exclude,2026-01-02\n1,A,include,2026-01-02T01:00+02:00\n"
    )
    assert ledger.card("1").status == "rejected"
    first = rated(ledger)[0]
    assert first.occurred_at == datetime(2026, 1, 1, 23, tzinfo=UTC)
    assert (first.origin, first.channel, first.by) == ("votes.csv, row 3", "import", "lead")


def test_columns_raters_and_missing_values_under_other_names(take, ledger):
    text = "ID,Vote,Comment,Title\n007,INCLUDE,Clear,x\n8,n/a,,y\n"
    columns = {"item": "ID", "decision": "Vote", "note": "Comment"}
    report = take(
        text,
        columns=columns,
        rater="r1@example.org",
        aliases={"R1@example.org": "R1"},
        missing=["N/A"],
    )
    [card] = ledger.cards()
    assert (card.item, card.ratings[0].rater, card.ratings[0].note) == ("007", "R1", "Clear")
    assert report.files[0].ignored_columns == ["Title"]


def test_an_email_address_asks_for_an_alias(take):
    with refused(ImportRefused, "--alias"):
        take(HEADER + "1,someone@example.org,include\n")


def test_a_rater_in_another_letter_case_is_the_same_rater(take, ledger):
    take(HEADER + "1,Rater1,include\n")
    assert (
        "'rater1' was taken to be 'Rater1'" in take(HEADER + "2,rater1,include\n").files[0].notes[0]
    )
    assert list(ledger.agreement("screening").raters) == ["Rater1"]


def test_text_for_an_item_that_had_none_is_no_revision_but_new_text_is(take, ledger):
    take(HEADER + "1,A,include\n")
    assert counts(take("item,text,evidence\n1,First,A trial\n").items) == (1, 0, 0)
    assert (ledger.card("1").revision, ledger.card("1").status) == (1, "approved")
    take("item,text,evidence\n1,Second,A trial\n")
    assert counts(take("item,text,evidence\n1,First,A trial\n").items) == (0, 1, 0)
    assert (ledger.card("1").revision, ledger.card("1").text) == (2, "Second")


def test_ratings_beside_text_stay_with_that_text(take, ledger):
    take("item,text,rater,decision\n1,First,A,include\n1,First,B,include\n1,Second,A,exclude\n")
    take("item,text,rater,decision\n1,First,C,include\n")
    assert [entry.data["revision"] for entry in rated(ledger)] == [1, 1, 2, 1]
    assert ledger.card("1").status == "rejected"


def test_a_misspelt_score_column_is_not_passed_over(ledger, write):
    names = ",".join(STRONG).replace("rigor", "rigour")
    path = write("scores.csv", f"item,rater,{names}\n1,A,4,5,4,3,false,4\n")
    with pytest.raises(InvalidInput, match="Did you mean 'rigour_score'"):
        ledger.import_files(path, rubric="evidence")
    ledger.import_files(path, rubric="evidence", columns={"rigor_score": "rigour_score"})
    assert ledger.card("1").ratings[0].scores == STRONG | {"is_recent": False}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("id,rater,decision\n1,A,include\n", "no item column"),
        ("item,decision\n1,include\n", "no rater column"),
        ("item,rater,vote\n1,A,include\n", "no column of scores"),
        ("item,rater,decision,decision\n1,A,include,exclude\n", "columns 3 and 4"),
        (HEADER + '1,A,include\n2,"A,include\n3,A,include\n', "row 3 cannot be read"),
        ("item,rater,decision,note\n" + "1,A,include,\n" * 20 + "1,A,include,a\x00b\n", "NUL"),
        ("item,rater,decision,kind\n1,A,include,robot\n", "kind cannot be 'robot'"),
        (HEADER + "1,A,NaN\n", "decision cannot be 'NaN'"),
    ],
)
def test_a_malformed_table_says_what_is_wrong(take, ledger, text, message):
    with pytest.raises(InvalidInput, match=message):
        take(text)
    assert ledger.position() == 1


def test_an_unknown_rubric_or_file(take, ledger):
    with pytest.raises(NotFound, match="Did you mean 'screening'"):
        take(HEADER, rubric="screning")
    with refused(InvalidInput, "--rubric"):
        take(HEADER, rubric=None)
    with pytest.raises(InvalidInput, match=r"Cannot read nowhere\.csv"):
        ledger.import_files("nowhere.csv")
