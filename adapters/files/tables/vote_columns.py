"""Which of a table's columns look like screening votes. The user is always asked to confirm."""

import re
from collections.abc import Iterable, Mapping

from verdict_ledger.adapters.files.reading import MISSING
from verdict_ledger.adapters.files.tables.guessing import MOST_LABELS
from verdict_ledger.domain.text import folded

_SCREENING_LABEL = re.compile(r"(in|ex)cl(\.|uded?)?|(ir|not )?relevant|(accept|reject)(ed)?")
_ANSWERS = {"yes", "no", "maybe", "unsure"}
# A heading that says what a column holds, and not whose it is.
NAMES_A_VOTE = re.compile(
    r"vote|decision|response|verdict|screen|includ|inclusion|exclud|eligib|relevant|consensus", re.I
)
_NAMES_A_VOTER = re.compile(r"rater|reviewer|coder|assessor|annotator|(?<![a-z])r\d\b", re.I)
# Databases answer yes or no to these, and a reason or a remark is not itself a vote.
_NOT_A_VOTE = re.compile(r"access|peer|status|retract|reason|comment|note|date|time", re.I)


def vote_columns(columns: Mapping[int, str], rows: Iterable[list[str]]) -> list[str]:
    """The headings of the columns that look like votes. `columns` has the candidates, by index."""
    seen = {at: set[str]() for at in columns}
    for row in rows:
        for at in [at for at in seen if at < len(row) and row[at]]:
            seen[at].add(folded(row[at][:100]))
            if len(seen[at]) > MOST_LABELS:
                del seen[at]
        if not seen:
            break
    return [columns[at] for at, values in seen.items() if _are_votes(columns[at], values)]


def _are_votes(heading: str, values: set[str]) -> bool:
    values = values - {"", folded(heading), *MISSING}
    if any(map(_SCREENING_LABEL.fullmatch, values)):
        return True
    if not values or _NOT_A_VOTE.search(heading):
        return False
    return values <= _ANSWERS or any(p.search(heading) for p in (NAMES_A_VOTE, _NAMES_A_VOTER))
