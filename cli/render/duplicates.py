"""Duplicate papers, and what a person made of them."""

from verdict_ledger.cli.render import terminal as out
from verdict_ledger.projections.papers import sentences
from verdict_ledger.projections.papers.duplicates import Duplicates
from verdict_ledger.services.paper_pairs import Settled


def show_duplicates(found: Duplicates) -> None:
    out.paragraph(sentences.summary(found))
    if found.suspects:
        out.heading("Suspects")
    for suspect in found.suspects:
        out.paragraph(f"They have {suspect.reason}.")
        for item, paper in zip(suspect.items, suspect.papers, strict=True):
            out.say(out.safe(f"  {item}  {out.short(sentences.citation_text(paper), 400)}"))
        out.say()
    if found.suspects:
        out.say('Settle each: vledger duplicates merge|separate ITEM ITEM --reason "..."')
    if found.groups:
        out.heading("Merged")
    out.listing(
        {
            "paper": group.item,
            "citation": out.short(next(filter(None, group.citations), None), 40),
            "records": "; ".join(map(sentences.record_text, group.records)),
        }
        for group in found.groups
    )
    if len(found.groups) < found.total_groups or len(found.suspects) < found.total_suspects:
        out.say()
        out.say("There are more. See them with --limit and --offset.")


def show_settled(done: Settled) -> None:
    out.paragraph(sentences.settled_text(done.outcome, done.items, done.recorded))
