import json
import random

import pytest

from tests.support.basics import (
    EDGE,
    SCREENING,
    STRONG,
    WEAK,
    adopt,
    evidence,
    rate_all,
    refused,
    scale_rubric,
)
from tests.support.streams import first_alert, stream
from verdict_ledger import Content, InvalidInput, NotFound, Rate, Submit

CATALOGUE = {
    "Overview": {"vision": "None"},
    "Pillar 1": {
        "requirements": {"REQ-1": ["Sub-1.1: One", "Sub-1.10: Ten"], "REQ-2": ["Sub-2: Two"]}
    },
}


def values(agreement):
    return {key: c.value for key, c in agreement.coefficients.items()}


def test_weights_come_from_the_declared_scale(ledger):
    adopt(ledger, scale_rubric([1, 2, 3, 4, 5]))
    rate_all(ledger, "scale", "label", A=[1, 1, 2, 2, 5, 5], B=[1, 2, 2, 5, 5, 2])
    found = ledger.agreement("scale")
    assert found.lead == "cohen_quadratic"
    assert values(found)["cohen_quadratic"] == pytest.approx(0.4124, abs=5e-5)
    assert values(found)["cohen_linear"] == pytest.approx(0.3226, abs=5e-5)


def test_labels_go_in_the_rubrics_order(ledger):
    adopt(ledger, scale_rubric(["neg", "ind", "pos"]))
    first, second = (
        ["neg", "neg", "ind", "pos", "pos", "ind"],
        ["neg", "ind", "pos", "pos", "ind", "ind"],
    )
    rate_all(ledger, "scale", "label", A=first, B=second)
    assert values(ledger.agreement("scale"))["cohen_linear"] == pytest.approx(0.4)


def test_a_blank_is_no_rejection(ledger):
    adopt(ledger, SCREENING)
    yes = "include"
    rate_all(ledger, "screening", "decision", A=[yes] * 4 + [None] * 2, B=[None] * 2 + [yes] * 4)
    found = ledger.agreement("screening")
    assert (found.items, found.raters) == (2, {"A": 4, "B": 4})
    assert (values(found)["percent"], values(found)["cohen"]) == (1, None)
    assert ledger.drift().alerts == []


def test_independent_takes_a_persons_first_and_a_judges_latest(ledger):
    adopt(ledger, scale_rubric([0, 1]))
    rate_all(ledger, "scale", "label", ["J"], A=[0, 1, 0, 1], B=[1, 0, 0, 1], J=[1, 0, 1, 0])
    rate_all(ledger, "scale", "label", ["J"], B=[0, 1, 0, 1], J=[0, 1, 0, 1])

    def percent(**options):
        return values(ledger.agreement("scale", **options))["percent"]

    assert (percent(kind="human"), percent(kind="human", basis="current")) == (0.5, 1)
    assert percent(raters=["A", "J"]) == 1
    assert percent(raters=["A"]) is None
    assert (ledger.agreement("scale").lead, len(ledger.agreement("scale").pairs)) == (
        "alpha_ordinal",
        3,
    )
    ledger.retract("i0", rater="B", reason="A slip")
    ledger.reconcile("i1", scores={"label": 1}, reason="Agreed")
    assert percent(kind="human") == pytest.approx(2 / 3)
    assert percent(raters=["a", "B"]) == percent(raters=["A", "B"])
    with pytest.raises(NotFound, match="Did you mean 'A'"):
        percent(raters=["A2", "B"])


def test_several_dimensions_and_no_verdict_need_a_choice(ledger):
    adopt(ledger, scale_rubric([0, 1], extra='[dimensions.other]\ntype = "boolean"'))
    with refused(InvalidInput, "name a dimension: label, other. Give --dimension"):
        ledger.agreement("scale")


def test_alerts_match_the_plain_monitor_and_name_their_place(ledger):
    adopt(ledger, scale_rubric([0, 1]))
    pairs = stream(random.Random(3), 2, (300, 0.9), (300, 0.1))
    rate_all(ledger, "scale", "label", A=[x for x, _ in pairs], B=[y for _, y in pairs])
    alerts = {alert.monitor: alert for alert in ledger.drift().alerts}
    assert len(ledger.drift().alerts) == 2
    for name, alert in alerts.items():
        assert (alert.observation, alert.onset, alert.score) == pytest.approx(
            first_alert(pairs, 2, name)
        )
        [entry] = ledger.log(after=alert.position - 1, limit=1)
        assert (entry.item, entry.data["rater"]) == (f"i{alert.observation - 1}", "B")
        assert alert not in ledger.drift(as_of=alert.position - 1).alerts


def test_the_threshold_grows_with_the_number_of_series(ledger):
    adopt(ledger, scale_rubric([0, 1]))
    pairs = stream(random.Random(3), 2, (300, 0.9), (300, 0.1))
    xs, ys = zip(*pairs, strict=True)
    rate_all(ledger, "scale", "label", A=xs, B=ys, C=xs)
    alert = next(a for a in ledger.drift().alerts if (a.monitor, a.raters) == ("drift", ["A", "B"]))
    assert alert.observation == first_alert(pairs, 2, "drift", watched=3)[0]
    assert alert.observation > first_alert(pairs, 2, "drift")[0]


