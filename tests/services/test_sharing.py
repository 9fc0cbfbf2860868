import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from psycopg.conninfo import make_conninfo

from benchmarks.sharing import Clock, simulate
from tests.support.basics import ROOT, SCREENING, adopt, refused
from verdict_ledger import Content, Ledger, LedgerError, NotFound, Submit
from verdict_ledger.adapters.files.rubrics import template_text

YES, NO = {"decision": "include"}, {"decision": "exclude"}


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ledger(new_ledger, clock):
    return new_ledger(clock=clock)


def review(ledger, people=2, **voters):
    """Each item, with the one-letter names of those who have included it."""
    adopt(ledger, f"{SCREENING}[policy]\nmin_ratings = {people}\n")
    ledger.record(Submit(rubric="screening", item=i, content=Content(text=i)) for i in voters)
    for item, names in voters.items():
        for name in names:
            ledger.acting_as(name).rate(item, YES)


def offered(ledger, name, after=None):
    task = ledger.acting_as(name).next_task(after=after, needed_only=True)
    return task and task.item


def test_twelve_people_with_a_task_each_give_two_votes_a_paper(ledger, clock):
    counts = simulate(ledger, clock, papers=60)
    assert len(counts) == 60 and min(counts) == 2 and sum(counts) <= 120 * 1.02


def test_twelve_who_ask_at_the_same_moment_share_the_need(ledger):
    review(ledger, x="", y="", z="a")
    together = threading.Barrier(12)

    def ask(number):
        together.wait()
        return offered(ledger, f"r{number}")

    with ThreadPoolExecutor(12) as pool:
        assert Counter(pool.map(ask, range(12))) == {"x": 2, "y": 2, "z": 1, None: 7}


def test_the_order_of_offers(ledger):
    review(ledger, 3, done="abc", new="", begun="a", nearly="ab", skip="ab", pilot="")
    ledger.open_round("pilot", rubric="screening", items=["pilot"])
    me, met, last = ledger.acting_as("me"), [], "skip"
    while task := me.next_task(after=last):
        met.append((last := task.item, task.extra, task.held_until is not None))
        me.rate(last, YES)
    needed = [(item, False, True) for item in ("pilot", "nearly", "begun", "new", "skip")]
    assert met == [*needed, ("done", True, False)]


def test_a_hold_counts_for_thirty_minutes_and_is_not_in_the_log(ledger, clock):
    review(ledger, x="a")
    position, until = ledger.position(), clock.now + timedelta(minutes=30)
    b, c = ledger.acting_as("b"), ledger.acting_as("c")
    assert b.next_task().held_until == b.task("x").held_until == until
    clock.now = until - timedelta(seconds=1)
    assert offered(ledger, "c") is None and c.next_task().extra
    assert [one.workload()[0].needed for one in (b, c)] == [1, 0]
    clock.now = until
    assert (offered(ledger, "c"), offered(ledger, "b")) == ("x", None)
    assert ledger.position() == position


def test_asking_again_gives_the_same_item_and_a_skip_frees_it(ledger):
    review(ledger, x="a", y="a", z="a")
    first = offered(ledger, "b")
    assert offered(ledger, "B") == first
    second = offered(ledger, "b", after=first)
    assert offered(ledger, "b", after=first) == second != first
    third = offered(ledger, "b", after=second)
    assert {first, second, third} == {"x", "y", "z"}
    assert offered(ledger, "b", after=third) == first
    assert {offered(ledger, name) for name in "cde"} == {second, third, None}


def test_only_a_rounds_own_raters_hold_it_up(ledger):
    review(ledger, x="a")
    ledger.open_round("audit", rubric="screening", items=["x"], raters=["c", "d"], ratings=1)
    assert [offered(ledger, name) for name in "bcde"] == ["x", "x", None, None]


def test_the_documented_writer_holds_and_a_reader_does_not(ledger, owner, url, clock):
    review(ledger, x="a")
    [grants] = re.findall(
        r"```sql\n(.*?)```", (ROOT / "docs/reference/operations.md").read_text(), re.S
    )
    grants = grants.replace("vledger_default", f"vledger_{ledger.name}")
    owner.execute(re.sub(r"\bledger_(?=writer|auditor|eraser)", ledger.name, grants))
    held = []
    for options in (
        f"-c role={ledger.name}auditor",
        "-c default_transaction_read_only=on",
        f"-c role={ledger.name}writer",
    ):
        address = make_conninfo(url, options=options)
        with Ledger(address, ledger.name, by=f"r{len(held)}", clock=clock) as other:
            task = other.next_task(after="x")
        assert (task.item, task.extra) == ("x", False)
        held.append(task.held_until is not None)
    assert held == [False, False, True] and offered(ledger, "b") is None


