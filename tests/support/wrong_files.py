"""Small synthetic files to import and take out again."""

from tests.support.basics import SCREENING, adopt

INCLUDE, EXCLUDE = {"decision": "include"}, {"decision": "exclude"}
VOTES, WITH_TEXT = "item,rater,decision\n", "item,text,rater,decision\n"


def loader(ledger, write):
    adopt(ledger, SCREENING)

    def load(name, content, **options):
        return ledger.import_files(write(name, content), rubric="screening", **options)

    return load


def search(*numbers):
    return "".join(f"TY  - JOUR\nTI  - Paper {n}\nDO  - 10.1000/{n}\nER  - \n\n" for n in numbers)


def statuses(ledger, rubric="screening"):
    return {card.item: card.status for card in ledger.cards(rubric=rubric)}
