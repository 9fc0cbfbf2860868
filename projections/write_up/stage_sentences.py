"""What the methods section says of one stage."""

from collections.abc import Iterator

from verdict_ledger.domain.items.outcomes import Ending
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.write_up.conduct import Conduct, Conflicts, Reconciler
from verdict_ledger.projections.write_up.criteria_sentences import amendment, criteria
from verdict_ledger.projections.write_up.document import Block, block
from verdict_ledger.projections.write_up.flow_sentences import arrivals, outcome, search_blocks
from verdict_ledger.projections.write_up.phrases import (
    agreement,
    are,
    because,
    day,
    people,
    quote,
    records,
    tallied,
    were,
)
from verdict_ledger.projections.write_up.report import Stage, StageRound

REASONS_QUOTED = 5
_ENDED: dict[Ending, str] = {
    "rerated": "when a rater changed their rating",
    "retracted": "when a rating was retracted",
    "amended": "when the rubric was amended",
    "other": "when the record was changed",
}


def stage_blocks(stage: Stage, *, seeks_reports: bool, update: bool) -> Iterator[Block]:
    yield block("heading", f"Stage: {stage.rubric}")
    yield from search_blocks(stage)
    paragraphs = [arrivals(stage, update=update), criteria(stage)]
    if stage.items:
        paragraphs += [_raters(stage), _agreement(stage), *map(_round, stage.rounds)]
        paragraphs += [_conflicts(stage), _retractions(stage.conduct)]
        paragraphs.append(_outcome(stage, seeks_reports=seeks_reports))
    paragraphs += map(amendment, stage.amendments)
    yield from (made for one in paragraphs if (made := block("paragraph", *one)).text)


def _raters(stage: Stage) -> Iterator[str]:
    conduct = stage.conduct
    if not (team := conduct.people):
        yield "No person has a complete rating on record at this stage."
    else:
        names = tallied((person.rater, person.items) for person in team)
        opening = "Leaving out retractions, records" if conduct.retractions.by_rater else "Records"
        yield f"{opening} were rated by {people(len(team))}: {names}."
        panels = [
            f"{were(count, 'record')} rated by {people(size)}" + " each" * (count > 1)
            if size
            else f"{records(count)} had no person's rating"
            for size, count in reversed(list(enumerate(conduct.people_per_item)))
            if count
        ]
        if len(team) > 1 or conduct.people_per_item[0]:
            yield f"In total, {listed(panels)}."
        yield from _blinding(conduct)
    if conduct.unfinished:
        yield f"This leaves out {counted(conduct.unfinished, 'incomplete rating')}."
    if conduct.changed:
        yield (
            f"Raters later changed {conduct.changed:,} of their ratings. Conflicts follow such "
            "changes, and agreement does not."
        )
    if judges := [model.judge for model in stage.models if model.items and not model.trial]:
        yield f"Ratings by {listed(judges)} also counted (see Use of models)."
    if conduct.revised:
        yield (
            f"A change of text or a second look started the rating of {records(conduct.revised)} "
            "afresh. Counts are of a record's latest revision, but agreement counts each revision "
            "as a record."
        )


def _blinding(conduct: Conduct) -> Iterator[str]:
    team = conduct.people
    blind, imported, other = (
        sum(getattr(p, way) for p in team) for way in ("blind", "imported", "other")
    )
    total = blind + imported + other
    ways = {
        "given blind (the software hid others' ratings of the record)": blind,
        "entered by import": imported,
        "entered without enforced blinding": other,
    }
    phrases = [f"{were(count)} {words}" for words, count in ways.items() if count]
    if total > 1 and len(phrases) == 1:
        yield f"All {total:,} ratings were {max(ways, key=ways.__getitem__)}."
    else:
        yield f"Of their {counted(total, 'rating')}, {listed(phrases)}."
    if blind < total:
        which = "the ratings that the software did not blind" if blind else "these ratings"
        yield f"The log does not show whether {which} were made independently."


def _agreement(stage: Stage) -> Iterator[str]:
    if stage.conduct.people or any(found.items or found.first for found in stage.agreement):
        yield from (agreement(found) for found in stage.agreement if not found.judge)
    model_alerts, open_model_alerts = stage.model_alerts, stage.open_model_alerts
    for whose, alerts, left in (
        ("between people", stage.alerts - model_alerts, stage.open_alerts - open_model_alerts),
        ("with a model", model_alerts, open_model_alerts),
    ):
        if alerts:
            yield (
                f"Monitoring of agreement {whose} raised {counted(alerts, 'alert')}, of which "
                f"{are(left) if left else 'none is'} still open."
            )
    if stage.retests:
        found = [
            f"{r.rater} ({r.result}, after {counted(r.ratings, 'rating')})" for r in stage.retests
        ]
        yield (
            "To tell a change in a rater from a change in the records, a random sample of earlier "
            f"records was rated again, under a sequential test, by {listed(found)}."
        )


