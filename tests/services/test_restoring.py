"""A lapse by share, the retest that `judge` then holds, and `judge --uncovered`."""

import csv
import json
import re

import pytest

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, SHARED, adopt, needs_shared, refused
from tests.support.judged import LABELS, numbers_in, votes
from tests.support.model_server import Reply
from verdict_ledger import Content, InvalidInput, Provenance, Rate, Submit
from verdict_ledger.adapters.web.server import create_app

R = "screening"
JUDGE = ["judge", "--rubric", R, "--model=m", "--concurrency=8"]


class Pipeline:
    """Synthetic answers that say whether they are good, and a model that reads that."""

    def __init__(self, ledger, model):
        self.ledger, self.model, self.good = ledger, model, {}
        self.approves, self.served = (lambda n: self.good[n]), (lambda n: "m-1")
        model.will_say(self._answer)

    def _answer(self, request):
        number = _number_in(request)
        content = json.dumps(
            {"decision": {"reason": "Read", "score": LABELS[self.approves(number)]}}
        )
        choice = {"message": {"content": content}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 700, "completion_tokens": 90}
        return Reply(
            body=json.dumps({"model": self.served(number), "choices": [choice], "usage": usage})
        )

    def add(self, count, good_in_ten):
        new = range(len(self.good), len(self.good) + count)
        self.good |= {n: n % 10 < good_in_ten for n in new}
        self.ledger.record(
            [Submit(rubric=R, item=f"i{n}", content=Content(text=f"Answer {n}")) for n in new]
        )
        return new

    def add_judged(self, count, good_in_ten):
        """Record what the model would say, as `judge` does, but without the slow calls."""
        template = next(e for e in self.ledger.log(item="i0") if "provenance" in e.data)
        call = {"model": "m", "provenance": Provenance(**template.data["provenance"])}
        new = self.add(count, good_in_ten)
        self.ledger.record(votes("judge", {n: self.approves(n) for n in new}, **call))
        return new

    def label(self, numbers):
        self.ledger.record(votes("ann", {n: self.good[n] for n in numbers}))

    def judge(self, model="m", **options):
        """The report, and the items that the model was asked about."""
        self.model.requests.clear()
        report = self.ledger.judge(R, model=model, concurrency=8, **options)
        return report, sorted(map(_number_in, self.model.requests))

    def standing(self, **options):
        [found] = self.ledger.judges(at_risk=True, **options).judges
        return found


def _number_in(request):
    return int(re.search(r"Answer (\d+)", request["messages"][1]["content"])[1])


@pytest.fixture
def pipeline(ledger, model):
    adopt(ledger, SCREENING)
    made = Pipeline(ledger, model)
    made.label(made.add(80, 5))
    made.judge()
    ledger.certify(R, reason="Checked", min_sensitivity=0.8)
    return made


def test_a_retest_that_someone_opened_lapses_the_certificate_if_the_judge_changed(pipeline, ledger):
    before = ledger.position() + 1
    pipeline.approves = lambda n: not pipeline.good[n]
    pipeline.add_judged(10, 5)
    ledger.open_retest("again", rubric=R, rater="judge", before=before)
    opened = ledger.position()
    assert pipeline.judge(trial="again")[0].result == "changed"
    standing = pipeline.standing()
    assert (standing.certificates[0].lapse.cause, standing.at_risk) == ("retest", 10)
    assert pipeline.standing(as_of=opened).certificate == "valid"


