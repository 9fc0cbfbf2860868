"""The phrases that several parts of the methods section share."""

from collections.abc import Iterable
from datetime import date

from verdict_ledger.domain.agreement.cautions import FEW_ITEMS
from verdict_ledger.domain.agreement.coefficients import NAMES
from verdict_ledger.domain.erasure.blanks import ERASED
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.agreement.sentences import interval, number
from verdict_ledger.projections.judges.sentences import share
from verdict_ledger.projections.write_up.report import Kappa

_MONTHS = "January February March April May June July August September October November December"
_COEFFICIENTS = NAMES | {
    "cohen_quadratic": "Cohen's kappa with quadratic weights",
    "alpha_nominal": "Krippendorff's alpha (nominal)",
    "alpha_ordinal": "Krippendorff's alpha (ordinal)",
}


def day(moment: date) -> str:
    """In English, whatever the locale."""
    return f"{moment.day} {_MONTHS.split()[moment.month - 1]} {moment.year}"


def records(count: int) -> str:
    return counted(count, "record")


def people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def were(count: int, noun: str = "") -> str:
    return f"{counted(count, noun) if noun else f'{count:,}'} {'was' if count == 1 else 'were'}"


def are(count: int) -> str:
    return f"{count:,} {'is' if count == 1 else 'are'}"


def tallied(parts: Iterable[tuple[str, int]]) -> str:
    return listed([f"{words} (n = {count:,})" for words, count in parts])


def quote(text: str) -> str:
    return text if text == ERASED else f"“{text.strip()}”"


def because(reason: str | None) -> str:
    if reason == ERASED:
        return "The reason has been erased."
    return (
        f"The reason given was {quote(reason)}{'.' * (reason[-1] not in '.!?')}" if reason else ""
    )


def agreement(found: Kappa) -> str:
    about = "the decision to include" if found.dimension == VERDICT else found.dimension
    who = f"between {found.judge} and people" if found.judge else "between people"
    sentences = [f"Agreement {who} on {about} {_figure(found)}."]
    if (figure := found.figure) and figure.value is not None:
        sentences.append(figure.reason or "")
        if found.items < FEW_ITEMS:
            sentences.append("So few records give only a rough estimate.")
        if found.rare_labels:
            sentences.append("An answer was rare, which can lower the coefficient.")
    if found.other_scale:
        sentences.append(f"This leaves out {records(found.other_scale)} rated on an earlier scale.")
    if found.withdrawn:
        sentences.append(f"It leaves out {counted(found.withdrawn, 'withdrawn rating')}.")
    if found.first:
        sentences.append(
            "Counting each person's very first rating, even if it was retracted, agreement "
            f"{_figure(found.first)}."
        )
    return " ".join(sentences)


def _figure(found: Kappa) -> str:
    both = "by both" if found.judge else "by two or more people"
    if not found.items:
        return f"could not be measured, since no record was rated {both}"
    if (figure := found.figure) is None:
        return f"is not estimated, since only {were(found.items, 'record')} rated {both}"
    name, basis = _COEFFICIENTS[found.coefficient], f"{records(found.items)} rated {both}"
    raw = "" if found.percent is None else f"; observed agreement {share(found.percent)}"
    if figure.value is None:
        why = (figure.reason or "").rstrip(".")
        return f"is undefined by {name} ({basis}{raw}): {why[:1].lower()}{why[1:]}"
    bounds = "" if figure.low is None else f"95% CI {interval(figure, 2)}; "
    return f"was {number(figure.value)} by {name} ({bounds}{basis}{raw})"
