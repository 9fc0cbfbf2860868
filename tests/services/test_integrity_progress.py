"""A job of several passes over the log reports one figure, which rises to its total."""

import pytest

from verdict_ledger import Content, Submit
from verdict_ledger.adapters.postgres import log
from verdict_ledger.core import progress
from verdict_ledger.services.integrity import backup


@pytest.fixture
def claims(ledger):
    texts = {f"c{n}": f"Claim number {n}." for n in range(60)}
    ledger.record(
        [Submit(rubric="evidence", item=item, content=Content(text=texts[item])) for item in texts]
    )
    return ledger


def reported(job, *arguments, **options):
    calls = []
    job(*arguments, **options, progress=lambda *call: calls.append(call))
    return calls


def test_progress_moves_through_each_whole_job(claims, new_ledger, tmp_path, monkeypatch):
    for module in (log, progress, backup):
        monkeypatch.setattr(module, "PAGE", 5)
    size, file = claims.position(), tmp_path / "claims.backup"
    for calls in (
        reported(claims.verify),
        reported(claims.rebuild),
        reported(claims.backup, tmp_path / "bare.backup", without_text=True),
        reported(claims.backup, file),
        reported(new_ledger().restore, file),
        reported(claims.erase, matching="number 7.", reason="copyright", dry_run=True),
        reported(claims.erase, matching="number 7.", reason="copyright"),
    ):
        done = [done for done, _ in calls]
        assert {total for _, total in calls} == {size}
        assert done == sorted(done) and done[0] < size / 10 and done[-1] == size
        assert len(set(done)) > 10


def test_a_short_log_is_one_step_and_so_draws_no_bar(claims):
    size = claims.position()
    assert reported(claims.verify) == reported(claims.rebuild) == [(size, size)]
    assert reported(claims.erase, "c1", reason="copyright") == []
