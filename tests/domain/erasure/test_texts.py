import dataclasses
from typing import Any, Literal, get_args, get_origin, get_type_hints

import pytest
from pydantic import BaseModel

from tests.support.basics import STRONG
from tests.support.story import Story
from verdict_ledger.domain.erasure.choosing import ChosenTexts
from verdict_ledger.domain.erasure.texts import texts_of
from verdict_ledger.domain.items.events import FlagRaised
from verdict_ledger.domain.record import Event
from verdict_ledger.domain.registry import EVENT_CLASSES


def undeclared(kind, declared, path=""):
    """The paths under a type that can hold any text, and that are not declared."""
    if path[1:] in declared or get_origin(kind) is Literal:
        return set()
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        inner = {f"{path}.{name}": [field.annotation] for name, field in kind.model_fields.items()}
    elif dataclasses.is_dataclass(kind):
        inner = {f"{path}.{name}": [hint] for name, hint in get_type_hints(kind).items()}
    elif get_args(kind):
        inner = {path + ".*" * (get_origin(kind) is list): get_args(kind)}
    else:
        return {path[1:]} if kind in (str, Any, dict, list) else set()
    return {p for at, kinds in inner.items() for k in kinds for p in undeclared(k, declared, at)}


@pytest.mark.parametrize("kind", EVENT_CLASSES)
def test_every_text_field_is_declared_free_or_clear(kind):
    assert undeclared(kind, {*kind.free_text, *kind.clear_text}) == set()
    assert kind.free_text.keys().isdisjoint(kind.clear_text)


def test_an_undeclared_field_is_noticed():
    class Commented(Event):
        count: int
        remarks: list[dict[str, str]] | None

    assert undeclared(Commented, set()) == {"remarks.*"}


@pytest.mark.parametrize(
    ("reason", "note", "blanks"),
    [
        ("manual", "A doubt", ["[erased]"]),
        ("manual", "[erased]", []),
        ("manual", "The Senate ruled reopen in case-2", []),
        (
            "manual",
            "The Senate ruled reopen in case-2: Why",
            ["The Senate ruled reopen in case-2: [erased]"],
        ),
        ("manual", "The Senate ruled reopen in case-2 about a patient", ["[erased]"]),
        ("score_gap", "rigor_score: a gave 1, b gave 5", []),
    ],
)
def test_the_ledgers_own_words_are_not_free_text(reason, note, blanks):
    event = FlagRaised(revision=1, reason=reason, note=note)
    assert [text.blank for text in texts_of(event)] == blanks


@pytest.mark.parametrize(
    "text", ["the ZOË  <4>\nfile", 'say "Zo\\u00eb \\u003c4>\\nfile"', "Zoe\u0308 <4> file"]
)
def test_a_match_ignores_case_spacing_accent_forms_and_escapes(text):
    assert ChosenTexts("Zoë <4> file").matches({"notes": [text]})
    assert not ChosenTexts("Zoë <5> file").matches({"notes": [text]})


@pytest.mark.parametrize(
    ("text", "taken"),
    [
        ("The patient in bed 4 of ward 9", 2),
        ("The patient in bed 4", 2),  # 20 characters
        ("A patient in bed 14", 1),  # 19 characters
        ("bed 4", 1),
    ],
)
def test_a_text_of_20_characters_takes_its_quotations_and_a_shorter_one_does_not(text, taken):
    story = Story()
    story.submit(text)
    story.rate("a", STRONG, note=f"It says {text}.")
    choice = ChosenTexts(None)
    choice.consider(story.item.records[1])
    choice.add_copies_in_item(story.item.records, texts_of(story.item.records[1].event))
    assert len(choice.texts) == taken