def test_what_counts_as_an_observation(ledger):
    def observed():
        return {s.dimension: s.observations for s in ledger.drift().series}

    ledger.submit("c1", rubric="evidence", text="A claim")
    judge = ledger.acting_as("judge")
    judge.rate("c1", STRONG, kind="judge")
    ledger.rate("c1", {"rigor_score": 3})
    assert observed() == {"rigor_score": 1}
    ledger.rate("c1", EDGE)
    ledger.rate("c1", WEAK)
    assert observed() == dict.fromkeys([*STRONG, "verdict"], 1)
    judge.rate("c1", STRONG, kind="judge", model="a new model")
    assert observed() == dict.fromkeys([*STRONG, "verdict"], 2)


def test_pairs_form_only_among_the_first_eight_raters(ledger):
    adopt(ledger, scale_rubric([0, 1]))
    rate_all(ledger, "scale", "label", **{f"r{n}": [1] for n in range(11)})
    assert len(ledger.drift().series) == 28


def test_the_queue_goes_from_flags_to_borderline_to_pending(ledger):
    judge = ledger.acting_as("judge")
    for item in ("waiting", "edge", "seen", "fine", "split"):
        ledger.submit(item, rubric="evidence", text="A claim")
    for item, scores in (("edge", EDGE), ("seen", EDGE), ("fine", STRONG), ("split", STRONG)):
        judge.rate(item, scores, kind="judge")
    ledger.rate("seen", EDGE)
    ledger.rate("split", WEAK)
    assert [(e.item, e.reason) for e in ledger.queue().entries] == [
        ("split", "flagged"),
        ("edge", "borderline"),
        ("waiting", "pending"),
    ]
    assert [ledger.queue(limit=limit).more for limit in (2, 3)] == [True, False]


def test_gaps_match_whole_ids_and_count_only_approved_claims(ledger, write):
    ledger.import_files(write("catalogue.json", json.dumps(CATALOGUE)))
    claims = [
        ("Sub-1.1", [STRONG]),
        ("Sub-1.1", [EDGE]),
        ("Sub-1.1", [STRONG, WEAK]),
        ("Sub-1.10", [evidence(4, 3, 3, 3, False, 4)]),
        ("Sub-2", [WEAK]),
        ("Sub-2", []),
        ("Sub-1", [STRONG]),
        (None, []),
    ]
    for index, (requirement, ratings) in enumerate(claims):
        about = {"rubric": "evidence", "item": f"c{index}"}
        submit = Submit(**about, content=Content(text="A claim", requirement=requirement))
        ledger.record(
            [submit, *(Rate(**about, rater=f"r{n}", scores=s) for n, s in enumerate(ratings))]
        )
    gaps = ledger.gaps()
    assert [
        (g.id, g.priority, g.reason, g.avg_quality, g.claim_count, g.pending, g.disputed)
        for g in gaps.gaps
    ] == [
        ("Sub-2", 1.0, "no_evidence", None, 0, 1, 0),
        ("Sub-1.10", 0.5, "low_quality_evidence", 3.0, 1, 0, 0),
        ("Sub-1.1", 0.375, "sufficient_evidence", 3.5, 2, 0, 1),
    ]
    assert (gaps.unmatched, gaps.unassigned) == (["c6"], 1)
    assert [(r.name, r.priority) for r in gaps.requirements] == [("REQ-1", 0.4375), ("REQ-2", 1.0)]
    assert (gaps.pillars[0].with_evidence, gaps.pillars[0].avg_quality) == (
        2,
        pytest.approx(10 / 3),
    )
    assert ledger.gaps(as_of=1).gaps[2].reason == "no_evidence"


def test_one_id_under_two_rubrics_needs_the_rubric_named(ledger):
    adopt(ledger, SCREENING)
    for rubric in ("screening", "evidence"):
        ledger.submit("c1", rubric=rubric, text="A claim")
    with refused(InvalidInput, "Choose one with --rubric"):
        ledger.card("c1")
    assert ledger.rate("c1", {"decision": "include"}, rubric="screening").card.status == "approved"
    assert ledger.card("c1", rubric="evidence").status == "pending"


@pytest.mark.parametrize(
    ("score", "priority", "reason"),
    [(1, 0, "sufficient"), (0.625, 0.375, "sufficient"), (0.6, 0.4, "low_quality")],
)
def test_gaps_are_scaled_to_the_rubric_s_range(score, priority, reason, ledger, tmp_path):
    (catalogue := tmp_path / "pillar_definitions.json").write_text(
        '{"P": {"requirements": {"R": ["Sub-1: Sleep"]}}}'
    )
    ledger.import_files(catalogue)
    adopt(
        ledger,
        'name = "unit"\n[dimensions.good]\ntype = "number"\nmin = 0\nmax = 1\nweight = 1\n'
        "[approve]\ncomposite = 0.5",
    )
    ledger.submit("c1", rubric="unit", text="A claim", requirement="Sub-1")
    ledger.rate("c1", {"good": score})
    [gap] = ledger.gaps(rubric="unit").gaps
    assert (gap.priority, gap.reason) == (priority, f"{reason}_evidence")
