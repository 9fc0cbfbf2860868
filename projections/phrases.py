"""What the sentences of several views share."""

# Labels, each with the text that goes beside it.
Facts = list[tuple[str, str]]


def with_text(*facts: tuple[str, str | None]) -> Facts:
    """Leave out the labels that have nothing beside them."""
    return [(label, text) for label, text in facts if text]


def with_model(name: str, model: str | None) -> str:
    return f"{name} ({model})" if model else name
