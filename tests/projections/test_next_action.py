def answered(ledger, coverage):
    ledger.submit("q", rubric="coverage", query="Why?", text="Because.")
    ledger.rate("q", {"answer_quality_score": coverage}, kind="judge", model="m")


def test_a_refuted_fact_is_corrected_whatever_the_factuality(ledger):
    answered(ledger, 0.95)
    ledger.factuality("q", 0.8, supported=["a", "b", "c", "d"], refuted=["Ann was there"])
    found = ledger.coverage("q")
    assert (found.next_action, found.stop) == ("verify_and_correct", False)
    assert "A fact in it was refuted, so the next action is" in ledger.why("q").conclusion
    ledger.erase(matching="Ann was there", reason="A name")
    assert ledger.coverage("q").next_action == "verify_and_correct"
    ledger.factuality("q", 0.8, unclear=["e"])
    assert ledger.coverage("q").stop


def test_an_answer_that_is_sound_but_short_of_the_threshold_gets_one_sentence(ledger, cli):
    answered(ledger, 0.85)
    ledger.factuality("q", 0.95)
    text = cli.run("coverage", "q").out
    assert "0.850, fit to finalize, though short of good enough" in text
    assert "rejected" not in text and "Stop?" not in text
    assert ledger.why("q").conclusion.endswith(
        "It is fit to finalize, though short of good enough."
    )
    found = cli.json("coverage", "q")
    keys = ("status", "next_action", "stop", "unmet")
    assert [found[key] for key in keys] == ["rejected", "finalize", False, ["good_enough"]]
