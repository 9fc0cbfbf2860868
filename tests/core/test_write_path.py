from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from itertools import islice

import psycopg
import pytest
from eventsourcing.postgres import PostgresApplicationRecorder, PostgresDatastore
from eventsourcing.projection import ApplicationSubscription
from psycopg.conninfo import conninfo_to_dict

from tests.support.basics import EDGE, STRONG, WEAK, refused
from tests.support.merkle_reference import tree_root
from verdict_ledger import (
    Conflict,
    Content,
    InvalidInput,
    Ledger,
    NotFound,
    Rate,
    Refused,
    StoreError,
    Submit,
)
from verdict_ledger.adapters.postgres import migrations
from verdict_ledger.domain.items.commands import RecordLegacyVerdict


@pytest.fixture
def claim(ledger):
    ledger.submit("c1", rubric="evidence", text="A claim")


def stock_recorder(url, ledger):
    settings = conninfo_to_dict(url)
    datastore = PostgresDatastore(
        **settings,
        password="",
        schema=f"vledger_{ledger.name}",
        originator_id_type="text",
        pool_size=2,
    )
    return PostgresApplicationRecorder(datastore, events_table_name="ledger_readable")


def at(*moment):
    return lambda: datetime(*moment, tzinfo=UTC)


def test_a_refused_batch_leaves_no_event_and_no_gap(ledger, claim):
    good = Rate(rubric="evidence", item="c1", rater="a", scores=STRONG)
    bad = Rate(rubric="evidence", item="c1", rater="b", scores={"rigor_score": 9})
    with pytest.raises(InvalidInput, match="Command 2 of 2: rigor_score cannot be '9'"):
        ledger.record([good, bad])
    assert ledger.position() == 2
    assert ledger.rate("c1", EDGE).position == 3


def test_neither_a_read_nor_a_refused_write_creates_a_ledger(ledger, owner):
    assert (ledger.cards(), ledger.log(), ledger.verify().events) == ([], [], 0)
    with pytest.raises(NotFound, match="no item 'c1'"):
        ledger.rate("c1", STRONG, rubric="evidence")
    assert owner.execute("SELECT current_schema()").fetchone() == (None,)


def test_one_key_gives_one_event_in_turn_and_across_midnight(ledger, new_ledger, claim):
    first = new_ledger(ledger.name, clock=at(2026, 3, 1, 23, 59, 59)).rate("c1", STRONG, key="k")
    typed = {name: str(score).upper() for name, score in reversed(STRONG.items())}
    again = new_ledger(ledger.name, clock=at(2026, 3, 2, 0, 0, 1)).rate("c1", typed, key="k")
    assert (first.recorded, again.recorded) == (True, False)
    assert first.position == again.position == ledger.position()
    ledger.rebuild()
    with pytest.raises(Conflict, match="used for other content at position 3"):
        ledger.rate("c1", WEAK, key="k")


def test_one_key_sent_at_once_gives_one_event(ledger, claim):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: ledger.rate("c1", STRONG, key="k"), range(8)))
    assert sum(result.recorded for result in results) == 1
    assert ledger.position() == 3


def test_first_writes_at_once_make_one_ledger_with_dense_positions(ledger, new_ledger):
    def submit(number):
        new_ledger(ledger.name).submit(f"c{number}", rubric="evidence", text="A claim")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(submit, range(6)))
    assert [entry.position for entry in ledger.log()] == list(range(1, 8))
    assert ledger.verify().ok


@pytest.mark.parametrize(
    "statement",
    ["UPDATE ledger_events SET topic = 'x'", "DELETE FROM ledger_events", "TRUNCATE ledger_events"],
)
@pytest.mark.parametrize("role", ["origin", "replica"])
def test_the_log_refuses_changes_even_from_its_owner(owner, claim, statement, role):
    owner.execute(f"SET session_replication_role = {role}")
    with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
        owner.execute(statement)


def test_the_root_is_rfc_6962_over_the_documented_leaves(ledger, owner, claim):
    for rater, scores in (("a", STRONG), ("b", WEAK), ("c", EDGE)):
        ledger.acting_as(rater).rate("c1", scores)
    rows = owner.execute(
        "SELECT originator_id, originator_version, topic, state FROM ledger_events "
        "ORDER BY notification_id"
    )
    leaves = [
        f"{stream}\n{version}\n{topic}\n".encode() + state for stream, version, topic, state in rows
    ]
    assert ledger.verify().root == tree_root(leaves).hex()


