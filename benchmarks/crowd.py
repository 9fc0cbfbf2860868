"""Cost on one item: ten times the ratings may cost at most twelve times as much."""

import gc
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median

from verdict_ledger import Content, Ledger, Rate, Submit
from verdict_ledger.adapters.gc_tuning import collect_less_often
from verdict_ledger.core.catch_up import catch_up

SIZES = (500, 5_000)
ROUNDS = 5
LIMIT = 12
NAMES = "strength_score rigor_score relevance_score directness is_recent reproducibility_score"
_ledgers = count()


def scores(number: int) -> dict[str, object]:
    levels = (3 + number % 2, 4, 3 + number % 3, 2, number % 5 == 0, 1 + number % 5)
    return dict(zip(NAMES.split(), levels, strict=True))


def costs(folder: Path, size: int, rater: Callable[[int], str]) -> dict[str, float]:
    about = {"rubric": "evidence", "item": "c1"}
    ratings = [Rate(**about, rater=rater(n), scores=scores(n)) for n in range(size)]
    table = folder / "ratings.csv"
    rows = [",".join(map(str, ["c2", r.rater, *r.scores.values()])) for r in ratings]
    table.write_text("\n".join([",".join(["item", "rater", *NAMES.split()]), *rows]))
    with Ledger(folder / "db", f"crowd{next(_ledgers)}", by="lead") as ledger:
        ledger.record([Submit(**about, content=Content(text="A synthetic claim"))])
        jobs: dict[str, Callable[[], object]] = {
            "record": lambda: ledger.record(ratings),
            "record as many again": lambda: ledger.record(ratings),
            "card": lambda: ledger.card("c1"),
            "why": lambda: ledger.why("c1"),
            "import": lambda: ledger.import_files(table, rubric="evidence"),
            "import again": lambda: ledger.import_files(table, rubric="evidence"),
            "rebuild": ledger.rebuild,
            "withdraw": lambda: ledger.withdraw_import(table, reason="Wrong"),
            "import afresh": lambda: ledger.import_files(table, rubric="evidence"),
        }
        seconds = {}
        for name, job in jobs.items():
            gc.collect()
            start = time.process_time()
            job()
            # A writer would do this only for the larger size.
            catch_up(ledger._session.database)
            seconds[name] = time.process_time() - start
    return seconds


def main() -> int:
    collect_less_often()
    worst = 0.0
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o755)
        with Ledger(folder / "db") as keeps_the_server_up:
            keeps_the_server_up.position()
            for who, rater in (("one rater", lambda n: "a"), ("distinct raters", "r{}".format)):
                rounds = [[costs(folder, size, rater) for size in SIZES] for _ in range(ROUNDS)]
                for job in rounds[0][0]:
                    ratio = median(large[job] / small[job] for small, large in rounds)
                    print(f"{who:16} {job:21} {ratio:5.1f} times, {rounds[-1][1][job]:.2f} s")
                    worst = max(worst, ratio)
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
