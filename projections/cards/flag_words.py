"""Why an item is flagged, in a phrase for people. Programs get the flag's `reason`."""

import re
from collections.abc import Mapping

from verdict_ledger.domain.items.events import FlagReason

FLAG_WORDS: dict[FlagReason, str] = {
    "verdicts_differ": "The raters disagree",
    "score_gap": "The scores are far apart",
    "judge_inconsistent": "The judge's verdict does not fit its scores",
    "manual": "Someone has a doubt",
    "lost_approval": "The stage before no longer passes it",
    "aspects_differ": "The raters differ on an aspect",
    "quotation_not_found": "The quotation does not match the paper",
}
# Matches a verdict in a note that the ledger wrote. In those notes a verdict ends a clause and a
# rater's name never does, so a rater called "approved" is not matched.
_VERDICT = re.compile(r"(?<= )(approved|rejected)(?=[;,] |$)")
_NAMING_VERDICTS = ("verdicts_differ", "judge_inconsistent", "lost_approval")


def plain_note(reason: FlagReason, note: str, verdicts: Mapping[str, str]) -> str:
    """A stored note, with `verdicts` as the reader's words for approved and rejected."""
    if reason not in _NAMING_VERDICTS:
        return note
    return _VERDICT.sub(lambda found: verdicts.get(found[0], found[0]), note)
