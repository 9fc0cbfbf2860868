"""What the methods section says of one stage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from verdict_ledger.domain.items.outcomes import Ending
from verdict_ledger.domain.rubrics.model import Label, Rubric, label_text, labels_in
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.write_up.conduct import Conduct, Reconciler
from verdict_ledger.projections.write_up.document import Block, block
from verdict_ledger.projections.write_up.flow import Flow, open_counts, reason_counts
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
from verdict_ledger.projections.write_up.report import Amendment, Stage, StageRound

REASONS_QUOTED = 5
_ENDED: dict[Ending, str] = {
    "rerated": "when a rater changed their rating",
    "retracted": "when a rating was retracted",
    "amended": "when the rubric was amended",
    "other": "when the record was changed",
}


def stage_blocks(stage: Stage) -> Iterator[Block]:
    yield block("heading", f"Stage: {stage.rubric}")
    paragraphs = [_arrivals(stage), _criteria(stage)]
    if stage.items:
        paragraphs += [_raters(stage), _agreement(stage), *map(_round, stage.rounds)]
        paragraphs += [_conflicts(stage), _retractions(stage.conduct), _outcome(stage)]
    paragraphs += map(_amendment, stage.amendments)
    yield from (said for one in paragraphs if (said := block("paragraph", *one)).text)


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
        files = tallied((search.file, search.records) for search in flow.searches)
        sources = counted(len(flow.searches), "search file")
        yield f"We imported {records(flow.records)} from {sources}: {files}."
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


def _criteria(stage: Stage) -> Iterator[str]:
    rubric, policy = stage.definition, stage.definition.policy
    which = (
        f"The rubric, in its latest version ({stage.version}),"
        if stage.amendments
        else "The rubric"
    )
    asked = [
        name + (f" (only if {_condition(spec.when)})" if spec.when else "")
        for name, spec in rubric.dimensions.items()
    ]
    yield f"{which} asked for {listed(asked)}."
    if words := (rubric.description or "").strip():
        yield f"It was described as {quote(words)}{'.' * (words[-1] not in '.!?')}"
    if rubric.approve:
        yield f"A rating was in favour of inclusion if {_rule(rubric)}."
    human = policy.min_human_ratings
    needed = (
        f"to be rated by at least {people(human)}"
        if human >= policy.min_ratings
        else f"at least {counted(policy.min_ratings, 'rating')}"
        + f", including {human:,} by people" * bool(human)
    )
    yield f"Unless it was reconciled, a record needed {needed}."
    if policy.consensus:
        yield "Any difference between raters had to be settled."
    if policy.independent_reconciler:
        yield "The rubric barred a record's raters from reconciling it."
    if behind := stage.conduct.behind:
        yield f"An earlier version still applies to {records(behind)}."


def _rule(rubric: Rubric) -> str:
    clauses = []
    for name, required in rubric.approve.items():
        spec, options = rubric.dimensions.get(name), labels_in(required)
        ordered = not isinstance(required, list) and (
            not spec or spec.type in ("ordinal", "number")
        )
        if ordered and spec and not _rising(spec.labels) and options[0] in spec.labels:
            ordered, options = False, spec.labels[spec.labels.index(options[0]) :]
        subject = name if spec else "the weighted composite"
        clauses.append(f"{subject} was {'at least ' * ordered}{_any_of(options)}")
    return listed(clauses)


def _rising(labels: Sequence[Label]) -> bool:
    """A minimum follows the labels' order, so "at least" is true only of numbers that rise."""
    return sorted(x for x in labels if not isinstance(x, str)) == list(labels)


def _condition(when: Mapping[str, Label | list[Label]]) -> str:
    return listed([f"{name} was {_any_of(labels_in(given))}" for name, given in when.items()])


def _any_of(labels: Iterable[Label]) -> str:
    return listed([quote(x) if isinstance(x, str) else label_text(x) for x in labels], "or")


def _raters(stage: Stage) -> Iterator[str]:
    conduct = stage.conduct
    if not (team := conduct.people):
        yield "No person has a complete rating on record at this stage."
    else:
        names = tallied((person.rater, person.items) for person in team)
        yield f"Records were rated by {people(len(team))}: {names}."
        panels = [
            f"{were(count, 'record')} rated by {people(size) if size else 'no person'}"
            + " each" * (size > 0 and count > 1)
            for size, count in reversed(list(enumerate(conduct.people_per_item)))
            if count
        ]
        if len(team) > 1 or conduct.people_per_item[0]:
            yield f"In total, {listed(panels)}."
        yield from _blinding(conduct)
    if conduct.unfinished:
        yield f"This leaves out {counted(conduct.unfinished, 'incomplete rating')}."
    if conduct.changed:
        yield f"Raters later changed {conduct.changed:,} of their ratings."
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
        "given blind, with the software hiding others' ratings of the record": blind,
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


def _round(found: StageRound) -> Iterator[str]:
    chosen = found.chosen[:1].lower() + found.chosen[1:]
    yield f"The round {quote(found.round)}, opened on {day(found.opened_at)}, comprised {chosen}."
    yield because(found.reason)
    state = "is still open" if found.state == "open" else f"was {found.state}"
    yield f"It {state}, with {found.done:,} of its {records(found.items)} fully rated."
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
            f"On {records(sum(one.items for one in others))}, a reconciliation that settled no "
            f"conflict gave the final word. It was recorded {_reconcilers(others)}."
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
    if reasons := reason_counts(stage):
        yield f"By reason, the exclusions were: {tallied(reasons)}."
    if stage.approved_by_models or stage.rejected_by_models:
        yield (
            f"Models alone decided {stage.approved_by_models:,} of the inclusions and "
            f"{stage.rejected_by_models:,} of the exclusions."
        )
    if flagged := stage.conduct.flagged:
        yield f"Of the decided records, {are(flagged)} still flagged for attention."


def _amendment(found: Amendment) -> Iterator[str]:
    scope = ", for new records only" * found.from_now
    changes = f": {'; '.join(found.changes)}" if found.changes else ""
    yield (
        f"On {day(found.recorded_at)}, {found.by} amended the rubric to version "
        f"{found.version}{scope}{changes}."
    )
    yield because(found.reason)
