"""Synthetic evidence ratings, and a server to put them on."""

import csv
import random
import shutil
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from string import ascii_lowercase

from verdict_ledger.adapters.postgres.local.server import LocalServer

REVIEW = {"rubric": "evidence", "tags": ["topic", "site"]}
GRADED = ("strength_score", "rigor_score", "relevance_score", "reproducibility_score")
DIMENSIONS = (*GRADED, "directness", "is_recent")


def write_ratings(path, ratings, *, per_item=3, raters=3, seed=1, judge=False):
    """Raters who mostly agree: each is one step off on a dimension about one time in five."""
    chance = random.Random(seed)
    names = [f"rater-{number}" for number in range(raters)]
    names[0] = "judge" if judge else names[0]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["item", "rater", *DIMENSIONS, *["kind"] * judge])
        for item in range(-(-ratings // per_item)):
            quality = chance.gauss(3.2, 0.9)
            truth = [round(chance.gauss(quality, 0.7)) for _ in GRADED]
            plain = [chance.randint(1, 3), chance.choice(["true", "false"])]
            for name in chance.sample(names, per_item)[: ratings - item * per_item]:
                graded = [min(5, max(1, round(chance.gauss(level, 0.4)))) for level in truth]
                kind = ["judge" if name == "judge" else "human"] * judge
                writer.writerow([f"claim-{item}", name, *graded, *plain, *kind])
    return path


def by_rater(path):
    """The same rows, as when each rater hands in a whole sheet."""
    header, *rows = path.read_text().splitlines(keepends=True)
    path.write_text(header + "".join(sorted(rows, key=lambda row: row.split(",")[1])))
    return path


def write_review(path, ratings, *, characters=1_200):
    """Like real use: twelve raters, three to an item, with abstracts, notes, times and tags."""
    chance, plain = random.Random(2), write_ratings(path.with_suffix(".plain"), ratings, raters=12)
    words = ["".join(chance.choices(ascii_lowercase, k=chance.randint(2, 10))) for _ in range(5000)]
    start = datetime(2026, 1, 1, tzinfo=UTC)
    with plain.open(newline="") as source, path.open("w", newline="") as file:
        rows, writer = csv.reader(source), csv.writer(file)
        writer.writerow([*next(rows), "text", "topic", "site", "note", "rated_at"])
        for number, (_, own) in enumerate(groupby(rows, itemgetter(0))):
            text = " ".join(chance.choices(words, k=characters // 7))
            tags = f"topic-{chance.randrange(5)}", f"site-{chance.randrange(40)}"
            for row in own:
                note = " ".join(chance.choices(words, k=12)) if chance.random() < 0.3 else ""
                # An item's raters come to it within a few hundred items of one another.
                when = start + timedelta(minutes=number + chance.randrange(300))
                writer.writerow([*row, text, *tags, note, when.isoformat()])
    plain.unlink()
    return path


def adopt_review_rubric(ledger):
    """`evidence`, with the drift monitors keeping its topics apart."""
    rubric = ledger.rubric("evidence").definition
    policy = rubric.policy.model_copy(update={"topic": "topic"})
    ledger.adopt(rubric.model_copy(update={"policy": policy}), reason="Topics differ")


def read_ratings(path):
    """Each row as its item, its rater, typed scores, and the row itself."""
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            scores = {name: int(row[name]) for name in DIMENSIONS[:-1]}
            yield row["item"], row["rater"], scores | {"is_recent": row["is_recent"] == "true"}, row


@contextmanager
def scratch_server():
    """A folder, and the connection string of a private server with the product's own settings."""
    folder = Path(tempfile.mkdtemp(prefix="vl-bench-"))
    folder.chmod(0o755)
    server = LocalServer(folder / "server")
    try:
        yield folder, server.acquire()
    finally:
        server.release()
        shutil.rmtree(folder)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
