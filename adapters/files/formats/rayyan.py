"""Rayyan's decisions: in its log, and in the notes of the articles that it exports."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from verdict_ledger.adapters.files.dates import date_order, read_time
from verdict_ledger.adapters.files.formats.rayyan_raters import join_raters
from verdict_ledger.adapters.files.formats.rayyan_remarks import (
    Decision,
    Remarks,
    is_remark,
    notes_in,
    reasons_in,
)
from verdict_ledger.adapters.files.formats.votes import Entries, Unread, Vote
from verdict_ledger.adapters.files.formats.voting import read_votes
from verdict_ledger.adapters.files.reading import Context, DateOrder, Reading, plain, score_on
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.domain.errors import InvalidInput, quoted
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.rubrics.scales import spelling
from verdict_ledger.domain.rubrics.scoring import Scorer
from verdict_ledger.domain.text import folded

LOG_COLUMNS = ("created_at", "user_id", "article_id", "key", "value")
ARTICLE_COLUMNS = ("key", "title", "authors", "notes")
LABELS = ("exclude", "maybe", "include")
_MEANINGS: dict[str | float, str] = dict(
    zip((-1, 0, 1, "excluded", "maybe", "included"), LABELS * 2, strict=True)
)
# A space can match in only one place, or a list that is cut short would take exponential time.
_INCLUSION = re.compile(
    r'RAYYAN-INCLUSION:\s*\{((?:\s*"(?:[^"\\]|\\.)*"\s*=>\s*"\w*"(?:\s*,)?)*)\s*\}'
)
_DECISION = re.compile(r'"((?:[^"\\]|\\.)*)"\s*=>\s*"(\w*)"')
_VOTE_KEY = "included"
_DECISIONS_MARK = "RAYYAN-INCLUSION"
_DOUBLED = re.compile(r'RAYYAN-INCLUSION:\s*\{\s*("{2,})[^"]')
_NO_VOTE = "reasons and notes with no vote to go with, which were left out"
# A row of the log: a vote, or else the key and value of a remark.
_LogRow = tuple[Decision, str | None, str]


def log_votes(grid: Grid) -> Entries:
    rows = list(grid.records(*LOG_COLUMNS))
    # If the file is newest first, then so are the rows that share a second.
    times = [row["createdat"] for _, row in rows]
    if len(set(times)) > 1 and times == sorted(times, reverse=True):
        rows.reverse()
    # A vote's key is `included`. Other spellings of it are votes only if no row has that one.
    spellings = {row["key"] for _, row in rows if folded(row["key"]) == _VOTE_KEY}
    vote_keys = {_VOTE_KEY} if _VOTE_KEY in spellings else spellings
    entries: list[Vote | Unread] = []
    histories: dict[tuple[str, str], list[_LogRow]] = defaultdict(list)
    for number, row in rows:
        names, when = (row["userid"], row.get("useremail", "")), row["createdat"]
        vote = Decision(number, row["articleid"], names, when=when)
        history = histories[vote.item, names[0]]
        if is_remark(row["key"]):
            history.append((vote, row["key"], row["value"]))
        elif row["key"] in vote_keys:
            entries.append(_log_vote(vote, row["value"]))
            history.append((vote, None, ""))
        elif plain(row["key"]) == _VOTE_KEY and isinstance(_log_vote(vote, row["value"]), Vote):
            entries.append(_label_or_vote(vote, row["key"]))
        else:
            entries.append(Unread(number, "labels", passed_over=True))
    dates = grid.options.dates or date_order(times)
    for history in histories.values():
        entries += _add_remarks(history, dates, grid.options.zone)
    return iter(entries)


def _add_remarks(history: list[_LogRow], dates: DateOrder | None, zone: str | None) -> list[Unread]:
    """Give each vote the remarks that existed at its time, and the last vote the final ones."""
    if not any(key for _, key, _ in history):
        return []
    # A vote with an invalid time is refused later, with its row number.
    with suppress(InvalidInput):
        history = sorted(history, key=lambda row: read_time(row[0].when or "", "time", dates, zone))
    remarks, last = Remarks(), None
    for vote, key, value in history:
        if key:
            remarks.apply_row(key, value)
        else:
            remarks.add_to(last := vote)
    if last and not last.withdrawn:
        remarks.add_to(last)
        return []
    return [Unread(history[-1][0].place, _NO_VOTE, passed_over=True)] * len(remarks)


def _label_or_vote(vote: Vote, key: str) -> Unread:
    """A key such as Included is a label if it is in quotation marks, and is otherwise ambiguous."""
    if key.startswith(('"', "“")):
        return Unread(vote.place, "labels", passed_over=True)
    doubt = (
        f"The key {quoted(key)} could be a vote, or a label that has lost its quotation marks. "
        f"For a vote, write it as {_VOTE_KEY}."
    )
    advice = remedy("If it is a label, ", Option("skip_invalid"), " leaves it out.")
    return Unread(vote.place, doubt + advice)


def _log_vote(vote: Vote, value: str) -> Vote | Unread:
    vote.withdrawn = folded(value) == "deleted"
    return vote if vote.withdrawn else _with_decision(vote, value)


def _with_decision(vote: Vote, value: str) -> Vote | Unread:
    if spelling(value) not in _MEANINGS:
        return Unread(vote.place, f"A decision cannot be {quoted(value)}. Rayyan has -1, 0 and 1.")
    vote.scores = {"decision": _MEANINGS[spelling(value)]}
    return vote


def article_votes(grid: Grid) -> Entries:
    for number, row in grid.records(*ARTICLE_COLUMNS):
        yield from votes_in(row["notes"], number)


def votes_in(notes: str, place: int | str) -> Entries:
    """The votes in one article's notes. They have no item until the article is a paper."""
    if "RAYYAN-" not in notes and "USER-NOTES:" not in notes:
        return
    notes = _undo_reformatting(notes)
    # An article that was exported, and then screened in another review, has a list from each.
    if earlier := max(notes.count(_DECISIONS_MARK) - 1, 0):
        notes = notes[notes.rindex(_DECISIONS_MARK) :]
    yield from [Unread(place, "earlier lists of decisions", passed_over=True)] * earlier
    found = _INCLUSION.search(notes)
    if _DECISIONS_MARK in notes and not found:
        yield Unread(place, "The RAYYAN-INCLUSION in its notes is cut short or malformed.")
    decisions = _DECISION.findall(found[1]) if found else []
    excluding = {
        name for name, decision in decisions if _MEANINGS.get(spelling(decision)) == "exclude"
    }
    reasons, by_name = reasons_in(notes), notes_in(notes)
    for name, value in decisions:
        vote = Decision(place, "", (name,))
        remarks = Remarks(reasons if name in excluding else {}, by_name.pop(name, {}))
        remarks.add_to(vote, shared=len(excluding) > 1)
        yield _with_decision(vote, value)
    left_out = sum(map(len, by_name.values())) + (0 if excluding else len(reasons))
    yield from [Unread(place, _NO_VOTE, passed_over=True)] * left_out


