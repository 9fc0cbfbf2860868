"""What a rating is taken to be, and to be about, when its command does not say."""

import pytest

from tests.support.basics import SCREENING, STRONG, WEAK, adopt, refused
from verdict_ledger import Content, ImportRefused, InvalidInput, Rate, Refused, Submit
from verdict_ledger.core.idempotency import digest_of

NEEDS_A_PERSON = SCREENING + "[policy]\nmin_human_ratings = 1"
YES = {"decision": "include"}


@pytest.fixture
def screening(ledger):
    adopt(ledger, NEEDS_A_PERSON)
    ledger.submit("p1", rubric="screening", text="An abstract")
    return ledger


def test_a_rating_that_names_a_model_is_a_judges(screening, cli):
    screening.acting_as("a").rate("p1", YES, model="m1")
    screening.record([Rate(rubric="screening", item="p1", rater="b", scores=YES, model="m1")])
    cli.run("rate", "p1", "--by=c", "--score=decision=include", "--model=m1")
    card = screening.card("p1")
    assert ([rating.kind for rating in card.ratings], card.status) == (["judge"] * 3, "pending")
    assert screening.acting_as("d").rate("p1", YES, model="m1", kind="human").card.status == (
        "approved"
    )


def test_a_key_from_when_such_a_rating_was_a_persons_still_repeats(screening):
    rating = Rate(rubric="screening", item="p1", rater="a", scores=YES, model="m1", key="k")
    # As the second release computed it.
    assert digest_of(rating) == "bda6e06496ff3cbc44e32e5bca0bd7b4"
    screening.acting_as("a").rate("p1", YES, model="m1", kind="human", key="k")
    again = screening.acting_as("a").rate("p1", YES, model="m1", key="k")
    assert (again.recorded, again.card.ratings[0].kind) == (False, "human")


def test_a_table_with_models_must_say_what_its_raters_are(screening, write):
    table = write("t.csv", "item,rater,model,decision\np1,a,m1,include\n")
    with refused(InvalidInput, "model column.*--kind judge or --kind human"):
        screening.import_files(table, rubric="screening")
    blank = write("u.csv", "item,rater,kind,model,decision\np1,b,,,include\np1,a,,m1,include\n")
    with refused(ImportRefused, "row 3.*kind is blank"):
        screening.import_files(blank, rubric="screening")
    screening.import_files(table, rubric="screening", kind="judge")
    assert [rating.kind for rating in screening.card("p1").ratings] == ["judge"]


def submit(ledger, *texts):
    ledger.record([Submit(rubric="evidence", item="c1", content=Content(text=t)) for t in texts])


def test_a_late_verdict_does_not_land_on_the_next_text(ledger):
    submit(ledger, "First", "Second")
    judge = ledger.acting_as("judge")
    for trial in (None, "t"):
        with refused(Refused, "revisions 1 to 2 of 'c1'.*--revision"):
            judge.rate("c1", STRONG, model="m1", trial=trial)
    assert judge.rate("c1", STRONG, model="m1", revision=1).card.status == "pending"
    # Only one text is left that it has not rated, and then none.
    assert judge.rate("c1", WEAK, model="m1").card.status == "rejected"
    assert judge.rate("c1", STRONG, model="m1").card.status == "approved"
    submit(ledger, "Third", "Fourth")
    with refused(Refused, "revisions 3 to 4"):
        judge.rate("c1", STRONG, model="m1")
    assert ledger.rate("c1", WEAK).card.status == "rejected"


def test_a_second_look_at_the_same_text_leaves_no_doubt(ledger):
    submit(ledger, "Only")
    ledger.open_round("again", rubric="evidence", again=True)
    card = ledger.acting_as("judge").rate("c1", STRONG, model="m1").card
    assert (card.revision, card.status) == (2, "approved")


def test_a_late_factuality_does_not_land_on_the_next_answer(ledger):
    for text in ("First", "Second"):
        ledger.submit("q1", rubric="coverage", query="Why?", text=text)
    with refused(Refused, "revisions 1 to 2 of 'q1'.*--revision"):
        ledger.factuality("q1", 1)
    assert ledger.factuality("q1", 1, revision=1).card.factuality is None
    # A draft that was sent back is not waiting for a verifier.
    ledger.rate("q1", {"answer_quality_score": 0.3})
    ledger.submit("q1", rubric="coverage", query="Why?", text="Third")
    assert ledger.factuality("q1", 0.9).card.factuality == 0.9


def test_a_judges_file_with_no_text_must_say_which_it_rated(screening, write):
    screening.submit("p1", rubric="screening", text="Another abstract")
    table = write("t.csv", "item,rater,kind,decision\np1,j,judge,include\n")
    with refused(ImportRefused, "revisions 1 to 2.*--keep-text"):
        screening.import_files(table, rubric="screening")
    assert screening.import_files(table, rubric="screening", keep_text=True).ratings.recorded == 1
    screening.submit("p1", rubric="screening", text="A third")
    screening.submit("p1", rubric="screening", text="A fourth")
    assert screening.import_files(table, rubric="screening").ratings.duplicates == 1


def test_details_that_changed_after_the_rating_are_named(ledger, cli):
    def resubmit(**changes):
        return ledger.submit("c1", rubric="evidence", text="Claim", **changes).card

    resubmit(details={"dose": 1})
    assert resubmit(details={"dose": 5}, source="a.pdf").changed_after_rating == []
    ledger.rate("c1", STRONG)
    card = resubmit(details={"dose": 50})
    assert (card.status, card.changed_after_rating) == ("approved", ["details"])
    for command in ("card", "why"):
        assert "Its details changed after the rating." in cli.run(command, "c1").out
    assert resubmit(details={"dose": 5}).changed_after_rating == []
    assert resubmit(source="b.pdf").changed_after_rating == ["source"]
    assert ledger.acting_as("other").rate("c1", STRONG).card.changed_after_rating == ["source"]
    assert ledger.rate("c1", STRONG).card.changed_after_rating == []
