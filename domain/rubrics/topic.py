"""A rubric's topic must be a tag that its items can have."""

from collections.abc import Collection

from verdict_ledger.domain.errors import Refused, suggestion
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.text import listed


def check_topic(rubric: Rubric, tags: Collection[str]) -> None:
    """A misspelt topic would silently keep nothing apart. With no tags yet, they may follow."""
    if (topic := rubric.policy.topic) and tags and topic not in tags:
        raise Refused(
            f"policy.topic is {topic!r}, but no item of {rubric.name} has that tag."
            f"{suggestion(topic, tags)} Tags: {listed(sorted(tags))}."
        )
