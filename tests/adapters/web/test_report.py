"""What a report holds, and how it prints."""

import io
import random

import pytest
from pypdfium2 import PdfDocument
from sklearn.metrics import cohen_kappa_score

from tests.adapters.web.browser import is_usable, shows
from tests.support.basics import SCREENING, adopt, rate_all
from verdict_ledger.domain.rubrics.parsing import parse_rubric


def report(ledger, **options):
    ledger.report(output := io.BytesIO(), **options)
    return output.getvalue().decode()


def test_printed_it_has_no_empty_page_and_no_chart_cut_in_two(ledger, launch):
    ledger.seed_demo()
    with launch(False).new_page() as page:
        page.set_content(report(ledger))
        for paper in ("A4", "Letter"):
            printed = PdfDocument(page.pdf(format=paper, margin={"top": "2cm", "bottom": "2cm"}))
            texts = [sheet.get_textpage().get_text_bounded() for sheet in printed]
            assert min(len(text.split()) for text in texts) > 15
            # The heading, legend and axis of the tallest chart.
            parts = ("Kappa over time", "recent kappa", "Events recorded so far")
            found = [[n for n, text in enumerate(texts) if part in text] for part in parts]
            assert len(found[0]) == 1 and found == found[:1] * 3


def test_the_main_figures_and_a_lapse_fit_the_first_screen_and_sheet(ledger, open_page):
    adopt(ledger, SCREENING)
    chance, labels = random.Random(1), ["include", "exclude"]
    ann = chance.choices(labels, k=120)
    bot = [label if chance.random() < 0.95 else chance.choice(labels) for label in ann]
    rate_all(ledger, "screening", "decision", ["bot"], ann=ann, bot=bot)
    # Each of these nine has one item in common with every other rater.
    for n in range(9):
        ledger.acting_as(f"r{n}").rate("i0", {"decision": ann[0]})
    ledger.certify(rubric="screening", reason="Checked")
    assert ledger.overview().lapsed == []
    ledger.revoke_certificate("screening", reason="It changed")
    kappa = f"{cohen_kappa_score(ann, bot):.2f}"

    page = open_page(at="/overview")
    for text in ("The certificate of bot lapsed on", kappa):
        box = page.get_by_text(text).first.bounding_box()
        assert box["y"] + box["height"] < 720
    assert page.evaluate("document.documentElement.scrollHeight") < 1_000
    page.get_by_role("heading", name="Agreement in full").click()
    shows(page, "54 pairs with under 10 items in common")
    is_usable(page)
    page.goto("about:blank")
    page.set_content(report(ledger))
    sheet = PdfDocument(page.pdf(format="A4"))[0].get_textpage().get_text_bounded()
    assert all(part in sheet for part in ("Merkle root", "lapsed on", kappa))
    is_usable(page)


def test_one_rubric_s_report_leaves_out_the_cases_of_others(ledger):
    adopt(ledger, SCREENING)
    rate_all(ledger, "screening", "decision", a=["include"])
    ledger.submit("c1", rubric="evidence", text="A claim")
    ledger.seat("lead")
    reworded = parse_rubric('description = "Second"\n' + SCREENING)
    ledger.propose(ledger.open_case(reason="About screening").case, "amend", rubric=reworded)
    shown = ["About screening" in report(ledger, rubric=r) for r in ("screening", "evidence", None)]
    assert shown == [True, False, True]


@pytest.mark.parametrize("name", ["r.pdf", "r.DOCX"])
def test_html_is_not_written_under_another_format_s_name(name, ledger, cli, tmp_path):
    ledger.submit("c1", rubric="evidence", text="A claim")
    assert "print it from a browser" in cli.run("report", "-o", tmp_path / name, code=1).err
    assert not (tmp_path / name).exists()


def test_a_picture_with_nothing_in_it_is_called_so(ledger, cli, tmp_path):
    ledger.submit("c1", rubric="evidence", text="A claim")
    output = cli.run("plot", "quality", "-o", tmp_path / "q.svg").out
    assert "No item has a composite" in output and "Wrote" not in output
    assert "selects papers" in cli.run("plot", "flow", "-o", tmp_path / "f.svg").out
    adopt(ledger, SCREENING)
    ledger.submit("p1", rubric="screening", text="A paper")
    assert "Wrote" in cli.run("plot", "flow", "-o", tmp_path / "f.svg").out