def test_a_model_that_turned_strict_is_found_out_and_its_verdicts_are_asked_again(pipeline, cli):
    pipeline.approves = lambda n: n % 10 == 0
    new = [*pipeline.add_judged(190, 5), *pipeline.add(10, 5)]
    report, asked = pipeline.judge()
    [retest] = report.retests
    assert (report.judged, retest.result) == (10, "changed")
    assert (retest.calls, retest.prompt_tokens) == (len(asked) - 10, 700 * retest.calls)
    assert pipeline.ledger.retest(retest.retest).result == "changed"
    found = pipeline.standing()
    assert "the lapse is final" in found.reason
    assert (found.approvals_at_risk, found.rejections_at_risk) == (20, 180)
    assert pipeline.judge()[1] == []

    # The two models share a version, so a sample of both must not vouch for the new one.
    drawn = numbers_in(pipeline.ledger.open_round("mixed", rubric=R, sample=40))
    pipeline.label(drawn)
    ran = cli.run("certify", "--rubric", R, "--round=mixed", "--reason=Again", code=1)
    assert "found that judge changed" in ran.err

    uncovered = [n for n in new if n not in drawn]
    pipeline.approves = pipeline.good.get
    assert pipeline.judge("pinned", uncovered=True)[1] == uncovered
    assert (
        pipeline.ledger.card(f"i{next(n for n in uncovered if n % 10 == 1)}").status == "approved"
    )
    assert "The certificate is for m. It lapsed" in cli.run("judges", "--check", code=3).out
    pipeline.label(numbers_in(pipeline.ledger.open_round("after", rubric=R, sample=60)))
    cli.run("certify", "--rubric", R, "--round=after", "--reason=Pinned")
    cli.run("judges", "--check")


@pytest.mark.parametrize(("sampled", "at_risk"), [("both", 0), ("earlier", 50)])
def test_a_round_blames_no_earlier_rating_for_errors_since_a_lapse(
    pipeline, ledger, sampled, at_risk
):
    earlier = pipeline.add_judged(200, 5)
    pipeline.approves = lambda n: False
    later = pipeline.add_judged(200, 5)
    assert pipeline.judge()[0].retests[0].result == "changed"
    if sampled == "earlier":
        pipeline.good |= dict.fromkeys(earlier, True)
    frame = [f"i{n}" for n in [*earlier, *(later if sampled == "both" else [])]]
    pipeline.label(numbers_in(ledger.open_round("after", rubric=R, items=frame, sample=150)))
    found = pipeline.standing()
    assert found.refuted_by == "after"
    assert sum(int(item[1:]) in earlier for item in found.at_risk_items) == at_risk


def test_better_answers_restore_it_once_between_random_rounds(pipeline, ledger, cli):
    # The change comes late in the stretch that shows it.
    pipeline.add_judged(60, 5)
    pipeline.add_judged(130, 10)
    pipeline.add(20, 10)
    assert "its certificate is restored" in " ".join(cli.run(*JUDGE).out.split())
    restored = ledger.position()
    assert (pipeline.standing().certificate, pipeline.standing().at_risk) == ("valid", 0)
    assert pipeline.standing(as_of=restored - 1).at_risk == 210
    told = [notice.type for notice in ledger.watch(once=True)]
    assert told == ["certificate.lapsed", "certificate.restored"]
    gates = [
        ("judges", "--check"),
        ("validate", "--rubric", R),
        ("estimate", "--rubric", R),
        ("why", "i200"),
        ("methods",),
    ]
    assert all("restored" in cli.run(*gate).out for gate in gates)

    pipeline.add_judged(200, 10)
    assert pipeline.standing().certificate == "valid"
    pipeline.add_judged(200, 5)
    report, asked = pipeline.judge()
    assert asked == [] and "at most once between random rounds" in report.cautions[0]
    drawn = numbers_in(ledger.open_round("later", rubric=R, sample=30))
    assert pipeline.judge()[1] == [] and pipeline.standing().certificate == "lapsed"
    pipeline.label(drawn)
    # The retest comes first, and leaves nothing uncovered to pay for.
    report, _ = pipeline.judge(uncovered=True)
    assert ([one.result for one in report.retests], report.planned) == (["unchanged"], 0)
    assert len(pipeline.standing().certificates[0].restorations) == 2
    assert ledger.verify().ok


