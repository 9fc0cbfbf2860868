"""Why an item is flagged, in a phrase for people. Programs get the flag's `reason`."""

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
