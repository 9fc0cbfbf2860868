"""A search's records together with the votes that Rayyan or ASReview wrote into them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from verdict_ledger.adapters.files.formats import rayyan
from verdict_ledger.adapters.files.formats.votes import NOBODY, Entries, Unread, Vote
from verdict_ledger.adapters.files.reading import MISSING, Context, Reading
from verdict_ledger.adapters.files.scratch.spool import Spool
from verdict_ledger.adapters.files.searches.noted import NotedCitation
from verdict_ledger.adapters.files.searches.records import read_search
from verdict_ledger.adapters.files.searches.snapshots import compare_with_earlier
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.errors import quoted
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import counted

_ASREVIEW_NOTE = re.compile(r"\bASReview_(relevant|irrelevant)\b")
_ASREVIEW_LABELS: dict[str | float, str] = {
    1: "include",
    0: "exclude",
    "relevant": "include",
    "irrelevant": "exclude",
}
_NOT_SEEN = ("", -1, *MISSING)


def read_screened(
    source: Source, records: Iterable[NotedCitation | Unread], context: Context, reading: Reading
) -> Reading:
    options, with_log = context.options, "rayyan" in context.formats
    decisions: list[Vote | Unread] = []
    labels: list[Vote | Unread] = []

    def gathering() -> Iterator[NotedCitation | Unread]:
        for record in records:
            if isinstance(record, NotedCitation):
                decisions.extend(rayyan.votes_in(record.notes, record.place))
                labels.extend(_asreview_votes(record))
                reading.screened = reading.screened or _is_from_a_tool(record)
            yield record

    read_search(source, gathering(), context, reading)
    if decisions and with_log:
        reading.notes.append("Decisions come from the log, so only the articles' text was read.")
        decisions = []
    if labels and not (options.rater or options.rater_from_file):
        reading.notes.append(
            f"It has labels, as ASReview writes them, for {counted(len(labels), 'record')}. They "
            "name no rater, and were left out."
            + remedy("To record them, import it with ", Option("rater", "NAME"), ".")
        )
        labels = []
    if votes := _on_papers(decisions + labels, reading):
        read = rayyan.read_decisions(source, votes, context)
        compare_with_earlier(
            read, {*reading.paper_at.values()}, context, context.screening_rubric()
        )
        _join(reading, read, context)
    return reading


def _is_from_a_tool(record: NotedCitation) -> bool:
    numbered = any(name.startswith(("rayyan-", "#")) for name in record.other_ids)
    return numbered or bool(record.label) or "ASReview_" in record.notes


def _asreview_votes(record: NotedCitation) -> Entries:
    label = record.label or "".join(_ASREVIEW_NOTE.findall(record.notes)[:1])
    if decision := _ASREVIEW_LABELS.get(spelling(label)):
        yield Vote(record.place, "", NOBODY, scores={"decision": decision})
    elif spelling(label) not in _NOT_SEEN:
        yield Unread(record.place, f"A label cannot be {quoted(label)}. ASReview has 1 and 0.")


def _on_papers(entries: list[Vote | Unread], reading: Reading) -> list[Vote | Unread]:
    """Put each vote on its record's paper. Several records may be of one paper."""
    kept = [entry for entry in entries if entry.place in reading.paper_at]
    cast: dict[tuple[str, tuple[str, ...]], set[object]] = defaultdict(set)
    for vote in kept:
        if isinstance(vote, Vote):
            # With this id, the same vote on two records of one paper counts once.
            vote.item, vote.id = reading.paper_at[vote.place], vote.names
            cast[vote.item, vote.names].add(vote.scores["decision"])
    if split := [*{item: None for (item, _), decisions in cast.items() if len(decisions) > 1}]:
        reading.notes.append(
            f"A rater voted differently on two records of one paper, so check which vote stands: "
            f"{counted(len(split), 'paper')}, such as {split[0]}."
        )
    if lost := sum(type(e) is not Unread and e.place not in reading.paper_at for e in entries):
        reading.notes.append(f"Left out with their invalid records: {counted(lost, 'vote')}.")
    return kept


def _join(papers: Reading, votes: Reading, context: Context) -> None:
    papers.commands = Spool(context.scratch, chain(papers.commands, votes.commands))
    papers.problems += votes.problems
    papers.invalid["ratings"] += votes.invalid["ratings"]
    papers.repeats += votes.repeats
    papers.notes += votes.notes
