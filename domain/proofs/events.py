"""The event that says which key signs checkpoints. It holds nothing secret."""

from verdict_ledger.domain.record import Event

SIGNING_STREAM = "signing"


class KeyRecorded(Event):
    """The public half of the key that signs checkpoints from here on. Its name is the origin."""

    topic = "key.recorded.v1"
    clear_text = ("key",)

    key: str
