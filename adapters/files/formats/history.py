"""A version history. Each version of a paper repeats all its claims, so only changes are read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from verdict_ledger.adapters.files.dates import date_order
from verdict_ledger.adapters.files.formats import history_verdicts as verdicts
from verdict_ledger.adapters.files.formats.entries import expect, fields_of, id_text, optional_text
from verdict_ledger.adapters.files.ordering import arrange
from verdict_ledger.adapters.files.reading import Context, Reading, plain
from verdict_ledger.adapters.files.scratch.spool import UNDATED
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.domain.errors import InvalidInput
from verdict_ledger.domain.items.commands import Command, Origin, Retract, Submit
from verdict_ledger.domain.items.content import Content
from verdict_ledger.domain.items.revisions import check_content
from verdict_ledger.domain.research.catalogue import (
    SOURCE_STREAMS,
    Describe,
    SourceDescribed,
    requirement_id,
)
from verdict_ledger.domain.text import check_data, clean_id

CLAIMS = "Requirement(s)"


def is_history(document: Any) -> bool:
    return isinstance(document, dict) and any(
        isinstance(version, dict) and "review" in map(plain, version)
        for versions in document.values()
        if isinstance(versions, list)
        for version in versions
    )


def read_history(source: Source, context: Context) -> Reading:
    history = _History(source, context)
    stamps = re.finditer(r'(?i)timestamp\s*"\s*:\s*"([^"]{1,40})', source.text())
    context.dates = context.options.dates or date_order(stamp[1] for stamp in stamps)
    if not isinstance(source.document, dict):
        raise source.fault("a version history maps each paper's file name to a list of versions")
    for paper, versions in source.document.items():
        try:
            history.read_paper(clean_id(paper, "A paper's name"), versions)
        except InvalidInput as error:
            history.reading.refuse("items", ascii(paper), error)
    history.reading.commands = arrange(history.commands, context, lambda c: history.times[id(c)])
    return history.reading


@dataclass(slots=True)
class _Claim:
    """What the versions so far have said of one claim."""

    paper: str
    content: Content | None = None
    opinions: dict[str, verdicts.Opinion] = field(default_factory=dict)
    # The raters who have given a verdict on the present revision.
    raters_with_verdict: set[str] = field(default_factory=set)
    time: datetime = UNDATED


class _History:
    def __init__(self, source: Source, context: Context) -> None:
        self.context = context
        self.rubric = context.options.rubric or "evidence"
        context.versions(self.rubric)
        self.reading = Reading(source.name)
        self.commands: list[Command] = []
        self.times: dict[int, datetime] = {}
        self._claims: dict[str, _Claim] = {}
        self._faults_reported: set[str] = set()

    def read_paper(self, paper: str, versions: object) -> None:
        last_review = None
        in_any_version: set[str] = set()
        in_this_version: set[str] = set()
        for number, entry in enumerate(expect(versions, list, "A paper's versions"), 1):
            place = f"{paper}, version {number}"
            version = fields_of(entry, f"version {number}", ("timestamp", "review", "changes"))
            known = (CLAIMS, "TITLE", "PUBLICATION_YEAR")
            review = fields_of(version.pop("review", None), f"review of version {number}", known)
            claims = expect(review.pop(CLAIMS, None), list, f"{CLAIMS} of version {number}")
            check_data(review, "review")
            check_data(version, "version")
            when = verdicts.time_in(version.get("timestamp"), "timestamp", self.context)
            if review != last_review:
                last_review = review
                event = SourceDescribed(review=review, version=version)
                origin = Origin(self.reading.file, place)
                self.reading.descriptions.append(Describe(SOURCE_STREAMS + paper, event, origin))
            in_this_version = set()
            for index, claim in enumerate(claims, 1):
                self._read_claim(
                    paper, review, claim, when, f"{place}, claim {index}", in_this_version
                )
            in_any_version |= in_this_version
        if dropped := sorted(in_any_version - in_this_version):
            self.reading.notes.append(
                f"The last version of {paper} drops {', '.join(dropped)}; the ledger keeps them."
            )

    def _read_claim(
        self,
        paper: str,
        review: dict[str, Any],
        entry: object,
        when: datetime | None,
        place: str,
        in_this_version: set[str],
    ) -> None:
        item = place
        try:
            claim = fields_of(entry, "A claim", verdicts.CLAIM_KEYS)
            item = clean_id(id_text(claim.pop("claim_id", None), "claim_id"), "claim_id")
            in_this_version.add(item)
            check_data(claim, "claim")
            state = self._claims.setdefault(item, _Claim(paper))
            if state.paper != paper:
                raise InvalidInput(f"claim_id {item!r} is also used by {state.paper}. Change one.")
            rest, opinions = verdicts.split_claim(claim, self.context, self.rubric, item)
            content = _content(paper, review, rest)
        except InvalidInput as error:
            # Later versions repeat the claim, so report each of its faults only once.
            if (fault := f"{item}\n{error}") not in self._faults_reported:
                self._faults_reported.add(fault)
                scored = error.field in self.context.versions(self.rubric)[-1].scales
                where = place if item == place else f"{place} ({item})"
                self.reading.refuse("ratings" if scored else "items", where, error)
            return
        shared = {"rubric": self.rubric, "item": item, "origin": Origin(self.reading.file, place)}
        for command in _changes(state, content, opinions, when, shared):
            # A judge's clock may be behind the file's, but a claim must precede its verdict.
            state.time = self.times[id(command)] = max(state.time, command.occurred_at or UNDATED)
            self.commands.append(command)


def _changes(
    state: _Claim,
    content: Content,
    opinions: dict[str, verdicts.Opinion],
    when: datetime | None,
    shared: dict[str, Any],
) -> Iterator[Command]:
    """The commands for what differs from the claim's previous version.

    This also updates `state`.
    """
    if content != state.content:
        if state.content and state.content.substance != content.substance:
            state.raters_with_verdict = set()
        yield Submit(**shared, content=content, occurred_at=when)
    for rater, opinion in opinions.items():
        if not verdicts.is_unchanged(opinion, state.opinions.get(rater)):
            state.raters_with_verdict.add(rater)
            time = opinion.occurred_at or when
            yield replace(opinion, **shared, revision=content, occurred_at=time)
    if not opinions:
        reason = "The version history returned it to pending"
        for rater in sorted(state.raters_with_verdict):
            yield Retract(**shared, rater=rater, reason=reason, revision=content, occurred_at=when)
        state.raters_with_verdict = set()
    state.content, state.opinions = content, opinions


def _content(paper: str, review: dict[str, Any], claim: dict[str, Any]) -> Content:
    text = optional_text(claim.pop("claim_summary", None), "claim_summary")
    evidence = optional_text(claim.pop("evidence_chunk", None), "evidence_chunk")
    if not text and not evidence:
        raise InvalidInput("A claim needs a claim_summary or an evidence_chunk.")
    named = claim.get("sub_requirement") or claim.get("sub_requirement_key")
    details = {
        "title": review.get("TITLE"),
        "year": review.get("PUBLICATION_YEAR"),
        "fields": claim,
    }
    content = Content(
        text=text or evidence,
        evidence=evidence,
        requirement=requirement_id(optional_text(named, "sub_requirement") or "") or None,
        source=paper,
        details={name: value for name, value in details.items() if value},
    )
    check_content(content)
    return content