def test_verify_finds_an_edited_event_and_an_edited_projection(ledger, owner, claim):
    ledger.rate("c1", WEAK)
    owner.execute("UPDATE cards SET status = 'approved'")
    assert "cards projection differs" in ledger.verify().faults[0].message
    assert ledger.rebuild().corrected == 1
    owner.execute("ALTER TABLE ledger_events DISABLE TRIGGER append_only")
    owner.execute("UPDATE ledger_events SET state = state || ' ' WHERE notification_id = 2")
    assert [fault.position for fault in ledger.verify().faults] == [2, None]


def test_a_dropped_projection_is_made_again(ledger, owner, claim):
    owner.execute("DROP TABLE cards")
    with refused(StoreError, "vledger rebuild"):
        ledger.cards()
    ledger.rebuild()
    assert [card.item for card in ledger.cards()] == ["c1"]


@pytest.mark.parametrize("bad", ["a\x00b", "a\ud800b"])
def test_unstorable_text_is_refused_by_field_name(ledger, claim, bad):
    attempts = {
        "text": lambda: ledger.submit("c2", rubric="evidence", text=bad),
        "item": lambda: ledger.submit(bad, rubric="evidence", text="Fine"),
        "note": lambda: ledger.rate("c1", STRONG, note=bad),
        "key": lambda: ledger.rate("c1", STRONG, key=bad),
        "reason": lambda: ledger.flag("c1", reason=bad),
        "rater": lambda: ledger.retract("c1", rater=bad, reason="Fine"),
        "`by`: the name": lambda: ledger.acting_as(bad).flag("c1", reason="Fine"),
        r"details\.deep\[0\]": lambda: ledger.submit(
            "c2", rubric="evidence", text="Fine", details={"deep": [bad]}
        ),
    }
    for field, attempt in attempts.items():
        with pytest.raises(InvalidInput, match=f"^{field} holds a (NUL|lone surrogate)"):
            attempt()
    assert ledger.position() == 2


def test_nan_is_refused_and_not_stored_as_null(ledger):
    content = Content(text="A claim", details={"size": float("nan")})
    with pytest.raises(InvalidInput, match=r"details\.size is NaN"):
        ledger.record([Submit(rubric="evidence", item="c1", content=content)])
    assert ledger.position() == 0


def test_awkward_ids_and_text_come_back_unchanged(ledger):
    ids = [
        "007",
        "a/b",
        "it's; DROP TABLE cards",
        '{"x",y}',
        "100%s",
        "back\\slash",
        "論文",
        "NULL",
    ]
    for item in ids:
        ledger.submit(item, rubric="evidence", text=f"{item}\n\t{item}")
        ledger.acting_as(item).rate(item, STRONG)
    assert {c.item: (c.text, c.ratings[0].rater) for c in ledger.cards()} == {
        item: (f"{item}\n\t{item}", item) for item in ids
    }
    assert ledger.verify().ok


def test_as_of_by_date_and_time_even_after_the_clock_is_set_back(ledger, new_ledger):
    for item, moment in (("a", (3, 1, 23, 30)), ("b", (3, 2, 0, 30)), ("c", (2, 1))):
        new_ledger(ledger.name, clock=at(2026, *moment)).submit(item, rubric="evidence", text="x")
    moments = (
        "2026-02-28",
        "2026-03-01",
        date(2026, 3, 1),
        "2026-03-02T05:45+05:30",
        "2026-03-02 00:30",
    )
    assert [ledger.position(as_of=moment) for moment in moments] == [0, 2, 2, 2, 4]
    for wrong in ("yesterday", "03/04/2026", 5, -1):
        with refused(InvalidInput, "--as-of"):
            ledger.position(as_of=wrong)


def test_a_stock_subscription_follows_a_ledger(url, ledger, claim):
    recorder = stock_recorder(url, ledger)
    with recorder.datastore, recorder.subscribe() as subscription:
        assert [n.id for n in islice(subscription, 2)] == [1, 2]
        ledger.rate("c1", STRONG)
        assert next(subscription).topic == "rating.scored.v1"


