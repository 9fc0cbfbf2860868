"""What a retest found, in the words that both the terminal and the pages show."""

from verdict_ledger.domain.remedies import position_text
from verdict_ledger.domain.rubrics.model import VERDICT
from verdict_ledger.domain.text import counted, listed
from verdict_ledger.projections.phrases import Facts, with_model, with_text
from verdict_ledger.projections.retests.report import RetestView

NO_RETESTS = "No retest has been opened."
# For the table of old labels against new.
AXES = "Rows are the earlier labels, and columns are those of the retest."


def state_of(retest: RetestView) -> str:
    return "open" if retest.open else retest.result


def conclusion(retest: RetestView) -> str:
    rater, ratings = retest.rater, counted(retest.ratings, "rating")
    if retest.result == "changed":
        return f"{rater} has changed: they now rate the same items differently. It took {ratings}."
    if retest.result == "unchanged":
        return f"{rater} is unchanged: they rate the same items as they did. It took {ratings}."
    if retest.open:
        return f"It is unsettled so far, after {ratings}, and waits for more from {rater}."
    if retest.closed_by:
        return f"It was closed after {ratings}, so it neither names nor clears {rater}."
    return f"It ended unsettled after {ratings}, so it neither names nor clears {rater}."


def how_to_answer(retest: RetestView) -> str:
    if retest.kind == "human":
        return f"{retest.rater} gets its items first on the Rate page."
    return f"Run {retest.rater}, or import its ratings, with {retest.retest} as the trial."


def cautions(retest: RetestView) -> list[str]:
    lines = []
    if retest.other_models:
        lines.append(
            f"It was answered by {listed(retest.other_models)}, but {retest.rater} was using "
            f"{retest.model or 'another'}. So it compares two versions of the judge, and has no "
            "bearing on an alert."
        )
    if retest.result == "unchanged" and retest.kind == "human":
        lines.append(
            "A person may remember their answers. In simulation, one who had changed but recalled "
            "30% of them was wrongly cleared in about one retest in ten."
        )
    if retest.kind == "judge" and (retest.open or retest.result == "unchanged"):
        lines.append("Any gateway's cache must be off, or it would repeat the old answers.")
    if retest.result == "unsettled" and 2 * retest.referenced < retest.drawn:
        lines.append(
            "Most of these items have no other person's label to compare with, so a rater who "
            "only got noisier would stay unsettled."
        )
    return lines


def retest_facts(retest: RetestView) -> Facts:
    onset = f", the onset of {retest.alert}" if retest.alert else ""
    drawn = f"{retest.drawn:,} of {retest.frame:,}, in random order"
    if retest.balanced:
        drawn += f", {retest.balanced:,} of them evenly from the other people's two verdicts"
    passed_over = f"{counted(retest.passed_over, 'item')} that could not be compared"
    return with_text(
        ("Rater", with_model(retest.rater, retest.model)),
        ("Tests", "the verdict" if retest.dimension == VERDICT else retest.dimension),
        ("Earlier work", "before " + position_text(retest.before) + onset),
        ("Drawn", drawn),
        ("Passed over", passed_over if retest.passed_over else None),
        ("Number", f"{retest.number}, so it needs more evidence" if retest.number > 1 else None),
        ("Opened by", retest.opened_by),
        ("Closed by", retest.closed_by and f"{retest.closed_by}: {retest.reason}"),
    )
