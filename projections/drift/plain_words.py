"""Alerts and lapses for a reader who knows no statistics. `sentences` gives the same with figures.

Each sentence says only what the alert's tables support.
"""

from collections.abc import Mapping
from dataclasses import replace

from verdict_ledger.domain.drift.alerts import Alert, table_of
from verdict_ledger.domain.drift.causes import (
    Diagnosis,
    diagnose,
    differ_more_often,
    fell,
    is_from_start,
)
from verdict_ledger.domain.judges.certificates import LapseCause
from verdict_ledger.domain.remedies import position_text
from verdict_ledger.domain.rubrics.model import VERDICT, Rubric
from verdict_ledger.domain.rubrics.vocabulary import status_word
from verdict_ledger.domain.text import listed
from verdict_ledger.projections.drift.dossier import Dossier, summary_of
from verdict_ledger.projections.drift.sentences import answers_given, who

_LAPSED: dict[LapseCause, str] = {
    "version": "Its model or its instructions are no longer those that were checked, so nobody "
    "knows how often it is wrong now.",
    "alert": "It began to disagree more with the people who check it, and is the likely cause.",
    "share": "How often it approves has changed. Either the judge changed, or the items did.",
    "round": "People checked a new sample of its work, and it fell short of the required minimum.",
    "retest": "Asked about earlier items again, it gave other answers than before.",
    "revoked": "An admin revoked the certificate.",
    "withdrawn": "People's ratings that the certificate rested on were withdrawn.",
}


def named(name: str | None) -> str:
    """A name in quotes. A handle such as "judge" would otherwise read as part of the sentence."""
    return f"“{name}”"


def any_of(raters: list[str]) -> str:
    return (
        listed([*map(named, raters)], "or") if len(raters) < 4 else f"one of {len(raters)} raters"
    )


def in_words(alert: Alert, rubrics: Mapping[str, Rubric]) -> Alert:
    """The alert with the rubric's own words for the verdicts, such as included and excluded."""
    if alert.dimension != VERDICT:
        return alert
    return replace(alert, labels=[status_word(x, rubrics[alert.rubric]) for x in alert.labels])


def case_in_words(case: Dossier, rubrics: Mapping[str, Rubric]) -> Dossier:
    evidence = []
    for one in case.evidence:
        alert = in_words(one.alert, rubrics)
        word = dict(zip(one.alert.labels, alert.labels, strict=True))
        worst = [replace(d, labels=[word[x] for x in d.labels]) for d in one.disagreements]
        summary = summary_of(alert, one.judge_changes)
        evidence.append(replace(one, alert=alert, summary=summary, disagreements=worst))
    return replace(case, alerts=[in_words(a, rubrics) for a in case.alerts], evidence=evidence)


def what_happened(alert: Alert) -> str:
    raters = {
        "pair": f"The raters {listed([*map(named, alert.raters)])}",
        "rater": f"The rater {named(alert.raters[0])} and the people who rated the same items",
        "team": "The people who rate",
    }[alert.series]
    if is_from_start(alert):
        return f"{raters} have agreed less well than they should, from the start."
    if differ_more_often(alert):
        return f"{raters} began to disagree more often."
    if fell(alert) and diagnose(alert).cause in ("raters_disagree", "both", "partners"):
        return f"{raters} began to give scores that lie further apart."
    return f"{raters} set off an alert about their agreement, though they disagree no more often."


def who_changed(alert: Alert) -> str:
    found = diagnose(alert)
    if found.retested:
        return f"A retest shows that {named(found.retested)} has changed."
    if found.named is not None:
        return _likely(alert, found, found.named)
    return {
        "from_start": "The evidence cannot tell who is right.",
        "items": "Retests show that none of them has changed, so the items have.",
        "label_mix": "Their answers have become more alike, which can set one off by itself.",
        "rare_label": "They differ on the rarest answer. The evidence cannot tell who changed.",
    }.get(found.cause, "The evidence cannot tell who changed, or whether the items did.")


def _likely(alert: Alert, found: Diagnosis, side: int) -> str:
    name, other = named(alert.raters[side]), named(alert.raters[1 - side])
    likely = f"Most likely {name} has changed"
    if found.ground == "third_raters":
        return f"{likely}: where the two differ, other raters mostly side with {other}."
    if found.ground == "judge_changed" and alert.judge_changes:
        change = alert.judge_changes[0]
        if change.what == "model" and change.before and change.after:
            return f"{likely}: its model went from {change.before} to {change.after} at that time."
        return f"{likely}: it was given another {change.what} at that time."
    if move := found.move:
        gives = answers_given(alert, move.measure, up=move.up)
        return f"{likely}, unless the items did: {name} now gives {gives}."
    return f"{likely}: the disagreement rose with more than one partner."


def figures_of(alert: Alert) -> str:
    """A heading for an alert's evidence."""
    what = f"agreement between {who(alert.series, alert.raters)} on {alert.dimension}"
    return {
        "drift": f"How {what} changed",
        "exact": f"How exact {what} changed",
        "floor": f"How low {what} was",
    }[alert.monitor]


def began(alert: Alert) -> str:
    """The date of the onset: when that rating was given, if a file said so, or else recorded."""
    if alert.onset_at and not alert.onset_undated:
        return alert.onset_at[:10]
    return position_text(alert.onset_position)


def disagreed(*periods: list[list[int]]) -> tuple[int, int]:
    """How many times the two sides gave different labels, and out of how many."""
    table = table_of(*periods)
    return sum(count for (x, y), count in table.items() if x != y), table.total()


def what_lapsed(judge: str) -> str:
    return (
        f"The automated rater {named(judge)} was checked against people and certified, but that "
        "no longer holds."
    )


def why_lapsed(cause: LapseCause | None) -> str:
    return _LAPSED[cause] if cause else ""
