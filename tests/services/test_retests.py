"""Retests through `Ledger` and the command.

By hand: with no flips, each of the four bets against a change wins the mean of 1.03, 1.075 and
1.12 to the nth power, which is 18.5 at n = 33 and 20.5 at n = 34.
"""

import pytest

from tests.support.basics import SCREENING, SHARED, adopt, needs_shared, refused
from tests.support.judged import LABELS, numbers_in, truth, votes
from tests.support.retested import answer, earlier_work, opened, papers, parted, says
from verdict_ledger import Conflict, InvalidInput, NotFound, Refused

TO_CLEAR = 34


def topics(ledger):
    return [entry.type for entry in ledger.log(limit=10_000)]


def test_a_person_who_answers_as_before_is_unchanged_and_nothing_is_decided(ledger, cli):
    retest = opened(ledger)
    before = ledger.cards(), ledger.agreement("screening").coefficients, ledger.drift()
    assert sorted(numbers_in(retest)) == list(range(80)) != numbers_in(retest)
    part = answer(ledger, retest, numbers_in(retest)[: TO_CLEAR - 1])
    assert (part.result, part.ratings, part.open) == ("unsettled", TO_CLEAR - 1, True)
    then = ledger.log(limit=10_000)[-1].position

    whole = answer(ledger, retest, numbers_in(retest)[TO_CLEAR - 1 :])
    approved = sum(truth(numbers_in(retest)[:TO_CLEAR]).values())
    assert (whole.result, whole.ratings, whole.open) == ("unchanged", TO_CLEAR, False)
    assert whole.table == [[TO_CLEAR - approved, 0], [0, approved]]
    assert (ledger.cards(), ledger.agreement("screening").coefficients, ledger.drift()) == before
    assert (ledger.trials(), ledger.judges().judges) == ([], [])
    assert cli.json("retest", "show", "again", "--as-of", then)["result"] == "unsettled"
    assert "may remember their answers" in cli.run("retest", "show", "again").out
    assert "unchanged" in cli.run("retest", "list").out
    assert "by ann (unchanged, after 34 ratings)" in ledger.methods().markdown
    assert topics(ledger).count("retest.ended.v1") == 1
    assert ledger.verify().ok


def test_only_the_first_unbroken_run_and_the_first_rating_of_each_item_count(ledger):
    retest = opened(ledger)
    numbers = numbers_in(retest)
    assert answer(ledger, retest, numbers[:5] + numbers[6:]).ratings == 5
    assert answer(ledger, retest, numbers[:5], flipped=True).table[0][1] == 0
    assert answer(ledger, retest, [numbers[5]]).result == "unchanged"


def test_an_erased_item_is_passed_over_unless_it_was_rated_already(ledger):
    retest = opened(ledger)
    numbers = numbers_in(retest)
    answer(ledger, retest, numbers[:2])
    for item in retest.items[1:3]:
        ledger.erase(item, reason="It was private")
    found = answer(ledger, retest, numbers[3:10])
    assert (found.ratings, found.passed_over) == (9, 1)


def test_a_persons_own_rating_answers_their_retest_only_while_it_is_open(ledger, cli):
    retest, ann = opened(ledger, count=31), ledger.acting_as("ann")
    first, second, *_, last = retest.items
    words = ["rate", first, "--rubric", "screening", "--by", "ann", "--score", "decision=include"]
    cli.run(*words)
    ann.rate(first, {"decision": "include"})
    assert topics(ledger)[-1] == "retest.rated.v1"
    assert topics(ledger).count("rating.scored.v1") == 2 * 31 + 1

    # The erasure leaves it nothing to ask, though no event says that it has ended.
    answer(ledger, retest, numbers_in(retest)[1:-1])
    ledger.erase(last, reason="It was private")
    ann.rate(second, {"decision": "include"})
    assert not ledger.retest("again").open
    assert topics(ledger).count("rating.scored.v1") == 2 * 31 + 2


def test_fewer_than_30_earlier_items_are_refused_with_the_cause(ledger, cli):
    earlier_work(ledger, 40, raters=["ann"])
    # The rubric is first, then come the 40 items, and then her ratings.
    words = ["retest", "open", "few", "--rubric", "screening", "--rater", "ann", "--before"]
    error = " ".join(cli.run(*words, 1 + 40 + 30, code=1).err.split())
    assert "needs at least 30 earlier items, but ann has 29 items from before position 71" in error
    assert ledger.retests() == []
    assert len(cli.json(*words, 1 + 40 + 31)["items"]) == 30


def test_ratings_under_other_words_are_not_drawn(ledger):
    before = earlier_work(ledger, 40)
    adopt(ledger, SCREENING.replace("[approve]", 'description = "Only trials"\n[approve]'))
    with refused(Refused, "has 0 items .* Another 40 were rated under other words"):
        ledger.open_retest("again", rubric="screening", rater="ann", before=before)


