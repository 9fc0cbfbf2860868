"""The first release's own tables, holding the events that it recorded."""

import gzip
import json

from tests.support.basics import ROOT, STRONG
from verdict_ledger.adapters.postgres import migrations
from verdict_ledger.domain.proofs.merkle import Frontier, leaf_data

FORMAT_1 = ROOT / "tests/store/released/format-1"


def test_a_ledger_of_format_1_opens_in_place_and_takes_erasable_events(ledger, owner, tmp_path):
    owner.execute(f'CREATE SCHEMA "vledger_{ledger.name}"')
    owner.execute(migrations.in_schema(migrations.STEPS[0], f"vledger_{ledger.name}"))
    released, frontier = gzip.decompress((FORMAT_1 / "ledger.backup").read_bytes()), Frontier()
    with owner.cursor().copy("COPY ledger_events FROM STDIN") as copy:
        for stream, version, topic, state in map(json.loads, released.splitlines()[1:]):
            seal = frontier.append(leaf_data(stream, version, topic, state.encode()))
            copy.write_row((frontier.size, version, stream, topic, state.encode(), seal))
    owner.execute("INSERT INTO schema_version VALUES (1)")
    owner.execute("INSERT INTO ledger_tracking VALUES ('Ledger', %s)", [frontier.size])

    ledger.backup(tmp_path / "before")
    head, *events = gzip.decompress((tmp_path / "before").read_bytes()).splitlines()
    assert (json.loads(head)["version"], events) == (1, released.splitlines()[1:])
    position = ledger.acting_as("new").rate("c3", STRONG, note="Private").position
    assert ledger.erase(matching="private", reason="A name").erased[0].position == position
    result = ledger.verify(checkpoint=FORMAT_1 / "checkpoint", key=FORMAT_1 / "verifier")
    assert (result.ok, result.extends) == (True, [frontier.size])
