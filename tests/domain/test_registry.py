import pytest

from verdict_ledger.domain.registry import read_event


@pytest.mark.parametrize(
    ("note", "case"),
    [
        ("The Senate ruled reopen in case-2", "case-2"),
        ("The Senate ruled suspend in case-12: [erased]", "case-12"),
        ("The Senate ruled reopen in case-2 last year, I think", None),
        ("See case-2", None),
    ],
)
def test_a_flag_that_was_stored_without_its_case_takes_it_from_its_note(note, case):
    stored = {"revision": 1, "reason": "manual", "note": note}
    assert read_event("flag.raised.v1", stored).case == case