def _round(found: StageRound) -> Iterator[str]:
    chosen = found.chosen[:1].lower() + found.chosen[1:]
    yield f"The round {quote(found.round)}, opened on {day(found.opened_at)}, comprised {chosen}."
    yield because(found.reason)
    state = "is still open" if found.state == "open" else f"was {found.state}"
    if found.withdrawn:
        yield f"Of its records, {were(found.withdrawn)} withdrawn with an import."
    left = f"{'the other' if found.withdrawn else 'its'} {records(found.items - found.withdrawn)}"
    yield f"It {state}, with {found.done:,} of {left} fully rated."
    if found.raters:
        yield f"Only the ratings of {listed(found.raters)} count towards it."
    yield from map(agreement, found.agreement)


def _conflicts(stage: Stage) -> Iterator[str]:
    conduct, consensus = stage.conduct, stage.definition.policy.consensus
    found = conduct.people_conflicts
    among = "between people" + " or with a reconciliation" * bool(found.late)
    if not found.items and any(conduct.people_per_item[2:]) and (stage.decides or consensus):
        over = " over whether to include a record" * (not consensus)
        latest = ", on the latest revisions" * bool(conduct.revised)
        yield f"The log shows no conflict between people{over}{latest}."
    yield from _conflicts_of_one_kind(found, among)
    yield from _conflicts_of_one_kind(conduct.model_conflicts, "that only a model's rating caused")
    if conduct.score_gaps:
        yield (
            "Apart from any conflicts, scores were far enough apart to be flagged on "
            f"{records(conduct.score_gaps)}."
        )
    if others := conduct.other_reconciliations:
        yield (
            f"On {records(sum(one.items for one in others))}, a final decision was recorded "
            f"outside any conflict, {_reconcilers(others)}."
        )
    if conduct.overruled:
        yield f"On {records(conduct.overruled)}, the final decision went against every rater's."
    if conduct.contradicted:
        yield (
            f"On {records(conduct.contradicted)}, the final decision contradicts the final "
            "scores that were recorded with it."
        )


def _conflicts_of_one_kind(found: Conflicts, kind: str) -> Iterator[str]:
    if found.items:
        rest = "answers that did not alter that" if found.on_verdict else "scores"
        topics = {
            "whether to include the record": found.on_verdict,
            rest: found.items - found.on_verdict,
        }
        phrases = [(f"over {words}", count) for words, count in topics.items() if count]
        over = tallied(phrases) if len(phrases) > 1 else phrases[0][0]
        verb = "was" if found.items == 1 else "were"
        yield f"There {verb} {counted(found.items, 'conflict')} {kind}, {over}."
        endings = [
            f"{found.endings[e]:,} ended {how}" for e, how in _ENDED.items() if e in found.endings
        ]
        if settled := found.endings.get("reconciled"):
            endings.insert(0, f"{were(settled)} settled by reconciliation")
        if left := found.endings.get("open"):
            endings.append(f"{are(left)} still open")
        yield f"Of {'that number' if found.items == 1 else 'these'}, {listed(endings)}."
        if found.late:
            yield f"On {records(found.late)}, a conflict arose after a reconciliation."
        if found.settled_by:
            yield f"Reconciliation was recorded {_reconcilers(found.settled_by)}."
    if found.earlier:
        conflicts = counted(found.earlier, "conflict")
        yield f"Revisions that were later replaced had {conflicts} {kind}."


def _reconcilers(found: list[Reconciler]) -> str:
    return listed(
        [
            f"by {one.by or 'import'} (n = {one.items:,}"
            + (f", having also rated {one.own:,} of them)" if one.own else ")")
            for one in found
        ]
    )


def _retractions(conduct: Conduct) -> Iterator[str]:
    if not (whose := conduct.retractions.by_rater):
        return
    total, reasons = sum(whose.values()), list(conduct.retractions.reasons.items())
    yield f"The log holds {counted(total, 'retraction')}, of ratings by {tallied(whose.items())}."
    shown = [(quote(reason), count) for reason, count in reasons[:REASONS_QUOTED]]
    if rest := reasons[REASONS_QUOTED:]:
        shown.append((counted(len(rest), "other"), sum(count for _, count in rest)))
    given = "reason given was" if len(reasons) == 1 else "reasons given were"
    yield f"The {given} {tallied(shown)}."


def _outcome(stage: Stage, *, seeks_reports: bool) -> Iterator[str]:
    yield from outcome(stage, seeks_reports=seeks_reports)
    if flagged := stage.conduct.flagged:
        yield f"Of the decided records, {are(flagged)} still flagged for attention."