def test_mistakes_are_named(ledger):
    retest = opened(ledger, raters=("ann", "bob", "judge"), count=40)
    ledger.record([*papers([99]), *votes("judge", {0: True}, trial="other")])
    about = {"rubric": "screening", "before": retest.before}
    for kind, match, name, rater in [
        (Conflict, "already a retest 'again'", "AGAIN", "bob"),
        (Conflict, "already a trial 'other'", "other", "bob"),
        (NotFound, "Its raters: ann, bob and judge", "new", "anne"),
        (Refused, "lead cannot open a retest of their own", "new", "lead"),
    ]:
        with refused(kind, match):
            ledger.open_retest(name, rater=rater, **about)
    with refused(InvalidInput, "No alert gives an onset for bob.*--before"):
        ledger.open_retest("new", rubric="screening", rater="bob")
    with refused(NotFound, "Retests: again"):
        ledger.retest("other")
    with refused(Refused, "is of ann, not of bob"):
        ledger.record(votes("bob", {0: True}, trial="again"))
    with refused(Refused, "'i99' under screening is not in the retest"):
        ledger.record(votes("ann", {99: True}, trial="again"))
    with refused(Refused, "is of a person"):
        ledger.judge("screening", model="m1", trial="again", dry_run=True)


def test_closing_ends_it_once_and_raises_the_bar_for_the_next(ledger, cli):
    retest = opened(ledger)
    answer(ledger, retest, numbers_in(retest)[:3])
    with refused(Refused, "ann cannot close"):
        ledger.acting_as("Ann").close_retest("again", reason="I would rather not")
    for _ in range(2):
        closed = cli.json("retest", "close", "again", "--reason", "She has left")
    assert (closed["open"], closed["result"], closed["reason"]) == (
        False,
        "unsettled",
        "She has left",
    )
    assert topics(ledger).count("retest.ended.v1") == 1
    with refused(Refused, "was closed"):
        answer(ledger, retest)
    about = {"rubric": "screening", "before": retest.before}
    assert [ledger.open_retest(r, rater=r, **about).number for r in ("ann", "bob")] == [2, 1]


def test_a_persons_file_is_imported_without_the_items_that_were_not_drawn(ledger, cli, write):
    retest = opened(ledger, "bob")
    rows = "".join(f"i{n},bob,{LABELS[not v]}\n" for n, v in truth(range(80)).items())
    words = ["import", write("bob.csv", f"item,rater,decision\n{rows}"), "--rubric", "screening"]
    cards, out = ledger.cards(), cli.run(*words, "--trial", "again").out
    assert "Left out 1 item" in out
    assert "retest show again" in out
    assert (len(retest.items), ledger.retest("again").result) == (79, "changed")
    assert cli.json(*words, "--trial", "again")["ratings"]["duplicates"] == 79
    assert ledger.cards() == cards


@pytest.fixture
def of_judge(ledger, model):
    return opened(ledger, "judge", raters=("judge", "ann"))


@pytest.mark.parametrize(("flipped", "result"), [(False, "unchanged"), (True, "changed")])
def test_a_judge_is_paid_for_only_until_there_is_a_result(ledger, model, of_judge, flipped, result):
    model.will_say(says(flipped=flipped))
    assert ledger.judge("screening", model="m1", trial="again", dry_run=True).planned == 80
    assert ledger.judge("screening", model="m1", trial="again", limit=3).result == "unsettled"
    assert ledger.judge("screening", model="m1", trial="again").result == result
    assert ledger.judge("screening", model="m1", trial="again").planned == 0
    assert 0 <= len(model.requests) - ledger.retest("again").ratings < 4
    assert ledger.judge("screening", model="m1", dry_run=True).already_judged == 80
    assert "retest" in ledger.why(of_judge.items[0]).events[-1].summary


def test_a_failed_call_is_tried_again_and_a_run_stops_at_one_that_keeps_failing(
    ledger, model, of_judge
):
    model.will_say(says(failing=numbers_in(of_judge)[2:3]))
    report = ledger.judge("screening", model="m1", trial="again", concurrency=1)
    assert (report.judged, report.failed, report.result) == (2, 3, "unsettled")
    model.will_say(says())
    assert ledger.judge("screening", model="m1", trial="again").result == "unchanged"


def test_a_judge_is_asked_about_the_text_that_it_rated_then(ledger, model, of_judge):
    ledger.submit(of_judge.items[0], rubric="screening", text="A later answer")
    model.will_say(says())
    assert ledger.judge("screening", model="m1", trial="again", limit=1).judged == 1
    assert f"Paper {numbers_in(of_judge)[0]}." in model.requests[0]["messages"][1]["content"]
    assert ledger.retest("again").ratings == 1

    text, item = f"Paper {numbers_in(of_judge)[0]}.", of_judge.items[0]
    assert text in repr(ledger.log(item=item)[-1].data)
    ledger.erase(item, reason="It was private")
    assert text not in repr([entry.data for entry in ledger.log(item=item)])


def retest_of(ledger, rater, *, flipped=False, name=None, **options):
    retest = ledger.open_retest(name or rater, rubric="screening", rater=rater, **options)
    return answer(ledger, retest, flipped=flipped)


def causes(ledger):
    return {(alert.cause, alert.shifted_rater) for alert in ledger.drift().alerts}


