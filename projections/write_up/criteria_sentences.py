"""What the methods section says of a stage's rubric, and of its amendments."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from verdict_ledger.domain.rubrics.changes import describe_changes
from verdict_ledger.domain.rubrics.model import Label, Policy, Rubric, label_text, labels_in
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.write_up.phrases import because, day, people, quote, records, were
from verdict_ledger.projections.write_up.report import Amendment, Stage


def criteria(stage: Stage) -> Iterator[str]:
    rubric, by_version = stage.definition, stage.conduct.by_earlier_version
    which = (
        f"The rubric, in its latest version ({stage.version}),"
        if stage.amendments
        else "The rubric"
    )
    yield f"{which} asked for {_asked(rubric)}."
    if words := (rubric.description or "").strip():
        yield f"It was described as {quote(words)}{'.' * (words[-1] not in '.!?')}"
    if reworded := stage.conduct.reworded:
        yield f"{were(reworded, 'rating')} given under an earlier wording, and not given again."
    if by_version:
        yield f"That version applies to {records(stage.items - sum(by_version.values()))}."
    yield from _rules(rubric)
    for version, count in by_version.items():
        earlier = stage.amendments[int(version) - 1].before
        yield f"Version {version}, which asked for {_asked(earlier)}, applies to {records(count)}."
        yield from (f"Under it, {rule[0].lower()}{rule[1:]}" for rule in _rules(earlier))


def _asked(rubric: Rubric) -> str:
    return listed(
        [
            name + (f" (only if {_condition(spec.when)})" if spec.when else "")
            for name, spec in rubric.dimensions.items()
        ]
    )


def _rules(rubric: Rubric) -> Iterator[str]:
    if rubric.approve:
        yield f"A rating was in favour of inclusion if {_rule(rubric)}."
    yield f"Unless it was reconciled, a record needed {_needed(rubric.policy)}."
    if rubric.policy.consensus:
        yield "Any difference between raters had to be settled."
    if rubric.policy.independent_reconciler:
        yield "The rubric barred a record's raters from reconciling it."


def _needed(policy: Policy) -> str:
    if (human := policy.min_human_ratings) >= policy.min_ratings:
        return f"to be rated by at least {people(human)}"
    return f"at least {counted(policy.min_ratings, 'rating')}" + (
        f", including {human:,} by people" if human else ""
    )


def amendment(found: Amendment) -> Iterator[str]:
    scope = ", for new records only" * found.from_now
    yield (
        f"On {day(found.recorded_at)}, {found.by} amended the rubric to version "
        f"{found.version}{scope}."
    )
    yield from _changes(found.before, found.after)
    yield because(found.reason)


def _changes(old: Rubric, new: Rubric) -> Iterator[str]:
    """Describe the usual changes in prose, and then list any others.

    Each change that is described is also applied to `old`, so that the list leaves it out.
    """
    if old.description != new.description:
        was, now = (quote(r.description) if r.description else "none" for r in (old, new))
        yield f"Its description changed from {was} to {now}."
        old = old.model_copy(update={"description": new.description})
    if old.approve and new.approve and _rule(old) != _rule(new):
        yield f"Before, a rating was in favour if {_rule(old)}; afterwards, if {_rule(new)}."
        old = old.model_copy(update={"approve": new.approve})
    if _needed(old.policy) != _needed(new.policy):
        yield f"Before, a record needed {_needed(old.policy)}; afterwards, {_needed(new.policy)}."
        least = {name: getattr(new.policy, name) for name in ("min_ratings", "min_human_ratings")}
        old = old.model_copy(update={"policy": old.policy.model_copy(update=least)})
    for name, spec in old.dimensions.items():
        other = new.dimensions.get(name)
        if other and spec.type == other.type == "nominal":
            for verb, here, there in (("gained", other, spec), ("lost", spec, other)):
                if labels := [quote(label_text(x)) for x in here.labels if x not in there.labels]:
                    yield f"The answers for {name} {verb} {listed(labels)}."
                    relabelled = {name: spec.model_copy(update={"labels": other.labels})}
                    old = old.model_copy(update={"dimensions": old.dimensions | relabelled})
    if rest := describe_changes(old, new):
        yield f"In the rubric's file, {'; '.join(rest)}."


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
    """Whether the labels are numbers in rising order. Only then is "at least" true of a minimum."""
    return sorted(x for x in labels if not isinstance(x, str)) == list(labels)


def _condition(when: Mapping[str, Label | list[Label]]) -> str:
    return listed([f"{name} was {_any_of(labels_in(given))}" for name, given in when.items()])


def _any_of(labels: Iterable[Label]) -> str:
    return listed([quote(x) if isinstance(x, str) else label_text(x) for x in labels], "or")