def _undo_reformatting(notes: str) -> str:
    """Zotero turns notes into HTML, a word processor curls quotation marks, and R doubles them."""
    if "=&gt;" in notes:
        notes = html.unescape(re.sub("</?p>", "|", notes))
    if "”=>" in notes:
        notes = re.sub("[“”]", '"', notes)
    doubled = _DOUBLED.search(notes)
    return notes.replace(doubled[1], '"') if doubled else notes


def read_log(grid: Grid, context: Context) -> Reading:
    return read_decisions(grid.source, log_votes(grid), context)


def read_decisions(source: Source, entries: Iterable[Vote | Unread], context: Context) -> Reading:
    """Turn screening votes, whose `decision` is one of `LABELS`, into commands."""
    rubric = context.screening_rubric()
    scorer = context.versions(rubric)[-1]
    scales = {name: scale for name, scale in scorer.scales.items() if name not in scorer.conditions}
    # Another rubric may spell the labels as the articles' notes do.
    labels = {folded(label) for scale in scales.values() for label in scale.categories}
    spelt = {label: f"{label}d" for label in LABELS if f"{label}d" in labels}
    matched = {*map(plain, context.options.columns)} & {*map(plain, scorer.scales)}
    name = next(iter(scales)) if len(scales) == 1 and not matched else "decision"
    votes = list(entries)
    for vote in votes:
        if isinstance(vote, Vote) and (label := vote.scores.get("decision")):
            vote.scores = {name: spelt.get(str(label), label)}
            if isinstance(vote, Decision) and label == "exclude":
                vote.scores |= _reason_scores(vote.reasons, scorer)
    notes = join_raters(
        [vote for vote in votes if isinstance(vote, Decision)], context, rubric, name
    )
    reading = read_votes(source, votes, context, rubric)
    reading.notes += notes
    return reading


def _reason_scores(reasons: tuple[str, ...], scorer: Scorer) -> dict[str, object]:
    """Where the rubric asks for a reason, take the first of its labels that the rater gave."""
    scores: dict[str, object] = {}
    for name in scorer.conditions:
        given = {score_on(scorer, name, reason) for reason in reasons}
        if labels := [label for label in scorer.scales[name].labels if label in given]:
            scores[name] = labels[0]
    return scores
