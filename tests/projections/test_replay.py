import json
import random
from collections import Counter

import pytest

from tests.support.basics import (
    EDGE,
    SCREENING,
    STRONG,
    WEAK,
    adopt,
    open_flags,
    rate_all,
    scale_rubric,
)
from tests.support.histories import answers, composite, random_history, random_scores
from verdict_ledger import (
    Conflict,
    Content,
    Dimension,
    InvalidInput,
    NotFound,
    Policy,
    Rate,
    Rubric,
    Submit,
)
from verdict_ledger.adapters.files.rubrics import builtin_rubrics
from verdict_ledger.domain.items.commands import RecordLegacyVerdict
from verdict_ledger.projections.cards import table

EVIDENCE = builtin_rubrics()["evidence"]
CATALOGUE = {"P": {"requirements": {"R": ["Sub-1: a", "Sub-2: b", "Sub-3: c"]}}}


def changed(rubric=EVIDENCE, dimensions=(), policy=None, **approve):
    return rubric.model_copy(
        update={
            "dimensions": rubric.dimensions | dict(dimensions),
            "approve": rubric.approve | approve,
            "policy": policy or rubric.policy,
        }
    )


STRICTER = changed(composite=3.5)
WIDER = changed(dimensions={"bias": Dimension(type="boolean")}, bias=False)


def random_change(chance):
    dimensions = {
        name: spec.model_copy(update={"weight": round(chance.uniform(0.05, 0.35), 2)})
        for name, spec in EVIDENCE.dimensions.items()
        if chance.random() < 0.3
    }
    if chance.random() < 0.2:
        dimensions["directness"] = Dimension(type="ordinal", labels=[1, 2, 3, 4], weight=0.03)
    policy = Policy(min_ratings=chance.randint(1, 2), flag_gap=chance.randint(1, 4))
    minimums = {"composite": chance.choice([2.5, 3, 3.4]), "strength_score": chance.randint(2, 4)}
    return changed(dimensions=dimensions, policy=policy, **minimums)


def claim(ledger, item, **ratings):
    ledger.submit(item, rubric="evidence", text="A claim", requirement="Sub-1")
    for rater, scores in ratings.items():
        ledger.acting_as(rater).rate(item, scores)


@pytest.mark.parametrize("seed", range(8))
def test_adoption_does_what_its_replay_said_and_leaves_the_past_alone(ledger, write, seed):
    chance = random.Random(seed)
    ledger.import_files(write("catalogue.json", json.dumps(CATALOGUE)))
    commands, _ = random_history(chance, 360, 60)
    past = {}
    for start in range(0, 360, 120):
        ledger.record(commands[start : start + 120])
        candidate, position, before = random_change(chance), ledger.position(), ledger.cards()
        past[position] = answers(ledger)
        priorities = {gap.id: gap.priority for gap in ledger.gaps().gaps}
        replay = ledger.replay(candidate)
        assert ledger.position() == position
        if chance.random() < 0.25:
            ledger.adopt(candidate, reason="A test", from_now=True)
            assert ledger.cards() == before
        adoption = ledger.adopt(candidate, reason="A test")
        after = ledger.cards()
        assert [(f.item, f.before, f.after) for f in replay.flips] == [
            (a.item, a.status, b.status)
            for a, b in zip(before, after, strict=True)
            if a.status != b.status
        ]
        assert replay.needs_rerating == [card.item for card in after if card.needs_rerating]
        assert (adoption.flipped, adoption.held) == (len(replay.flips), len(replay.needs_rerating))
        assert replay.after == Counter(card.status for card in after)
        assert replay.unchanged + len(replay.flips) + len(replay.needs_rerating) == len(after)
        recorded = Counter(entry.type for entry in ledger.log(after=position))
        assert (replay.flags_raised, replay.flags_closed) == (
            recorded["flag.raised.v1"],
            recorded["flag.closed.v1"],
        )
        lead = ledger.agreement("evidence").coefficients[replay.agreement.coefficient]
        assert replay.agreement.after == lead
        priorities |= {gap.id: gap.priority_after for gap in replay.gaps}
        assert priorities == {gap.id: gap.priority for gap in ledger.gaps().gaps}
        assert ledger.replay(candidate).flips == []
        assert ledger.replay(candidate, as_of=position) == replay
    for position, expected in past.items():
        assert answers(ledger, as_of=position) == expected
    assert ledger.verify().ok


