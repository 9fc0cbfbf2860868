"""Lists of cards, queue entries and events, and the summary."""

from collections import Counter

from verdict_ledger.cli.render.terminal import hint, listing, safe, say, short, table
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.cards import sentences
from verdict_ledger.projections.cards.card import Card
from verdict_ledger.projections.cards.queue import Queue
from verdict_ledger.projections.cards.summary import RubricSummary, Summary
from verdict_ledger.projections.reports.narration import LogEntry


def show_summary(summary: Summary, *, began_later: bool = False) -> None:
    if began_later:
        say("No events had been recorded by then.")
        return
    if not summary.events:
        say("This ledger has no events. Check --db and --ledger, or start with `vledger import`.")
        return
    if summary.where:
        _show_narrowed(summary)
        return
    say(f"{counted(summary.events, 'event')}.\n")
    listing(_counts(rubric) | {">open alerts": rubric.open_alerts} for rubric in summary.rubrics)
    if any(rubric.open_alerts for rubric in summary.rubrics):
        hint("drift")
    elif any(any(rubric.queue.values()) for rubric in summary.rubrics):
        hint("queue")


def _show_narrowed(summary: Summary) -> None:
    """The summary for `--where`. It leaves out events and alerts, which tags do not narrow."""
    say(safe(f"Items with {sentences.tags_text(summary.where)}.") + "\n")
    listing((_counts(r) for r in summary.rubrics if r.items), if_empty=sentences.NO_MATCH)
    if alerts := sum(rubric.open_alerts for rubric in summary.rubrics):
        say(f"\nThe whole ledger has {counted(alerts, 'open alert')}.")
        hint("drift")


def _counts(rubric: RubricSummary) -> dict[str, object]:
    counts = {"version": rubric.version, "items": rubric.items, **rubric.statuses}
    counts["flagged"] = rubric.queue["flagged"]
    return {"rubric": rubric.rubric, **{f">{name}": count for name, count in counts.items()}}


def show_cards(cards: list[Card], *, limit: int | None = None) -> None:
    if not cards:
        say(sentences.NO_MATCH)
        return
    tagged = any(card.tags for card in cards)
    listing(
        {
            "item": card.item,
            "rubric": card.rubric,
            "status": card.status,
            ">composite": card.composite_text,
            ">ratings": len(card.ratings),
            "open flags": ", ".join(flag.reason for flag in card.flags if flag.open),
            **({"tags": short(sentences.tags_text(card.tags), 40)} if tagged else {}),
            "text": short(card.gist, 50),
        }
        for card in cards
    )
    statuses = Counter(card.status for card in cards).most_common()
    say(f"\n{counted(len(cards), 'item')}: {', '.join(f'{n:,} {name}' for name, n in statuses)}.")
    if len(cards) == limit:
        say("There may be more: raise --limit, or use --offset.")
    hint("why", cards[0].item, "--rubric", cards[0].rubric)


def show_queue(queue: Queue) -> None:
    if not queue.entries:
        say(sentences.NOTHING_WAITS)
        return
    table(
        ["item", "rubric", "why it waits", "status", "composite"],
        (
            (e.item, e.rubric, sentences.why_it_waits(e), e.status, e.composite_text)
            for e in queue.entries
        ),
        right=(4,),
    )
    reasons = ", ".join(
        f"{n:,} {why}" for why, n in Counter(e.reason for e in queue.entries).items()
    )
    say(f"\n{reasons}." + (" More wait: raise --limit, or use --offset." if queue.more else ""))
    hint("why", queue.entries[0].item, "--rubric", queue.entries[0].rubric)


def show_log(entries: list[LogEntry]) -> None:
    if not entries:
        say("No events.")
    for entry in entries:
        show_log_entry(entry)


def show_log_entry(entry: LogEntry) -> None:
    about = f"{entry.item}: " if entry.item else ""
    when = f"{entry.recorded_at:%Y-%m-%d %H:%M:%S}Z"
    say(safe(f"{entry.position:>6}  {when}  {entry.type:<21}  {about}{short(entry.summary, 200)}"))
