import time

from verdict_ledger.adapters.postgres.tables import PostgresStore
from verdict_ledger.projections.engine.keys import KEYS, KeyRow


def test_a_read_in_a_pipeline_never_gets_the_reply_to_an_earlier_write(owner):
    store, row = PostgresStore(owner, "pg_temp"), KeyRow("k", "digest", 1)
    store.create(KEYS)
    store.put(KEYS, [row])
    with owner.pipeline():
        owner.execute("SELECT pg_sleep(0.05)")
        store.put(KEYS, [row])
        # Have the write's reply waiting when the read is sent.
        owner.pgconn.send_flush_request()
        owner.pgconn.flush()
        time.sleep(0.2)
        assert store.select(KEYS, {}) == [row]