def test_flips_match_an_independent_calculation(ledger):
    commands, model = random_history(random.Random(1), 300, 100)
    ledger.record(commands)
    flips = {flip.item for flip in ledger.replay(STRICTER).flips}
    checked = 0
    for name, item in model.items():
        if not item.ruling and item.status == "approved":
            lowest = min(composite(s) for s in item.scores.values() if len(s) == 6)
            assert (name in flips) == (lowest < 3.5)
            checked += 1
    assert checked > 15


def test_a_flip_names_its_clause_and_margin_and_why_tells_both_versions(ledger, cli):
    claim(ledger, "edge", a=EDGE)
    claim(ledger, "split", a=EDGE, b=WEAK)
    replay = ledger.replay(STRICTER)
    assert replay.changes == ["approve.composite goes from 3.0 to 3.5"]
    [clause] = replay.flips[0].clauses
    assert (clause.clause, clause.holds, clause.margin) == ("composite", False, pytest.approx(-0.3))
    ledger.acting_as("editor").adopt(STRICTER, reason="Reviewer 2 insisted")
    assert (ledger.card("split").status, open_flags(ledger.card("split"))) == (
        "rejected",
        ["score_gap"],
    )
    told = cli.run("why", "edge").out
    for expected in (
        "version 1 of the rubric: approved",
        "version 2 of the rubric: rejected",
        "by editor",
        "Reviewer 2",
    ):
        assert expected in told
    back = cli.json("replay", "--rubric", "evidence", "--version", 1)
    assert [(flip["item"], flip["after"]) for flip in back["flips"]] == [
        ("edge", "approved"),
        ("split", "disputed"),
    ]
    assert "(margin +0.2)" in cli.run("replay", "--rubric", "evidence", "--version", 1).out


def test_stated_and_legacy_verdicts_stand_and_a_judge_stays_consistent(ledger):
    for item in ("stated", "scored", "legacy", "judged"):
        claim(ledger, item)
    ledger.rate("stated", EDGE)
    ledger.reconcile("stated", verdict="approved", reason="Agreed")
    ledger.reconcile("scored", scores=EDGE, reason="Agreed")
    ledger.record(
        [RecordLegacyVerdict(rubric="evidence", item="legacy", rater="j", verdict="approved")]
    )
    ledger.rate("judged", EDGE, kind="judge", stated_verdict="approved")
    replay = ledger.replay(STRICTER)
    assert [flip.item for flip in replay.flips] == ["judged", "scored"]
    assert ([(o.item, o.scores_say) for o in replay.overruled], replay.legacy) == (
        [("stated", "rejected")],
        ["legacy"],
    )
    ledger.adopt(changed(STRICTER, policy=Policy(min_human_ratings=2)), reason="A test")
    assert [(c.item, c.status, open_flags(c)) for c in ledger.cards()] == [
        ("judged", "pending", []),
        ("legacy", "approved", []),
        ("scored", "rejected", []),
        ("stated", "approved", []),
    ]


def test_from_now_leaves_existing_items_until_it_is_adopted_in_full(ledger):
    claim(ledger, "old", a=EDGE)
    ledger.adopt(STRICTER, reason="A test", from_now=True)
    claim(ledger, "new", a=EDGE)
    ledger.acting_as("b").rate("old", EDGE)
    assert [(c.status, c.rubric_version) for c in ledger.cards()] == [
        ("rejected", 2),
        ("approved", 1),
    ]
    assert [ledger.adopt(STRICTER, reason="A test").recorded for _ in range(2)] == [True, False]
    assert ledger.card("old").status == "rejected"


