"""The top of a case's page: what happened and since when, with no statistics."""

from collections.abc import Mapping
from dataclasses import dataclass

from verdict_ledger.domain.drift.alerts import Alert
from verdict_ledger.domain.drift.causes import is_from_start
from verdict_ledger.domain.drift.findings import by_subject
from verdict_ledger.domain.judges.certificates import FROM_THE_START, LapseCause
from verdict_ledger.domain.remedies import position_text
from verdict_ledger.domain.senate.events import CaseLapse
from verdict_ledger.projections.drift import plain_words
from verdict_ledger.projections.drift.plain_words import named, who_changed
from verdict_ledger.projections.reports.senate import CaseView, MotionView

# The top of the page describes this many of a case's subjects. The rest are with its evidence.
MOST_SUBJECTS = 2


@dataclass(frozen=True, slots=True)
class CaseBrief:
    # For each subject: what happened, and what is known of its cause.
    happened: list[tuple[str, str]]
    more_matters: int
    # A date or a short phrase, and what it means.
    since: str
    since_note: str
    # The most telling alert, if the case has any.
    lead: Alert | None
    rubrics: list[str]

    @property
    def rubric(self) -> str | None:
        """The rubric whose words the page uses, if the case has only one."""
        return self.rubrics[0] if len(self.rubrics) == 1 else None


def brief_of(case: CaseView, causes: Mapping[int, LapseCause], *, blind: bool = False) -> CaseBrief:
    """`causes` gives the cause of each of the case's lapses, by its certificate's position.

    A `blind` reader's alerts lack the later evidence, which may tell who changed. So that reader is
    not told that the evidence cannot tell.
    """
    subjects = sorted(
        by_subject(case.ruled_on).values(), key=lambda alerts: not alerts[0].shifted_rater
    )
    leads = [alerts[0] for alerts in subjects][: 1 if blind else None]
    happened = [
        (plain_words.what_happened(a), "" if blind and not a.shifted_rater else who_changed(a))
        for a in leads
    ]
    happened += [
        (plain_words.what_lapsed(x.judge), plain_words.why_lapsed(causes.get(x.certificate)))
        for x in case.lapses
    ]
    amended = [motion.rubric.name for motion in case.motions if motion.rubric]
    rubrics = [*(alert.rubric for alert in case.alerts), *(x.rubric for x in case.lapses)]
    if subjects:
        since = _since_alerts([alert for alerts in subjects for alert in _with_onsets(alerts)])
    elif case.lapses:
        since = _since_lapse(min(case.lapses, key=lambda lapse: lapse.onset))
    else:
        since = position_text(case.position), f"That is when {case.opened_by} opened this case."
    happened = [*dict.fromkeys(happened)] or [(question_of(case), "")]
    return CaseBrief(
        happened[:MOST_SUBJECTS],
        len(happened[MOST_SUBJECTS:]),
        *since,
        next(iter(leads), None),
        [*dict.fromkeys(rubrics or amended)],
    )


def question_of(case: CaseView) -> str:
    """What happened, for a case with no alert or lapse."""
    if case.motions and (last := case.motions[-1]).rubric:
        return f"A change to the rubric {named(last.rubric.name)} was proposed by {last.by}."
    return f"A question was put to the Senate by {case.opened_by}."


def proposal(motion: MotionView) -> str:
    """A motion as the words after "to", for a reader who does not know the motions by name."""
    rater, rubric = named(motion.rater), named(motion.rubric.name if motion.rubric else "")
    return {
        "dismiss": "close the case and change nothing",
        "recalibrate": "give the raters an instruction",
        "reopen": "have a reconciler check the decisions at risk",
        "redo": f"take back the doubted ratings by {rater}, and decide those items afresh",
        "suspend": f"stop {rater} from rating",
        "reinstate": f"let {rater} rate again",
        "amend": f"adopt a new version of the rubric {rubric}",
    }[motion.motion]


def _with_onsets(alerts: list[Alert]) -> list[Alert]:
    """The decisions at risk of a named rater date from their own alerts, not their partners'."""
    named = alerts[0].shifted_rater
    return [alert for alert in alerts if named and alert.is_about(named)] or alerts


def _since_alerts(alerts: list[Alert]) -> tuple[str, str]:
    dated = [alert for alert in alerts if not is_from_start(alert)]
    first = min(dated, key=lambda alert: alert.onset_position, default=None)
    if first and len(dated) == len(alerts):
        return plain_words.began(first), "An estimate: the run of disagreements began then."
    raised = position_text(min(alert.position for alert in alerts))
    worse = " It seems to have got worse from " + plain_words.began(first) + "." if first else ""
    return "From the start", "The first alert came on " + raised + "." + worse


def _since_lapse(lapse: CaseLapse) -> tuple[str, str]:
    if lapse.onset == FROM_THE_START:
        signed = "The certificate of " + position_text(lapse.certificate)
        return "From the start", signed + " now vouches for none of its ratings."
    return position_text(lapse.onset), "That is when the ratings that are in doubt begin."
