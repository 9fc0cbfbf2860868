"""Rubric files on disk, the built-in ones among them."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from os import PathLike

from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.rubrics.model import Rubric
from verdict_ledger.domain.rubrics.parsing import checked_rubric, parse_rubric
from verdict_ledger.domain.text import listed

TEMPLATES = ("screening", "full-text")


@cache
def builtin_rubrics() -> Mapping[str, Rubric]:
    folder = files("verdict_ledger.adapters.files.builtin")
    texts = (file.read_text("utf-8") for file in folder.iterdir() if file.name.endswith(".toml"))
    return {rubric.name: rubric for rubric in map(parse_rubric, texts)}


def template_text(name: str) -> str:
    if name not in TEMPLATES:
        raise InvalidInput(
            f"There is no template {name!r}. Choose {listed([*TEMPLATES], 'or')}.", "template"
        )
    return (
        files("verdict_ledger.adapters.files.templates").joinpath(f"{name}.toml").read_text("utf-8")
    )


def read_rubric(rubric: str | PathLike[str] | Rubric) -> Rubric:
    if isinstance(rubric, Rubric):
        return checked_rubric(rubric.model_dump(exclude_defaults=True))
    source = Source(rubric, limit=limits.RUBRIC_BYTES)
    # Editors may leave carriage returns and no-break spaces, which TOML does not allow between
    # keys.
    text = re.sub(r"\r\n?", "\n", source.text()).replace("\xa0", " ")
    try:
        return parse_rubric(text)
    except InvalidInput as error:
        raise InvalidInput(f"{source.name}: " + error.message, error.field) from None
