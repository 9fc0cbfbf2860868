import random

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import cohens_kappa

from tests.adapters.web.client import Client
from tests.domain.agreement.test_coefficients import alpha_by_pairs, noisy_rows
from tests.support.basics import SCREENING, STRONG, adopt, rate_all, refused, scale_rubric
from verdict_ledger import NotFound, Rate, RecordFailure, Retract
from verdict_ledger.adapters.web.server import create_app

A = [0, 1] * 12
# A's labels, but for the first four items.
B = [1, 0, 1, 0, *A[4:]]
# A's labels, but for the last eight.
J = [*A[:16], *[1, 0] * 4]


@pytest.fixture
def rate(ledger):
    adopt(ledger, scale_rubric([0, 1], "nominal"))
    return lambda **labels: rate_all(ledger, "scale", "label", ["J", "K"], **labels)


def cautions(found):
    return {caution.code: caution.text for caution in found.cautions}


def lead(found):
    return found.coefficients[found.lead].value


def about(index):
    return {"rubric": "scale", "item": f"i{index}"}


def judged(index, model):
    return Rate(**about(index), rater="J", kind="judge", scores={"label": J[index]}, model=model)


def failed(index):
    return RecordFailure(**about(index), rater="J", failure="refused", detail="No")


def fall_into_line(ledger):
    for index in range(4):
        ledger.record([Retract(**about(index), rater="B", reason="We talked")])
        ledger.record([Rate(**about(index), rater="B", scores={"label": A[index]})])


def tag(ledger, index, **tags):
    ledger.tag(f"i{index}", tags)


