"""Which parts of events are free text, and the rules for erasing them."""
