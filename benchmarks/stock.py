"""The baselines: the same ratings kept with eventsourcing as it comes."""

import time
from itertools import combinations
from uuid import NAMESPACE_URL, uuid5

import psycopg
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event
from eventsourcing.postgres import PostgresTrackingRecorder
from eventsourcing.projection import Projection, ProjectionRunner
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import SQL
from psycopg.types.json import Jsonb

from benchmarks.workload import DIMENSIONS, read_ratings

BATCH = 5_000


class Claim(Aggregate):
    @staticmethod
    def create_id(item):
        return uuid5(NAMESPACE_URL, item)

    # The first rating creates the claim, so that both sides store one event per rating.
    @event("FirstRated")
    def __init__(self, item, rater, scores):
        self.item = item
        self.ratings = {rater: scores}

    @event("Rated")
    def rate(self, rater, scores):
        self.ratings[rater] = scores


class Paper(Aggregate):
    """The same with text, tags, notes and times."""

    create_id = staticmethod(Claim.create_id)

    @event("FirstRated")
    def __init__(self, item, rater, scores, note, when, text, tags):
        self.item, self.text, self.tags = item, text, tags
        self.ratings = {rater: (scores, note, when)}

    @event("Rated")
    def rate(self, rater, scores, note, when):
        self.ratings[rater] = scores, note, when


def environment(conninfo):
    settings = conninfo_to_dict(conninfo) | {"password": "unused"}
    return {f"POSTGRES_{name.upper()}": value for name, value in settings.items()} | {
        "PERSISTENCE_MODULE": "eventsourcing.postgres"
    }


def application(conninfo, name):
    return type(name, (Application,), {})(environment(conninfo))


def import_batched(app, path):
    """The file has each item's rows together, so no aggregate has to be read back."""
    claims, pending = {}, 0
    for item, rater, scores, row in read_ratings(path):
        more = (row["note"], row["rated_at"]) if "text" in row else ()
        if item in claims:
            claims[item].rate(rater, scores, *more)
        else:
            if pending >= BATCH:
                app.save(*claims.values())
                claims, pending = {}, 0
            if more:
                tags = {name: row[name] for name in ("topic", "site")}
                claims[item] = Paper(item, rater, scores, *more, row["text"], tags)
            else:
                claims[item] = Claim(item, rater, scores)
        pending += 1
    app.save(*claims.values())


def rate(app, item, rater, scores):
    claim = app.repository.get(Claim.create_id(item))
    claim.rate(rater, scores)
    app.save(claim)


class CardsView(PostgresTrackingRecorder):
    def __init__(self, datastore, **options):
        super().__init__(datastore, **options)
        self.table = f"{self.tracking_table_name}_cards"
        self.sql_create_statements.append(
            SQL(f"CREATE TABLE {self.table} (item uuid PRIMARY KEY, composites jsonb NOT NULL)")
        )

    def score(self, item, rater, composite, tracking):
        with self.datastore.transaction(commit=True) as cursor:
            self._insert_tracking(cursor, tracking)
            cursor.execute(
                f"INSERT INTO {self.table} AS card VALUES (%s, %s) "
                "ON CONFLICT (item) DO UPDATE "
                "SET composites = card.composites || excluded.composites",
                [item, Jsonb({rater: composite})],
                prepare=True,
            )


class Cards(Projection):
    def process_event(self, event, tracking):
        weights = zip(DIMENSIONS, (0.3, 0.25, 0.25, 0.05, 0.1 / 3, 0.05), strict=True)
        composite = sum(event.scores[name] * weight for name, weight in weights)
        self.view.score(event.originator_id, event.rater, composite, tracking)


def project(conninfo, app, events):
    """Events a second, as the stock runner keeps score cards over the first of an app's events."""
    projection = type(f"Cards{app.name}", (Cards,), {"name": f"cards_{app.name.lower()}"})
    with ProjectionRunner(
        application_class=type(app),
        projection_class=projection,
        view_class=CardsView,
        env=environment(conninfo),
    ) as runner:
        done = runner.view.max_tracking_id
        while not (first := done(app.name)):
            time.sleep(0.01)
        start = time.perf_counter()
        while (last := done(app.name)) < events:
            time.sleep(0.1)
        return (last - first) / (time.perf_counter() - start)


def raw_copy(conninfo, path, table):
    """The limit: the file's rows as bytes, into a table with the log's two indexes."""
    with psycopg.connect(conninfo) as connection, path.open("rb") as file:
        connection.execute(
            f"CREATE TABLE {table} (id bigint PRIMARY KEY, stream text, version bigint, "
            "state bytea, UNIQUE (stream, version))"
        )
        with connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["bigint", "text", "bigint", "bytea"])
            for number, line in enumerate(file):
                copy.write_row((number, line.partition(b",")[0].decode(), number, line.ljust(300)))


def kappas(path, dimension):
    """Each pair's quadratic kappa, from the CSV."""
    import pandas as pd
    from sklearn.metrics import cohen_kappa_score

    long = pd.read_csv(path, usecols=["item", "rater", dimension])
    wide = long.pivot(index="item", columns="rater", values=dimension).dropna()
    return [
        cohen_kappa_score(wide[a], wide[b], weights="quadratic") for a, b in combinations(wide, 2)
    ]
