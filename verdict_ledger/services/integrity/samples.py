"""Checking that each random round is the sample that the log gives."""

from verdict_ledger.adapters.postgres.log import Log
from verdict_ledger.core.view import LedgerView
from verdict_ledger.domain.rounds.events import ROUND_STREAMS, RoundOpened
from verdict_ledger.domain.rounds.sampling import Redraw
from verdict_ledger.services.integrity.seals import Fault


def check_samples(log: Log) -> list[Fault]:
    now, records = LedgerView(log), log.streams(log.stream_names(ROUND_STREAMS))
    samples = [Redraw(r) for r in records if isinstance(r.event, RoundOpened) and r.event.random]
    for rubric in {sample.opened.event.rubric for sample in samples}:
        of_rubric = [sample for sample in samples if sample.opened.event.rubric == rubric]
        for item in now.items(now.item_streams(rubric), withdrawn=True):
            for sample in of_rubric:
                sample.see(item)
    return [
        Fault(
            f"The round {opened.event.round} is not the sample that the log gives.", opened.position
        )
        for sample in samples
        if not sample.follows_from(
            log.until((opened := sample.opened).position - 1).frontier().root()
        )
    ]
