import os
import subprocess
import sys
from contextlib import closing
from operator import length_hint

import pytest

from tests.support.basics import refused
from tests.support.jobs import die_elsewhere, square_and_process
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.processes import share, workers_wanted


@pytest.mark.parametrize(("workers", "helping"), [(0, False), (1, False), (2, False), (1, True)])
def test_results_come_in_order_from_as_many_processes_as_were_asked_for(workers, helping):
    squares, processes = zip(
        *share(square_and_process, range(9), workers, helping=helping), strict=True
    )
    assert squares == (0, 1, 4, 9, 16, 25, 36, 49, 64)
    assert len(set(processes) - {os.getpid()}) == workers
    assert (os.getpid() in processes) == (helping or not workers)


@pytest.mark.parametrize(("queued", "taken"), [(1, 2), (3, 4)])
def test_the_caller_runs_ahead_of_a_worker_only_as_far_as_its_queue(queued, taken):
    tasks = iter(range(9))
    results = share(abs, tasks, 1, queued=queued)
    assert (next(results), length_hint(tasks)) == (0, 9 - taken)
    assert list(results) == list(range(1, 9))


def test_tasks_and_results_may_be_far_larger_than_a_pipe():
    tasks = [letter * 3_000_000 for letter in "abcde"]
    assert list(share(str.upper, tasks, 2)) == [letter * 3_000_000 for letter in "ABCDE"]


def test_the_share_of_a_worker_that_is_killed_is_done_here():
    tasks = [(number, os.getpid()) for number in range(6)]
    assert list(share(die_elsewhere, tasks, 2)) == [0, 1, 2, 3, 4, 5]


def test_a_job_fails_as_it_would_with_no_workers():
    results = share(int, ["1", "2", "three", "4"], 2)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(ValueError, match="three"):
        next(results)


def test_no_worker_outlives_a_caller_who_stops_early():
    with closing(share(square_and_process, range(100), 2)) as results:
        workers = [next(results)[1] for _ in range(2)]
    for worker in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


@pytest.mark.parametrize(
    ("name", "value"),
    [("frozen", True), ("executable", "/bin/false"), ("executable", "/no/python")],
)
def test_a_program_that_cannot_start_python_does_the_work_itself(name, value, monkeypatch):
    monkeypatch.setattr(sys, name, value, raising=False)
    assert list(share(square_and_process, [3], 2)) == [(9, os.getpid())]


@pytest.mark.skipif(sys.platform != "linux", reason="It asks /proc which process did the work.")
def test_a_script_with_no_main_guard_runs_once(write):
    script = write(
        "script.py",
        "import os\n"
        "from verdict_ledger.adapters.processes import share\n"
        "open(__file__ + '.runs', 'a').write('ran')\n"
        "print(os.getpid() in map(int, share(os.readlink, ['/proc/self'] * 4, 2)))\n",
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("False\n", "")
    assert script.with_suffix(".py.runs").read_text() == "ran"


@pytest.mark.parametrize(("cores", "workers"), [(1, 0), (2, 2), (64, 3)])
def test_workers_follow_the_cores_that_the_process_may_use(cores, workers, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    assert workers_wanted() == workers
    monkeypatch.setenv("VLEDGER_WORKERS", "1")
    assert workers_wanted() == 1


@pytest.mark.parametrize("given", ["-1", "two", "1.5", "33"])
def test_a_number_of_workers_that_makes_no_sense_is_named(given, monkeypatch):
    monkeypatch.setenv("VLEDGER_WORKERS", given)
    with refused(InvalidInput, "VLEDGER_WORKERS cannot be"):
        workers_wanted()


def test_a_mistaken_setting_is_not_blamed_on_a_files_rows(cli, write, monkeypatch):
    monkeypatch.setenv("VLEDGER_WORKERS", "banana")
    path = write("a.csv", "item,rater,rigor_score\nc1,ann,4\n")
    done = cli.run("import", path, "--rubric", "evidence", "--skip-invalid", code=1)
    assert done.err == "Error: VLEDGER_WORKERS cannot be 'banana'. Give 0 to 32.\n"
