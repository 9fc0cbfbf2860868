"""The imports, and what a withdrawal or a retraction changes."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.cli.render.replay import show_effect
from verdict_ledger.projections.cards.sentences import moment
from verdict_ledger.projections.withdrawals.imports import ImportList
from verdict_ledger.services.imports import withdrawal_sentences as sentences
from verdict_ledger.services.imports.withdrawing import WithdrawnImport
from verdict_ledger.services.leaving import Withdrawal

MOST_LISTED = 20


def show_imports(found: ImportList) -> None:
    rows = (
        {
            ">number": each.number,
            "files": ", ".join(each.files),
            "by": each.by,
            "recorded": moment(each.recorded_at),
            ">items": f"{each.items:,}",
            ">ratings": f"{each.ratings:,}",
            "withdrawn": out.short(each.reason, 40),
        }
        for each in found.imports
    )
    out.listing(rows, if_empty=sentences.NO_IMPORTS)


def show_withdrawn(done: WithdrawnImport) -> None:
    out.paragraph(sentences.summary(done))
    _show_changes(done)
    if done.later_work:
        out.heading(sentences.later_work_title(done))
        rows = (
            (entry.item, out.short(entry.summary, 80)) for entry in done.later_work[:MOST_LISTED]
        )
        out.table([], rows, indent=2)
        out.say_more(len(done.later_work) - MOST_LISTED)
    if follows := sentences.what_follows(done):
        out.say()
        for sentence in follows:
            out.paragraph(sentence)
    if done.dry_run and not done.repeat:
        needs = " To withdraw it, you will need --with-later-work." * bool(done.later_work)
        out.say()
        out.say(f"Nothing was recorded.{needs}")


def show_retracted(done: Withdrawal) -> None:
    out.paragraph(sentences.retraction_summary(done))
    _show_changes(done)
    if done.dry_run and done.ratings:
        out.say()
        out.say("Nothing was recorded.")


def _show_changes(done: WithdrawnImport | Withdrawal) -> None:
    for rubric, change, items in sentences.changes_by_kind(done.changes):
        out.field(rubric, f"{len(items):,} {change}: {out.some(items)}")
    for replay in done.replays:
        out.heading(f"Under {replay.rubric}")
        show_effect(replay, MOST_LISTED)
