"""Plant a marker in every free text, erase it, and look for it everywhere."""

import gzip
import json
import os
import random
from io import BytesIO

import pytest

from tests.adapters.web.client import Client
from tests.support.planted import CORE, marker, plant
from verdict_ledger import Ledger
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.erasure.texts import texts_of
from verdict_ledger.domain.registry import EVENT_CLASSES, READERS

SEEDS = range(int(os.environ.get("VLEDGER_TEST_SEEDS", 2)))
ITEMS = ["c1", "c2", "h1", "q1", "q2", "s1", "wide-2", "i140"]
QUERIES = [
    *(f"why {item}" for item in ITEMS),
    *("cards", "queue", "status", "gaps", "drift", "coverage q1", "coverage q2"),
    *("agreement --rubric screening", "senate show case-1", "senate show case-2"),
    "agreement --rubric coverage --dimension aspect_coverage",
]
EXPORTS = {
    "events": None,
    "ratings": "evidence",
    "history": "evidence",
    "cards": None,
    "coverage": "coverage",
}
# These hold nothing but words, so they are empty once erased.
WORDS = {"details", "plan", "explanation", "suggestions", "plan_refinements", "answer_refinements"}
WORDS |= {"redundant_aspects", "additional_coverage", "messages", "paper", "before", "after"}
UNMARKED = {("rows.numbered.v1", "rows")}
# A search's record has only a text and details.
UNMARKED |= {
    (topic, f"content.{name}")
    for topic in ("item.found.v1", "paper.joined.v1")
    for name in ("evidence", "query", "source", "plan", "messages")
}


def tables(owner):
    names = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    names = [name for (name,) in owner.execute(names)] + ["ledger_readable"]
    return {name: repr(owner.execute(f"SELECT * FROM {name}").fetchall()) for name in names}


def receipt(ledger, item, **options):
    return ledger.receipt(item, rubric=ledger.why(item).card.rubric, **options)


def everything(ledger, cli, owner, folder, earlier):
    found = tables(owner)
    for query in [*QUERIES, "log"]:
        found[query] = cli.run(*query.split()).out + cli.run(*query.split(), "--json").out
        found[f"{query} then"] = cli.run(*query.split(), "--json", "--as-of", earlier).out
    for name, rubric in EXPORTS.items():
        ledger.export(name, output := BytesIO(), rubric=rubric)
        found[f"export {name}"] = output.getvalue().decode()
    ledger.backup(folder / "backup")
    found["backup"] = gzip.decompress((folder / "backup").read_bytes()).decode()
    web = Client(create_app(ledger), ledger.add_user("looker", roles=["admin"]).token)
    for item in ITEMS:
        found[f"receipt {item}"] = repr(receipt(ledger, item))
        ledger.report(output := BytesIO(), item=item)
        found[f"report {item}"] = output.getvalue().decode()
    for path in ("/overview", "/senate", "/api/v1/log?limit=1000", "/api/v1/cards"):
        page = web.get(path)
        assert page.is_success
        found[path] = page.text
    return found


def moved(before, after, *path):
    """The path to each difference, other than words that now read as erased."""
    if (isinstance(after, str) and "[erased]" in after) or WORDS.intersection(path[-1:]):
        return []
    if isinstance(before, dict) and isinstance(after, dict):
        keys = before.keys() | after.keys()
        return [at for k in keys for at in moved(before.get(k), after.get(k), *path, k)]
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return [at for pair in zip(before, after, strict=True) for at in moved(*pair, *path)]
    return [] if before == after else [path]


def answers(cli, **options):
    return {query: cli.json(*query.split(), **options) for query in QUERIES}


@pytest.mark.usefixtures("connections_shared")
@pytest.mark.parametrize("seed", SEEDS)
def test_an_erased_marker_is_nowhere_and_no_figure_moves(seed, ledger, cli, owner, model, tmp_path):
    chance = random.Random(seed)
    imports = plant(ledger, model, tmp_path, chance, mark := marker(chance))
    marked = {
        (entry.type, ".".join("*" if type(step) is int else step for step in text.path))
        for entry in ledger.log()
        if entry.type != "user.added.v1"
        for text in texts_of(READERS[entry.type](entry.data))
        if CORE in repr(text.value)
    }
    declared = {(kind.topic, path) for kind in EVENT_CLASSES for path in kind.free_text}
    assert declared - marked == UNMARKED
    signed = ledger.checkpoint()
    holding = {
        n
        for n, output in everything(ledger, cli, owner, tmp_path, signed.size).items()
        if CORE in output
    }
    assert {"ledger_events", "cards", "backup", "receipt c1", "log then", "gaps"} <= holding
    before = answers(cli)

    erasure = ledger.erase(matching=mark.upper(), reason="Private")

    assert erasure.texts > erasure.events > 30 and not erasure.beyond_reach + erasure.in_names
    now = answers(cli)
    for history in (now[f"why {item}"]["events"] for item in ITEMS):
        # The history also shows adoptions of the rubric, whose reasons are not the item's texts.
        if "[erased]" in repr([step["data"] for step in history if step["item"]]):
            assert history.pop()["summary"].endswith('"Private"')
    assert [path for path in moved(before, now) if path[-1] != "as_of"] == [("status", "events")]
    size = ledger.position()
    for path, options in imports:
        again = ledger.import_files(path, **options)
        assert again.ignored_text or again.records == again.items.duplicates > 0
    assert ledger.position() == size
    after = everything(ledger, cli, owner, tmp_path, signed.size)
    assert [name for name, output in after.items() if CORE in output.lower()] == []
    assert ledger.verify(checkpoint=signed.checkpoint, key=signed.key).extends == [signed.size]
    assert ledger.verify().ok and ledger.rebuild().corrected == 0
    assert all(Ledger.check_receipt(receipt(ledger, item), key=signed.key).ok for item in ITEMS)


@pytest.mark.usefixtures("connections_shared")
def test_a_copy_without_text_has_no_marker_and_the_same_figures(
    ledger, cli, new_ledger, model, tmp_path
):
    plant(ledger, model, tmp_path, chance := random.Random(7), marker(chance))
    signed, copy = ledger.checkpoint(), new_ledger()
    ledger.backup(tmp_path / "copy", without_text=True)
    assert CORE.encode() not in gzip.decompress((tmp_path / "copy").read_bytes())
    assert copy.restore(tmp_path / "copy").text_withheld
    assert copy.verify(checkpoint=signed.checkpoint, key=signed.key).ok
    assert moved(answers(cli), answers(cli, env={"VLEDGER_LEDGER": copy.name})) == []
    assert CORE not in repr([receipt(ledger, item, without_text=True) for item in ITEMS])


def test_the_view_gives_each_event_as_the_log_does(ledger, owner, model, tmp_path):
    plant(ledger, model, tmp_path, chance := random.Random(8), marker(chance))
    ledger.erase("c1", reason="Private")
    rows = owner.execute("SELECT topic, state FROM ledger_readable ORDER BY notification_id")
    viewed = [(name, READERS[name](json.loads(state)["data"]).model_dump()) for name, state in rows]
    for _, data in viewed:
        data.pop("token_hash", None)
    # By their text, so that the order of keys counts.
    assert list(map(repr, viewed)) == [repr((entry.type, entry.data)) for entry in ledger.log()]
