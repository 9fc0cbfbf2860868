"""What a retest found, in the words that both the terminal and the pages show."""

from verdict_ledger.domain.remedies import position_text
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.phrases import Facts, with_model, with_text
from verdict_ledger.projections.retests.report import RetestView

NO_RETESTS = "No retest has been opened."
# For the table of old labels against new.
AXES = "Rows are the earlier labels, and columns are those of the retest."


def state_of(found: RetestView) -> str:
    return "open" if found.open else found.result


def conclusion(found: RetestView) -> str:
    rater, ratings = found.rater, counted(found.ratings, "rating")
    if found.result == "changed":
        return f"{rater} has changed: they now rate the same items differently. It took {ratings}."
    if found.result == "unchanged":
        return f"{rater} is unchanged: they rate the same items as they did. It took {ratings}."
    if found.open:
        return f"It is unsettled so far, after {ratings}, and waits for more from {rater}."
    if found.closed_by:
        return f"It was closed after {ratings}, so it neither names nor clears {rater}."
    return f"It ended unsettled after {ratings}, so it neither names nor clears {rater}."


def how_to_answer(found: RetestView) -> str:
    if found.kind == "human":
        return f"{found.rater} gets its items first on the Rate page."
    return f"Run {found.rater}, or import its ratings, with {found.retest} as the trial."


def cautions(found: RetestView) -> list[str]:
    lines = []
    if found.other_models:
        lines.append(
            f"It was answered by {listed(found.other_models)}, but {found.rater} was using "
            f"{found.model or 'another'}. So it compares two versions of the judge, and has no "
            "bearing on an alert."
        )
    if found.result == "unchanged" and found.kind == "human":
        lines.append(
            "A person may remember their answers. In simulation, one who had changed but recalled "
            "30% of them was wrongly cleared in about one retest in ten."
        )
    if found.kind == "judge" and (found.open or found.result == "unchanged"):
        lines.append("Any gateway's cache must be off, or it would repeat the old answers.")
    if found.result == "unsettled" and 2 * found.referenced < found.drawn:
        lines.append(
            "Most of these items have no other person's label to compare with, so a rater who "
            "only got noisier would stay unsettled."
        )
    return lines


def retest_facts(found: RetestView) -> Facts:
    onset = f", the onset of {found.alert}" if found.alert else ""
    drawn = f"{found.drawn:,} of {found.frame:,}, in random order"
    if found.balanced:
        drawn += f", {found.balanced:,} of them evenly from the other people's two verdicts"
    passed_over = f"{counted(found.passed_over, 'item')} that could not be compared"
    return with_text(
        ("Rater", with_model(found.rater, found.model)),
        ("Tests", "the verdict" if found.dimension == VERDICT else found.dimension),
        ("Earlier work", "before " + position_text(found.before) + onset),
        ("Drawn", drawn),
        ("Passed over", passed_over if found.passed_over else None),
        ("Number", f"{found.number}, so it needs more evidence" if found.number > 1 else None),
        ("Opened by", found.opened_by),
        ("Closed by", found.closed_by and f"{found.closed_by}: {found.reason}"),
    )