def test_changed_names_the_rater_for_good_and_the_case_follows(ledger, cli):
    parted(ledger)
    [finding], alerts = ledger.drift().findings, ledger.drift().alerts
    assert causes(ledger) == {("raters_disagree", None)}
    assert "A retest of ann and bob would show" in finding.text
    assert "retest open NAME --rubric screening --rater ann" in cli.run("drift", code=None).out
    ledger.seat("x")
    case, unnamed = ledger.open_case(finding.alerts[0]).case, ledger.drift()
    assert ledger.dossier(case).at_risk.raters == ["ann", "bob"]

    retest = retest_of(ledger, "bob", flipped=True)
    assert retest.before == min(alert.onset_position for alert in alerts)
    assert (retest.result, retest.dimension) == ("changed", "decision")
    assert retest_of(ledger, "bob", name="later").result == "unchanged"
    assert causes(ledger) == {("rater_shifted", "bob")}
    [finding], dossier = ledger.drift().findings, ledger.dossier(case)
    assert finding.raters[0] == "bob"
    assert [r.result for r in dossier.retests] == ["changed", "unchanged"]
    assert (dossier.at_risk.raters, finding.retests) == (["bob"], dossier.retests)
    assert "The retest bob of bob says changed" in cli.run("senate", "show", case).out
    assert ledger.drift(as_of=retest.position - 1) == unnamed

    ledger.acting_as("x").propose(case, "redo")
    assert ledger.acting_as("x").vote(case, True).ruling == "redo"
    assert {rating.rater for rating in ledger.card("i299").ratings} == {"ann"}
    assert ledger.retest("bob").result == "changed"
    assert ledger.verify().ok


def test_if_both_are_unchanged_the_cause_is_the_items(ledger):
    parted(ledger)
    retest_of(ledger, "ann")
    assert causes(ledger) == {("raters_disagree", None)}
    assert "A retest of bob would show" in ledger.drift().findings[0].text
    retest_of(ledger, "bob")
    assert causes(ledger) == {("items", None)}
    assert "would show" not in ledger.drift().findings[0].text


def test_a_retest_that_was_drawn_from_after_the_onset_is_shown_but_names_nobody(ledger):
    end = parted(ledger)
    assert retest_of(ledger, "ann", flipped=True, before=end).result == "changed"
    assert causes(ledger) == {("raters_disagree", None)}
    assert "says changed, after" in ledger.drift().findings[0].text


def test_a_case_that_follows_a_closed_one_has_the_later_retest_and_the_closed_one_does_not(ledger):
    parted(ledger)
    member = ledger.acting_as(ledger.seat("x").members[0])
    first = ledger.open_case(ledger.drift().alerts[0].id).case
    member.propose(first, "dismiss", reason="It may be the items")
    member.vote(first, True)
    retest_of(ledger, "bob", flipped=True)
    second = ledger.open_case(first).case
    assert [ledger.dossier(c).at_risk.raters for c in (first, second)] == [["ann", "bob"], ["bob"]]
    assert [r.result for r in ledger.dossier(first).retests] == ["changed"]


def test_a_result_follows_the_withdrawal_of_its_answers_or_of_the_earlier_ratings(ledger, write):
    def imported(name, numbers, *, lenient=False, **options):
        rows = (f"i{n},ann,{LABELS[v or lenient]}\n" for n, v in truth(numbers).items())
        file = write(name, "item,rater,decision\n" + "".join(rows))
        ledger.import_files(file, rubric="screening", **options)

    adopt(ledger, SCREENING)
    ledger.record(papers(range(60)))
    imported("most.csv", range(10, 60))
    imported("some.csv", range(10))
    ledger.record(papers([60]))
    ledger.open_retest("again", rubric="screening", rater="ann", before=ledger.position())
    imported("wrong.csv", range(60), lenient=True, trial="again")
    assert ledger.retest("again").result == "changed"
    ledger.withdraw_import("wrong.csv", reason="It was someone else's")
    assert (ledger.retest("again").result, ledger.retest("again").ratings) == ("unsettled", 0)

    ledger.withdraw_import("some.csv", reason="It was a draft")
    imported("right.csv", range(10, 60), trial="again")
    found = ledger.retest("again")
    last = [n for n in numbers_in(found) if n >= 10][TO_CLEAR - 1]
    assert (found.result, found.ratings) == ("unchanged", TO_CLEAR)
    assert found.passed_over == numbers_in(found).index(last) + 1 - TO_CLEAR
    assert ledger.verify().ok


@needs_shared
def test_the_real_model_that_changed_is_named_within_a_few_dozen_ratings(ledger):
    data = SHARED / "data" / "llm-drift"
    files = [data / f"{name}.csv" for name in ("truth", "march", "june")]
    ledger.import_files(*files, rubric=data / "rubric.toml", in_order=True)
    assert ledger.open_retest("again", rubric="prime", rater="judge").drawn == 400
    ledger.import_files(files[2], rubric="prime", trial="again")
    assert (ledger.retest("again").result, ledger.retest("again").ratings < 60) == ("changed", True)
    assert "A retest shows that judge has changed" in ledger.drift().findings[0].text
