"""What the terminal and the pages say about a withdrawal or a retraction, as plain text."""

from collections import defaultdict
from collections.abc import Iterable

from verdict_ledger.domain.remedies import Job, Option, at_position, remedy
from verdict_ledger.domain.text import counted, listed, some_of
from verdict_ledger.services.imports.withdrawing import WithdrawnImport
from verdict_ledger.services.leaving import Withdrawal
from verdict_ledger.services.taking_out import StatusChange

NO_IMPORTS = "Nothing has been imported."
_HIDDEN = "You rate blind, so the effect on ratings and statuses is not shown."


def summary(done: WithdrawnImport, noun: str = "item") -> str:
    """What a withdrawal did or would do. `noun` is what its items are called."""
    which = f"import {done.number}, of {listed(done.files)}"
    if done.repeat:
        return f"There was nothing to do: {which}, had already been withdrawn."
    did, changed = ("Would withdraw", "would change") if done.dry_run else ("Withdrew", "changed")
    going = [counted(n, what) for n, what in ((done.items, noun), (done.ratings, "rating")) if n]
    noun = f"other {noun}" if done.items else noun
    others = sum(change.after != "withdrawn" for change in done.changes)
    whose = f"The status of {counted(others, noun)}" if others else f"No {noun}'s status"
    effect = _HIDDEN if done.blind else f"{whose} {changed}."
    return f"{did} {which}{f', with {listed(going)}' * bool(going)}. {effect}"


def retraction_summary(done: Withdrawal) -> str:
    if not done.ratings:
        return f"{done.rater} has no such rating to retract, so nothing was recorded."
    did, changed = ("Would retract", "would change") if done.dry_run else ("Retracted", "changed")
    stands = f" The reconciliation of {counted(done.reconciled, 'item')} stands."
    stands *= bool(done.reconciled)
    return (
        f"{did} {counted(done.ratings, 'rating')} by {done.rater}, on "
        f"{counted(done.items, 'item')}. The status of {len(done.changes):,} {changed}.{stands}"
    )


def withdrawn_item_message(item: str) -> str:
    """The message for someone who still had a withdrawn item's form open."""
    return f"{item} was withdrawn with its import, so nothing more can be recorded on it."


def changes_by_kind(changes: Iterable[StatusChange]) -> list[tuple[str, str, list[str]]]:
    """Each rubric and change of status, with the items."""
    groups = defaultdict(list)
    for change in changes:
        groups[change.rubric, f"from {change.before} to {change.after}"].append(change.item)
    return [(*kind, items) for kind, items in sorted(groups.items())]


def later_work_title(done: WithdrawnImport) -> str:
    goes = "would go" if done.dry_run else "went"
    return f"Later work that {goes} with it: {counted(len(done.later_work), 'event')}"


def later_work_warning(done: WithdrawnImport, noun: str = "item") -> str:
    """A dry run's warning of later work. It names nobody to someone who rates blind."""
    people = sorted({entry.data.get("rater") or entry.by for entry in done.later_work})
    by = f", by {some_of(people)}," if people else ""
    return f"Work has since been recorded{by} on {noun}s that only it brought. That would go too."


def what_follows(done: WithdrawnImport, noun: str = "item") -> list[str]:
    """What else the user should know or do after a withdrawal."""
    sentences: list[str] = []
    if done.shared:
        sentences.append(
            f"Another import also brought {counted(done.shared, noun)} of its. "
            "Those stay, with their text."
        )
    sentences += [
        f"The retest {name} loses answers, so its result may no longer stand."
        for name in done.retests
    ]
    if len(done.files) > 1 and not done.repeat:
        sentences.append("Its files go together. Import again any of them that was right.")
    if done.run_again:
        later = listed([f"{each.number} ({listed(each.files)})" for each in done.run_again])
        sentences.append(
            "These later imports skipped rows that it had recorded, or may have, so run them again "
            f"afterwards: {later}."
        )
    sentences += [
        f"The certificate of {certificate.judge} under rubric {certificate.rubric}, "
        + at_position(certificate.position)
        + f", counted its ratings, and {'would lapse' if done.dry_run else 'has lapsed'}. "
        "The judge can be certified again on the labels that are left."
        for certificate in done.certificates
    ]
    if done.changes:
        sentences += [
            f"Items have gone on to {stage} on an approval that no longer stands."
            + remedy("Flag those with ", Job("advance", Option("rubric", stage)), ".")
            for stage in done.later_stages
        ]
    return sentences
