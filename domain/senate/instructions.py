"""What a carried `recalibrate` motion tells the raters, and who has read it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from verdict_ledger.domain.decision import StreamEvent
from verdict_ledger.domain.errors import Refused
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.record import Event, Record
from verdict_ledger.domain.senate.state import Senate

INSTRUCTIONS_STREAM = "instructions"


class InstructionAcknowledged(Event):
    """A rater has read the instruction that the ruling in a case gave."""

    topic = "instruction.acknowledged.v1"
    clear_text = ("rater", "case")

    rater: str
    case: str


@dataclass(frozen=True, slots=True)
class Instruction:
    """What a carried `recalibrate` motion told the raters.

    `text` is null if the motion gave none. `acknowledged_by` lists the raters who have read it.
    """

    case: str
    text: str | None
    ruled_at: datetime
    acknowledged_by: list[str]

    def is_read_by(self, rater: str) -> bool:
        return bool(spelling_among(rater, self.acknowledged_by))


def instructions_of(
    senate: Senate, acknowledged: Sequence[Record[InstructionAcknowledged]]
) -> list[Instruction]:
    """The oldest ruling comes first."""
    readers: defaultdict[str, list[str]] = defaultdict(list)
    for record in acknowledged:
        readers[record.event.case].append(record.event.rater)
    carried = {
        decided.position: Instruction(
            case.id,
            motion.proposed.event.reason,
            datetime.fromisoformat(decided.recorded_at),
            readers[case.id],
        )
        for case in senate.cases.values()
        for motion in case.motions
        if motion.proposed.event.motion == "recalibrate" and (decided := motion.carried)
    }
    return [carried[position] for position in sorted(carried)]


def acknowledge(instructions: Sequence[Instruction], case: str, rater: str) -> list[StreamEvent]:
    found = next((each for each in instructions if each.case == case), None)
    if found is None:
        raise Refused(f"The Senate has given the raters no instruction in {case}.")
    if found.is_read_by(rater):
        return []
    return [StreamEvent(INSTRUCTIONS_STREAM, InstructionAcknowledged(rater=rater, case=case))]
