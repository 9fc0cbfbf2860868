"""What a reader must know before trusting a judge's figures."""

from collections.abc import Iterator
from dataclasses import dataclass

from verdict_ledger.domain.agreement.cautions import LEAST_TO_CHECK
from verdict_ledger.domain.agreement.coefficients import Z
from verdict_ledger.domain.judges.accuracy import LATER_Z
from verdict_ledger.domain.judges.certificates import Restoration
from verdict_ledger.domain.judges.certifying import DRAW_ANEW
from verdict_ledger.domain.judges.events import Strata
from verdict_ledger.domain.judges.gates import too_little
from verdict_ledger.domain.judges.shares import differs_from_frame
from verdict_ledger.domain.judges.since_checked import Doubt
from verdict_ledger.domain.remedies import Job, Message, Option, at_position, remedy
from verdict_ledger.domain.text import counted
from verdict_ledger.projections.judges.frame import Beyond, Frame, Framer

DOUBTS: dict[Doubt, str] = {
    "retracted": (
        "A person's scores were retracted on {}, and do not count. If that was for differing "
        "from the judge, the figures flatter it."
    ),
    "corrected": (
        "A person changed their verdict on {}. The first one counts, so retract one that was a "
        "slip."
    ),
    "rated_again": (
        "People rated {} a second time, and only that look counts. If those were chosen for "
        "differing from the judge, the figures flatter it."
    ),
    "labels_withdrawn": (
        "People's earlier labels on {} were withdrawn, and do not count. If that was for "
        "differing from the judge, the figures flatter it."
    ),
    "reworded": "People rated {} under other words than the rubric has now.",
}


@dataclass(frozen=True, slots=True)
class JudgeEvidence:
    """All that the figures about one version of a judge rest on."""

    framer: Framer
    frame: Frame
    strata: Strata
    beyond: Beyond
    as_of: int
    # How many of the chosen items this version was never asked about.
    unjudged: int
    # Whether an earlier round was a random sample for this version too.
    later_sample: bool
    # The random rounds that the question could have named.
    samples: list[str]
    # A sample that was balanced on other verdicts, if this version has rated only its items.
    skewed_sample: str | None
    # Whether the rubric's words or rule have changed since the version last rated.
    outdated: bool
    # What restored this version's certificate, if people have labelled no random round since.
    restoration: Restoration | None

    @property
    def z(self) -> float:
        return LATER_Z if self.later_sample else Z

    @property
    def has_moved(self) -> bool:
        """Whether the judge approves another share of the items beyond the frame."""
        return differs_from_frame(self.strata, self.beyond.approved, self.beyond.rated)


def cautions(evidence: JudgeEvidence) -> Iterator[tuple[str, str]]:
    """Each caution's code and text."""
    framer, frame, strata = evidence.framer, evidence.frame, evidence.strata
    beyond, unjudged = evidence.beyond, evidence.unjudged
    if framer.round and beyond.items > unjudged:
        yield (
            "beyond",
            f"The chosen items go beyond those that round {framer.round.round} was drawn from, "
            "so the figures say nothing of "
            f"{counted(beyond.items, 'item')} added, revised, tagged or judged since then."
            + DRAW_ANEW,
        )
    if framer.round and evidence.has_moved:
        yield (
            "moved",
            f"The judge approved {strata.approved.items / strata.rated:.1%} of the items that "
            f"round {framer.round.round} was drawn from, but {beyond.approved / beyond.rated:.1%} "
            f"of the {beyond.rated:,} others that it has rated.",
        )
    if too_little(strata):
        decided = f"people have decided {counted(strata.decided, 'item')}"
        yield "too_little_data", f"Too little data: {decided}, and it takes {LEAST_TO_CHECK}."
    else:
        for answer, stratum in zip(("approvals", "rejections"), strata.each, strict=False):
            if stratum.items and not stratum.decided:
                yield (
                    "unsampled",
                    f"Too little data: people have decided none of the judge's {answer}.",
                )
    if frame.basis == "convenience":
        yield "convenience", _why_convenience(evidence)
    if undecided := sum(stratum.undecided for stratum in strata.each):
        yield (
            "undecided",
            f"Tied or unfinished: {counted(undecided, 'item')}. The bounds allow for any "
            "verdict on them. The values assume that people will split them as they did the "
            "other items with the same verdict from the judge.",
        )
    if failures := strata.failed.items - frame.withdrawn:
        yield (
            "failures",
            f"The judge failed on {counted(failures, 'item')}. The bounds allow for any answer "
            "on them, and its own shares leave them out.",
        )
    if frame.withdrawn:
        yield (
            "withdrawn",
            f"On {counted(frame.withdrawn, 'item')}, the verdict that people checked was since "
            "retracted, withdrawn, changed or left behind by a revision. The bounds allow for any "
            "answer on them. The values leave them out, and may flatter the judge.",
        )
    if withdrawn_items := len(framer.withdrawn):
        yield (
            "round_withdrawn",
            f"An import was withdrawn, and with it {withdrawn_items:,} of the round's items. "
            "The figures leave those out. If that was for the judge's mistakes, the figures "
            "flatter it.",
        )
    if frame.changed:
        yield (
            "changed",
            f"The judge changed its verdict on {counted(frame.changed, 'checked item')} with no "
            "text. If those are new answers, the people's labels are about the old ones. Give "
            "each answer its own id, or record its text.",
        )
    if evidence.outdated:
        yield (
            "outdated",
            "The judge last rated under words or a rule that are no longer in force, so these "
            "are not the figures of the rubric as it is now."
            + remedy("Run ", Job("judge", Option("stale")), "."),
        )
    if evidence.restoration:
        yield "restored", restored(framer.subject.judge, evidence.restoration) + DRAW_ANEW
    if unjudged:
        yield (
            "unjudged",
            f"The figures leave out {counted(unjudged, 'item')} that this version has not rated.",
        )
    for doubt, text in DOUBTS.items():
        if frame.doubts[doubt]:
            yield doubt, text.format(counted(frame.doubts[doubt], "item"))
    if framer.round and framer.random and framer.round.named is not None:
        yield (
            "frame",
            "The round was drawn from items chosen by status or by ids. The figures hold only for "
            "those.",
        )


def restored(judge: str, restoration: Restoration) -> str:
    return Message(
        f"The certificate of {judge} lapsed when its share of approvals moved, and was restored ",
        at_position(restoration.position),
        f" by the retest {restoration.retest}. No random round of people's labels has "
        "followed, and answers that fool the judge would look the same.",
    )


def _why_convenience(evidence: JudgeEvidence) -> str:
    drawn = evidence.framer.round
    advice = remedy("Draw one with ", Job("round open", "NAME", Option("sample", "N")), ".")
    if name := evidence.skewed_sample or (drawn and drawn.balance and drawn.round):
        cause = (
            f"The round {name} was balanced on another version's verdicts, so it is no random "
            "sample for this one."
        )
    elif drawn:
        cause = f"The round {drawn.round} is not a random sample."
    else:
        cause = "The items that people rated are not known to be a random sample."
        if evidence.samples:
            advice = remedy("To use one, give ", Option("round", evidence.samples[-1]), ".")
    return f"{cause} These figures may be far out, and pass no gate." + advice
