"""A pipeline that gives its answers the same ids, night after night."""

import pytest

from tests.support.basics import SCREENING, adopt, refused
from tests.support.judged import items, judged, numbers_in, truth, votes
from verdict_ledger import Content, ImportRefused
from verdict_ledger.domain.items.content import alike

R = "screening"
ALL = range(100)


@pytest.fixture(autouse=True)
def rubric(ledger):
    adopt(ledger, SCREENING)


@pytest.fixture
def night(ledger, write):
    def night(number, text, decision, **options):
        table = f"item,text,rater,kind,decision\nq,{text},judge,judge,{decision}\n"
        options = {
            "run": f"night-{number}",
            "tags": {"night": str(number)},
            "revise": True,
        } | options
        return ledger.import_files(write("answers.csv", table), rubric=R, **options)

    return night


def standing(ledger):
    card = ledger.card("q")
    return card.text, card.status, card.revision, card.tags["night"]


def test_an_answer_that_comes_back_is_rated_afresh_and_an_old_file_is_not(ledger, night):
    night(1, "Wrong", "exclude")
    night(2, "Right", "include")
    old = night(1, "Wrong", "exclude")
    assert (old.older_text, standing(ledger)) == (["q"], ("Right", "approved", 2, "2"))
    # A tag that the item never had is no sign of a new night.
    night(1, "Wrong", "exclude", tags={"system": "a"})
    assert night(3, "Wrong", "exclude", dry_run=True).revised_items == ["q"]
    assert standing(ledger) == ("Right", "approved", 2, "2")
    assert night(3, "Wrong", "exclude").revised_items == ["q"]
    position = ledger.position()
    night(3, "Wrong", "exclude")
    night(2, "Right", "include")
    assert (standing(ledger), ledger.position()) == (("Wrong", "rejected", 3, "3"), position)


def test_a_file_of_all_an_items_texts_brings_none_back(ledger, night, write):
    night(1, "Wrong", "exclude")
    night(2, "Right", "include")
    both = write("both.csv", "item,text\nq,Wrong\nq,Right\n")
    assert ledger.import_files(both, rubric=R, tags={"night": "all"}).older_text == []
    assert standing(ledger) == ("Right", "approved", 2, "all")


def test_late_labels_do_not_land_on_the_next_nights_text(ledger, night, write):
    night(1, "Right", "include")
    ledger.open_round("n1", rubric=R, sample=1)
    night(2, "Wrong", "include")
    ledger.open_round("n2", rubric=R, sample=1)
    late = write("late.csv", "item,rater,decision\nq,ann,include\n")
    for round, cause in (("n1", "since round n1 was opened"), (None, "none of them is rated by")):
        with refused(ImportRefused, cause):
            ledger.import_files(late, rubric=R, round=round)
    late.write_text("item,rater,text,decision\nq,ann,Right,include\n")
    ledger.import_files(late, rubric=R, round="n1")
    ledger.import_files(
        write("2.csv", "item,rater,decision\nq,ann,exclude\n"), rubric=R, round="n2"
    )
    assert [ledger.validate(R, round=name).wrongly_approved for name in ("n1", "n2")] == [[], ["q"]]


@pytest.mark.parametrize("round", [None, "audit"])
def test_new_verdicts_on_ids_with_no_text_pass_no_rate(ledger, cli, write, round):
    def load(rater, kind, verdicts, **options):
        rows = "".join(f"i{n},{'include' if yes else 'exclude'}\n" for n, yes in verdicts.items())
        table = write(f"{rater}.csv", f"item,decision\n{rows}")
        ledger.import_files(table, rubric=R, rater=rater, kind=kind, **options)

    load("judge", "judge", judged(ALL))
    drawn = numbers_in(ledger.open_round(round, rubric=R, sample=60)) if round else ALL
    load("ann", "human", truth(drawn))
    assert ledger.estimate(R, round=round, min=0.2).gates[0].result == "passed"
    load("judge", "judge", dict.fromkeys(ALL, False), run="2", tags={"night": "2"})
    [gate] = ledger.estimate(R, round=round, where={"night": "2"}, min=0.2).gates
    assert (gate.result, gate.obstacle) == ("unsettled", "changed")


@pytest.fixture
def audited(ledger):
    ledger.record(items(ALL) + votes("judge", judged(ALL)))
    ledger.record(votes("ann", truth(numbers_in(ledger.open_round("audit", rubric=R, sample=80)))))


def test_a_later_random_round_that_refutes_a_certificate_fails_the_check(ledger, cli, audited):
    ledger.certify(R, round="audit", reason="It will do", min_specificity=0.5)
    later = range(100, 160)
    ledger.record(items(later) + votes("judge", dict.fromkeys(later, True)))
    ids = [f"i{n}" for n in later]
    drawn = numbers_in(ledger.open_round("n2", rubric=R, items=ids, sample=50))
    cli.run("judges", "--check")
    ledger.record(votes("ann", truth(drawn)))
    assert "Round n2 puts judge below" in cli.run("judges", "--check", code=3).err


def test_no_gate_passes_on_the_figures_of_an_earlier_rubric(ledger, audited):
    def gates():
        rate = ledger.estimate(R, round="audit", min=0.2)
        return rate.gates + ledger.validate(R, round="audit", min_sensitivity=0.2).gates

    assert [gate.result for gate in gates()] == ["passed"] * 2
    reworded = ledger.rubric(R).definition.model_copy(update={"description": "Stricter"})
    ledger.adopt(reworded, reason="Stricter", from_now=True)
    assert [(gate.result, gate.obstacle) for gate in gates()] == [("unsettled", "outdated")] * 2


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("if x:\n    a()\nb()", False),
        ("  if x: \r\n    a()\r\n\r\n    b()\n", True),
        ("if x:  a() b()", True),
    ],
)
def test_other_indentation_is_another_text_and_other_spacing_is_not(other, same):
    assert alike(Content(text="if x:\n    a()\n    b()"), Content(text=other)) == same
