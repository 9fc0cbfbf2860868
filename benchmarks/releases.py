"""The coverage of `compare`'s intervals, and its speed: python -m benchmarks.releases

It exits 1 if an interval covers its quantity less than 93% of the time, or if 300 other nights
make it over 1.5 times as slow as 30 do. The real pairs need the reference data beside the clone.
"""

import argparse
import csv
import sys
from collections import defaultdict
from functools import partial
from itertools import combinations, product

import numpy as np
from tabulate import tabulate

from benchmarks.measuring import Table, in_turn, milliseconds
from benchmarks.validation import DATA, verdicts
from benchmarks.workload import scratch_server
from verdict_ledger import Ledger
from verdict_ledger.domain.releases.differences import AnswerVerdict, paired
from verdict_ledger.domain.rubrics.parsing import parse_rubric

LEAST_COVERAGE, AT_MOST, INPUTS = 0.93, 1.5, 1_000
SIZES = (30, 100, 1_000)
# People's rates for the old and new system, and the judge's sensitivity and specificity on each.
SYNTHETIC = {
    "level, good judge": ((0.7, 0.7), (0.95, 0.9), (0.95, 0.9)),
    "better, good judge": ((0.6, 0.75), (0.95, 0.9), (0.95, 0.9)),
    "worse, and it fools the judge": ((0.8, 0.6), (0.95, 0.9), (0.95, 0.4)),
    "both nearly perfect": ((0.97, 0.95), (0.98, 0.7), (0.98, 0.7)),
    "far apart, poor judge": ((0.1, 0.9), (0.6, 0.7), (0.6, 0.7)),
}
# The share of the two systems' items that people label, and whether the round is balanced.
DESIGNS = {"all": (1, False), "a third": (1 / 3, False), "a third, balanced": (1 / 3, True)}
DESIGNS |= {"a tenth": (0.1, False)}
RUBRIC = 'name = "pass"\n[dimensions.ok]\ntype = "boolean"\n[approve]\nok = true\n'


def synthetic(rates, *errors):
    """By input and system: the judge's verdict and the people's. Many inputs are hard for both."""
    chance = np.random.default_rng(0)
    shared, own = chance.random((20_000, 1)), chance.random((20_000, 2))
    people = np.where(chance.random((20_000, 1)) < 0.6, shared, own) < rates
    finds, clears = np.array(errors).T
    judge = chance.random(people.shape) < np.where(people, finds, 1 - clears)
    return np.stack([judge, people], axis=2)


def real_pairs():
    """Each pair of HANNA's eleven systems, under each of two judges."""
    read = partial(
        verdicts, "hanna-coherence", column="coherence", approves=lambda x: float(x) >= 3
    )
    stories, people = defaultdict(list), read("people")
    with (DATA / "hanna-coherence/items.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            stories[row["system"]].append(row["item"])
    for judge, pair in product(map(read, ("beluga", "orca")), combinations(stories.values(), 2)):
        yield np.array([[(judge[s], people[s]) for s in both] for both in zip(*pair, strict=True)])


def drawn(chance, judge, share, balanced):
    """One round over both systems' items, as `round open` draws it."""
    order, size = chance.permutation(judge.size), max(10, round(share * judge.size))
    if balanced:
        approved, rejected = order[judge.ravel()[order]], order[~judge.ravel()[order]]
        approvals = min(len(approved), max(size // 2, size - len(rejected)))
        order = np.concatenate([approved[:approvals], rejected[: size - approvals]])
    return np.isin(np.arange(judge.size), order[:size]).reshape(judge.shape)


def covers(chance, inputs, size):
    """For one sample of the inputs: whether each interval holds its own quantity, and its width."""
    truth = inputs[:, 1].mean(axis=0) - inputs[:, 0].mean(axis=0)
    judge, people = np.moveaxis(inputs[chance.integers(len(inputs), size=size)], 2, 0)
    names = [*map(str, range(size))]
    found = [paired(*([*map(AnswerVerdict, names, own)] for own in judge.T.tolist()))]
    for design in DESIGNS.values():
        sides = zip(
            people.T.tolist(), judge.T.tolist(), drawn(chance, judge, *design).T, strict=True
        )
        found.append(paired(*([*map(AnswerVerdict, names, *side)] for side in sides)))
    wanted = [truth[0], *[truth[1]] * len(DESIGNS)]
    bounds = [(one.difference.low, one.difference.high) for one in found]
    return [(low <= x <= high, high - low) for (low, high), x in zip(bounds, wanted, strict=True)]


def coverage(runs):
    cases = {name: [synthetic(*shape)] for name, shape in SYNTHETIC.items()}
    if DATA.is_dir():
        cases["HANNA's real pairs"] = list(real_pairs())
    rows, lowest = [], 1
    for (name, pools), size in product(cases.items(), SIZES):
        chance = np.random.default_rng([1, size])
        means = np.mean([covers(chance, pools[n % len(pools)], size) for n in range(runs)], axis=0)
        rows.append([name, size, *(f"{held:.1%} (±{50 * width:.0f})" for held, width in means)])
        lowest = min(lowest, means[:, 0].min())
    print(tabulate(rows, ["Systems", "Inputs", "judged", *DESIGNS], "github"))
    print(f"\nThe lowest is {lowest:.1%}. In brackets is the mean half-width, in points.\n")
    return lowest >= LEAST_COVERAGE


def add_nights(ledger, folder, nights):
    chance = np.random.default_rng(nights[0])
    with (path := folder / "nights.csv").open("w") as file:
        file.write("item,text,rater,model,ok,tag:system,tag:input\n")
        for night, n in product(nights, range(INPUTS)):
            ok = chance.random() < 0.7
            file.write(f"night-{night}/q{n},Answer {n},judge,m,{ok},night-{night},q{n}\n")
    ledger.import_files(path, rubric="pass", kind="judge")


def speed():
    """Each ledger has a certified judge. Its last two nights have a round of labels on both."""
    table, jobs, owned = Table(), [], []
    with scratch_server() as (folder, url):
        for others in (300, 30):
            owned.append(ledger := Ledger(url, f"with-{others}", by="benchmark"))
            ledger.adopt(parse_rubric(RUBRIC), reason="A benchmark")
            add_nights(ledger, folder, range(others + 2))
            both = [f"night-{others}", f"night-{others + 1}"]
            sample = ledger.open_round("audit", rubric="pass", where={"system": both}, sample=200)
            for item in sample.items:
                ledger.acting_as("checker").rate(item, ledger.card(item).ratings[0].scores)
            ledger.certify("pass", round="audit", reason="A benchmark")
            jobs.append(partial(ledger.compare, *both, rubric="pass"))
        for name, options in {"judged": {}, "corrected": {"round": "audit"}}.items():
            assert all(getattr(job(**options), name).difference.value is not None for job in jobs)
            times = in_turn(*(lambda _, job=job, o=options: job(**o) for job in jobs), calls=15)
            table.add(
                f"compare, {name}: 300 other nights, and 30", *milliseconds(*times), most=AT_MOST
            )
        for ledger in owned:
            ledger.close()
    return table


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--only", choices=["coverage", "speed"])
    options = parser.parse_args()
    if options.only != "speed" and not coverage(options.runs):
        sys.exit("An interval covers too little.")
    if options.only != "coverage":
        speed().finish()


if __name__ == "__main__":
    main()
