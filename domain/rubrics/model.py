"""A rubric as data. `parsing.py` checks a new rubric, and a stored one is never checked again."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Label = bool | int | float | str
Number = int | float
Scores = dict[str, Label]
Verdict = Literal["approved", "rejected"]
Kind = Literal["human", "judge"]
Status = Literal["pending", "scored", "approved", "rejected", "disputed"]
# An item that was withdrawn is in no list or count, but its card and its history can be read.
CardStatus = Status | Literal["withdrawn"]

VERDICT = "verdict"
COMPOSITE = "composite"


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class Dimension(Data):
    """One question of a rubric, with its scale. The fields are the keys of a rubric file.

    `when` names the labels of earlier dimensions on which this one is asked for. `not_applicable`
    lists the spellings of an answer that is off the scale, and the first is the one that is stored.
    """

    type: Literal["ordinal", "nominal", "boolean", "number"]
    description: str | None = None
    labels: list[Label] = []
    min: Number | None = None
    max: Number | None = None
    weight: Number | None = None
    divisor: Number = 1
    aliases: dict[str, Label] = {}
    bands: dict[str, Number] = {}
    levels: dict[str, str] = {}
    when: dict[str, Label | list[Label]] | None = None
    not_applicable: list[Label] | None = None


class Policy(Data):
    """A rubric's `[policy]`: how many ratings an item needs, and when a person should look."""

    min_ratings: int = 1
    min_human_ratings: int = 0
    flag_gap: int = 2
    borderline: list[Number] | None = None
    kappa_floor: Number = 0.6
    topic: str | None = None
    # These are None unless true, so that a rubric without them is stored as it always was.
    consensus: bool | None = None
    independent_reconciler: bool | None = None


class Rubric(Data):
    """What raters are asked, and which answers approve an item.

    The fields are a rubric file's keys.
    """

    name: str
    description: str | None = None
    reply: Literal["evidence", "coverage"] | None = None
    dimensions: dict[str, Dimension]
    approve: dict[str, Label | list[Label]] = {}
    policy: Policy = Policy()
    follows: str | None = None
    reads: Literal["full text"] | None = None


def label_text(label: Label) -> str:
    """A label as it is written in a rubric file or on the command line."""
    return str(label).lower() if isinstance(label, bool) else str(label)


def labels_in(given: Label | list[Label]) -> list[Label]:
    return given if isinstance(given, list) else [given]