def test_an_item_waits_until_as_many_have_rerated_it_as_had_rated_it(ledger):
    claim(ledger, "c1", a=STRONG, b=STRONG)
    claim(ledger, "unrated")
    assert ledger.replay(WIDER).needs_rerating == ["c1"]
    ledger.adopt(WIDER, reason="A test")
    assert [entry.reason for entry in ledger.queue().entries] == ["needs_rerating", "pending"]
    card = ledger.acting_as("a").rate("c1", {"bias": True}).card
    assert (card.status, card.rubric_version, card.needs_rerating) == ("approved", 1, 2)
    card = ledger.acting_as("c").rate("c1", STRONG | {"bias": True}).card
    assert (card.status, card.rubric_version, card.needs_rerating) == ("rejected", 2, None)


def test_a_full_reconciliation_or_a_revision_also_moves_a_waiting_item(ledger):
    claim(ledger, "c1", a=STRONG)
    claim(ledger, "c2", a=STRONG)
    ledger.adopt(WIDER, reason="A test")
    assert (
        ledger.reconcile("c1", scores=EDGE | {"bias": False}, reason="Seen").card.rubric_version
        == 2
    )
    assert ledger.submit("c2", rubric="evidence", text="Reworded").card.rubric_version == 2


def test_scores_on_a_changed_scale_are_never_carried_over(ledger, write):
    adopt(ledger, scale_rubric([1, 2, 3], extra="[approve]\nlabel = 3"))
    old = write("old.csv", "item,rater,label\ni0,A,3\ni0,B,3\ni1,A,1\ni1,B,2\n")
    ledger.import_files(old, rubric="scale")
    adopt(ledger, scale_rubric([3, 4, 5], extra="[approve]\nlabel = 4"))
    assert (
        ledger.agreement("scale", dimension="label").other_scale,
        ledger.drift().series[0].observations,
    ) == (2, 0)
    assert ledger.import_files(old, rubric="scale").ratings.duplicates == 4
    with pytest.raises(InvalidInput, match="rated under version 2"):
        ledger.acting_as("A").rate("i0", {"label": 1})
    assert ledger.acting_as("A").rate("i0", {"label": 5}).card.ratings[0].scores == {"label": 3}
    assert ledger.acting_as("B").rate("i0", {"label": 3}).card.status == "disputed"
    assert (
        ledger.agreement("scale", dimension="label").items,
        ledger.drift().series[0].observations,
    ) == (1, 1)


def test_a_new_version_restarts_only_the_verdicts_series(ledger):
    claim(ledger, "c1", a=STRONG, b=EDGE)
    ledger.adopt(STRICTER, reason="A test")
    assert {s.dimension: s.observations for s in ledger.drift().series} == dict.fromkeys(
        STRONG, 1
    ) | {"verdict": 0}


def test_an_unknown_rubric_and_a_stale_replay_are_refused(ledger):
    with pytest.raises(NotFound, match="no rubric 'scale'"):
        ledger.replay(scale_rubric([1, 2]))
    adopt(ledger, SCREENING)
    rate_all(ledger, "screening", "decision", A=["include"])
    adopt(ledger, SCREENING + "[policy]\nmin_ratings = 2")
    with pytest.raises(Conflict, match="version 2"):
        ledger.adopt(ledger.rubric("screening", version=1).definition, reason="Back", replacing=1)


@pytest.mark.parametrize("seed", range(8))
def test_one_item_standing_for_its_kind_changes_no_answer(seed, ledger, monkeypatch):
    chance, commands = random.Random(seed), []
    for n in range(250):
        about = {"rubric": "evidence", "item": f"c{n}"}
        commands.append(Submit(**about, content=Content(text="A", requirement=f"Sub-1.1.{n % 3}")))
        for name in chance.sample("ab", chance.randint(0, 2)):
            scores = random_scores(chance, 3.2)
            if chance.random() < 0.15:
                del scores[chance.choice(["rigor_score", "is_recent"])]
            commands.append(
                Rate(**about, rater=name, scores=scores, kind="judge" if name == "b" else "human")
            )
    ledger.seed_demo()
    ledger.record(commands)
    data = ledger.rubric("evidence").definition.model_dump(exclude_defaults=True)
    first = {"policy": {"min_ratings": 2}} if seed % 2 else {"approve": {"rigor_score": 3}}
    ledger.adopt(Rubric(**data | first), reason="To start from")
    data["dimensions"]["is_recent"]["weight"] = chance.choice([0, 0.05, 0.4])
    data["dimensions"]["directness"]["labels"] += [4] * (seed == 7)
    data["policy"] = {"flag_gap": chance.randint(1, 3), "min_human_ratings": chance.randint(0, 1)}
    data["approve"] = chance.choice(
        [{}, {"composite": 3.3}, {"strength_score": 4}, data["approve"]]
    )
    shared = ledger.replay(Rubric(**data))
    monkeypatch.setattr(table, "plain_ratings", lambda item: None)
    assert ledger.rebuild().corrected
    assert shared == ledger.replay(Rubric(**data))
    assert shared.flips or shared.needs_rerating


