"""What the methods section discloses of each model."""

import json
from collections.abc import Iterator, Sequence
from datetime import date

from verdict_ledger.domain.judges.certificates import Lapse
from verdict_ledger.domain.remedies import without_remedies
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.judges import certificate_sentences
from verdict_ledger.projections.judges import sentences as judging
from verdict_ledger.projections.judges.standing import Certificate
from verdict_ledger.projections.judges.validation import Validation
from verdict_ledger.projections.write_up.document import Block, block, verbatim
from verdict_ledger.projections.write_up.models import Model, ModelVersion
from verdict_ledger.projections.write_up.phrases import agreement, day, quote, records, tallied
from verdict_ledger.projections.write_up.report import Stage

_FAILURES = {
    "unusable": "an unusable reply",
    "refused": "a refusal",
    "cut_off": "a reply that was cut off",
    "no_reply": "no reply",
}
_FIELDS = {
    "doi": "DOI",
    "pmid": "PubMed id",
    "part_of": "wider requirement",
    "quotation": "result of checking its quotation against the paper",
}
_LAPSES = {
    "version": "the model, its settings or the rubric changed",
    "alert": "an alert on agreement named the judge",
    "share": "the judge's share of inclusions moved",
    "round": "a later random sample put the judge below a required bound",
    "retest": "a retest found that the judge had changed",
    "revoked": "it was revoked",
    "withdrawn": "labels that it had counted were withdrawn",
}


def model_blocks(stages: Sequence[Stage], *, update: bool) -> Iterator[Block]:
    yield block("heading", "Use of models")
    if not any(stage.models for stage in stages):
        which = "of the new records" if update else "in these stages"
        yield block("paragraph", f"No rating {which} is recorded as a model's.")
    for stage in stages:
        for model in stage.models:
            yield block("paragraph", *_role(stage, model))
            yield from (block("bullet", *_version(version)) for version in model.versions)
            yield block("paragraph", *_checks(stage, model))
    yield from (block("gap", words) for words in _gaps(stages))


def _gaps(stages: Sequence[Stage]) -> Iterator[str]:
    """Ask the authors for what journals want to know of a model, and the log cannot tell."""
    names = {
        name: None
        for stage in stages
        for model in stage.models
        for name in [version.model or model.judge for version in model.versions] or [model.judge]
    }
    if models := names and listed([*map(quote, names)]):
        yield f"Name the developer of {models}."
        yield f"Say why you used {models}, and what showed that this suited the review."
        yield f"State the known limits and biases of {models}, and how they bear on the results."
        yield f"Declare the authors' interests in {models}, financial or other, if any."


def prompt_blocks(stages: Sequence[Stage]) -> Iterator[Block]:
    versions = (v for stage in stages for model in stage.models for v in model.versions)
    prompts: dict[tuple[str | None, str], int | None] = {}
    for version in versions:
        if version.prompt:
            prompts.setdefault((version.prompt_id, version.prompt), version.prompt_position)
    if prompts:
        yield block("heading", "Appendix: prompts")
    for (name, text), position in prompts.items():
        yield block(
            "paragraph",
            f"The system message of prompt {name}, as sent for the rating in event "
            f"{position:,} of the log:",
        )
        yield verbatim(text)


def _role(stage: Stage, model: Model) -> Iterator[str]:
    judge = f"At {stage.rubric}, the automated judge {quote(model.judge)}"
    rated = records(model.items)
    if model.trial:
        candidate = ", under a candidate rubric" * model.candidate
        yield f"{judge} rated {rated} in the trial {quote(model.trial)}{candidate}."
        yield "Ratings in a trial decided nothing, and are in none of the counts above."
    elif model.items:
        yield f"{judge} was a rater, whose ratings of {rated} count towards the results."
    else:
        yield f"{judge} has no rating that counts towards the results."
    if model.legacy_verdicts:
        yield (
            f"It gave {counted(model.legacy_verdicts, 'verdict')} with no scores, model or prompt "
            "on record. Such a verdict can decide a record alone, whatever the rubric requires."
        )
    if failed := sum(model.failures.values()):
        kinds = tallied((_FAILURES[kind], count) for kind, count in model.failures.items())
        yield f"The log holds {counted(failed, 'failed call')}, which gave no rating: {kinds}."
    else:
        yield "The log holds no failed call."
    if model.versions:
        yield "Its ratings, with any that were later replaced or retracted, came from:"


