"""The baselines: the same ratings kept with eventsourcing as it comes."""

from uuid import NAMESPACE_URL, uuid5

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event
from psycopg.conninfo import conninfo_to_dict

from benchmarks.workload import read_ratings

BATCH = 2_000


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
    for item, rater, scores in read_ratings(path):
        if item in claims:
            claims[item].rate(rater, scores)
        else:
            if pending >= BATCH:
                app.save(*claims.values())
                claims, pending = {}, 0
            claims[item] = Claim(item, rater, scores)
        pending += 1
    app.save(*claims.values())
