"""Names for the raters that a tool's file leaves unnamed."""

from dataclasses import replace

from verdict_ledger.adapters.files.formats.votes import JUDGE, NOBODY, Vote
from verdict_ledger.adapters.files.reading import Context
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.items.events import JudgeRuled
from verdict_ledger.domain.remedies import Message, Option, remedy
from verdict_ledger.domain.text import folded, listed


def name_raters(source: Source, votes: list[Vote], context: Context, rubric: str) -> list[str]:
    """Give the `rater` option's name to the unnamed person, or else to the judge. Returns notes."""
    option = "rater_from_file" if context.options.rater_from_file else "rater"
    given = source.path.stem if context.options.rater_from_file else context.options.rater
    if context.options.rater_from_file:
        _unname_the_person(source, votes)
    unnamed_people = [v for v in votes if NOBODY in (v.names, v.withdrawal and v.withdrawal.by)]
    kinds = {folded(name): kind for name, kind in context.known_raters(rubric).items()}
    renamable = [
        vote
        for vote in votes
        if given and not unnamed_people and vote.has_default_name
        if kinds.get(folded(given), vote.kind) == vote.kind
    ]
    if len({vote.model for vote in renamable if vote.predicted}) != 1:
        renamable = [vote for vote in renamable if not vote.predicted]
        _name_models([vote for vote in votes if vote.predicted], context, rubric)
    if not given:
        return []
    chosen = [vote for vote in renamable if vote.names == (JUDGE,)] or renamable
    if chosen or unnamed_people:
        source.used_options.add(option)
    for vote in chosen:
        vote.names = (given,)
    for vote in unnamed_people:
        if vote.names == NOBODY:
            vote.names = (given,)
        if vote.withdrawal and vote.withdrawal.by == NOBODY:
            vote.withdrawal = replace(vote.withdrawal, by=(given,))
    others = sorted({v.names[0] for v in votes if v.kind == "judge" and v.names} - {given})
    if not others:
        return []
    source.used_options.add(option)
    example = JUDGE if JUDGE in others else others[0][:100]
    return [
        Message(
            Option(option), f" names one rater, and does not rename {listed(others[:5], 'or')}."
        )
        + remedy("For that, give ", Option("aliases", f"{example}=NAME"), ".")
    ]


def _unname_the_person(source: Source, votes: list[Vote]) -> None:
    """Drop the one person's id, so that the file's name replaces it.

    People who each run their own copy of a tool all have the same id in it.
    """
    people = [vote for vote in votes if vote.kind == "human" and vote.names]
    if len(names := sorted({vote.names[0] for vote in people} - {*NOBODY})) > 1:
        raise source.fault(
            Message(f"it has {len(names):,} people's ratings, so ", Option("rater_from_file"))
            + " would make one rater of them."
            + remedy("Name each with ", Option("aliases", "OLD=NEW"), " instead.")
        )
    for vote in people:
        vote.names = NOBODY


def _name_models(predictions: list[Vote], context: Context, rubric: str) -> None:
    """Name a single model `judge`. If the file or the ledger has another, use its version."""
    if not (models := {vote.model for vote in predictions}):
        return
    judge, known = folded(context.alias_of(JUDGE)), {*map(folded, context.known_raters(rubric))}
    recorded_models: set[str | None] = set()
    if judge in known and context.options.trial is None:
        recorded_models = {
            record.event.model
            for item in context.stored_items(rubric, {vote.item for vote in predictions})
            for record in item.records
            if isinstance(record.event, JudgeRuled) and folded(record.event.rater) == judge
        }
    judges = recorded_models or context.judge_models or models
    if len(judges) > 1:
        judges = set()
    for vote in predictions:
        model = vote.model
        if model and (model not in judges or folded(context.alias_of(model)) in known):
            vote.names = (model,)
        else:
            context.judge_models.add(model)