def test_items_that_differ_only_in_their_open_flags_are_replayed_apart(ledger):
    adopt(ledger, scale_rubric([1, 2, 3], extra="[policy]\nflag_gap = 2"))
    rate_all(ledger, "scale", "label", A=[1, 1, 1], B=[3, 1, 1])
    assert [open_flags(card) for card in ledger.cards()] == [["score_gap"], [], []]
    replay = ledger.replay(scale_rubric([1, 2, 3], extra="[policy]\nflag_gap = 3"))
    assert (replay.flags_raised, replay.flags_closed) == (0, 1)


def respelt(ledger, kind, old, new):
    """Rate under some labels, then replay and adopt others with a rule that asks for the 3."""
    adopt(ledger, scale_rubric(old, kind, extra="[approve]\nlabel = 2"))
    rate_all(ledger, "scale", "label", A=[2, 3], B=[2, None])
    candidate = scale_rubric(new, kind, extra="[approve]\nlabel = 3")
    return ledger.replay(candidate), adopt(ledger, candidate)


@pytest.mark.parametrize(
    ("kind", "old", "new", "three"),
    [
        ("nominal", [1, 2, 3], ["1", "2", "3"], "3"),
        ("nominal", ["1", "2", "3"], [1, 2, 3], 3),
        ("nominal", [1, 2, 3], [3, 1, 2], 3),
        ("nominal", [1, 2, 3], ["3", 1, "2"], "3"),
        ("nominal", [1.0, 2.0, 3.0], ["1.0", "2.0", "3.0"], "3.0"),
        ("ordinal", [1, 2, 3], [1.0, 2.0, 3.0], 3.0),
        ("ordinal", [1.0, 2.0, 3.0], [1, 2, 3], 3),
    ],
)
def test_scores_carry_over_to_the_same_labels_written_another_way(ledger, kind, old, new, three):
    replay, adoption = respelt(ledger, kind, old, new)
    assert (replay.flips[0].item, replay.flips[0].after) == ("i0", "rejected")
    assert (replay.needs_rerating, adoption.held) == ([], 0)
    card = ledger.acting_as("B").rate("i1", {"label": 3}).card
    assert (card.status, open_flags(card)) == ("approved", [])
    assert [repr(rating.scores["label"]) for rating in card.ratings] == [repr(three)] * 2
    assert ledger.agreement("scale").coefficients["percent"].value == 1
    assert ledger.verify().ok


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("ordinal", [1, 2, 3], ["1", "2", "3"]),
        ("ordinal", ["1", "2", "3"], [1, 2, 3]),
        ("ordinal", [1, 2, 3], [3, 1, 2]),
        ("nominal", [1, 2, 3], [1.0, 2.0, 3.0]),
    ],
)
def test_labels_that_make_another_scale_hold_items_for_rerating(ledger, kind, old, new):
    replay, adoption = respelt(ledger, kind, old, new)
    assert (replay.needs_rerating, adoption.held) == (["i0", "i1"], 2)
    card = ledger.acting_as("A").rate("i1", {"label": 3}).card
    assert (card.status, card.rubric_version) == ("approved", 2)
    assert ledger.verify().ok


def test_a_rubric_that_would_hold_items_is_not_taken_for_the_one_in_force(ledger):
    adopt(ledger, scale_rubric([1, 2], "nominal"))
    rate_all(ledger, "scale", "label", A=[1])
    candidate = scale_rubric([1.0, 2.0], "nominal")
    assert ledger.replay(candidate).needs_rerating == ["i0"]
    assert adopt(ledger, candidate).held == 1
