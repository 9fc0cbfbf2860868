"""What a reader must know before trusting a comparison."""

from collections import Counter
from collections.abc import Iterator

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK, Caution
from verdict_ledger.domain.judges.events import Version
from verdict_ledger.domain.judges.versions import differences
from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.judges.cautions import DOUBTS
from verdict_ledger.projections.releases.sides import ComparedSystem, ComparisonRequest, Pairing

_ANY_ANSWER = "The bounds allow for any verdict on them, and the values leave them out."


def cautions(
    request: ComparisonRequest, pairing: Pairing, sides: list[ComparedSystem]
) -> Iterator[Caution]:
    if pairing.inputs < LEAST_TO_CHECK:
        shared = f"they share {counted(pairing.inputs, 'input')}, and it takes {LEAST_TO_CHECK}"
        yield Caution("too_little_data", f"Too little data: {shared}.")
    if any(side.unpaired for side in sides):
        yield Caution(
            "unpaired",
            f"Left out, with no answer to the same input on the other side: "
            f"{_by_system(sides, 'unpaired')}. If a system gave no answer where it did badly, "
            "the figures flatter it.",
        )
    if pairing.reworded:
        yield Caution(
            "other_query",
            f"The query differs on {counted(len(pairing.reworded), 'input')}, such as "
            f"{pairing.reworded[0]}, so the two may not have been asked the same. Give a changed "
            "question a new id, and keep a system's own prompt out of the query.",
        )
    if len(pairing.version_ids) > 1:
        yield Caution("versions", _other_versions(sides))
    if any(side.failures for side in sides):
        text = f"A failed call left no verdict on {_by_system(sides, 'failures')}. {_ANY_ANSWER}"
        yield Caution("failures", text)
    if request.judge and any(side.unjudged for side in sides):
        text = f"The judge has not rated {_by_system(sides, 'unjudged')}. {_ANY_ANSWER}"
        yield Caution("unjudged", text + remedy("Run ", Job("judge"), "."))
    if pairing.inputs:
        yield from _label_cautions(request, pairing, sides)


def _label_cautions(
    request: ComparisonRequest, pairing: Pairing, sides: list[ComparedSystem]
) -> Iterator[Caution]:
    unused = [name for name in request.rounds if all(side.round != name for side in sides)]
    if unused and any(side.basis != "all" for side in sides):
        yield Caution(
            "unused_round",
            f"Not used: the round {listed(unused)}. A system takes one random round that was not "
            "chosen by status: the one drawn from most of its items, or else the latest.",
        )
    if any(side.basis == "convenience" for side in sides):
        yield Caution("unlabelled", _how_to_label(request, sides))
        return
    if (labels := sum(side.labels for side in sides)) < LEAST_TO_CHECK <= pairing.inputs:
        decided = f"people have decided {counted(labels, 'item')}, and it takes {LEAST_TO_CHECK}"
        yield Caution("too_few_labels", f"Too little data: {decided}.")
    if any(side.undecided for side in sides):
        yield Caution(
            "undecided",
            f"People have yet to decide {_by_system(sides, 'undecided')}, which no other label "
            "speaks for: tied, unfinished, failed, revised, or left out of the draw. "
            f"{_ANY_ANSWER}",
        )
    doubted = Counter(doubt for one in pairing.both for doubt in one.doubts)
    for doubt, text in DOUBTS.items():
        if doubted[doubt]:
            yield Caution(doubt, text.format(counted(doubted[doubt], "item")))


def _by_system(sides: list[ComparedSystem], count: str) -> str:
    counts = ((getattr(side, count), side.system) for side in sides)
    return listed([f"{counted(items, 'item')} of {system}" for items, system in counts if items])


def _how_to_label(request: ComparisonRequest, sides: list[ComparedSystem]) -> str:
    lacking = [side for side in sides if side.basis == "convenience"]
    cause = (
        f"There is no corrected figure. That needs people's labels for "
        f"{listed([side.system for side in lacking])}, on a random round or on every item."
    )
    untried = {
        s.system: [name for name in s.samples if name not in request.rounds] for s in lacking
    }
    if without_rounds := [system for system, names in untried.items() if not names]:
        where = [Option("where", f"system={system}") for system in without_rounds]
        options = Option("rubric", request.rubric), *where, Option("sample", "N")
        return cause + remedy("Draw one with ", Job("round open", "NAME", *options), ".")
    first, *other = {names[-1]: None for names in untried.values()}
    more: list[str | Option] = [" and ", Option("round", other[0])] if other else []
    return cause + remedy("To use the latest, add ", Option("round", first), *more, ".")


def _other_versions(sides: list[ComparedSystem]) -> str:
    first, *others = (version for side in sides for version in side.versions)
    changed = [name for version in others for name in differences(first, version)]
    named = [
        f"{s.system} by {listed([*map(version_name, s.versions)])}" for s in sides if s.versions
    ]
    how = f" They differ in the {listed([*dict.fromkeys(changed)])}." if changed else ""
    return (
        f"Different versions of the judge gave these verdicts: {'; '.join(named)}.{how} So the "
        "judge's opinion cannot tell a change in the answers from a change in the judge."
    ) + remedy("Have one version rate both, with ", Job("judge", Option("again")), ".")


def version_name(version: Version) -> str:
    served = version.served_model not in (None, version.model)
    return (
        (version.model or "an unnamed model")
        + f" (served as {version.served_model})" * served
        + f" with the prompt {version.prompt_id}" * bool(version.prompt_id)
    )
