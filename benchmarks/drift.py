"""False alerts, delays and blame in simulated teams: python -m benchmarks.drift

Every series and monitor is on. Exits 1 if a target is missed.
"""

import argparse
import math
import multiprocessing
import sys
import zlib
from functools import partial
from statistics import median

import numpy as np
from tabulate import tabulate

from benchmarks.teams import (
    JUDGE,
    Simulation,
    erring,
    near_misses,
    panels,
    spot_checks,
    wild_misses,
)
from verdict_ledger.adapters.gc_tuning import collect_less_often

ITEMS, CHANGE = 5_000, 1_000
# One of twelve rates a sixth of the items, so needs longer to get past the warm-up.
TEAM_CHANGE = 2_500
USUAL, WORSE = 0.05, 0.25


def after(change):
    return (np.arange(ITEMS) >= change)[:, None]


def judge(chance, worse=()):
    raters = spot_checks(chance, ITEMS, 20)
    return erring(chance, raters, np.where(np.isin(raters, worse) & after(CHANGE), WORSE, USUAL))


def new_checkers(chance):
    """Half of the spot-checkers give way to worse ones."""
    raters = spot_checks(chance, ITEMS, 20).astype("U8")
    new = np.isin(raters, [f"r{n}" for n in range(10)]) & after(CHANGE)
    raters[new] = np.char.add("new-", raters[new])
    return erring(chance, raters, np.where(new, WORSE, USUAL))


def people(count, each, chance, worse=(), change=CHANGE):
    raters = panels(chance, ITEMS, count, each)
    return erring(chance, raters, np.where(np.isin(raters, worse) & after(change), WORSE, USUAL))


def lenient(chance):
    """r0 turns 30% of their rejections into approvals, which is 15 points more."""
    work = people(2, 2, chance)
    work.labels |= (work.raters == "r0") & after(CHANGE) & (chance.random((ITEMS, 2)) < 0.3)
    return work


def on_a_scale(misses, count, size, chance, later=0.8, **options):
    kappas = np.where(after(CHANGE)[:, 0], later, 0.8)
    return misses(chance, panels(chance, ITEMS, count, count), size, kappas, **options)


