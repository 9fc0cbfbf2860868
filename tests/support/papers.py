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


# The ledger in tests/services/earlier_papers.backup is the second release's import of these files,
# and then of the votes. So none of them may change.
EARLIER_FILES = {
    "one.ris": ris(
        WALKING | {"T2": "Heart Meeting Supplements", "VL": 32, "SP": 597},
        WALKING | {"AB": "We followed 120 adults."},
        SWIMMING | {"DO": "10.5555/c"},
    ),
    "two.ris": ris(SWIMMING | {"DO": "10.5555/c", "AB": "A small trial."}, SWIMMING),
    "bare.ris": ris({"TI": "Cycling and mood", "DO": "10.5555/d"}),
}
EARLIER_VOTES = "item,rater,decision\n10.5555/c,ana,include\n10.5555/D,ana,exclude\n"
