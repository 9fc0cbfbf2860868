"""What a page asks about a judge: which one, on which labels, and against which minimums."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Any

from fastapi import Depends

from verdict_ledger.adapters.web.pages.choosing import typed_tag
from verdict_ledger.adapters.web.visitor import Visitor
from verdict_ledger.domain.errors import InvalidInput, Refused
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.projections.judges.validation import Measured


@dataclass
class JudgeQuery:
    rubric: str
    judge: str = ""
    trial: str = ""
    # Empty for all of the people's labels, and None until someone has chosen.
    round: str | None = None
    where: str = ""
    min_sensitivity: str = ""
    min_specificity: str = ""

    def subject(self) -> dict[str, str]:
        given = {"rubric": self.rubric, "judge": self.judge, "trial": self.trial}
        return {name: value for name, value in given.items() if value}

    def typed(self) -> dict[str, str]:
        return {name: value or "" for name, value in vars(self).items()}

    def as_typed_in(self, form: Mapping[str, str]) -> "JudgeQuery":
        """This query, with whatever was changed in the form after its figures were shown."""
        names = ("round", "where", "min_sensitivity", "min_specificity")
        return replace(self, **{name: form[name] for name in names if name in form})

    def frame(self, visitor: Visitor) -> dict[str, Any]:
        tag = typed_tag(visitor, self.rubric, self.where)
        return self.subject() | {"round": self.round or None, "where": tag}

    def minimums(self) -> dict[str, Any]:
        names = ("min_sensitivity", "min_specificity")
        return {name: _percentage(getattr(self, name), name) for name in names}

    def choose_round(self, samples: list[str], measure: Callable[..., Measured]) -> None:
        """Choose the people's labels, if the user has not.

        That is all of them if people rated everything, and otherwise the latest sample that is
        random for this version of the judge.
        """
        if self.round is not None:
            return
        for name in (None, *reversed(samples)) if samples else ():
            try:
                found = measure(**self.subject(), round=name)
                if found.basis != "convenience" and found.strata.rated:
                    self.round = name
                    return
            except Refused:
                # The judge has given no verdict on these items.
                continue


JudgeInQuery = Annotated[JudgeQuery, Depends()]


def _percentage(typed: str, field: str) -> float | None:
    if not (typed := typed.strip()):
        return None
    number = spelling(typed.removesuffix("%").strip())
    # Whoever types 0.9 means 90%, and a minimum of 0.9% would pass any judge.
    if not isinstance(number, float) or not (number == 0 or 1 < number <= 100):
        raise InvalidInput("Give a percentage, such as 90 for 90%.", field)
    return float(Decimal(str(number)) / 100)