def test_an_offer_does_not_wait_for_a_writer(ledger):
    review(ledger, x="")
    with ThreadPoolExecutor(1) as pool, ledger._session.writing():
        assert pool.submit(offered, ledger, "a").result(timeout=20) == "x"


def test_rebuild_keeps_holds_and_makes_a_lost_table_again(ledger, owner):
    review(ledger, x="a")
    assert offered(ledger, "b") == "x"
    ledger.rebuild()
    assert offered(ledger, "c") is None
    owner.execute("DROP TABLE offers")
    with refused(LedgerError, "rebuild"):
        offered(ledger, "c")
    ledger.rebuild()
    assert offered(ledger, "c") == "x" and ledger.verify().ok


def test_progress_by_stage_round_and_rater(ledger, cli):
    assert "nothing to rate" in cli.run("progress").out
    review(ledger, done="ab", split="a", half="a", new="")
    ledger.acting_as("b").rate("split", NO)
    adopt(ledger, template_text("full-text"))
    ledger.add_user("idle", roles=["rater"])
    ledger.open_round("audit", rubric="screening", items=["done"], raters=["c"], ratings=1)
    ledger.acting_as("b").finish()
    found = cli.json("progress")
    assert [tuple(stage.values()) for stage in found["stages"]] == [
        ("screening", None, 4, 3, 4, 1, 0, 0, 0, 0),
        ("full-text", "screening", 0, 0, 0, 0, 1, 0, 0, 0),
    ]
    assert [tuple(r.values()) for r in found["rounds"]] == [
        ("audit", "screening", 1, 1, 1, ["c"], 0)
    ]
    raters = ledger.progress(rubric="screening").raters
    assert [(r.rater, r.rated, r.can_take, r.finished) for r in raters] == [
        ("a", 3, 1, False),
        ("b", 2, 2, True),
        ("c", 0, 3, False),
        ("idle", 0, 2, False),
    ]
    ledger.advance("full-text")
    assert cli.json("progress", "--as-of", found["position"]) == found
    assert re.search(r"full-text +1 +1 +2 +0 +0", cli.run("progress").out)


def test_finishing_is_recorded_once_and_marks_later_ratings(ledger, cli):
    review(ledger, x="a", y="b")
    assert offered(ledger, "a") == "y"
    assert "a has finished" in cli.run("finish", "--by=A").out
    assert offered(ledger, "c") and offered(ledger, "d") and not offered(ledger, "e")
    position = ledger.position()
    assert not cli.json("finish", "--by=a")["recorded"] and ledger.position() == position
    ledger.acting_as("a").rate("y", YES)
    ratings = [e.data for e in ledger.log() if "scores" in e.data]
    assert [rating.get("blind") for rating in ratings] == [None, None, False]
    with refused(NotFound, "no rater or user 'aa'"):
        ledger.acting_as("aa").finish()
    assert ledger.verify().ok


def test_a_leavers_ratings_go_in_one_step_as_the_dry_run_said(ledger, cli):
    review(ledger, both="ab", alone="a", others="bc", settled="ab", revised="a")
    ledger.reconcile("settled", verdict="rejected", reason="Looked again")
    ledger.submit("revised", rubric="screening", text="Other words")
    ledger.acting_as("a").rate("revised", NO)
    words, position = ("retract", "--all", "--rater=A", "--reason=Left"), ledger.position()
    assert "1 from approved to pending: both" in cli.run(*words, "--dry-run").out
    rehearsed = cli.json(*words, "--dry-run")
    assert ledger.position() == position
    assert (rehearsed["ratings"], rehearsed["items"], rehearsed["reconciled"]) == (5, 4, 1)
    assert cli.json(*words) == rehearsed | {"dry_run": False, "replays": []}
    assert [c.item for c in ledger.cards(status="pending")] == ["alone", "both", "revised"]
    assert ledger.acting_as("a").workload()[0].rated == 0 and offered(ledger, "c") == "both"
    position = ledger.position()
    assert "no such rating to retract" in cli.run(*words).out and ledger.position() == position
    assert ledger.verify().ok


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--rater=a", "either ITEM or --all"),
        ("x --all --rater=a", "either ITEM or --all"),
        ("x --dry-run --rater=a", "only with --all"),
        ("--all --revision=1 --rater=a", "do not go with --all"),
        ("--all --rater=aa", "no rater or user"),
        ("--all --rater=a --rubric=screenin", "screening"),
    ],
)
def test_a_mistaken_retraction_records_nothing(ledger, cli, words, said):
    review(ledger, x="a")
    position, ran = ledger.position(), cli.run("retract", "--reason=R", *words.split(), code=None)
    assert ran.code and said in ran.err and ledger.position() == position
