import io
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.adapters.web.client import Client
from tests.support.basics import SCREENING, STRONG, adopt, rate_all, refused, scale_rubric
from tests.support.judged import items, judged, truth, votes
from tests.support.model_server import Reply, verdict
from tests.support.prisma import boxes
from tests.support.random_review import FIRST, FULL, search
from verdict_ledger import InvalidInput, NotFound
from verdict_ledger.adapters.files.rubrics import template_text
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.rubrics.parsing import parse_rubric
from verdict_ledger.projections.write_up.diagram import diagram_of

IN, OUT = "include", "exclude"
MARKED_UP = "*a* _b_ `c` [d](http://e.example) <script>f</script> &amp; ~~g~~ | # \\ ![h](i)"


def says(ledger, *sentences, **options):
    text = ledger.methods(**options).markdown
    assert [sentence for sentence in sentences if sentence not in text] == [], text
    return text


@pytest.fixture
def review(ledger):
    """Ten records of eight papers. Five reach full text, where one is included."""
    for name in (FIRST, FULL):
        adopt(ledger, template_text(name))
    search(ledger, "a.ris", ["i0", "i1", "i2", "i3", "i4", "i4"])
    search(ledger, "b.nbib", ["i0", "i5", "i6", "i7"])
    for n, pair in enumerate([(IN, IN)] * 4 + [(IN, OUT), (OUT, OUT), (OUT, IN), (IN,)]):
        for rater, decision in zip("ab", pair, strict=False):
            ledger.acting_as(rater).rate(f"i{n}", {"decision": decision}, rubric=FIRST)
    ledger.acting_as("c").reconcile("i4", rubric=FIRST, verdict="approved", reason="In doubt")
    ledger.advance(FULL)
    design, outcome = ({"decision": OUT, "reason": f"wrong {x}"} for x in ("design", "outcome"))
    pairs = [({"decision": IN},) * 2, (design, design), (design, outcome), (design, outcome)]
    for n, pair in enumerate(pairs):
        for rater, scores in zip("ab", pair, strict=True):
            ledger.acting_as(rater).rate(f"i{n}", scores, rubric=FULL)
    ledger.acting_as("a").reconcile("i2", rubric=FULL, scores=outcome, reason="Talked")
    return ledger


def test_a_review_is_told_from_its_files_to_its_inclusions(review, cli):
    keys = ("rubric", "items", "approved", "rejected", "open", "reasons")
    assert [[stage[key] for key in keys] for stage in cli.json("methods")["stages"]] == [
        [FIRST, 8, 5, 1, 2, {}],
        [FULL, 5, 1, 2, 2, {"wrong design": 1, "wrong outcome": 1}],
    ]
    text = says(
        review,
        "We identified 10 records:\n\n- a.ris: 6 records.\n- b.nbib: 4 records.",
        "We removed 2 duplicates.",
        "if decision was “maybe” or “include”.",
        "reason (only if decision was “exclude”)",
        "a (n = 8) and b (n = 7). In total, 7 records were rated by 2 people each and 1 record",
        "is not estimated, since only 7 records were rated by two or more people",
        "2 conflicts between people, over whether to include the record. Of these, 1 was settled "
        "by reconciliation and 1 is still open. Reconciliation was recorded by c (n = 1).",
        "Of the 5 records included at screening, 5 were taken on",
        "by a (n = 1, having also rated 1 of them)",
        "the counts are provisional",
    )
    assert cli.run("methods").out == text
    assert [count for _, count in boxes(review.methods().reviews[0])] == [
        10,
        2,
        8,
        1,
        2,
        5,
        0,
        5,
        2,
        2,
    ]


def test_a_rating_that_differs_from_an_earlier_reconciliation_reopens_the_conflict(review):
    review.acting_as("d").rate("i4", {"decision": OUT}, rubric=FIRST)
    says(
        review,
        "2 conflicts between people or with a reconciliation",
        "2 are still open. On 1 record, a conflict arose after a reconciliation.",
        "Of the 8 records at this stage, 5 were included",
    )