def test_only_peoples_labels_speak_against_a_restored_certificate(pipeline, ledger):
    checked = pipeline.add_judged(20, 10)
    ledger.record(votes("ann", {n: n % 4 > 0 for n in checked}))
    ledger.certify(R, reason="Checked again", min_specificity=0.75)
    better = [*pipeline.add_judged(600, 10), *pipeline.add(1, 10)]
    pipeline.judge()
    ledger.record(votes("ann", {better[0]: True}))
    [caution] = pipeline.standing().cautions
    assert "was restored" in caution
    ledger.record(votes("ann", dict.fromkeys(better[1:101], False)))
    # Of the 145 that people reject, the judge rejected 40.
    assert "labels now put its specificity at 27.6%" in pipeline.standing().cautions[1]


def test_a_withdrawn_file_does_not_set_the_usual_share(pipeline, ledger, write):
    wrong = range(len(pipeline.good), len(pipeline.good) + 210)
    pipeline.good |= dict.fromkeys(wrong, True)
    rows = "".join(f"i{n},Answer {n}\n" for n in wrong)
    ledger.import_files(write("wrong.csv", "item,text\n" + rows), rubric=R)
    assert pipeline.judge()[0].retests[0].result == "unchanged"
    ledger.withdraw_import("wrong.csv", reason="The wrong file", with_later_work=True)
    pipeline.add_judged(400, 5)
    assert pipeline.standing().certificate == "valid"
    pipeline.add_judged(200, 10)
    assert pipeline.standing().certificate == "lapsed"


def test_a_withdrawal_does_not_undo_a_finding_of_change(pipeline, ledger, write):
    rows = "".join(f"i{n},Answer {n}\n" for n in range(80, 290))
    ledger.import_files(write("night.csv", "item,text\n" + rows), rubric=R)
    pipeline.approves = lambda n: False
    assert pipeline.judge()[0].retests[0].result == "changed"
    ledger.withdraw_import("night.csv", reason="Awkward", with_later_work=True)
    assert "the lapse is final" in pipeline.standing().reason


def test_a_retest_keeps_to_the_limit_and_to_the_certified_version(pipeline):
    pipeline.add_judged(200, 10)
    pipeline.served = lambda n: "fallback" if n < 80 else "m-1"
    pipeline.approves = lambda n: n < 80 or pipeline.good[n]
    report, _ = pipeline.judge()
    assert report.retests[0].result is None and "Another version" in report.cautions[0]

    pipeline.served, pipeline.approves = (lambda n: "m-1"), pipeline.good.get
    for options, caution in (({"dry_run": True}, "up to 400"), ({"model": "x"}, "cannot retest")):
        report, asked = pipeline.judge(**options)
        assert asked == [] and caution in report.cautions[0]
    pipeline.model.will_say(Reply(status=401))
    assert "stopped" in pipeline.judge()[0].cautions[0]
    pipeline.model.will_say(pipeline._answer)
    report, first = pipeline.judge(limit=10)
    assert len(first) == 10 and report.retests[0].result is None
    report, rest = pipeline.judge(temperature=1)
    assert report.retests[0].result == "unchanged" and not set(first) & set(rest)
    assert {request["temperature"] for request in pipeline.model.requests} == {0}


def test_a_closed_retest_is_not_held_again_and_an_earlier_change_stands(pipeline, ledger):
    pipeline.add_judged(200, 10)
    [begun] = pipeline.judge(limit=5)[0].retests
    ledger.close_retest(begun.retest, reason="It costs too much")
    assert [(one.result, one.calls) for one in pipeline.judge()[0].retests] == [("unsettled", 0)]
    assert not pipeline.judge()[0].retests and pipeline.standing().certificate == "lapsed"

    pipeline.label(range(80, 280))
    ledger.certify(R, reason="Checked again")
    ledger.open_retest("doubt", rubric=R, rater="judge", before=ledger.position())
    pipeline.approves = lambda n: False
    pipeline.judge(trial="doubt")
    pipeline.approves = pipeline.good.get
    pipeline.add_judged(200, 1)
    assert not pipeline.judge()[0].retests and pipeline.standing().certificate == "lapsed"
    auditor = Client(create_app(ledger), ledger.add_user("eye", roles=["auditor"]).token)
    page = auditor.get("/judges").text
    assert "The retest doubt found that" in page and "/judges/revoke" not in page