def report(ledger, cli, tmp_path, rubric="scale"):
    cli.run("report", "--rubric", rubric, "-o", tmp_path / "report.html")
    return (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("kind", ["nominal", "ordinal"])
def test_each_group_is_measured_on_its_own_comparisons(ledger, kind):
    adopt(ledger, scale_rubric([0, 1, 2], kind))
    rows = noisy_rows(random.Random(1), 60, 5, 3, absent=0.3)
    rate_all(
        ledger, "scale", "label", "JK", **dict(zip("ABCJK", zip(*rows, strict=True), strict=True))
    )
    people, j, k, judges = ledger.agreement("scale").groups
    weights = "quadratic" if kind == "ordinal" else None
    alone = ledger.agreement("scale", kind="human")
    assert (people.between, people.items) == (["people", "people"], alone.items)
    assert (people.coefficient, people.value) == (f"alpha_{kind}", lead(alone))
    assert alone.groups == []
    if not weights:
        expected = alpha_by_pairs([row[:3] for row in rows], lambda a, b: a != b)
        assert people.value == pytest.approx(expected)
    for group, name, at in ((j, "J", 3), (k, "K", 4)):
        table = np.zeros((3, 3))
        for row in rows:
            labels = [x for x in row[:3] if None not in (x, row[at])]
            for label in labels:
                table[row[at], label] += 1 / len(labels)
        assert (group.between, group.items) == ([name, "people"], round(table.sum()))
        assert group.value == pytest.approx(cohens_kappa(table, wt=weights).kappa)
        assert group.low == pytest.approx(cohens_kappa(table + 2 / 9, wt=weights).kappa_low)
    both = [row[3:] for row in rows if None not in row[3:]]
    assert (judges.between, judges.items) == (["judges", "judges"], len(both))
    assert judges.value == pytest.approx(
        cohen_kappa_score(*zip(*both, strict=True), weights=weights)
    )


def test_people_who_agree_neither_lift_a_judge_nor_narrow_its_interval(ledger, rate):
    rate(A=A, J=J)
    before = ledger.agreement("scale")
    rate(C=A, D=A, E=A)
    after = ledger.agreement("scale")
    assert before.groups[0].value == pytest.approx(1 / 3)
    assert after.groups[1:] == before.groups
    assert lead(after) > 0.7
    assert (list(cautions(before)), list(cautions(after))) == ([], ["pooled_kinds"])


def test_the_groups_lead_in_every_rendering(ledger, rate, cli, tmp_path):
    rate(A=A, B=B, J=J)
    first, second, *rest = cli.run("agreement", "--rubric", "scale").out.splitlines()
    assert "people against people: 0.667" in first
    assert "J against people: 0.167" in second
    assert "Each pair, by Cohen's kappa, unweighted" in rest
    page = report(ledger, cli, tmp_path)
    assert page.index("people against people") < page.index("all raters pooled")
    ledger.plot("agreement", tmp_path / "a.svg", rubric="scale")
    assert "J against people" in (tmp_path / "a.svg").read_text()


def test_a_pairs_weights_are_named(ledger, cli, tmp_path):
    adopt(ledger, scale_rubric([0, 1, 2]))
    rate_all(ledger, "scale", "label", A=A, B=B, C=J)
    assert {pair.coefficient for pair in ledger.agreement("scale").pairs} == {"cohen_quadratic"}
    assert "by Cohen's kappa, quadratic" in cli.run("agreement", "--rubric", "scale").out
    assert report(ledger, cli, tmp_path).count("kappa, quadratic") == 3


def test_raters_who_share_no_item_change_no_figure(ledger, rate, cli):
    rate(B=B, C=A)
    before = ledger.agreement("scale")
    for name in ["A", "J", *(f"r{n}" for n in range(12))]:
        rate(prefix=name, **{name: [0]})
    after = ledger.agreement("scale")
    for part in ("lead", "coefficients", "table", "pairs", "groups", "cautions"):
        assert getattr(after, part) == getattr(before, part), part
    assert (after.lead, after.raters["A"]) == ("cohen", 1)
    assert "B in rows, C in columns" in cli.run("agreement", "--rubric", "scale").out


def test_first_scores_outlast_a_retraction(ledger, rate, cli, tmp_path):
    rate(A=A, B=B)
    before = ledger.agreement("scale")
    assert ledger.agreement("scale", basis="first").coefficients == before.coefficients
    fall_into_line(ledger)
    found, first = ledger.agreement("scale"), ledger.agreement("scale", basis="first")
    assert (lead(found), found.retractions, found.first) == (1, 4, first)
    assert (first.coefficients, first.first) == (before.coefficients, None)
    assert ledger.agreement("scale", basis="current").first == first
    assert ledger.agreement("scale", as_of=ledger.position() - 1).first.table == before.table
    assert "4 retractions" in cautions(found)["retractions"]
    out, page = cli.run("agreement", "--rubric", "scale").out, report(ledger, cli, tmp_path)
    assert ("before 4 retractions" in out, ": 0.667" in out) == (True, True)
    assert ("before 4 retractions" in page, "<b>0.67</b>" in page) == (True, True)
    assert ledger.agreement("scale", raters=["A"]).retractions == 0
    assert ledger.verify().ok


def test_a_retraction_that_changes_nothing_shows_no_second_figure(ledger, rate):
    rate(A=A, B=B)
    ledger.retract("i0", rater="B", reason="A slip")
    assert ledger.agreement("scale").first.items == 24
    ledger.record([Rate(**about(0), rater="B", scores={"label": B[0]})])
    found = ledger.agreement("scale")
    assert (found.first, found.retractions) == (None, 1)


def test_first_takes_a_judges_latest_and_not_what_it_retracted(ledger, rate):
    rate(A=A, J=J)
    rate(J=A)
    ledger.retract("i0", rater="J", reason="A bad run")
    found = ledger.agreement("scale", basis="first")
    assert (found.items, lead(found), found.retractions) == (23, 1, 0)
    assert "Judges' ratings have had 1 retraction" in cautions(found)["retractions"]


def test_first_scores_are_shown_when_nothing_else_is_left(ledger, rate, cli, tmp_path):
    rate(A=A[:2], B=A[:2])
    ledger.record([Retract(**about(index), rater="B", reason="Left") for index in range(2)])
    assert ledger.agreement("scale", raters=["A", "B"], basis="first").items == 2
    assert "before 2 retractions" in report(ledger, cli, tmp_path)


def test_min_needs_ten_items(rate, cli):
    rate(A=A[:9], B=A[:9])
    cli.run("agreement", "--rubric", "scale", "--min", "0.9", code=4)
    rate(A=A[:10], B=A[:10])
    cli.run("agreement", "--rubric", "scale", "--min", "0.9")


def test_a_judges_latest_failure_counts_whatever_it_said_before(ledger, rate):
    rate(A=A)
    ledger.record([judged(index, "old") for index in range(22)])
    ledger.record([failed(index) for index in range(17, 24)])
    ledger.record([judged(17, "old")])
    found = ledger.agreement("scale")
    assert (found.failures, found.items) == (6, 22)
    assert "For 4, the judge's earlier rating stands in. For 2," in cautions(found)["failures"]
    assert ledger.agreement("scale", kind="human").failures == 0


def test_models_are_mixed_only_among_the_ratings_that_count(ledger, rate):
    rate(A=[*A[:23], None])
    ledger.record([judged(index, "old") for index in range(24)])
    ledger.record([judged(index, "new") for index in range(22)])
    assert (
        "J come from 2 models: new and old" in cautions(ledger.agreement("scale"))["mixed_models"]
    )
    ledger.record([judged(22, "new")])
    assert cautions(ledger.agreement("scale")) == {}


def test_a_partial_rerun_mixes_models_only_where_it_scored(ledger):
    for item in ("c1", "c2"):
        ledger.submit(item, rubric="evidence", text="A claim")
        ledger.rate(item, STRONG)
        ledger.acting_as("J").rate(item, STRONG, kind="judge", model="old")
    ledger.acting_as("J").rate("c1", {"rigor_score": 3}, kind="judge", model="new")
    assert [
        name
        for name in ("verdict", *STRONG)
        if "mixed_models" in cautions(ledger.agreement("evidence", dimension=name))
    ] == ["verdict", "rigor_score"]


def test_few_items_are_counted_for_each_group(ledger, rate):
    rate(A=A[:19], J=J[:19])
    assert "Only 19 items" in cautions(ledger.agreement("scale"))["few_items"]
    rate(A=A[:20], J=J[:20])
    assert cautions(ledger.agreement("scale")) == {}
    rate(B=B[:5])
    assert "for people against people (5)." in cautions(ledger.agreement("scale"))["few_items"]


def test_a_label_with_a_tenth_of_the_ratings_is_rare(ledger):
    adopt(ledger, SCREENING)
    labels = ["include"] * 2 + ["exclude"] * 18
    rate_all(ledger, "screening", "decision", A=labels, B=labels)
    assert "approved (4 of 40 ratings)" in cautions(ledger.agreement("screening"))["rare_labels"]
    rate_all(ledger, "screening", "decision", prefix="more", A=["include"], B=["exclude"])
    assert cautions(ledger.agreement("screening")) == {}


def test_the_report_says_a_caution_once_for_all_dimensions(ledger, cli, tmp_path):
    ledger.submit("c1", rubric="evidence", text="A claim")
    for name, kind in (("A", "human"), ("B", "human"), ("J", "judge")):
        ledger.acting_as(name).rate("c1", STRONG, kind=kind)
    page = report(ledger, cli, tmp_path, "evidence")
    assert (page.count("Only 1 item could"), page.count("pools people and judges")) == (1, 1)


def test_tags_narrow_and_split_every_figure(ledger, rate, cli):
    rate(A=A, B=B, C=[None] * 23 + [1])
    for index in range(20):
        tag(ledger, index, topic="law" if index < 8 else "art", batch=str(index % 2))
    fall_into_line(ledger)
    ledger.record([failed(9)])
    found = ledger.agreement("scale", group_by="Topic", raters=["A", "B", "C"])
    assert [(p.group, p.agreement.items, p.agreement.retractions) for p in found.by_tag] == [
        ("art", 12, 0),
        ("law", 8, 4),
        (None, 4, 0),
    ]
    assert lead(found.by_tag[1].agreement.first) == pytest.approx(cohen_kappa_score(A[:8], B[:8]))
    for part in ledger.agreement("scale", group_by="topic").by_tag[:2]:
        assert part.agreement == ledger.agreement("scale", where={"topic": part.group})
        assert part.agreement.failures == (part.group == "art")
    assert ledger.agreement("scale", where={"topic": "law"}, raters=["A", "C"]).items == 0
    assert found == ledger.agreement(
        "scale", group_by="topic", raters=["A", "B", "C"], as_of=ledger.position() - 1
    )
    asked = ["agreement", "--rubric", "scale", "--where", "batch=1", "--group-by", "topic"]
    assert [part["agreement"]["items"] for part in cli.json(*asked)["by_tag"]] == [6, 4]
    assert "topic=law, on first scores, before 2 retractions" in cli.run(*asked).out
    with refused(NotFound, "Did you mean 'topic'"):
        ledger.agreement("scale", group_by="topik")
    with refused(NotFound, "No item has topic=lore"):
        ledger.agreement("scale", where={"topic": "lore"})


def test_the_api_and_the_page_give_what_the_command_does(ledger, rate, cli):
    rate(A=A, B=B, J=J)
    for index in range(12):
        tag(ledger, index, topic="law", batch=str(index % 2))
    fall_into_line(ledger)
    client = Client(create_app(ledger), ledger.add_user("boss", roles=["admin"]).token)
    found = client.get(
        "/api/v1/agreement?rubric=scale&basis=first&where=topic=law&group_by=batch"
    ).json()
    asked = ["--rubric=scale", "--basis=first", "--where=topic=law", "--group-by=batch"]
    assert found == cli.json("agreement", *asked)
    assert (found["items"], [part["group"] for part in found["by_tag"]]) == (12, ["0", "1"])
    page = client.get("/overview?rubric=scale").text
    assert "J against people, on first scores, before 4 retractions" in page


def test_the_minimum_says_what_it_checked_in_enough_places(ledger, cli):
    adopt(ledger, scale_rubric([0, 1]))
    # They agree on 10 of 12 with even labels, so kappa is 2/3.
    rate_all(ledger, "scale", "label", A=[0] * 6 + [1] * 6, B=[1] + [0] * 5 + [1] * 5 + [0])
    check = ("agreement", "--rubric", "scale", "--min")
    assert (
        "quadratic on label is 0.667, which meets the minimum of 0.6." in cli.run(*check, 0.6).err
    )
    assert "is 0.6667, below the minimum of 0.667." in cli.run(*check, 0.667, code=3).err


def test_a_table_by_tag_explains_a_blank_and_has_no_caution_on_pooling(ledger, cli):
    adopt(ledger, scale_rubric([0, 1]))
    rate_all(ledger, "scale", "label", ["j"], A=[0, 1, 1], B=[0, 1, 1], j=[0, 1, 1])
    for item, topic in {"i0": "x", "i1": "x", "i2": "y"}.items():
        ledger.tag(item, {"topic": topic})
    shown = cli.run("agreement", "--rubric", "scale", "--group-by", "topic").out
    total, by_tag = shown.split("By topic")
    assert "pools people and judges" in total and "pools people and judges" not in by_tag
    reason = ledger.agreement("scale", where={"topic": "y"}).groups[0].reason
    assert "Undefined    topic=y, " in by_tag and reason in by_tag
