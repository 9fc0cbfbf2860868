"""What gaps and replays say beside their figures."""

import pytest

from tests.adapters.web.client import Client
from tests.adapters.web.reading import words
from tests.support.basics import EDGE, ROOT, SCREENING, STRONG, adopt, evidence
from tests.support.judged import items, judged, truth, votes
from verdict_ledger import Content, Rate, Submit
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.rubrics.parsing import format_rubric, parse_rubric
from verdict_ledger.domain.rubrics.scoring import scorer_of
from verdict_ledger.projections.replay.cautions import adoption_cautions

CATALOGUE = '{"P": {"requirements": {"R": ["S1: One", "S2: Two", "S3: Three"]}}}'
FAIR = evidence(3, 4, 4, 3, False, 2)  # 3.10, approved


def claims(ledger, write, rubric, **by_requirement):
    ledger.import_files(write("pillar_definitions.json", CATALOGUE))
    for name, ratings in by_requirement.items():
        for n, scores in enumerate(ratings):
            about = {"rubric": rubric, "item": f"{name}-{n}"}
            content = Content(text="A claim", requirement=name)
            ledger.record(
                [Submit(**about, content=content), Rate(**about, rater="a", scores=scores)]
            )


def needing(composite, name="evidence"):
    rubric = builtin_rubrics()[name]
    return rubric.model_copy(update={"approve": rubric.approve | {"composite": composite}})


def codes(found):
    return [caution.code for caution in found.cautions]


def test_evidence_with_no_composite_is_not_called_poor(ledger, write, tmp_path):
    adopt(ledger, SCREENING)
    claims(ledger, write, "screening", S1=[{"decision": "include"}], S2=[{"decision": "exclude"}])
    found = ledger.gaps(rubric="screening")
    assert [(gap.id, gap.reason, gap.priority) for gap in found.gaps] == [
        ("S2", "no_evidence", 1),
        ("S3", "no_evidence", 1),
        ("S1", "quality_not_measured", 0.5),
    ]
    ledger.plot("gaps", chart := tmp_path / "gaps.svg", rubric="screening")
    assert "quality not measured" in chart.read_text() and "low quality" not in chart.read_text()


def test_a_replay_says_when_quality_rises_by_losing_claims(ledger, write, cli):
    claims(ledger, write, "evidence", S1=[STRONG, EDGE, FAIR], S2=[EDGE], S3=[STRONG])
    found = ledger.replay(needing(3.5))
    assert [
        (g.id, g.claims_before, g.claims_after, g.reason_after, g.rose_by_losing_claims)
        for g in found.gaps
    ] == [("S1", 3, 1, "sufficient_evidence", True), ("S2", 1, 0, "no_evidence", False)]
    why = "Quality rises for S1 because weaker claims lose their approval."
    file = write("stricter.toml", format_rubric(needing(3.5)))
    text = " ".join(cli.run("replay", file).out.split())
    assert why in text and "3 -> 1 low_quality_evidence -> sufficient_evidence" in text

    lead = Client(create_app(ledger), ledger.add_user("lead", roles=["admin"]).token)
    page = words(lead.fill_in("/replay", "/replay", **{"approve.composite": "3.5"}))
    assert why in page and "low quality evidence 3 approved claims" in page
    ledger.seat("lead", "other")
    case = ledger.propose(None, "amend", rubric=file, reason="Stricter").case
    assert why in words(lead.get("/case", params={"case": case}))


def test_a_motion_that_was_stored_without_counts_of_claims_is_still_shown(ledger):
    ledger.restore(ROOT / "tests/store/released/format-1/ledger.backup")
    reader = Client(create_app(ledger), ledger.add_user("reader", roles=["auditor"]).token)
    [case] = [
        c for c in ledger.senate().cases if any((m.replay or {}).get("gaps") for m in c.motions)
    ]
    page = words(reader.get("/case", params={"case": case.case}))
    assert "Priority of" in page and "approved claim" not in page


def test_a_rise_from_new_weights_is_not_put_down_to_lost_claims(ledger, write):
    claims(ledger, write, "evidence", S1=[STRONG, EDGE])
    text = format_rubric(needing(3.0)).replace("weight = 0.3\n", "weight = 0.4\n")
    found = ledger.replay(parse_rubric(text))
    assert found.gaps[0].priority_after < found.gaps[0].priority_before and not found.cautions


SHORT = """
name = "short"
[dimensions.good]
type = "ordinal"
labels = [1, 2, 3]
weight = 1
[dimensions.length]
type = "number"
min = 0
max = 10
weight = -0.1
[approve]
length = 5
composite = """


@pytest.mark.parametrize(
    ("rubric", "best"),
    [
        (needing(4.4), None),
        (needing(4.5), "4.40"),
        (needing(1, "coverage"), None),
        (needing(90, "coverage"), "1.000"),
        (parse_rubric(SHORT + "2.5"), None),
        (parse_rubric(SHORT + "2.6"), "2.50"),
    ],
)
def test_a_threshold_is_out_of_reach_above_the_best_passing_scores(rubric, best):
    found = [caution.text for caution in adoption_cautions(scorer_of(rubric), [])]
    assert [f" is {best}. " in text for text in found] == [True] * bool(best)


def test_replay_and_adoption_both_tell_of_a_threshold_out_of_reach(ledger, write, cli):
    file = write("high.toml", format_rubric(needing(4.5)))
    assert "No score can reach the threshold of 4.5" in cli.run("replay", file).out
    assert "No score can reach" in cli.run("rubric", "adopt", file, "--reason=Strict").out


def test_a_replay_foretells_exactly_the_lapses_that_adoption_brings(ledger):
    adopt(ledger, SCREENING)
    every = range(60)
    ledger.record(items(every) + votes("judge", judged(every)) + votes("ann", truth(every)))
    ledger.certify("screening", reason="Checked")
    policy = parse_rubric(SCREENING + "[policy]\nflag_gap = 1")
    assert not ledger.replay(policy).cautions and not adopt(ledger, policy).cautions
    assert ledger.judges().judges[0].certificate == "valid"

    reworded = parse_rubric('description = "Is it a trial?"' + SCREENING)
    assert "The certificate of judge lapses" in ledger.replay(reworded).cautions[0].text
    assert codes(ledger.adopt(reworded, reason="Clear", from_now=True)) == ["certificate_lapses"]
    assert ledger.judges().judges[0].certificate == "lapsed"
    assert not ledger.replay(parse_rubric('description = "Again"' + SCREENING)).cautions
