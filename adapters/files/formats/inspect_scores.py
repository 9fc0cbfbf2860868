"""One Inspect sample's scores: each grader's own, people's edits, and what was withdrawn."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from verdict_ledger.adapters.files.dates import read_time
from verdict_ledger.adapters.files.formats.entries import at, expect, optional_text
from verdict_ledger.adapters.files.formats.votes import (
    JUDGE,
    NOBODY,
    Entries,
    Unread,
    Vote,
    Withdrawal,
)
from verdict_ledger.adapters.files.scratch.spool import UNDATED

_UNCHANGED = "UNCHANGED"
Json = dict[str, Any]


def score_votes(base: Vote, scores: Json, sample: Json, run: Json) -> Entries:
    """The votes and retractions of one sample, in time order. `base` has their shared fields."""
    votes: list[tuple[str, Vote]] = []
    for scorer, score in scores.items():
        of_scorer = replace(base, place=f"{base.place}, scorer {scorer}")
        for entry in _history(of_scorer, scorer, expect(score, dict, scorer), sample, run):
            if isinstance(entry, Vote):
                votes.append((scorer, entry))
            else:
                yield entry
    # The votes that still count, each with its scorer's name.
    standing: list[tuple[str, Vote]] = []
    for scorer, vote in sorted(votes, key=lambda each: _time(each[1])):
        if vote.kind == "human":
            yield from _apply_edit(scorer, vote, standing)
        else:
            yield vote
        if vote.scores and not vote.failure:
            standing.append((scorer, vote))
    if invalidation := sample.get("invalidation"):
        edit = _by_person(replace(base, place=f"{base.place}, invalidation"), invalidation)
        # An edit that was made afterwards does not make the sample valid.
        edit.when = max([edit, *(vote for _, vote in votes)], key=_time).when
        names = {name for _, vote in standing for name in vote.scores}
        yield from _withdraw(names, "Invalidated in Inspect", edit, standing)


def _time(vote: Vote) -> datetime:
    return read_time(vote.when, "timestamp") if vote.when else UNDATED


def _history(base: Vote, scorer: str, score: Json, sample: Json, run: Json) -> Entries:
    """A vote for each state of a score.

    The first is the scorer's, unless a person added the score.
    """
    history = expect(score.get("history") or [score], list, "history")
    logged = sample.get("events") if score.get("history") else None
    # An edit with no provenance has its time only among the sample's events.
    times = [
        optional_text(event.get("timestamp"), "timestamp")
        for event in (logged if isinstance(logged, list) else ())
        if at(event, "event") == "score_edit" and event.get("score_name") == scorer
    ]
    when = None
    for index, entry in enumerate(history):
        state, from_end = expect(entry, dict, "A score"), len(history) - index
        if (value := state.get("value", _UNCHANGED)) == _UNCHANGED:
            yield Unread(base.place, "edits that kept the value", passed_over=True)
            continue
        vote = replace(base, id=(scorer, index))
        if (
            index
            or state.get("provenance")
            or from_end <= len(times)
            or _UNCHANGED in state.values()
        ):
            vote.when = times[-from_end] if from_end <= len(times) else when
            edit = _by_person(vote, state.get("provenance"))
            edit.scores, edit.scorer = _named_scores(scorer, value)
            when = edit.when
            yield edit
        else:
            yield from _graders_votes(vote, scorer, state, run)


def _by_person(vote: Vote, provenance: object) -> Vote:
    when, note, author = (
        optional_text(at(provenance, name), name) for name in ("timestamp", "reason", "author")
    )
    names = (author,) if author else NOBODY
    return replace(vote, names=names, when=when or vote.when, note=note, run=None)


def _named_scores(scorer: str, value: object) -> tuple[dict[str, object], str | None]:
    """The scores in a value by name, and the scorer's name if the value has keys."""
    if isinstance(value, dict):
        return {f"{scorer}.{key}": inner for key, inner in value.items()}, scorer
    return {scorer: value}, None


def _without_nan(scores: dict[str, object]) -> dict[str, object]:
    return {
        name: value
        for name, value in scores.items()
        if value is not None and not (isinstance(value, float) and math.isnan(value))
    }


def _by_judge(vote: Vote, name: str, scores: dict[str, object], model: str | None) -> Vote:
    given = _without_nan(scores)
    return replace(
        vote,
        names=(name,),
        kind="judge",
        scores=given or dict.fromkeys(scores, "NaN"),
        model=model,
        failure=None if given else "The scorer left it unscored.",
    )