def test_it_states_the_position_and_root_that_a_checkpoint_signs(review):
    signed = review.checkpoint()
    review.reconcile("i0", rubric=FIRST, verdict="rejected", reason="Looked again")
    says(review, f"its first {signed.size} events,", f"root {signed.root}", as_of=signed.size)
    says(review, "also holds 1 record taken on earlier but no longer included at screening")


def test_the_file_the_picture_the_report_and_the_api_tell_the_same(review, cli, tmp_path):
    found = review.methods()
    for words, name in (("methods", "m.md"), ("plot flow", "f.svg"), ("report", "r.html")):
        cli.run(*words.split(), "-o", tmp_path / name)
    assert (tmp_path / "m.md").read_text() == found.markdown
    drawn = (tmp_path / "f.svg").read_text()
    assert ElementTree.fromstring(drawn).tag.endswith("svg")
    assert "Records identified (n = 10)" in drawn and "wrong design (n = 1)" in drawn
    page = (tmp_path / "r.html").read_text()
    assert "We removed 2 duplicates" in page and 'id="flow"' in page
    client = Client(create_app(review), review.add_user("x", roles=["auditor"]).token)
    answer = client.get("/api/v1/methods", params={"as_of": found.as_of})
    assert answer.json()["markdown"] == found.markdown


def test_an_empty_ledger_and_an_unknown_rubric(ledger):
    adopt(ledger, SCREENING)
    says(ledger, "It holds no records.")
    says(ledger, "No record has reached this stage.", rubric=FIRST)
    for rubric in (None, FIRST):
        ledger.plot("flow", picture := io.BytesIO(), rubric=rubric)
        assert picture.getvalue().startswith(b"\x89PNG")
    with refused(NotFound, "screning"):
        ledger.methods(rubric="screning")


def test_only_a_first_rating_on_the_web_is_called_blind(ledger):
    adopt(ledger, SCREENING)
    ledger.record(items(range(3)))
    ann = Client(create_app(ledger), ledger.add_user("ann", roles=["rater"]).token)

    def rate(item):
        assert ann.call("rate", item=item, rubric=FIRST, scores={"decision": IN}).is_success

    for n in range(3):
        rate(f"i{n}")
    assert "does not show whether" not in says(ledger, "All 3 ratings were given blind")
    ledger.retract("i0", rater="ann", reason="A slip")
    ledger.submit("i1", rubric=FIRST, text="Other words")
    rate("i0")
    rate("i1")
    says(
        ledger,
        "Of their 3 ratings, 1 was given blind",
        "2 were entered without enforced blinding",
        "1 retraction, of ratings by ann (n = 1). The reason given was “A slip” (n = 1).",
        "started the rating of 1 record afresh",
    )


def test_each_rating_is_blind_or_not_by_its_authors_roles_at_the_time(ledger):
    adopt(ledger, SCREENING)
    ledger.record(items(range(4)))
    ledger.add_user("ann", roles=["rater"])
    ann = ledger.acting_as("ann", "web")
    ann.rate("i0", {"decision": IN})
    ledger.acting_as("bob").rate("i2", {"decision": IN})
    ledger.set_roles("ann", ["auditor"])
    ann.rate("i1", {"decision": IN})
    ledger.set_roles("ann", ["rater"])
    # As an auditor, she could read Bob's rating of the first of these.
    ann.rate("i2", {"decision": IN})
    ann.rate("i3", {"decision": IN})
    person = ledger.methods().stages[0].conduct.people[0]
    assert (person.rater, person.blind, person.other) == ("ann", 2, 2)


def test_the_methods_are_counted_without_folding_an_item(review, monkeypatch):
    monkeypatch.delattr("verdict_ledger.core.view.LedgerView.items")
    assert [stage.items for stage in review.methods().stages] == [8, 5]


