from tests.support.basics import adopt, rate_all, scale_rubric

TRUTH = [0, 1] * 10


def wrong_on(count):
    """With balanced labels, kappa against TRUTH is 1 - count / 10 for an even count."""
    return [1 - x for x in TRUTH[:count]] + TRUTH[count:]


def gate(cli, code, *options):
    return cli.run("agreement", "--rubric=scale", "--min=0.6", *options, code=code).err


def test_models_that_agree_with_each_other_do_not_carry_the_gate(ledger, cli):
    adopt(ledger, scale_rubric([0, 1], "nominal"))
    judges = dict.fromkeys(["j1", "j2", "j3", "j4"], wrong_on(6))
    rate_all(ledger, "scale", "label", judges, ann=TRUTH, **judges)
    assert ledger.agreement("scale").coefficients["alpha_nominal"].value > 0.7
    assert "j4 against people, is 0.400, below the minimum of 0.6." in gate(cli, 3)
    gate(cli, 0, "--kind=judge")


def test_each_group_with_people_needs_the_minimum_and_enough_items(ledger, cli):
    adopt(ledger, scale_rubric([0, 1], "nominal"))
    # The judges err on different items, so their kappa with each other is only 0.2.
    other = [1 - x for x in wrong_on(4)[::-1]]
    rate_all(ledger, "scale", "label", ["j1", "j2"], ann=TRUTH, j1=wrong_on(4), j2=other)
    assert gate(cli, 0).count("is 0.600, which meets") == 2
    rate_all(ledger, "scale", "label", ben=TRUTH[:4])
    assert "for people against people: it needs 10 items" in gate(cli, 4, "--raters=ann,ben,j1")
    rate_all(ledger, "scale", "label", ["j3"], j3=wrong_on(10))
    assert "j3 against people, is 0.000, below" in gate(cli, 3)
