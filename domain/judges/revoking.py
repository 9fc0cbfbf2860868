"""Ending a certificate by a decision: someone revokes it, or withdraws labels that it counted."""

from collections.abc import Container, Sequence

from verdict_ledger.domain.errors import InvalidInput, NotFound, suggestion
from verdict_ledger.domain.handles import spelling_among
from verdict_ledger.domain.items.evolving import as_it_was
from verdict_ledger.domain.items.state import Item
from verdict_ledger.domain.items.tags import has_tags
from verdict_ledger.domain.judges.certificates import CertificateState, certificates_for
from verdict_ledger.domain.judges.events import CertificateRevoked, JudgeCertified, RevocationCause
from verdict_ledger.domain.judges.verdicts import rated_at
from verdict_ledger.domain.judges.versions import id_in_a_trial, id_of
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.remedies import Option, remedy
from verdict_ledger.domain.text import clean_handle, listed


def certificates_to_revoke(
    certificates: Sequence[CertificateState], rubric: str, judge: str | None
) -> list[CertificateState]:
    """All of one judge's certificates. With no name, the rubric must have certified only one."""
    events = (standing.record.event for standing in certificates)
    judges = list(dict.fromkeys(event.rater for event in events if event.rubric == rubric))
    if not judges:
        raise NotFound(f"No judge has been certified under rubric {rubric!r}.")
    if judge is None and len(judges) > 1:
        raise InvalidInput(
            f"Rubric {rubric!r} has several certified judges: {listed(judges)}."
            + remedy("Choose one with ", Option("judge", "NAME"), "."),
            "judge",
        )
    if not (spelt := judges[0] if judge is None else spelling_among(clean_handle(judge), judges)):
        raise NotFound(
            f"{judge!r} has no certificate under rubric {rubric!r}."
            f"{suggestion(judge or '', judges)} Its certified judges: {listed(judges)}."
        )
    return certificates_for(certificates, rubric, spelt)


def revocations(
    standings: Sequence[CertificateState], cause: RevocationCause, reason: str
) -> list[CertificateRevoked]:
    """The events that revoke them. A lapsed one needs one too, as it covers earlier ratings."""
    return [
        CertificateRevoked(
            rubric=standing.record.event.rubric,
            rater=standing.record.event.rater,
            certificate=standing.record.position,
            cause=cause,
            reason=reason,
        )
        for standing in standings
        if not standing.revoked
    ]


def counted_by(
    certified: Record[JudgeCertified],
    sample: Container[str] | None,
    item: Item,
    positions: Container[int],
) -> bool:
    """Whether any of the item's events at these positions was part of a certificate's evidence.

    That is a label by people on an item that the version rated, or the verdict that they checked.
    `sample` has the ids of the certificate's round, if it has one.
    """
    event = certified.event
    if item.rubric != event.rubric or (sample is not None and item.id not in sample):
        return False
    then = as_it_was(item, certified.position)
    # With a round, the evidence is about the revision that was drawn, and otherwise the latest.
    drawn = [revision for revision in then.revisions if event.round in revision.rounds]
    if not (revision := next(reversed(drawn or then.revisions), None)):
        return False
    name, trial = event.trial or event.rater, bool(event.trial)
    version_id = id_in_a_trial(event.version) if trial else id_of(event.version)
    if not (judged_at := rated_at(revision, name, version_id, trial=trial)):
        return False
    people = [rater for rater in revision.raters.values() if rater.kind == "human"]
    labels = [rating.position for person in people for rating in person.ratings]
    # Tags are checked only on the latest revision. An earlier one counts because a round drew it.
    if not labels or not (has_tags(revision.tags, event.where) or revision is not then.latest):
        return False
    verdicts = [person.independent.verdict for person in people]
    if revision.reconciliation and verdicts.count("approved") == verdicts.count("rejected"):
        labels.append(revision.reconciliation.position)
    return any(position in positions for position in [judged_at, *labels])