def test_retracting_disagreements_does_not_hide_them(ledger):
    adopt(ledger, SCREENING)
    rate_all(ledger, FIRST, "decision", a=[IN, OUT] * 10, b=[OUT, IN] + [IN, OUT] * 9)
    ledger.open_round("pilot", rubric=FIRST, items=[f"i{n}" for n in range(2, 14)])
    for item in ("i0", "i1"):
        ledger.retract(item, rater="b", reason="Private words")
    says(
        ledger,
        "include was 1.00 by Cohen's kappa",
        "even if it was retracted, agreement was 0.80 by Cohen's kappa",
        "2 conflicts between people",
        "2 ended when a rating was retracted",
        "The round “pilot”, opened on 1 March 2026, comprised 12 items.",
        "12 records rated by two or more people",
    )
    before = ledger.position()
    ledger.erase(matching="Private words", reason="Asked to")
    for as_of in (None, before):
        assert "Private" not in says(ledger, "2 retractions", "erased", as_of=as_of)


def test_a_minimum_on_falling_labels_is_not_called_at_least(ledger):
    for name, labels in (("falling", [3, 2, 1]), ("rising", [1, 2, 3])):
        adopt(ledger, scale_rubric(labels, name=name, extra="[approve]\nlabel = 2"))
    says(ledger, "if label was 2 or 1.", rubric="falling")
    says(ledger, "if label was at least 2.", rubric="rising")


def test_users_text_stays_text(ledger):
    adopt(ledger, SCREENING)
    search(ledger, "$x^2$ *a*_[b].ris", ["i0"])
    reason = f"{MARKED_UP}\n\n# Heading\n- item\n```\n\x1b[31m"
    ledger.adopt(parse_rubric(SCREENING + "[policy]\nmin_ratings = 2"), reason=reason)
    text = says(
        ledger,
        "On 1 March 2026, lead amended the rubric to version 2. Before, a record needed at least 1",
    )
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert sum(token.type == "heading_open" for token in tokens) == 4
    read = "".join(child.content for child in inline)
    assert MARKED_UP in read and "$x^2$ *a*_[b].ris" in read and "\x1b" not in text
    ledger.report(page := io.BytesIO())
    assert b"<script>f" not in page.getvalue()
    ledger.plot("flow", picture := io.BytesIO(), image_type="svg")
    assert b"$x^2$ *a*_[b].ris" in picture.getvalue()


def test_a_model_is_disclosed_with_its_settings_prompt_and_failures(ledger, model):
    for item in ("c1", "c2"):
        ledger.submit(item, rubric="evidence", text="A claim")
    model.will_say(verdict(STRONG))
    ledger.judge("evidence", model="m", rater="gpt", items=["c1"], temperature=0.3)
    ledger.judge("evidence", model="n", rater="gpt", items=["c2"], trial="next")
    model.will_say(Reply(refusal="No"))
    ledger.judge("evidence", model="m", rater="gpt", items=["c2"], temperature=0.3)
    text = says(
        ledger,
        "“gpt” was a rater, whose ratings of 1 record count",
        "1 failed call, which gave no rating: a refusal (n = 1)",
        "temperature = 0.3",
        "rated 1 record in the trial “next”",
        "Models alone decided 1 of the inclusions",
        "no estimate of its sensitivity",
    )
    [prompt] = [token.content for token in MarkdownIt().parse(text) if token.type == "fence"]
    assert prompt.strip() == model.requests[0]["messages"][0]["content"].strip()


