"""Invented papers, as the records of a search."""

from tests.support.basics import adopt
from verdict_ledger.adapters.files.rubrics import template_text

FIRST, FULL = "screening", "full-text"
WALKING = {
    "TI": "A walking programme for older adults",
    "AU": "Moreno, Ana",
    "PY": 2020,
    "T2": "Journal of Examples",
    "VL": 12,
    "SP": "101-109",
}
SWIMMING = {"TI": "Swimming and sleep in shift workers", "AU": "Roe, Kim", "PY": 2019, "VL": 4}


def ris(*records):
    def lines(record):
        tags = {"TY": "JOUR"} | record | {"ER": ""}
        return "".join(f"{tag}  - {value}\n" for tag, value in tags.items() if value is not None)

    return "\n".join(map(lines, records))


def two_stages(ledger):
    for name in (FIRST, FULL):
        adopt(ledger, template_text(name))


def vote(ledger, item, rubric=FIRST, **decisions):
    for rater, decision in decisions.items():
        reason = {"reason": "wrong design"} if (rubric, decision) == (FULL, "exclude") else {}
        ledger.acting_as(rater).rate(item, {"decision": decision} | reason, rubric=rubric)


def decisions(card):
    return {rating.rater: rating.scores["decision"] for rating in card.ratings}


def flow(ledger):
    """How many records, duplicates and papers the first stage has."""
    stage = ledger.methods().stages[0]
    return stage.records, stage.duplicates, stage.items
