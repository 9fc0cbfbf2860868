"""Items that are the outputs of a system, such as a model or a release of a pipeline.

Two ordinary tags mark an output. `system` names what gave it, and `input` pairs it with other
systems' outputs.
"""

from collections.abc import Iterable, Mapping

from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.tags import checked_tags, value_of
from verdict_ledger.domain.text import clean_id

SYSTEM, INPUT = "system", "input"


def system_name(name: object) -> str:
    return clean_id(name, SYSTEM, limits.TAG_CHARACTERS)


def output_id(system: str, item: str) -> str:
    return f"{system}/{item}"


def prefix_for(system: str | None, ids: Iterable[str]) -> str:
    """The prefix to add to each id of a file. It is empty if all have it, as in an export."""
    if system is None:
        return ""
    prefix = output_id(system, "")
    return "" if all(item.startswith(prefix) for item in ids if item) else prefix


def as_output(system: str, item: str, tags: Mapping[str, str] | None) -> tuple[str, dict[str, str]]:
    """The id and the tags of a system's answer to an input.

    An `input` tag that was given is kept, so that several answers can share one input.
    """
    system, item, tags = system_name(system), clean_id(item, "item"), checked_tags(tags or {})
    if (tagged := value_of(tags, SYSTEM)) not in (None, system):
        raise InvalidInput(
            f"{item!r} has the tag system={tagged}, so it cannot be of {quoted(system)}.", SYSTEM
        )
    defaults = {SYSTEM: system, INPUT: item}
    return output_id(system, item), tags | {
        n: defaults[n] for n in defaults if not value_of(tags, n)
    }


def is_output(tags: Mapping[str, str]) -> bool:
    return bool(value_of(tags, SYSTEM) and value_of(tags, INPUT))


def without_author(content: Content, tags: Mapping[str, str]) -> Content:
    """Hide an output's source, which often names its model and would sway a rater or a judge."""
    is_named = content.source and is_output(tags)
    return content.model_copy(update={"source": None}) if is_named else content