def test_a_fallbacks_verdicts_are_asked_again_until_the_certified_version_answers(pipeline, cli):
    pipeline.add(10, 5)
    pipeline.served = lambda n: "fallback" if n in (81, 87) else "m-1"
    pipeline.judge()
    pipeline.served = lambda n: "fallback" if n == 87 else "m-1"
    assert pipeline.judge(uncovered=True)[1] == [81, 87]
    pipeline.add(1, 5)
    pipeline.judge()
    pipeline.served = lambda n: "m-1"
    report, asked = pipeline.judge(uncovered=True)
    assert (asked, report.at_risk, report.cautions) == ([87], 0, [])
    cli.run("judges", "--check")


def test_answers_that_stay_uncovered_are_paid_for_once(pipeline, ledger, cli):
    new = [*pipeline.add(10, 5)]
    pipeline.judge()
    ledger.revoke_certificate(R, reason="Doubts")
    report, asked = pipeline.judge(uncovered=True, dry_run=True)
    assert (report.planned, asked) == (10, []) and "uncovered too" in report.cautions[0]
    assert pipeline.judge(uncovered=True, items=["i0", "i85"])[1] == [85]
    assert len(pipeline.judge(uncovered=True, limit=4)[1]) == 4
    assert len(pipeline.judge(uncovered=True)[1]) == 5
    report, asked = pipeline.judge(uncovered=True)
    assert (asked, report.asked_before, report.at_risk) == ([], 10, 10)
    assert "--again asks anew" in cli.run(*JUDGE, "--uncovered").out
    first, rest = (pipeline.judge(uncovered=True, again=True, limit=6)[1] for _ in "12")
    assert sorted(first + rest) == new and pipeline.judge(uncovered=True)[1] == []
    assert pipeline.judge("other", uncovered=True)[1] == new
    for other in ({"stale": True}, {"trial": "t"}, {"panel": 2}):
        with refused(InvalidInput, "does not go with"):
            pipeline.judge(uncovered=True, **other)


@needs_shared
@pytest.mark.parametrize("change", ["model", "answers"])
def test_the_real_answers_of_march_and_june_under_one_name(ledger, model, cli, change):
    folder = SHARED / "data/llm-drift"
    truth, march, june = (
        {row["item"]: row["is_prime"] for row in csv.DictReader(lines.splitlines())}
        for lines in ((folder / f"{name}.csv").read_text() for name in ("truth", "march", "june"))
    )
    adopt(ledger, (folder / "rubric.toml").read_text() + '[approve]\nis_prime = "yes"\n')
    ids = [item for item in march if item in june]

    def asked_about(request):
        return re.search(r"n\d+-\d+", request["messages"][1]["content"])[0]

    def night(items, month, **options):
        ledger.record([Submit(rubric="prime", item=i, content=Content(text=i)) for i in items])
        model.will_say(lambda r: {"is_prime": {"reason": "Tried", "score": month[asked_about(r)]}})
        model.requests.clear()
        return ledger.judge("prime", model="gpt-4", concurrency=8, **options)

    night(first := ids[:150], march)
    ledger.record(
        [Rate(rubric="prime", item=i, rater="truth", scores={"is_prime": truth[i]}) for i in first]
    )
    ledger.certify("prime", reason="Checked", min_sensitivity=0.85)
    if change == "answers":
        [retest] = night([i for i in ids[150:] if truth[i] == "yes"][:200], march).retests
        assert retest.result == "unchanged"
        assert "restored" in cli.run("judges", "--check").out
        return
    [retest] = night(later := ids[150:350], june).retests
    assert retest.result == "changed" and retest.calls < 50
    [judge] = cli.json("judges", "--check", code=3)["judges"]
    assert judge["rejections_at_risk"] == sum(june[item] == "no" for item in later)
    night([], march, uncovered=True)
    assert sorted(map(asked_about, model.requests)) == sorted(later)
    assert night([], march, uncovered=True).planned == 0
