"""A client that repeats one job until it is killed, and prints each step that is acknowledged."""

import sys
from itertools import count

from benchmarks.workload import write_ratings
from tests.support.basics import STRONG
from verdict_ledger import Ledger, StoreError

RATINGS = 120


def version(ledger, step):
    rubric = ledger.rubric("evidence").definition
    return rubric.model_copy(update={"approve": {"composite": 2.5 + step % 2}})


def importing(ledger, step, folder):
    path = write_ratings(folder / "ratings.csv", RATINGS, seed=step)
    ledger.import_files(path, rubric="evidence", run=f"step-{step}", batch_size=25)


def rebuilding(ledger, step, folder):
    ledger.rate(f"claim-{step % 9}", STRONG, key=f"step-{step}")
    ledger.rebuild()


def adopting(ledger, step, folder):
    ledger.adopt(version(ledger, step), reason=f"step-{step}")


def voting(ledger, step, folder):
    """Four steps to a ruling, of which the last also adopts a version."""
    case, a, b = f"case-{step // 4 + 1}", ledger.acting_as("a"), ledger.acting_as("b")
    [
        a.open_case,
        lambda: a.propose(case, "amend", rubric=version(ledger, step // 4)),
        lambda: a.vote(case, True),
        lambda: b.vote(case, True),
    ][step % 4]()


JOBS = {job.__name__: job for job in (importing, rebuilding, adopting, voting)}


def repeat(job, folder, name):
    with Ledger(folder / "db", name, by="worker") as ledger:
        try:
            for step in count():
                JOBS[job](ledger, step, folder)
                print(step, ledger.position(), flush=True)
        except StoreError as error:
            sys.exit(str(error))
