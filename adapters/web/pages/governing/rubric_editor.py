"""The two ways to edit a rubric on a page: its numbers, or its whole file."""

from typing import Any

from verdict_ledger.adapters.web.pages.forms import Mistakes, errors_beside
from verdict_ledger.domain import limits
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.rubrics.model import COMPOSITE, Rubric, label_text
from verdict_ledger.domain.rubrics.parsing import checked_rubric, format_rubric, parse_rubric
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import upper_first

POLICIES = {
    "min_ratings": "Ratings needed",
    "min_human_ratings": "Of those, by people",
    "flag_gap": "Steps apart that raise a flag",
    "kappa_floor": "Lowest acceptable kappa",
}


def numbers_of(rubric: Rubric) -> dict[str, str]:
    """A rubric's numbers as form fields. They have the file's keys, so an error finds its field."""
    fields: dict[str, Any] = {f"policy.{name}": getattr(rubric.policy, name) for name in POLICIES}
    fields |= {f"dimensions.{n}.weight": d.weight for n, d in rubric.dimensions.items()}
    fields |= {f"approve.{n}": rubric.approve.get(n) for n in (COMPOSITE, *rubric.dimensions)}
    return {
        name: "" if value is None else label_text(value)
        for name, value in fields.items()
        if not isinstance(value, list)
    }


def edited(text: str, form: dict[str, str]) -> str:
    """The rubric's file after the form's edits. If there are none, the text is unchanged."""
    return _as_typed(text, form["toml"]) if "toml" in form else _with_numbers(text, form)


def read(text: str, name: str) -> Rubric:
    with errors_beside("toml", InvalidInput):
        rubric = parse_rubric(text)
    if rubric.name != name:
        raise InvalidInput(f'Keep name = "{name}". Another name makes another rubric.', "toml")
    return rubric


def _as_typed(text: str, typed: str) -> str:
    if len(typed.encode()) > limits.RUBRIC_BYTES:
        raise InvalidInput(f"A rubric can be up to {limits.RUBRIC_BYTES // 2**20} MiB.", "toml")
    if not typed.strip():
        raise InvalidInput("The rubric's file is empty.", "toml")
    # Pasted text may have non-breaking spaces, which TOML does not allow between its keys.
    kept, lines = set(text.split("\n")), typed.removeprefix("\ufeff").split("\n")
    return "\n".join(line if line in kept else line.replace("\xa0", " ") for line in lines)


def _with_numbers(text: str, form: dict[str, str]) -> str:
    rubric = parse_rubric(text)
    shown = numbers_of(rubric)
    changed = {f: typed for f, was in shown.items() if (typed := form.get(f, was).strip()) != was}
    if not changed:
        return text
    data: dict[str, Any] = {"approve": {}, "policy": {}} | rubric.model_dump(exclude_defaults=True)
    mistakes = {}
    for field, typed in changed.items():
        table, _, key = field.partition(".")
        place = data[table]
        if table == "dimensions":
            place, key = place[key.removesuffix(".weight")], "weight"
        number = spelling(typed)
        whole = table == "policy" and key != "kappa_floor"
        if not typed and table != "policy":
            del place[key]
        elif table == "approve" and key != COMPOSITE:
            place[key] = typed
        elif not isinstance(number, float) or (whole and not number.is_integer()):
            mistakes[field] = (
                "Give a whole number, such as 2." if whole else "Give a number, such as 0.25."
            )
        else:
            place[key] = int(number) if whole or typed.isdecimal() else number
    if mistakes:
        raise Mistakes(mistakes)
    try:
        return format_rubric(checked_rubric(data))
    except InvalidInput as error:
        if error.field not in shown:
            raise
        words = error.message.removeprefix(f"{error.field}: ").replace(str(error.field), "it")
        raise InvalidInput(upper_first(words), error.field) from None