def test_error_rates_come_only_from_a_random_sample_and_keep_their_cautions(ledger):
    adopt(ledger, SCREENING)
    ledger.record(items(range(100)) + votes("judge", judged(range(100))))
    ledger.record(votes("ann", truth(range(20))))
    assert "sensitivity of" not in says(ledger, "does not show to be a random sample")
    drawn = [int(i[1:]) for i in ledger.open_round("audit", rubric=FIRST, sample=50).items]
    ledger.record(votes("bob", truth(drawn)))
    ledger.retract(f"i{drawn[0]}", rater="judge", reason="Wrong")
    found = ledger.validate(FIRST, round="audit")
    text = says(ledger, "the random sample “audit” (50 of 100 records)", "may flatter the judge")
    sentence = re.search(r"sensitivity of ([\d.]+)%", text)
    assert float(sentence[1]) == pytest.approx(100 * found.sensitivity.value, abs=0.05)


def test_the_senates_rulings_are_told(ledger):
    adopt(ledger, SCREENING)
    rate_all(ledger, FIRST, "decision", a=[IN])
    ledger.seat("m1", "m2")
    case = ledger.open_case(reason="A doubt").case
    says(ledger, f"{case} is still open")
    ledger.acting_as("m1").propose(case, "suspend", rater="a", reason="Too quick")
    for member in ("m1", "m2"):
        ledger.acting_as(member).vote(case, True)
    says(ledger, "ruled on 1 March 2026 to suspend a (2 of 2 voted yes", "“Too quick”")


def test_each_version_that_decides_records_is_described(review):
    stricter = template_text(FIRST).replace('decision = "maybe"', 'decision = "include"')
    review.adopt(parse_rubric(stricter.replace("= 2", "= 3")), reason="Stricter", from_now=True)
    longer = template_text(FULL).replace('"not retrieved",', '"not retrieved", "wrong language",')
    review.adopt(parse_rubric(longer), reason="One more")
    says(
        review,
        "That version applies to 0 records.",
        "Version 1, which asked for decision, applies to 8 records. Under it, a rating was in "
        "favour of inclusion if decision was “maybe” or “include”.",
        "afterwards, to be rated by at least 3 people. The reason",
        "The answers for reason gained “wrong language”. The reason",
    )


def test_an_inclusion_against_the_raters_or_the_stage_before_is_told(review):
    review.reconcile("i0", rubric=FIRST, verdict="rejected", reason="Mice after all")
    design = {"reason": "wrong design"}
    review.reconcile("i3", rubric=FULL, verdict="approved", scores=design, reason="Close enough")
    says(
        review,
        "Of those included, 1 is not included at screening.",
        "On 1 record, the final decision went against every rater's. On 1 record, the final "
        "decision contradicts the final scores",
    )
    notes = diagram_of(review.methods().reviews[0]).included.notes
    assert notes[-1] == ("Of these, not included at screening", 1)


def test_a_reconciler_who_excludes_must_give_a_reason_too(review):
    with refused(InvalidInput, "Give final scores for decision and reason"):
        review.reconcile("i0", rubric=FULL, verdict="rejected", reason="No")


def test_two_files_of_one_name_are_two_searches_of_one_source(review):
    search(review, "a.ris", ["i8"], digest="mended")
    says(review, "- a.ris: 6 records.\n- b.nbib: 4 records.\n- a.ris: 1 record.")
    identified = diagram_of(review.methods().reviews[0]).arms[0].rows[0].box
    assert identified.parts == [("from a.ris", 7), ("from b.nbib", 4)]


def test_ratings_under_an_earlier_wording_are_counted(review):
    review.adopt(parse_rubric(template_text(FULL).replace("Whether a", "If a")), reason="Shorter")
    says(review, "8 ratings were given under an earlier wording, and not given again.")


def test_the_report_has_the_methods_kappa_and_no_figure_that_they_withhold(review):
    assert [found.dimension for found in review.overview(rubric=FIRST).agreement][-1] == "verdict"
    review.report(output := io.BytesIO())
    page = output.getvalue().decode()
    in_brief, in_detail = page.split("<small>in detail", 1)
    assert in_brief.count("under 10 items") == in_detail.count("under 10 items") == 5
    assert page.index("<h1>screening") < page.index("<h1>full")
