"""What a file's own values mean, such as 1 for include, and which values nobody has explained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from verdict_ledger.domain.errors import InvalidInput, bad_option, quoted
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.rubrics.scoring import Scorer

# By a dimension and a value's spelling: the label, or nothing for "not rated".
Meanings = dict[tuple[str, str | float], str]


@dataclass(frozen=True, slots=True)
class UnknownValue:
    """A value in an imported file that is not on the scale of its dimension."""

    rubric: str
    dimension: str
    value: str


class OffScale(InvalidInput):
    def __init__(self, error: InvalidInput, unknown: UnknownValue) -> None:
        super().__init__(error.message, error.field)
        self.unknown = unknown


def meanings_under(versions: Sequence[Scorer], given: Mapping[str, str]) -> Meanings:
    """Each key is DIMENSION:VALUE, or a bare value for every dimension that has its label."""
    scales = [scale for scorer in versions for scale in scorer.scales.values()]
    bare: Meanings = {}
    named: Meanings = {}
    for key, meant in given.items():
        own = [scale for scale in scales if str(key).startswith(f"{scale.name}:")]
        meant = label_text(meant).strip()
        spelled = spelling(key[len(own[0].name) + 1 :] if own else key)
        fitting = [s for s in own or scales if not meant or s.label_for(meant) is not None]
        if not fitting:
            allowed = {scale.name: f"{scale.name} is {scale.allowed()}" for scale in own or scales}
            raise bad_option(
                "values",
                f"cannot make {quoted(key)} mean {quoted(meant)}, since "
                f"{', and '.join(allowed.values())}.",
            )
        for scale in fitting:
            if (named if own else bare).setdefault((scale.name, spelled), meant) != meant:
                raise bad_option("values", f"gives {quoted(key)} two meanings. Keep one.")
    return bare | named
