"""Rayyan's two files: the log of decisions, and the articles with decisions in their notes."""

import re
from dataclasses import replace

from verdict_ledger.adapters.files.formats.votes import Entries, Unread, Vote, read_votes
from verdict_ledger.adapters.files.reading import Context, Reading, plain
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.domain.errors import quoted
from verdict_ledger.domain.items.events import Content
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.model import Dimension, Policy, Rubric
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.text import folded

LOG_COLUMNS = ("created_at", "user_id", "article_id", "key", "value")
ARTICLE_COLUMNS = ("key", "title", "authors", "notes")
LABELS = ("exclude", "maybe", "include")
SCREENING = Rubric(
    name="screening",
    description="Whether an article belongs in the review.",
    dimensions={"decision": Dimension(type="ordinal", labels=[*LABELS])},
    approve={"decision": "include"},
    policy=Policy(flag_gap=1),
)
_MEANINGS: dict[str | float, str] = dict(
    zip((-1, 0, 1, "excluded", "maybe", "included"), LABELS * 2, strict=True)
)
# A space can match in only one place, or a list that is cut short would take exponential time.
_INCLUSION = re.compile(
    r'RAYYAN-INCLUSION:\s*\{((?:\s*"(?:[^"\\]|\\.)*"\s*=>\s*"\w*"(?:\s*,)?)*)\s*\}'
)
_DECISION = re.compile(r'"((?:[^"\\]|\\.)*)"\s*=>\s*"(\w*)"')


def log_votes(grid: Grid) -> Entries:
    rows = list(grid.records(*LOG_COLUMNS))
    # In a file that runs backwards, so do the rows that share a second.
    times = [row["createdat"] for _, row in rows]
    backwards = len(set(times)) > 1 and times == sorted(times, reverse=True)
    for number, row in rows[::-1] if backwards else rows:
        vote = Vote(
            number,
            row["articleid"],
            (row["userid"], row.get("useremail", "")),
            when=row["createdat"],
        )
        if plain(row["key"]) != "included":
            yield Unread(number, "labels, reasons and notes", passed_over=True)
        elif folded(row["value"]) == "deleted":
            yield replace(vote, withdrawn=True)
        else:
            yield _decided(vote, row["value"])


def _decided(vote: Vote, value: str) -> Vote | Unread:
    if spelling(value) not in _MEANINGS:
        return Unread(vote.place, f"A decision cannot be {quoted(value)}. Rayyan has -1, 0 and 1.")
    return replace(vote, scores={"decision": _MEANINGS[spelling(value)]})


def article_votes(grid: Grid, *, with_decisions: bool = True) -> Entries:
    for number, row in grid.records(*ARTICLE_COLUMNS):
        # The log has the same ids without the prefix.
        item = row["key"].removeprefix("rayyan-")
        text, abstract = row["title"] or item, row.get("abstract") or None
        content = Content(text=text, evidence=abstract, source=row.get("doi") or None)
        yield Vote(number, item, content=content)
        found = _INCLUSION.search(row["notes"])
        if "RAYYAN-INCLUSION" in row["notes"] and not found:
            yield Unread(number, "The RAYYAN-INCLUSION in its notes is cut short or malformed.")
        for name, value in _DECISION.findall(found[1]) if found and with_decisions else ():
            yield _decided(Vote(number, item, (name,), content=content), value)


def read_log(grid: Grid, context: Context) -> Reading:
    return _read(grid, log_votes(grid), context)


def read_articles(grid: Grid, context: Context) -> Reading:
    with_log = "rayyan" in context.formats
    if with_log:
        context.notes.append("Decisions come from the log, so only the articles' text was read.")
    return _read(grid, article_votes(grid, with_decisions=not with_log), context)


def _read(grid: Grid, entries: Entries, context: Context) -> Reading:
    rubric = context.options.rubric or context.offer(SCREENING).name
    scales, known = context.versions(rubric)[-1].scales, context.known_raters(rubric)
    # Another rubric may spell the labels as the articles' notes do.
    labels = {folded(label) for scale in scales.values() for label in scale.categories}
    spelt = {label: f"{label}d" for label in LABELS if f"{label}d" in labels}
    name = next(iter(scales)) if len(scales) == 1 and not context.options.columns else "decision"
    votes = list(entries)
    for vote in votes:
        if isinstance(vote, Vote) and (label := vote.scores.get("decision")):
            vote.scores = {name: spelt.get(str(label), label)}
    reading = read_votes(grid.source.name, votes, context, rubric)
    new = {getattr(command, "rater", "") for command in reading.commands} - {"", *known}
    people = [rater for rater, kind in known.items() if kind == "human"]
    if new and people and {n.isdigit() for n in new}.isdisjoint(n.isdigit() for n in people):
        reading.notes.append(
            "Rayyan's log names raters by number and its articles by name. If these are the same "
            "people as before, they now count twice." + remedy(Option("aliases"), " joins them.")
        )
    return reading
