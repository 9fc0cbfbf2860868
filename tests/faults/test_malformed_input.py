"""Inputs that once gave a traceback, or cost far more than their size warrants."""

import io

import chardet
import pytest

from tests.adapters.files.saving import delimited, workbook
from tests.support.basics import adopt
from verdict_ledger import InvalidInput
from verdict_ledger.adapters.files.proofs.notes import read_key, read_note
from verdict_ledger.adapters.files.reading import Options
from verdict_ledger.adapters.files.source import Source
from verdict_ledger.adapters.files.tables.grid import Grid
from verdict_ledger.domain import limits
from verdict_ledger.domain.text import folded


@pytest.mark.parametrize("key", ["\ufeff" * 200, "k" * 5_000, "a\x00b", "\ud800"], ids=range(4))
def test_text_that_is_neither_a_key_nor_a_path(key):
    with pytest.raises(InvalidInput, match="not a whole verifier key"):
        read_key(key)


def test_a_file_of_one_long_run_of_base64(write, monkeypatch):
    seen, detect = [], chardet.detect
    monkeypatch.setattr(chardet, "detect", lambda data, **k: seen.append(data) or detect(data, **k))
    text = "key +" + "AbcdEfgh" * 31_000
    assert read_note(write("checkpoint", text)) == text + "\n"
    assert b"+" not in seen[0]


def test_the_separator_is_found_from_short_words_only(write, monkeypatch):
    from clevercsv import Detector

    samples, detect = [], Detector.detect
    monkeypatch.setattr(
        Detector, "detect", lambda self, text, **k: samples.append(text) or detect(self, text, **k)
    )
    rows = [["item", "text"], ["c1", "a" * 19_000], ["c2", "x,y"]]
    grid = Grid(Source(write("a.csv", delimited(rows, ";"))), Options())
    assert [row for _, row in grid.rows()] == rows
    assert len(samples[0]) < 200


def test_a_cell_of_stacked_accents(ledger, write):
    cell = "a" + "\u0301" * 400_000 + "\u0316" * 400_000
    path = write("a.csv", delimited([["item", "text", cell], ["c", "A claim", ""]]))
    ledger.import_files(path, rubric="evidence")
    assert [card.item for card in ledger.cards()] == ["c"]
    assert folded(" " * 5_000 + "\uff21nn") == "ann"


def test_rayyan_decisions_that_are_cut_short(ledger, write):
    notes = "RAYYAN-INCLUSION: {" + '"Ann"=>"Included" ' * 60
    rows = [["key", "title", "authors", "notes"], ["rayyan-1", "A title", "", notes]]
    with pytest.raises(InvalidInput, match="cut short or malformed"):
        ledger.import_files(write("articles.csv", delimited(rows)))


def test_a_draft_from_a_heading_of_underscores(ledger, write):
    rows = [["item", "tone" + "_" * 500_000 + "x", "other"], *([n, n % 3, n % 3] for n in range(9))]
    draft = ledger.draft_rubric(write("a.csv", delimited(rows)))
    assert [spec.labels for spec in draft.definition.dimensions.values()] == [[0, 1, 2]]


def test_a_formatted_cell_in_the_last_column(write):
    def pad(book):
        book["Sheet"]["XFD2"].number_format = "0.00"

    path = write("a.xlsx", workbook([["item", None, "n"], ["c", None, 0]], pad))
    rows = Grid(Source(path), Options()).rows()
    assert [row for _, row in rows] == [["item", "", "n"], ["c", "", "0"]]


# Sixty digits do not fit beside a chart's axis.
@pytest.mark.filterwarnings("ignore:constrained_layout not applied")
def test_the_most_extreme_rubric_allowed_can_be_shown(ledger):
    large, small = limits.LARGEST_NUMBER, limits.SMALLEST_NUMBER
    weights = {"plan_quality_score": large, "a": 2 * small, "b": -small}
    scale = f'type = "number", min = {-large}, max = {large}, divisor = {small}'
    adopt(
        ledger,
        f'name = "r"\nreply = "coverage"\napprove.composite = {-large}\n'
        + "".join(f"dimensions.{n} = {{ {scale}, weight = {w} }}\n" for n, w in weights.items()),
    )
    ledger.submit("c", rubric="r", text="An answer")
    ledger.rate("c", {"a": large, "b": -large}, rubric="r")
    # The weights stretch to 2e20 and -1e20, and each score over its divisor is 1e40 in size.
    assert ledger.card("c").composite == ledger.why("c").card.composite == pytest.approx(3e60)
    for item in ("c", None):
        ledger.report(page := io.BytesIO(), item=item, rubric="r")
        assert b"</html>" in page.getvalue()
