from verdict_ledger.domain.items.events import TRIAL_EVENTS, TrialEvent
from verdict_ledger.domain.registry import EVENT_CLASSES


def test_the_set_of_trial_events_misses_no_subclass():
    assert {kind for kind in EVENT_CLASSES if issubclass(kind, TrialEvent)} == TRIAL_EVENTS