def topics(chance, tagged=True, fall=0.0):
    """Five topics of 1,000 items, in a random order. A fall comes half way through the third."""
    kappas = np.repeat(chance.permutation(np.linspace(0.65, 0.9, 5)), ITEMS // 5)
    work = wild_misses(
        chance, panels(chance, ITEMS, 2, 2), 2, kappas - fall * after(TEAM_CHANGE)[:, 0]
    )
    work.topics = [f"t{item * 5 // ITEMS}" for item in range(ITEMS)] if tagged else None
    return work


two, three, twelve = partial(people, 2, 2), partial(people, 3, 3), partial(people, 12, 2)
near, wild = partial(on_a_scale, near_misses), partial(on_a_scale, wild_misses)
one_of_twelve = partial(twelve, worse=["r0"], change=TEAM_CHANGE)

# Each with the largest share of stable ledgers that may alert.
STABLE = {
    "Two people, two labels": (two, 0.06),
    "Two people, five labels, near misses": (partial(near, 2, 5), 0.06),
    "Two people, five labels, wild misses": (partial(wild, 2, 5), 0.06),
    "Two people, three nominal labels": (partial(wild, 2, 3, scale="nominal"), 0.06),
    "Two people, five nominal labels": (partial(wild, 2, 5, scale="nominal"), 0.06),
    "Three people, two labels": (three, 0.07),
    "Three people, five labels, near misses": (partial(near, 3, 5), 0.07),
    "Twelve people, two an item": (twelve, 0.06),
    "A judge and twenty spot-checkers": (judge, 0.06),
    "Five topics in order, by topic": (topics, 0.06),
    "The same, with no topic set": (partial(topics, tagged=False), None),
}
# Each with the item of the change, the rater whose series and ratings count, and the longest delay.
FALLING = {
    "A judge among twenty spot-checkers errs 25%": (
        partial(judge, worse=[JUDGE]),
        CHANGE,
        JUDGE,
        100,
    ),
    "One of twelve errs 25%": (one_of_twelve, TEAM_CHANGE, "r0", 160),
    "Two labels, to 0.5": (partial(wild, 2, 2, later=0.5), CHANGE, None, 120),
    "Five labels, near misses, to 0.5": (partial(near, 2, 5, later=0.5), CHANGE, None, 80),
    "Five labels, wild misses, to 0.5": (partial(wild, 2, 5, later=0.5), CHANGE, None, 75),
    "Five nominal labels, to 0.5": (
        partial(wild, 2, 5, later=0.5, scale="nominal"),
        CHANGE,
        None,
        None,
    ),
    "Five topics, each 0.3 lower": (partial(topics, fall=0.3), TEAM_CHANGE, None, None),
}
# Each with the item of the change, who has changed, and the bounds on naming the innocent and them.
FIVE = [f"r{n}" for n in range(5)]
BLAME = {
    "One of two approves 15 points more": (lenient, CHANGE, ["r0"], 0.03, 0.75),
    "One of two errs 25%": (partial(two, worse=["r0"]), CHANGE, ["r0"], 0.03, None),
    "One of three errs 25%": (partial(three, worse=["r0"]), CHANGE, ["r0"], 0.03, None),
    "One of twelve errs 25%": (one_of_twelve, TEAM_CHANGE, ["r0"], 0.03, None),
    "The judge errs 25%": (partial(judge, worse=[JUDGE]), CHANGE, [JUDGE], 0.03, None),
    "One spot-checker errs 25%": (partial(judge, worse=["r0"]), CHANGE, ["r0"], 0.03, None),
    "Ten spot-checkers give way to worse ones": (
        new_checkers,
        CHANGE,
        [f"new-r{n}" for n in range(10)],
        0.03,
        None,
    ),
    "Five spot-checkers err 25%": (partial(judge, worse=FIVE), CHANGE, FIVE, 0.03, None),
}


def begin(table, name, seed):
    return Simulation(table[name][0](np.random.default_rng([seed, zlib.crc32(name.encode())])))


def alerts_falsely(name, seed):
    return bool(begin(STABLE, name, seed).advance(ITEMS))


def first_alert(run, change, rater, step):
    """The item of the first alert after the change, on that rater's series if one is given."""
    for until in range(change, ITEMS + 1, step):
        found = [
            a
            for a in run.advance(until)
            if not rater or (a.series, a.raters[0]) == ("rater", rater)
        ]
        if later := [item for item in map(run.item_of, found) if item >= change]:
            return min(later)
    return None


def delay(name, seed):
    (_, change, rater, _), run = FALLING[name], begin(FALLING, name, seed)
    if (item := first_alert(run, change, rater, 250)) is None:
        return math.inf
    return (run.work.raters[change : item + 1] == rater).sum() if rater else item + 1 - change


def named(name, seed):
    """Whether anyone innocent, and anyone who changed, is named 100 comparisons after the alert."""
    (_, change, changed, *_), run = BLAME[name], begin(BLAME, name, seed)
    if (item := first_alert(run, change, None, 100)) is None:
        return False, False
    alert = min(
        (a for a in run.alerts.values() if run.item_of(a) == item), key=lambda a: a.position
    )
    # A series of one rater grows only with their own ratings.
    theirs = np.isin(run.work.raters, alert.raters[0]).any(axis=1) | (alert.series == "team")
    later = np.flatnonzero(theirs[item + 1 :])[:100]
    names = {a.shifted_rater for a in run.advance(item + 2 + later.max(initial=0))} - {None}
    return bool(names - {*changed}), bool(names & {*changed})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--only", default="", help="Only the rows whose names hold this.")
    options, missed = parser.parse_args(), []

    def shown(value, form, most=None, least=None):
        missed.append(not (least or 0) <= value <= (most or math.inf))
        target = f"at most {most:{form}}" if most else f"at least {least:{form}}" if least else ""
        return f"{value:{form}}", target + " MISSED" * missed[-1]

    with multiprocessing.Pool(initializer=collect_less_often) as pool:

        def results(measure, table):
            for name in [name for name in table if options.only in name]:
                yield name, pool.map(partial(measure, name), range(options.runs)), table[name]

        def show(headings, rows):
            print(tabulate(rows, headings, "github", disable_numparse=True), end="\n\n", flush=True)

        show(
            ["Stable", "Any alert", "Target"],
            [
                (n, *shown(np.mean(r), ".1%", row[1]))
                for n, r, row in results(alerts_falsely, STABLE)
            ],
        )
        show(
            ["Change", "Median delay", "Target"],
            [(n, *shown(median(r), "g", row[3])) for n, r, row in results(delay, FALLING)],
        )
        shares = [(name, np.mean(r, axis=0), row) for name, r, row in results(named, BLAME)]
        show(
            ["Change", "Innocent named", "Target", "Named rightly", "Target"],
            [
                (n, *shown(s[0], ".1%", row[3]), *shown(s[1], ".1%", least=row[4]))
                for n, s, row in shares
            ],
        )
    sys.exit(any(missed))


if __name__ == "__main__":
    main()
