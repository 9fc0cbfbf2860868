"""What the methods section says of one stage."""

from collections.abc import Iterator

from verdict_ledger.domain.items.outcomes import Ending
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.write_up.conduct import Conduct, Reconciler
from verdict_ledger.projections.write_up.criteria_sentences import amendment, criteria
from verdict_ledger.projections.write_up.document import Block, block
from verdict_ledger.projections.write_up.flow import Flow, by_name, open_counts, reason_counts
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


def stage_blocks(stage: Stage) -> Iterator[Block]:
    yield block("heading", f"Stage: {stage.rubric}")
    paragraphs = [_arrivals(stage), criteria(stage)]
    if stage.items:
        paragraphs += [_raters(stage), _agreement(stage), *map(_round, stage.rounds)]
        paragraphs += [_conflicts(stage), _retractions(stage.conduct), _outcome(stage)]
    paragraphs += map(amendment, stage.amendments)
    yield from (made for one in paragraphs if (made := block("paragraph", *one)).text)


def _arrivals(flow: Flow) -> Iterator[str]:
    if flow.follows:
        included = flow.taken_on + flow.waiting
        waiting = f" and {are(flow.waiting)} yet to be" if flow.waiting else ""
        yield (
            f"Of the {records(included)} included at {flow.follows}, {were(flow.taken_on)} taken "
            f"on to this stage{waiting}."
            if included
            else f"No record stands included at {flow.follows}."
        )
    if flow.lost_approval:
        yield (
            f"This stage also holds {records(flow.lost_approval)} taken on earlier but no longer "
            f"included at {flow.follows}."
        )
    if flow.searches:
        named = by_name(flow)
        # Under one name, the log cannot tell a file that was mended or grew from another file.
        noun = "search file" if len(named) == len(flow.searches) else "import"
        sources = counted(len(flow.searches), noun)
        yield f"We imported {records(flow.records)} from {sources}: {tallied(named)}."
        yield (
            f"We removed {counted(flow.duplicates, 'duplicate')} by exact matching."
            if flow.duplicates
            else "Exact matching found no duplicates."
        )
    if not (flow.follows or flow.searches) and flow.items:
        yield f"We entered {records(flow.items)}. The log holds no search file for this stage."
        return
    if flow.direct:
        yield f"We entered {records(flow.direct)} directly at this stage, with no search file."
    if flow.bypassed:
        yield (
            f"Of the records added at this stage, {are(flow.bypassed)} also at {flow.follows} "
            "and not included there."
        )
    yield (
        f"In all, {records(flow.items)} reached this stage."
        if flow.items
        else "No record has reached this stage."
    )


def _raters(stage: Stage) -> Iterator[str]:
    conduct = stage.conduct
    if not (team := conduct.people):
        yield "No person has a complete rating on record at this stage."
    else:
        names = tallied((person.rater, person.items) for person in team)
        standing = "Leaving out retractions, records" if conduct.retractions.by_rater else "Records"
        yield f"{standing} were rated by {people(len(team))}: {names}."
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
    told = [f"{were(count)} {words}" for words, count in ways.items() if count]
    if total > 1 and len(told) == 1:
        yield f"All {total:,} ratings were {max(ways, key=ways.__getitem__)}."
    else:
        yield f"Of their {counted(total, 'rating')}, {listed(told)}."
    if blind < total:
        which = "the ratings that the software did not blind" if blind else "these ratings"
        yield f"The log does not show whether {which} were made independently."


def _agreement(stage: Stage) -> Iterator[str]:
    if stage.conduct.people or any(found.items or found.first for found in stage.agreement):
        yield from (agreement(found) for found in stage.agreement if not found.judge)
    if stage.alerts:
        yield (
            f"Monitoring of agreement raised {counted(stage.alerts, 'alert')}, of which "
            f"{are(stage.open_alerts) if stage.open_alerts else 'none is'} still open."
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
    conduct, found = stage.conduct, stage.conduct.conflicts
    models = any(not model.trial for model in stage.models)
    among = (
        "raters" + " (counting models)" * models + " or with a reconciliation" * bool(found.late)
    )
    if found.items:
        kinds = {
            "whether to include the record": found.on_verdict,
            "answers that did not alter that" if found.on_verdict else "scores": found.items
            - found.on_verdict,
        }
        told = [(f"over {words}", count) for words, count in kinds.items() if count]
        over = tallied(told) if len(told) > 1 else told[0][0]
        verb = "was" if found.items == 1 else "were"
        yield f"There {verb} {counted(found.items, 'conflict')} between {among}, {over}."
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
    elif conduct.compared and (stage.decides or stage.definition.policy.consensus):
        over = " over whether to include a record" * (not stage.definition.policy.consensus)
        latest = ", on the latest revisions" * bool(conduct.revised)
        yield f"The log shows no conflict between raters{over}{latest}."
    if found.earlier:
        yield f"Revisions that were later replaced had {counted(found.earlier, 'conflict')}."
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


def _outcome(stage: Stage) -> Iterator[str]:
    opening = f"Of the {records(stage.items)} at this stage,"
    if stage.only_scores:
        yield "The rubric has no rule for inclusion."
        yield f"{opening} {listed([f'{are(n)} {words}' for words, n in open_counts(stage)])}."
        return
    counts = [f"{were(stage.approved)} included", f"{were(stage.rejected)} excluded"]
    if stage.open:
        ways = open_counts(stage)
        parts = [f"{count:,} {words}" if len(ways) > 1 else words for words, count in ways]
        counts.append(f"{are(stage.open)} still open ({listed(parts)})")
    yield f"{opening} {listed(counts)}."
    if stage.approved_only_here:
        yield f"Of those included, {are(stage.approved_only_here)} not included at {stage.follows}."
    if reasons := reason_counts(stage):
        yield f"By reason, the exclusions were: {tallied(reasons)}."
    if stage.approved_by_models or stage.rejected_by_models:
        yield (
            f"Models alone decided {stage.approved_by_models:,} of the inclusions and "
            f"{stage.rejected_by_models:,} of the exclusions."
        )
    if flagged := stage.conduct.flagged:
        yield f"Of the decided records, {are(flagged)} still flagged for attention."
