"""What withdrawing an import does to a judge's figures, its version and its certificates."""

import pytest

from tests.support.basics import SCREENING, adopt
from tests.support.judged import LABELS, items, judged, numbers_in, truth, votes

R, ALL = "screening", range(100)


@pytest.fixture
def load(ledger, write):
    adopt(ledger, SCREENING)
    ledger.record(items(range(200)))

    def load(name, verdicts, model=None):
        rows = "".join(f"i{n},{LABELS[v]},{model or ''}\n" for n, v in verdicts.items())
        who = {"rater": "judge", "kind": "judge"} if model else {"rater": "ann", "kind": "human"}
        ledger.import_files(write(name, f"item,decision,model\n{rows}"), rubric=R, **who)

    return load


def withdraw(ledger, name, **options):
    return ledger.withdraw_import(name, reason="The wrong file", **options)


def standing(ledger):
    [found] = ledger.judges().judges
    return found


@pytest.mark.parametrize("name", ["checked.csv", "judge.csv"])
def test_only_a_certificate_that_counted_the_import_lapses(ledger, load, cli, name):
    load("judge.csv", judged(ALL), "m1")
    drawn = numbers_in(ledger.open_round("audit", rubric=R, sample=50))
    others = [n for n in ALL if n not in drawn]
    load("checked.csv", truth(drawn))
    load("unsampled.csv", truth(others[:5]))
    made = ledger.certify(R, round="audit", reason="Fine")
    load("later.csv", {drawn[0]: not truth(drawn)[drawn[0]]})
    for harmless in ("unsampled.csv", "later.csv"):
        assert withdraw(ledger, harmless).certificates == []
    ran = cli.run("imports", "withdraw", name, "--reason=Wrong", "--dry-run")
    assert "would lapse" in " ".join(ran.out.split()) and standing(ledger).certificate == "valid"
    assert [one.position for one in withdraw(ledger, name).certificates] == [made.position]
    found = standing(ledger)
    assert found.certificates[0].lapse.cause == "withdrawn" and "The wrong file" in found.reason
    assert found.at_risk == (100 if name == "checked.csv" else 0)
    assert ledger.verify().ok


def test_withdrawing_a_judges_mistakes_does_not_flatter_it(ledger, load):
    mistakes = {n: v for n, v in judged(ALL).items() if v != truth([n])[n]}
    load("right.csv", {n: v for n, v in judged(ALL).items() if n not in mistakes}, "m1")
    load("mistakes.csv", mistakes, "m1")
    load("checked.csv", truth(ALL))
    before = ledger.validate(R)
    withdraw(ledger, "mistakes.csv")
    found = ledger.validate(R)
    assert (found.frame, found.withdrawn) == (100, len(mistakes))
    assert found.sensitivity.low <= before.sensitivity.low + 1e-12
    load("mended.csv", truth(mistakes), "m1")
    assert ledger.validate(R).withdrawn == len(mistakes)

    # Labels that are withdrawn have checked nothing, and those that replace them carry a caution.
    withdraw(ledger, "checked.csv")
    load("checked-again.csv", truth(ALL))
    found = ledger.validate(R)
    assert found.withdrawn == 0 and "labels_withdrawn" in [c.code for c in found.cautions]
    assert ledger.verify().ok


def test_the_judge_goes_back_to_the_version_of_its_last_rating_that_counts(ledger, load):
    load("m1.csv", judged(ALL), "m1")
    ledger.record(votes("ann", truth(ALL)))
    ledger.certify(R, reason="Fine")
    load("m2.csv", judged(range(100, 120)), "m2")
    load("m3.csv", judged(range(120, 140)), "m3")
    for name, model, state in (("m2.csv", "m3", "lapsed"), ("m3.csv", "m1", "valid")):
        withdraw(ledger, name)
        assert (standing(ledger).model, standing(ledger).certificate) == (model, state)
    assert ledger.verify().ok and ledger.rebuild().corrected == 0


def test_a_judge_that_only_a_withdrawn_import_brought_is_not_listed(ledger, load):
    load("judge.csv", judged(ALL), "m1")
    before = ledger.position()
    withdraw(ledger, "judge.csv")
    assert ledger.judges().judges == [] and len(ledger.judges(as_of=before).judges) == 1


def test_withdrawn_labels_do_not_count_towards_a_rounds_lapse(ledger, load):
    load("judge.csv", judged(ALL), "m1")
    ledger.record(votes("ann", truth(ALL)))
    ledger.certify(R, reason="Fine", min_sensitivity=0.75)
    load("more.csv", judged(range(100, 200)), "m1")
    ids = [f"i{n}" for n in range(100, 200)]
    drawn = numbers_in(ledger.open_round("audit", rubric=R, items=ids, sample=80))
    rejected = [n for n in drawn if not judged([n])[n]]
    for name, some in (("a.csv", rejected[:15]), ("b.csv", rejected[15:30])):
        load(name, dict.fromkeys(some, True))
        assert standing(ledger).certificate == "valid"
        withdraw(ledger, name)
    load("both.csv", dict.fromkeys(rejected[:30], True))
    assert standing(ledger).certificates[0].lapse.cause == "round"


def test_items_that_are_withdrawn_during_a_run_stay_withdrawn(ledger, model, write):
    adopt(ledger, SCREENING)
    ledger.import_files(write("items.csv", "item,text\na,One\nb,Two\nc,Three\n"), rubric=R)

    def answer(request):
        withdraw(ledger, "items.csv")
        return {"decision": {"reason": "Read", "score": "include"}}

    model.will_say(answer)
    report = ledger.judge(R, model="m", concurrency=1)
    assert (report.judged, len(model.requests), list(ledger.cards(rubric=R))) == (0, 1, [])
    assert ledger.judge(R, model="m").without_content == 0


@pytest.mark.parametrize(
    ("afterwards", "state"), [(judged, "valid"), (lambda n: dict.fromkeys(n, True), "lapsed")]
)
def test_a_lapse_goes_with_the_file_that_moved_the_share(ledger, load, afterwards, state):
    ledger.record(votes("judge", judged(ALL)) + votes("ann", truth(ALL)))
    ledger.certify(R, reason="Fine", min_sensitivity=0.8)
    ledger.record(items(range(200, 1700)))
    load("wrong.csv", dict.fromkeys(range(100, 1400), False), model="m1")
    ledger.record(votes("judge", afterwards(range(1400, 1700))))
    lapsed = ledger.position()
    withdraw(ledger, "wrong.csv")
    assert standing(ledger).certificate == state
    assert ledger.judges(as_of=lapsed).judges[0].certificate == "lapsed"
    ledger.rebuild()
    assert standing(ledger).certificate == state


def test_another_models_file_in_the_middle_of_a_move_does_not_take_the_lapse_with_it(ledger, load):
    ledger.record(votes("judge", judged(ALL)) + votes("ann", truth(ALL)))
    ledger.certify(R, reason="Fine", min_sensitivity=0.8)
    ledger.record(items(range(200, 800)) + votes("judge", dict.fromkeys(range(100, 200), False)))
    load("other.csv", judged(range(200, 700)), model="m2")
    ledger.record(votes("judge", dict.fromkeys(range(700, 800), False)))
    withdraw(ledger, "other.csv")
    assert standing(ledger).certificates[0].lapse.cause == "share"
