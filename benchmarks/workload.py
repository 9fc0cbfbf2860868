"""Synthetic evidence ratings, and a server to put them on."""

import csv
import random
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from verdict_ledger.adapters.postgres.local.server import LocalServer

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


def read_ratings(path):
    """Each row as its item, its rater and typed scores."""
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            scores = {name: int(row[name]) for name in DIMENSIONS[:-1]}
            yield row["item"], row["rater"], scores | {"is_recent": row["is_recent"] == "true"}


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
