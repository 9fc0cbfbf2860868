"""What the terminal and the pages say about a replay, as plain text."""

from verdict_ledger.domain.agreement.coefficients import NAMES
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.replay.report import AgreementChange, Overruled, Replay


def changes(replay: Replay) -> list[str]:
    return replay.changes or ["The rubric is the same."]


def summary(replay: Replay) -> str:
    return f"{counted(len(replay.flips), 'item')} would flip, and {replay.unchanged:,} would not"


def flags(replay: Replay) -> str:
    return f"Flags: {replay.flags_raised:,} would be raised and {replay.flags_closed:,} closed."


def needs_rerating(replay: Replay) -> str:
    return f"Would keep their version until re-rated: {len(replay.needs_rerating):,}"


def legacy_verdicts(replay: Replay) -> str:
    return f"Legacy verdicts that stand: {len(replay.legacy):,}"


def reconciled_verdicts(replay: Replay) -> str:
    return f"Reconciled verdicts that stand: {replay.reconciliations:,}"


def overruled(one: Overruled) -> str:
    """It follows the item's id, which a page makes a link."""
    return f"stays {one.verdict}, though its scores would say {one.scores_say}."


def agreement_title(change: AgreementChange) -> str:
    return f"{NAMES[change.coefficient]} on the verdict"
