"""Real systems on the same 96 prompts, with differences that were worked out independently."""

import csv
from collections import defaultdict

import pytest

from tests.known.test_judges import HANNA, near
from tests.support.basics import needs_shared
from verdict_ledger.domain.releases.differences import AnswerVerdict, paired

pytestmark = needs_shared
# Old and new, and then the difference: judged, with all labels, and with a third of them.
KNOWN = {
    ("GPT-2", "Human"): (
        (0.635417, 0.507507, 0.737391),
        (0.229167, 0.137173, 0.311807),
        (0.125, -0.019813, 0.264711),
    ),
    ("HINT", "GPT-2"): (
        (0.1875, 0.101959, 0.265388),
        (0.395833, 0.259281, 0.516229),
        (0.513441, 0.295067, 0.710857),
    ),
}


def rows(name):
    with (HANNA / f"{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def prompt_of(story):
    return int(story.removeprefix("story")) % 96


def test_the_command_gives_the_known_differences(cli, write):
    inputs = "".join(f"{row['item']},{prompt_of(row['item'])}\n" for row in rows("items"))
    files = [HANNA / "items.csv", HANNA / "beluga.csv", write("in.csv", f"item,input\n{inputs}")]
    cli.run("import", *files, "--rubric", HANNA / "rubric.toml", "--tag=system", "--tag=input")
    assert cli.json("compare", "GPT-2", "Human", "--rubric=coherent")["corrected"] is None
    cli.run("import", HANNA / "people.csv", "--rubric=coherent")
    for pair, (judged, corrected, _) in KNOWN.items():
        found = cli.json("compare", *pair, "--rubric=coherent")
        assert found["inputs"] == 96
        assert found["judged"]["difference"] == near(*judged)
        assert found["corrected"]["difference"] == near(*corrected)
        assert len(found["better"]) - len(found["worse"]) == round(96 * judged[0])
    assert (found["judged"]["new"], found["corrected"]["new"]) == pytest.approx((19 / 96, 74 / 96))


@pytest.mark.parametrize("pair", KNOWN)
def test_the_formula_with_labels_on_every_third_input(pair):
    votes, marks = defaultdict(list), defaultdict(list)
    for row in rows("people"):
        votes[row["item"]].append(float(row["coherence"]) >= 3)
    judge = {row["item"]: float(row["coherence"]) >= 3 for row in rows("beluga")}
    for row in rows("items"):
        story, prompt = row["item"], prompt_of(row["item"])
        people = 2 * sum(votes[story]) > len(votes[story])
        marks[row["system"]].append(
            AnswerVerdict(str(prompt), people, judge[story], prompt % 3 == 0)
        )
    assert dict(paired(*map(marks.get, pair)).difference) == near(*KNOWN[pair][2])
