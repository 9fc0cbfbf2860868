"""Input past a limit is refused by name, in a small multiple of its own size."""

import json
import tracemalloc

import pytest

from tests.support.basics import scale_rubric
from verdict_ledger import InvalidInput
from verdict_ledger.domain.rubrics.parsing import parse_rubric

HEAD = "item,rater,rigor_score,note\n"


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("a.csv", lambda: HEAD + "c,a,3," + "x" * 1_000_001, "limit of 1,000,000"),
        ("a.csv", lambda: HEAD + 'c,a,3,"' + "x\n" * 9_000_000, "limit of 1,000,000"),
        ("a.csv", lambda: HEAD + "," * 17_000_000, "limit of 16,000,000"),
        ("a.csv", lambda: "item" + ",x" * 2_000, "limit of 2,000 columns"),
        ("a.csv", lambda: HEAD + "c" * 501 + ",a,3", "limit of 500"),
        ("a.csv", lambda: HEAD + f"c,{'a' * 101},3", "limit of 100"),
        ("a.json", lambda: "[" * 5_000_000, "limit of 32"),
        (
            "a.json",
            lambda: '{"q": {"query": "?", "x": ' + "[" * 33 + "]" * 33 + "}}",
            "limit of 32",
        ),
        ("a.json", lambda: json.dumps({"q": {"query": "?" * 1_000_001}}), "limit of 1,000,000"),
    ],
)
def test_files(name, make, words, ledger, write):
    path = write(name, make())
    ledger.position()
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match=words):
            ledger.import_files(path, rubric="evidence" if name == "a.csv" else None)
        assert tracemalloc.get_traced_memory()[1] < 5 * path.stat().st_size + 60_000_000
    finally:
        tracemalloc.stop()
    assert ledger.position() == 0


def test_a_file_that_is_too_large_is_not_read(ledger, tmp_path):
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(2**40)
    with pytest.raises(InvalidInput, match="limit of 512 MiB"):
        ledger.import_files(tmp_path / "huge", rubric="evidence")
    with pytest.raises(InvalidInput, match="limit of 1 MiB"):
        ledger.adopt(tmp_path / "huge", reason="Trying")


def test_rubrics_and_events(ledger):
    with pytest.raises(InvalidInput, match="2 to 200 labels"):
        scale_rubric(list(range(201)))
    with pytest.raises(InvalidInput, match="1 to 200 dimensions"):
        parse_rubric(
            'name="r"\n' + "".join(f'dimensions.d{n}.type="boolean"\n' for n in range(201))
        )
    with pytest.raises(InvalidInput, match="limit of 64 MiB"):
        ledger.submit("c", rubric="evidence", text="A", details={"x": ["y" * 1_000_000] * 68})
    assert ledger.position() == 0