def _version(found: ModelVersion) -> Iterator[str]:
    name = f"Model {found.model}" if found.model else "A model that the log does not name"
    served = f" (served as {found.served_model})" * (found.served_model not in (None, found.model))
    under = f", under version {found.rubric_version} of the rubric" * bool(found.rubric_version)
    facts = [counted(found.ratings, "rating")]
    if found.first_day and found.last_day:
        first, last = (day(date.fromisoformat(d)) for d in (found.first_day, found.last_day))
        when = f"dated {first}" + f" to {last}" * (first != last)
        facts.append(when + f" apart from {found.undated:,} undated" * bool(found.undated))
    if found.imported:
        facts.append(
            f"{'all' if found.imported == found.ratings else f'{found.imported:,}'} by import"
        )
    yield f"{name}{served}{under}: {', '.join(facts)}."
    yield from _shown(found)
    if found.prompt_id is None:
        yield "The log does not hold its settings or prompt."
        return
    settings = [
        f"{key} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in sorted((found.settings or {}).items())
    ]
    yield f"Settings: {', '.join(settings) or 'none recorded'}."
    where = "see the appendix" if found.prompt else "the log holds no one system message for it"
    yield f"Prompt: {found.prompt_id} ({where})."


def _shown(found: ModelVersion) -> Iterator[str]:
    if found.endpoints:
        yield f"Verdict Ledger called it at the endpoint {listed(found.endpoints, 'or')}."
    if fields := [
        _FIELDS.get(name, name.replace("_", " "))
        + f" (for {count:,} of {counted(found.shown_for, 'rating')})" * (count < found.shown_for)
        for name, count in found.shown.items()
    ]:
        yield f"Of each record, it was shown only the {listed(fields)}."
    if unknown := found.ratings - found.shown_for:
        which = f" for {counted(unknown, 'rating')}" * bool(found.shown_for)
        where = "" if found.endpoints else ", or at which endpoint it was called"
        yield f"The log cannot tell what it was shown{which}{where}."


def _checks(stage: Stage, model: Model) -> Iterator[str]:
    if not model.trial:
        measured = [found for found in stage.agreement if found.judge == model.judge]
        yield from map(agreement, measured)
        if len(model.versions) > 1 and any(found.figure for found in measured):
            yield "That counts its latest rating of each record, whichever version gave it."
    if not model.validations:
        yield "The log gives no estimate of its sensitivity or specificity."
    for found in model.validations:
        yield from _validation(found, "its latest version" if not model.trial else "the trial")
    yield from map(_certificate, model.certificates)
    if not model.certificates:
        yield "It was not certified."


def _validation(found: Validation, subject: str) -> Iterator[str]:
    if found.basis == "convenience":
        yield (
            f"People checked {subject} on {records(found.items)}, which the log does not show to "
            "be a random sample, so no error rates are given from them."
        )
        return
    on = (
        f"the random sample {quote(found.round or '')} ({found.items:,} of "
        f"{records(found.frame)}{judging.scope(found.where)})"
        if found.basis == "random"
        else f"every record that it was asked about (n = {found.frame:,})"
    )
    if found.too_little_data:
        yield f"People were to check {subject} on {on}, but decided too few to give error rates."
        return
    yield (
        f"Against people's decisions on {on}, {subject} had a sensitivity of "
        f"{judging.figure(found.sensitivity)} and a specificity of "
        f"{judging.figure(found.specificity)}, with {found.confidence:.0%} intervals."
    )
    yield from (without_remedies(caution.text) for caution in found.cautions)


def _lapsed(lapse: Lapse) -> str:
    return f"lapsed after the log's first {lapse.position:,} events, when {_LAPSES[lapse.cause]}"


def _certificate(found: Certificate) -> str:
    which = f"A version with model {found.model}" if found.model else "A version"
    only = f", only for records{judging.scope(found.where)}" if found.where else ""
    rates = listed(
        [
            f"sensitivity {judging.figure(found.sensitivity)}",
            f"specificity {judging.figure(found.specificity)}",
        ]
    )
    if found.lapse:
        state = _lapsed(found.lapse)
    else:
        state = (
            ("is valid" if found.restorations else "has not lapsed")
            if found.in_force
            else "is not in force, as the judge has not rated with that version"
        )
    restored = "".join(
        f" It {_lapsed(one.lapse)}, and was restored after a retest on earlier records found the "
        "judge unchanged."
        for one in found.restorations
    )
    return (
        f"{which} was certified by {found.by} on {day(found.recorded_at)}{only}, with {rates} "
        f"({found.confidence:.0%} intervals; required lower bounds: "
        f"{certificate_sentences.minimums(found.min_sensitivity, found.min_specificity)}). "
        f"Of the {counted(found.ratings, 'rating')} by people behind this, the software kept "
        f"{found.blind_ratings:,} blind.{restored} The certificate {state}."
    )
