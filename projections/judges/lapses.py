"""Each certificate's lapses as of any position, from rows that say when each began and ended."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from verdict_ledger.domain.judges.certificates import Absence, CertificateState, Lapse, lapse_of
from verdict_ledger.domain.judges.events import (
    CertificateRetested,
    CertificateRevoked,
    JudgeCertified,
)
from verdict_ledger.domain.judges.restoring import lapse_by_retest
from verdict_ledger.domain.judges.tracking import Tracking
from verdict_ledger.domain.record import Record
from verdict_ledger.domain.retests.state import Retest
from verdict_ledger.projections.drift.namings import NAMINGS, lapse_in
from verdict_ledger.projections.engine.store import Above, Below, Store, Where
from verdict_ledger.projections.judges.tracking import (
    ABSENCES,
    CERTIFICATES,
    absence_in,
    tracking_in,
)


def standings(
    store: Store, records: Sequence[Record[Any]], changed: Sequence[Retest], as_of: int, head: int
) -> list[CertificateState]:
    """Every certificate's state at `as_of`.

    `store` has the rows as of `head`, the end of the log, and they serve for the past too.
    `changed` are the retests that found a judge changed.
    """
    certified = {str(r.position): r for r in records if isinstance(r.event, JudgeCertified)}
    rows, namings = store.get(CERTIFICATES, [*certified]), store.get(NAMINGS, [*certified])
    revoked, retested = _last(CertificateRevoked, records), _last(CertificateRetested, records)
    spanning: Where = {"position": Below(as_of + 1), "ended_at": Above(as_of)}
    ended = store.select(ABSENCES, spanning) if as_of < head else []
    absent, states = {row.certificate: absence_in(row) for row in ended}, []
    for key, record in certified.items():
        tracking, retest = tracking_in(rows[key]), retested.get(key)
        # A lapse that a retest did not undo is final, whatever is withdrawn later.
        final = retest if retest and retest.event.result != "unchanged" else None
        settled_at = min(as_of, final.position) if final else as_of
        lapses = [
            tracking.lapse,
            *(
                restoration.lapse
                for restoration in tracking.restorations
                if as_of < restoration.position
            ),
            *(lapse for at, lapse in tracking.undone.items() if lapse.position <= settled_at < at),
            lapse_by_retest(record, changed),
            lapse_in(namings[key]) if key in namings else None,
            lapse_of(revoked[key]) if key in revoked else None,
        ]
        lapses.append(tracking.refutation_given(lapses))
        absence = absent.get(key, tracking.absence)
        restorations = [
            restoration
            if (restoration.checked_at or 0) <= as_of
            else replace(restoration, checked_at=None)
            for restoration in tracking.restorations
            if restoration.position <= as_of
        ]
        states.append(
            CertificateState(
                record,
                begun=tracking.begun is not None and tracking.begun <= as_of,
                lasting=[lapse for lapse in lapses if lapse and lapse.position <= as_of],
                absence=absence.lapse if absence and absence.lapse.position <= as_of else None,
                restorations=restorations,
                retested=final,
                revoked=revoked.get(key),
            )
        )
    return states


def _last(kind: type[Any], records: Sequence[Record[Any]]) -> dict[str, Record[Any]]:
    return {str(r.event.certificate): r for r in records if isinstance(r.event, kind)}


def present_tracking(store: Store, standing: CertificateState) -> Tracking:
    [row] = store.get(CERTIFICATES, [str(standing.record.position)]).values()
    return tracking_in(row)


def lapses_to_notify(
    store: Store, standing: CertificateState, after: int
) -> Iterator[tuple[int, Lapse]]:
    """The lapses that give a notice after a position, each with the position of its notice.

    A certificate that a lasting cause has lapsed gives none for a further one.
    """
    ended: Where = {"certificate": str(standing.record.position), "ended_at": Above(after)}
    absences: list[Absence] = [absence_in(row) for row in store.select(ABSENCES, ended)]
    if standing.absence:
        absences += filter(None, [present_tracking(store, standing).absence])
    first = min(standing.lasting, key=lambda lapse: lapse.position, default=None)
    periods: list[tuple[Lapse, int | None]] = [(first, None)] if first else []
    periods += [(restoration.lapse, restoration.position) for restoration in standing.restorations]
    for absence in absences:
        if (at := absence.noticed_at) and not any(_holds(*period, at) for period in periods):
            yield at, absence.lapse
    yield from ((lapse.position, lapse) for lapse, _ in periods)


def _holds(lapse: Lapse, ended_at: int | None, position: int) -> bool:
    return lapse.position < position and (ended_at is None or position < ended_at)
