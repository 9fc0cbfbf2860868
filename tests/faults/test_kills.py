"""SIGKILL at seeded moments. `make faults` runs the full count of rounds."""

import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress

import pytest

from benchmarks.workload import write_ratings
from tests.conftest import reachable_folder
from tests.faults.worker import JOBS, RATINGS, repeat
from tests.support.forks import forked
from verdict_ledger import Ledger

ROUNDS = int(os.environ.get("VLEDGER_TEST_ROUNDS", 8))


@pytest.fixture(scope="module")
def place():
    folder = reachable_folder()
    yield folder
    shutil.rmtree(folder)


def kill_server(data):
    """Our own postmaster, and every process under it, as a power cut would."""
    postmaster = int((data / "postgres/postmaster.pid").read_text().split()[0])
    os.kill(postmaster, signal.SIGSTOP)
    children = subprocess.run(["pgrep", "-P", str(postmaster)], capture_output=True).stdout
    for pid in (*map(int, children.split()), postmaster):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_no_acknowledged_event_is_lost_or_doubled(seed, place):
    job, victim, name = list(JOBS)[seed % 4], ("client", "server")[seed // 4 % 2], f"round{seed}"
    with Ledger(place / "db", name, by="worker") as ledger:
        ledger.import_files(write_ratings(place / "start.csv", 300), rubric="evidence")
        ledger.seat(*"abc" * (job == "voting"))
        with forked(repeat, job, place, name, env={}) as worker:
            first = worker.stdout.readline()
            time.sleep(random.Random(seed).uniform(0, 0.5))
            if victim == "server":
                kill_server(place / "db")
                # Between two steps it would restart the server and carry on.
                worker.join(1)
            worker.kill()
            rest, errors = worker.stdout.read(), worker.stderr.read()
        assert "Traceback" not in errors, errors
        step, position = map(int, (first + rest).splitlines()[-1].split())

        assert ledger.verify().ok and ledger.position() >= position
        done, log = step + 1, ledger.log()
        types = Counter(entry.type for entry in log)
        assert {card.rubric_version for card in ledger.cards()} == {types["rubric.adopted.v1"]}
        if job == "voting":
            acts = types["case.opened.v1"] + types["motion.proposed.v1"] + types["vote.cast.v1"]
            assert acts in (done, done + 1)
            assert types["motion.decided.v1"] == types["rubric.adopted.v1"] - 1 == acts // 4
            return
        each = RATINGS if job == "importing" else 1

        def recorded():
            if job == "adopting":
                return ledger.rubric("evidence").version - 1
            return sum(entry.type == "rating.scored.v1" for entry in ledger.log()) - 300

        assert done * each <= recorded() <= (done + 1) * each
        JOBS[job](ledger, done, place)
        assert recorded() == (done + 1) * each and ledger.verify().ok
    assert not (place / "db/postgres/postmaster.pid").exists()
