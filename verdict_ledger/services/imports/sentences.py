"""The sentences about an import's report, which the terminal and the web pages share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verdict_ledger.domain.remedies import Job, Option, remedy
from verdict_ledger.domain.text import counted, listed, some_of
from verdict_ledger.projections.documents.sentences import checked_text
from verdict_ledger.services.imports.report import Counts, ImportedFile, ImportReport

IDS_SHOWN = 20


class Remark(NamedTuple):
    """Something that the user should know about an import, with any advice on what to do."""

    text: str
    # The ids of the items that it is about.
    ids: Sequence[str] = ()
    advice: str = ""


def summary(report: ImportReport, noun: str) -> str:
    """Such as "2 new papers and 1 duplicate". `noun` is what its items are called."""
    items, ratings, parts = report.items, report.ratings, counts(report)
    phrases = [counted(ratings.recorded, "new rating")] * (ratings != Counts())
    # The report counts a revision as one more item. `remarks` reports revisions separately.
    new = max(items.recorded - report.revised, 0)
    if new or report.records or not (phrases or parts.keys() - {"ratings", "items"}):
        phrases.append(counted(new, f"new {noun}"))
    phrases += [
        counted(parts[f"{n}s"].recorded, f"new {n}")
        for n in ("tag", "catalogue")
        if f"{n}s" in parts
    ]
    # Every rater's file repeats the items' text, so with ratings those duplicates go unmentioned.
    duplicate_items = items.duplicates if report.records or ratings == Counts() else 0
    if duplicate_items or report.records:
        phrases.append(counted(duplicate_items, "duplicate"))
    if ratings.duplicates:
        phrases.append(counted(ratings.duplicates, "duplicate rating"))
    if report.problems:
        phrases.append(counted(len(report.problems), "problem"))
    return listed(phrases)


def about_file(file: ImportedFile, noun: str = "item") -> Iterator[str]:
    if file.records:
        new, repeats = counted(file.new_items, f"new {noun}"), counted(file.duplicates, "duplicate")
        yield f"{counted(file.records, 'record')}: {new} and {repeats}."
    if file.suspects:
        yield f"May be another paper too: {counted(file.suspects, 'record')}." + remedy(
            "See them with ", Job("duplicates list"), "."
        )
    if file.ignored_columns:
        yield f"Ignored columns: {', '.join(file.ignored_columns)}."
    if file.blank:
        yield f"Not rated: {counted(file.blank, 'row')}."
    yield from file.notes


def count_headings(report: ImportReport) -> list[str]:
    return ["would record" if report.dry_run else "recorded", "duplicates", "invalid"]


def counts(report: ImportReport) -> dict[str, Counts]:
    rare = {"catalogues": report.catalogues, "tags": report.tags}
    usual = {"ratings": report.ratings, "items": report.items}
    return usual | {name: each for name, each in rare.items() if each != Counts()}


def remarks(report: ImportReport) -> Iterator[Remark]:
    if systems := report.systems:
        which = f"{len(systems):,} systems:" if systems[1:] else "the system"
        yield Remark(f"The items go under {which} {some_of(systems)}.")
    if report.revised:
        # These tools grade the answer that is in the file, so the grade fits no other text.
        graded = any(file.format in ("inspect", "promptfoo") for file in report.files)
        began = "would begin" if report.dry_run else "began"
        yield Remark(
            f"New content {began} a revision of {counted(len(report.revised_items), 'item')}. "
            "Earlier ratings stay with the earlier content.",
            report.revised_items,
            "" if graded else _keep_text_advice(report.dry_run),
        )
    if report.quotations:
        yield Remark(checked_text(report.quotations))
    if report.kept_text:
        items = counted(len(report.kept_text), "item")
        yield Remark(f"The text differs for {items}, and was left as it is.", report.kept_text)
    if report.older_text:
        yield Remark(
            f"For {counted(len(report.older_text), 'item')}, the file has the text of an earlier "
            "revision. The later text stays, and the file's ratings go with the earlier.",
            report.older_text,
            remedy(
                "To go back to it, import with ",
                Option("revise"),
                " and a new value for a tag that they have, or use ",
                Job("submit"),
                ".",
            ),
        )
    if report.unrecorded_notes:
        were = "would not be" if report.dry_run else "were not"
        yield Remark(
            f"Notes {were} added to {counted(report.unrecorded_notes, 'rating')} that the "
            "ledger already holds. A new ledger would get them."
        )
    if report.superseded:
        replaced = "would replace" if report.dry_run else "replaced"
        ratings = counted(report.superseded, "rating")
        yield Remark(f"{ratings} {replaced} earlier scores by the same rater.")
    if report.backdated:
        superseded = "would supersede" if report.dry_run else "superseded"
        yield Remark(
            f"{counted(report.backdated, 'rating')} {superseded} one with a later date. "
            "To let the dates decide, import the files together into a new ledger."
        )
    if report.retracted:
        yield Remark(
            f"Left out as duplicates: {counted(report.retracted, 'rating')} with the same scores "
            "as a retracted one.",
            advice=remedy(
                "If the items were rated afresh, give a label that is new as ", Option("run"), "."
            ),
        )
    elif report.ratings.recorded and report.ratings.duplicates:
        opening = "If the duplicates are a judge's new run with the same answers, name it with "
        yield Remark(remedy(opening, Option("run"), "."))


def _keep_text_advice(dry_run: bool) -> str:
    keep = Option("keep_text")
    if dry_run:
        return remedy("To put the ratings on the recorded text instead, add ", keep, ".")
    return remedy(
        "Next time, ",
        Option("dry_run"),
        " names these first, and ",
        keep,
        " keeps the recorded text.",
    )


def some(ids: Sequence[str]) -> str:
    """The first few ids, and how many more there are."""
    shown, more = ", ".join(ids[:IDS_SHOWN]), len(ids[IDS_SHOWN:])
    if not more:
        return shown
    return f"{shown} and {more:,} more." + remedy(Option("problems"), " lists them all.")
