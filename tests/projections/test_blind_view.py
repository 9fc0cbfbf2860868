"""A blind rater sees only what is listed, so whatever is added later stays hidden from them."""

from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from typing import get_args, get_type_hints

import pytest

from tests.support.basics import STRONG, WEAK
from tests.support.story import Story
from verdict_ledger.domain.governance import Governance
from verdict_ledger.domain.items.events import FlagRaised, ItemEnrolled, ItemTagged
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.rubrics.events import RubricAdopted
from verdict_ledger.projections.cards.card import Card, CardRating
from verdict_ledger.projections.cards.queue import Queue, QueueEntry
from verdict_ledger.projections.drift.dossier import Dossier
from verdict_ledger.projections.reports import blind_view
from verdict_ledger.projections.reports.blind_view import blind_card, blind_queue, blind_why
from verdict_ledger.projections.reports.why import Why, explain


@pytest.fixture
def story():
    story = Story()
    story.rate("ann", STRONG, note="A large trial")
    story.judge(WEAK, model="m1")
    story.flag()
    return story


def why_of(story):
    governance, rubric = Governance(), story.item.latest.scorer.rubric
    # A story's stream is under the name r, whatever its rubric is called.
    for each in (rubric, rubric.model_copy(update={"name": "r"})):
        adopted = RubricAdopted(version=1, rubric=each, reason="For a test")
        governance.evolve(Record("rubrics", 1, 0, adopted, "lead", "test", "2026-03-01T12:00:00Z"))
    return explain(story.item, governance, 99)


def test_an_item_with_nothing_to_hide_is_shown_whole(story):
    assert blind_why(why_of(story)) == why_of(story)


def test_tags_rounds_and_the_stage_before_are_hidden(story):
    story.apply(ItemTagged(revision=1, rubric_version=1, tags={"arm": "secret"}))
    story.apply(ItemEnrolled(revision=1, rubric_version=1, round="secret", ratings=1))
    story.apply(FlagRaised(revision=1, reason="lost_approval", note="secret"))
    story.rate("bob", STRONG, round="secret")
    shown = blind_why(why_of(story))
    assert [rating.rater for rating in shown.card.ratings] == ["ann", "judge", "bob"]
    assert shown.events[-1].data["rater"] == "bob"
    assert "secret" not in repr(shown)


@pytest.mark.parametrize("kind", [Card, CardRating])
def test_a_new_field_is_hidden(kind, story, monkeypatch):
    @dataclass(frozen=True)
    class Extended(kind):
        new: str | None = None

    def extended(view):
        return Extended(**{f.name: getattr(view, f.name) for f in fields(view)}, new="secret")

    # As if the field had been added to the class itself, and its list had been forgotten.
    monkeypatch.setitem(blind_view.SHOWN_FIELDS, Extended, blind_view.SHOWN_FIELDS[kind])
    card = story.card
    card = extended(card) if kind is Card else replace(card, ratings=[extended(card.ratings[0])])
    assert "secret" in repr(card)
    assert "secret" not in repr(blind_card(card))
    assert "secret" not in repr(blind_why(replace(why_of(story), card=card)))


def test_a_new_event_a_new_field_of_an_event_and_a_new_flag_are_hidden(story):
    why = why_of(story)
    last, flag = why.events[-1], why.card.flags[0]
    why.events.append(replace(last, type="item.secret.v1"))
    why.events.append(replace(last, data=last.data | {"new": "secret"}))
    why.events.append(replace(last, data=last.data | {"reason": "secret"}))
    why.card.flags.append(replace(flag, reason="secret"))
    assert "secret" not in repr(blind_why(why))


def test_an_item_that_is_queued_only_for_a_hidden_flag_stays_only_if_it_is_pending():
    def entry(item, reason, status, *flags):
        return QueueEntry(item, "r", reason, status, None, None, list(flags))

    entries = [
        entry("a", "flagged", "pending", "lost_approval"),
        entry("b", "flagged", "approved", "lost_approval"),
        entry("c", "flagged", "approved", "lost_approval", "manual"),
        entry("d", "borderline", "approved"),
    ]
    assert blind_queue(Queue(entries, False)).entries == [
        entry("c", "flagged", "approved", "manual"),
        entry("d", "borderline", "approved"),
        entry("a", "pending", "pending"),
    ]


def test_each_hidden_field_has_a_default_to_take():
    hidden = {
        f"{kind.__name__}.{f.name}": f.default is not MISSING or f.default_factory is not MISSING
        for kind, names in blind_view.SHOWN_FIELDS.items()
        for f in fields(kind)
        if f.name not in names.split()
    }
    assert hidden == dict.fromkeys(
        [
            "Card.tags",
            "Card.paper_excluded",
            "Why.paper",
            "Why.paper_excluded",
            "Why.certificates",
            "Why.stages",
            "Why.redone",
        ],
        True,
    )


def parts_of(hint):
    """Each dataclass that a blind rater can be given within a type."""
    if not is_dataclass(hint):
        return {part for inner in get_args(hint) for part in parts_of(inner)}
    hints = get_type_hints(hint)
    shown = blind_view.SHOWN_FIELDS.get(hint, " ".join(hints)).split()
    return {hint}.union(*(parts_of(hints[name]) for name in shown))


def test_the_parts_that_have_no_list_have_gained_no_field():
    """If this fails, decide whether a blind rater may see the new field, and then count it here.

    To hide it, give its class a list in `blind_view.py`. A case is cut down in `drift/blinded.py`.
    """
    unlisted = (parts_of(Why) | parts_of(Dossier)) - blind_view.SHOWN_FIELDS.keys()
    assert {kind.__name__: len(fields(kind)) for kind in unlisted} == {
        "Alert": 34,
        "Aspect": 4,
        "AspectDifference": 3,
        "Call": 9,
        "CardFailure": 6,
        "CardReconciliation": 7,
        "CardRemark": 3,
        "CaseLapse": 6,
        "Clause": 7,
        "Coefficient": 5,
        "Coverage": 27,
        "Decision": 8,
        "Disagreement": 5,
        "Document": 8,
        "Dossier": 25,
        "Evidence": 9,
        "Exposure": 6,
        "ItemName": 2,
        "Iteration": 6,
        "JudgeChange": 6,
        "MotionView": 15,
        "Outstanding": 2,
        "Paper": 10,
        "Period": 6,
        "Quotation": 7,
        "QuotedPart": 6,
        "RaterChange": 8,
        "Redo": 4,
        "RedoneItem": 5,
        "Retested": 7,
        "Suggestion": 3,
        "VoteView": 5,
        "Working": 6,
        "WorkingLine": 4,
    }
