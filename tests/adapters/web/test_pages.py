"""Stale and repeated forms, charts and reports."""

import random
import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from sklearn.metrics import cohen_kappa_score

from tests.support.basics import EDGE, WEAK, adopt, evidence, rate_all, scale_rubric
from verdict_ledger import Ledger

ODD = "<script>$\\x$ 評価"


def test_a_stale_vote_or_adoption_is_refused(ledger, user):
    ledger.submit("c1", rubric="evidence", text="A claim")
    admin = user("lead", "admin")
    stale = {"action": "adopt", "approve.composite": 4, "reason": "Kept text", "version": 0}
    assert admin.submit("/replay?rubric=evidence", **stale).status_code == 409
    ledger.seat("lead")
    first = ledger.propose(ledger.open_case().case, "dismiss").motions[0].position
    ledger.vote("1", False)
    ledger.propose("1", "recalibrate")
    assert "Another motion" in admin.submit("/case/vote?case=1", vote="yes", motion=first).text
    assert ledger.dossier("1").open


def test_the_histogram_has_twenty_bins_over_what_the_rubric_allows(ledger):
    lowest, highest = evidence(1, 1, 1, 1, False, 1), evidence(5, 5, 5, 3, True, 5)
    for n, scores in enumerate([lowest, WEAK, EDGE, EDGE, highest]):
        ledger.submit(f"c{n}", rubric="evidence", text="A claim")
        ledger.rate(f"c{n}", scores)
    found = ledger.overview().quality
    assert (found.edges[::20], found.threshold) == (pytest.approx([53 / 60, 4.4]), 3)
    filled = {s: {i: n for i, n in enumerate(counts) if n} for s, counts in found.counts.items()}
    assert filled == {"approved": {13: 2, 19: 1}, "rejected": {0: 1, 4: 1}}


@pytest.fixture
def drifted(ledger):
    adopt(ledger, scale_rubric([1, 2, 3]))
    chance = random.Random(2)
    a = [chance.randint(1, 3) for _ in range(900)]
    b = [x if chance.random() < (0.9 if n < 400 else 0.3) else 2 for n, x in enumerate(a)]
    rate_all(ledger, "scale", "label", **{"a": a, ODD: b})
    return a, b


def test_kappa_over_time_is_kappa_over_each_window(drifted, ledger):
    [trail] = ledger.overview().trails
    ends = [*range(25, 801, 25), 850, 900]
    windows = [[labels[max(0, end - 100) : end] for labels in drifted] for end in ends]
    expected = [cohen_kappa_score(*window, weights="quadratic") for window in windows]
    assert [point.kappa for point in trail.points] == pytest.approx(expected)
    assert trail.alerts and ledger.rebuild().corrected == 0


def test_pictures_and_reports_keep_text_as_text(drifted, cli, tmp_path):
    cli.run("plot", "drift", "-o", tmp_path / "d.svg")
    words = list(ElementTree.parse(tmp_path / "d.svg").getroot().itertext())
    assert f"label: {ODD} and a" in words and {"onset", "alert"} <= set(words)
    for item in ([], ["i1"]):
        cli.run("report", *item, "-o", tmp_path / "r.html")
        page = (tmp_path / "r.html").read_text()
        assert "&lt;script&gt;" in page and not re.search('<script|href=|src="(?!data:)', page)
        assert all(b"<script" not in b64decode(data) for data in re.findall('base64,(.*?)"', page))
    assert "png or svg" in cli.run("plot", "drift", "-o", tmp_path / "d.gif", code=1).err


@pytest.mark.parametrize("seed", [Ledger.position, Ledger.seed_demo])
def test_every_chart_draws_with_data_and_without(seed, ledger, cli, tmp_path):
    seed(ledger)
    for chart in ("quality", "agreement", "drift", "gaps", "coverage"):
        cli.run("plot", chart, "-o", tmp_path / f"{chart}.png")
        assert (tmp_path / f"{chart}.png").read_bytes().startswith(b"\x89PNG")
    if ledger.position():
        cli.run("gaps", "--plot", tmp_path / "g.svg")
        assert "Pillar 1: Body" in (tmp_path / "g.svg").read_text()


def test_a_server_for_others_makes_no_admin_unasked(cli, monkeypatch):
    monkeypatch.setattr("ipaddress.IPv4Address.is_loopback", False)
    assert "user add" in cli.run("serve", "--port=0", code=1).err
    assert cli.json("user", "list") == []


def test_a_digit_never_stands_for_another_number(ledger, user):
    adopt(ledger, scale_rubric([-1, 0, 1, 7, 10]))
    ledger.submit("c1", rubric="scale", text="A claim")
    keys = re.findall(
        r'value="(\S+)" data-key="(.)"', user("me", "rater").get("/rate?item=c1").text
    )
    assert keys == [("0", "0"), ("1", "1"), ("7", "7")]