def _graders_votes(vote: Vote, scorer: str, state: Json, run: Json) -> Entries:
    panel_votes, models = at(state, "metadata", "panel", "votes"), _panel_models(scorer, run)
    scores, vote.scorer = _named_scores(scorer, state["value"])
    if not (isinstance(panel_votes, list) and panel_votes):
        if models[1:]:
            why = "the votes behind a panel's score, which this log does not keep"
            yield Unread(vote.place, why, passed_over=True)
        vote.note, vote.has_default_name = _text(state.get("explanation")), True
        yield _by_judge(
            vote, JUDGE, scores, None if models[1:] else _grader_model(scorer, state, run)
        )
        return
    yield Unread(vote.place, "panels' majorities, whose votes were read", passed_over=True)
    failures = at(state, "metadata", "panel", "failures")
    explanations = {
        str(at(failure, "index")): _text(at(failure, "explanation"))
        for failure in (failures if isinstance(failures, list) else ())
    }
    name_counts: Counter[str] = Counter()
    for seat, value in enumerate(panel_votes):
        model = models[seat] if len(models) == len(panel_votes) else None
        name_counts[name := model or f"{JUDGE}-{seat + 1}"] += 1
        grader_vote = replace(vote, id=(vote.id, seat), note=explanations.get(str(seat)))
        votes = dict.fromkeys(scores)
        if value is not None:
            votes, grader_vote.scorer = _named_scores(scorer, value)
        yield _by_judge(
            grader_vote,
            name if name_counts[name] == 1 else f"{name}-{name_counts[name]}",
            votes,
            model,
        )


def _text(value: object) -> str | None:
    return value or None if isinstance(value, str) else None


def _options_of(scorer: str, run: Json) -> object:
    """A scorer's options. Inspect puts a number after the name of a scorer that is used again."""
    used: set[str] = set()
    for spec in listed if isinstance(listed := run.get("scorers"), list) else ():
        name = stem = str(at(spec, "name")).rpartition("/")[2]
        count = 0
        while name in used:
            name = f"{stem}{(count := count + 1)}"
        used.add(name)
        if name == scorer:
            return at(spec, "options")
    return None


def _panel_models(scorer: str, run: Json) -> list[str | None]:
    """The models that grade together, in the order of their votes."""
    options = _options_of(scorer, run)
    role = _text(at(options, "model_role")) or "grader" * scorer.startswith("model_graded")
    models = at(options, "model") or at(run, "model_roles", role)
    return [_text(m) or _text(at(m, "model")) for m in models] if isinstance(models, list) else []


def _grader_model(scorer: str, state: Json, run: Json) -> str | None:
    if not at(state, "metadata", "grading"):
        return None
    names = (
        at(state, "metadata", "grading", -1, "model"),
        at(_options_of(scorer, run), "model"),
        at(run, "model_roles", "grader", "model"),
    )
    return next(filter(None, map(_text, names)), None)


def _apply_edit(scorer: str, edit: Vote, standing: list[tuple[str, Vote]]) -> Iterator[Vote]:
    """An edit to NaN withdraws the score, from everyone who gave it."""
    given = _without_nan(edit.scores)
    withdrawn_names = edit.scores.keys() - given.keys()
    if scorer in withdrawn_names:
        withdrawn_names |= {
            name for voted_by, vote in standing if voted_by == scorer for name in vote.scores
        }
    yield from _withdraw(withdrawn_names, "Withdrawn in Inspect", edit, standing)
    edit.scores = given
    if given:
        yield edit


def _withdraw(
    withdrawn_names: set[str], how: str, edit: Vote, standing: list[tuple[str, Vote]]
) -> Iterator[Vote]:
    """Withdraw some scores. A retraction takes all of a rater's scores, so repeat the rest."""
    for names in dict.fromkeys(vote.names for _, vote in standing):
        rater_votes = [(n, vote) for n, (_, vote) in enumerate(standing) if vote.names == names]
        if not (
            lost := tuple(
                name for _, vote in rater_votes for name in vote.scores if name in withdrawn_names
            )
        ):
            continue
        changes: Json = {
            "when": edit.when,
            "id": None,
            "withdrawal": Withdrawal(lost, how, edit.names, edit.note),
        }
        yield replace(rater_votes[0][1], **changes, place=edit.place, scores={}, withdrawn=True)
        for n, vote in rater_votes:
            kept = {
                name: value for name, value in vote.scores.items() if name not in withdrawn_names
            }
            standing[n] = standing[n][0], replace(vote, scores=kept)
            if kept:
                yield replace(vote, **changes, scores=kept)
