"""stored_events.tsv holds each event as it is stored. Add lines to it; never change one."""

from pathlib import Path

import pytest

from verdict_ledger import StoreError
from verdict_ledger.adapters.postgres.mapper import decode, encode, sharing_reader
from verdict_ledger.domain.items.events import ItemEvent
from verdict_ledger.domain.items.evolving import _APPLY, _REFOLDING
from verdict_ledger.domain.registry import READERS
from verdict_ledger.projections.reports.narration import log_entry

LINES = Path(__file__).with_name("stored_events.tsv").read_text("utf-8").splitlines()
STORED = [line.split("\t") for line in LINES]


def test_every_event_name_has_a_fixture():
    assert {topic for _, topic, _ in STORED} == set(READERS)


@pytest.mark.parametrize(("stream", "topic", "state"), STORED, ids=[row[1] for row in STORED])
def test_stored_bytes_read_back_whole_and_can_be_told(stream, topic, state):
    record = decode(1, stream, 1, topic, state.encode())
    assert encode(record) == state.encode()
    assert log_entry(record).summary


def test_events_are_shared_only_if_their_names_and_values_are_the_same():
    read, said = sharing_reader(), {"revision": 1, "rubric_version": 1, "rater": "a"}
    events = [
        read(topic, said | {"scores": {"x": score}})
        for topic in ("rating.scored.v1", "rating.judged.v1")
        for score in (1, True, 1.0, "1", 1)
    ]
    assert [type(event.scores["x"]) for event in events] == [int, bool, float, str, int] * 2
    assert [event.kind for event in events] == ["human"] * 5 + ["judge"] * 5
    assert events[0] is events[4]


def test_an_unknown_name_is_refused():
    with pytest.raises(StoreError, match=r"unknown type 'rating\.scored\.v9'"):
        decode(1, "item/r/c1", 1, "rating.scored.v9", b'{"data": {}}')


def test_an_old_name_is_upcast_on_reading(monkeypatch):
    def upcast(data):
        return READERS["flag.closed.v1"]({"revision": 1, "reason": data["why"]})

    monkeypatch.setitem(READERS, "flag.closed.v0", upcast)
    state = b'{"by":"a","channel":"cli","recorded_at":"2026-01-01","data":{"why":"manual"}}'
    assert decode(1, "item/r/c1", 1, "flag.closed.v0", state).event.reason == "manual"


def test_every_event_of_an_item_has_its_place_in_the_fold():
    events = [decode(1, stream, 1, topic, state.encode()).event for stream, topic, state in STORED]
    kinds = {type(event) for event in events if isinstance(event, ItemEvent)}
    assert kinds == {*_APPLY, *_REFOLDING}
