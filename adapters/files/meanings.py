"""The option `values`, which says what a file's own codes mean, such as 1 for include."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from verdict_ledger.domain.errors import InvalidInput, bad_option, quoted
from verdict_ledger.domain.rubrics.model import label_text
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.rubrics.scoring import Scorer

# The label for each dimension and spelling of a value. An empty label means "not rated".
Meanings = dict[tuple[str, str | float], str]


@dataclass(frozen=True, slots=True)
class UnknownValue:
    """A value in an imported file that is not on the scale of its dimension."""

    rubric: str
    dimension: str
    value: str


class OffScale(InvalidInput):
    """A score is not on its scale. The report gathers these values, to ask what they mean."""

    def __init__(self, error: InvalidInput, unknown: UnknownValue) -> None:
        super().__init__(error.message, error.field)
        self.unknown = unknown


def meanings_under(versions: Sequence[Scorer], given: Mapping[str, str]) -> Meanings:
    """Check `values`.

    Each key is DIMENSION:VALUE, or a VALUE for every dimension with its label.
    """
    scales = [scale for scorer in versions for scale in scorer.scales.values()]
    bare: Meanings = {}
    named: Meanings = {}
    for key, label in given.items():
        named_scales = [scale for scale in scales if str(key).startswith(f"{scale.name}:")]
        label = label_text(label).strip()
        spelled = spelling(key[len(named_scales[0].name) + 1 :] if named_scales else key)
        fitting = [s for s in named_scales or scales if not label or s.label_for(label) is not None]
        if not fitting:
            allowed = {
                scale.name: f"{scale.name} is {scale.allowed()}" for scale in named_scales or scales
            }
            raise bad_option(
                "values",
                f"cannot make {quoted(key)} mean {quoted(label)}, since "
                f"{', and '.join(allowed.values())}.",
            )
        for scale in fitting:
            if (named if named_scales else bare).setdefault((scale.name, spelled), label) != label:
                raise bad_option("values", f"gives {quoted(key)} two meanings. Keep one.")
    return bare | named
