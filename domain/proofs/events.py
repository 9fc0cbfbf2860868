"""The event that says which key signs checkpoints. It holds nothing secret."""

from verdict_ledger.domain.record import Event

SIGNING_STREAM = "signing"


class KeyRecorded(Event):
    """A new key signs checkpoints from here on.

    `key` is the public verifier key, as `NAME+ID+KEY`. Its name is also the log's name.
    """

    topic = "key.recorded.v1"
    clear_text = ("key",)

    key: str