def test_the_application_reads_tracks_and_refuses_unsealed_writes(ledger, claim, monkeypatch):
    monkeypatch.setenv("POSTGRES_HOST", "not-this-one")
    monkeypatch.setenv("PERSISTENCE_MODULE", "eventsourcing.postgres")
    ledger.close()
    application = ledger._session.database.application
    assert application.recorder.max_tracking_id("Ledger") == 2
    [record] = application.repository.get("item/evidence/c1", projector_func=lambda _, e: list(e))
    assert record.event.content.text == "A claim"
    with ApplicationSubscription(application, gt=1) as subscription:
        assert next(subscription)[0].position == 2
    with pytest.raises(Refused):
        application.events.put([record])


def test_a_later_migration_runs_once_and_leaves_the_bytes_alone(
    ledger, new_ledger, claim, owner, monkeypatch
):
    root = ledger.verify().root
    owner.execute("ALTER TABLE cards DROP COLUMN status")
    step = "CREATE TABLE {schema}.added (id integer)"
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", [*migrations.STEPS, step])
        for _ in range(2):
            upgraded = new_ledger(ledger.name)
            assert [card.item for card in upgraded.cards(status="pending")] == ["c1"]
        assert (upgraded.verify().ok, upgraded.verify().root) == (True, root)
    with pytest.raises(StoreError, match="Upgrade verdict-ledger"):
        new_ledger(ledger.name).cards()


def test_a_connection_that_died_while_idle_is_replaced(ledger, owner, claim):
    owner.execute(
        "SELECT pg_terminate_backend(pid, 2000) FROM pg_stat_activity "
        "WHERE application_name = 'vledger'"
    )
    assert ledger.rate("c1", STRONG).recorded


def test_an_unreachable_server_is_named_without_its_password(folder):
    url = f"postgresql://me:hunter2@/db?host={folder}"
    with Ledger(url) as ledger, pytest.raises(StoreError, match="Cannot connect") as caught:
        ledger.cards()
    assert "hunter2" not in str(caught.value)
    for url in (
        "postgresql://me:hunter2%zz@localhost/db",
        "postgresql://me:x@hunter2@localhost/db",
    ):
        with pytest.raises(InvalidInput) as caught:
            Ledger(url)
        assert "hunter2" not in str(caught.value)


def test_a_batch_takes_a_key_of_the_stated_length(ledger, claim):
    rating = [Rate(rubric="evidence", item="c1", rater="a", scores=STRONG)]
    assert [ledger.record(rating, key="k" * 500)[0].recorded for _ in "12"] == [True, False]
    for attempt in (
        lambda: ledger.record(rating, key="k" * 501),
        lambda: ledger.rate("c1", STRONG, key="k" * 501),
    ):
        with pytest.raises(InvalidInput, match="limit of 500"):
            attempt()


def test_a_pile_of_accents_is_refused_in_every_field_before_it_is_normalised(ledger, claim):
    pile = "a" + "\u0301" * 499_500 + "\u0316" * 499_500
    # These marks turn into accents only as they are normalised.
    hidden = "a" + "\u0f73" * 900_000
    for attempt in (
        lambda: ledger.flag(pile, reason="A doubt"),
        lambda: ledger.flag(hidden, reason="A doubt"),
        lambda: ledger.flag("c1", reason=pile),
        lambda: ledger.rate("c1", {"rigor_score": pile}, key="k"),
        lambda: ledger.record([Rate(rubric="evidence", item="c1", rater=pile, scores=STRONG)]),
        lambda: ledger.factuality("c1", hidden),
        lambda: ledger.seat(hidden),
        lambda: ledger.cards(search=pile),
    ):
        with pytest.raises(InvalidInput):
            attempt()
    assert ledger.flag("c1", reason="e" + "\u0301" * 500).recorded


def test_a_refusal_in_a_later_batch_of_an_import_records_nothing(ledger, claim, write):
    ledger.record(
        [RecordLegacyVerdict(rubric="evidence", item="c1", rater="j", verdict="approved")]
    )
    rows = [f"n{n},a,3" for n in range(5)] + ["c1,j,3"]
    table = write("votes.csv", "\n".join(["item,rater,rigor_score", *rows]))
    with pytest.raises(InvalidInput, match="Nothing was recorded"):
        ledger.import_files(table, rubric="evidence", in_order=True, batch_size=2)
    assert ledger.position() == 3
