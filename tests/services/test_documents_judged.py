"""What a judge is shown of an invented paper, and what goes when that paper's text is erased."""

import gzip
import json

import pytest

from tests.support.basics import STRONG, open_flags
from tests.support.model_server import Reply, verdict
from tests.support.papers import FIRST, FULL, SWIMMING, WALKING, ris, two_stages, vote
from tests.support.pdfs import DOI, FALL, PAGES, claim
from tests.support.traffic import counting_traffic
from verdict_ledger import Ledger

OTHER, WORD = "10.5555/b", "Zephyrfield"
INCLUDE = {
    "decision": {"reason": f"As at {WORD}", "score": "include"},
    "reason": {"reason": "None applies", "score": None},
}


@pytest.fixture
def review(ledger, write):
    two_stages(ledger)
    records = WALKING | {"DO": DOI, "AB": "An abstract."}, SWIMMING | {"DO": OTHER}
    ledger.import_files(write("search.ris", ris(*records)), rubric=FIRST)
    for item in (DOI, OTHER):
        vote(ledger, item, ann="include", bob="include")
    ledger.advance(FULL)
    return ledger


def item_in(request):
    return json.loads(request["messages"][1]["content"].split("<item>")[1].split("</item>")[0])


def test_a_full_text_judge_gets_the_text_and_the_methods_say_so(review, paper, model, cli):
    model.will_say(INCLUDE)
    review.attach(paper)
    report = review.judge(FULL, model="m")
    assert (report.judged, report.without_content, report.without_full_text) == (1, 1, [OTHER])
    [request] = model.requests
    assert item_in(request)["full_text"] == "\n\n".join(
        f"[walking.pdf, page {number}]\n{page}" for number, page in enumerate(PAGES, 1)
    )
    assert "year, journal, DOI, volume, pages and full text." in cli.run("methods").out
    assert (
        f"1 skipped until one is attached: {OTHER}"
        in cli.run("judge", "--rubric", FULL, "--model", "m").out
    )
    model.will_say({"decision": INCLUDE["decision"]})
    review.judge(FIRST, model="m", items=[DOI])
    assert "full_text" not in item_in(model.requests[-1])


def test_the_evidence_judge_gets_the_passage_and_stays_the_same_version(review, paper, model):
    model.will_say(verdict(STRONG))
    claim(review, "c1", FALL.replace("4.5", "6.5"))
    review.judge("evidence", model="m")
    review.attach(paper)
    assert review.judge("evidence", model="m").stale == 1
    assert review.judge("evidence", model="m", stale=True).judged == 1
    assert review.judge("evidence", model="m", stale=True).planned == 0
    first, second = model.requests
    assert first["messages"][0] == second["messages"][0] and "quotation" not in item_in(first)
    shown = item_in(second)["quotation"]
    assert (shown["result"], shown["passages"][0]["page"]) == ("near", 2)
    assert FALL in shown["passages"][0]["in_context"]


def test_a_rating_of_a_judged_paper_does_not_load_its_text(review, write, model):
    model.will_say(Reply(INCLUDE, prompt_tokens=80_000))
    review.attach(write("long.txt", f"{DOI}\n" + "Some more words of the paper. " * 10_000))

    def own(content):
        messages = [{"role": "user", "content": f"Read this: {content.full_text}"}]
        return {"scores": {"decision": "include"}, "messages": messages}

    assert review.judge(FULL, model="m").judged == 1
    assert review.judge(FULL, call=own, model="m", prompt_id="v1", rater="own").judged == 1
    with counting_traffic() as traffic:
        assert review.acting_as("ann").task(DOI, rubric=FULL).documents[0].file == "long.txt"
        vote(review, DOI, FULL, ann="include")
        review.drift()
    assert 0 < traffic.received < 100_000 < len(model.requests[0]["messages"][1]["content"])


@pytest.mark.parametrize("how", ["document", "matching", "position", "item"])
def test_erasing_a_document_takes_its_passages_and_prompts_and_leaves_the_results(
    review, paper, model, owner, tmp_path, how
):
    claim(review, "true")
    claim(review, "near", FALL.replace("4.5", "6.5"))
    review.attach(paper)
    model.will_say(INCLUDE)
    review.judge(FULL, model="m")
    model.will_say(verdict(STRONG) | {"judge_notes": f"The nurses of {WORD} agree"})
    review.judge("evidence", model="m")
    for name, words in {"own": " ".join(PAGES), "unrelated": "Only the claim"}.items():
        messages = [{"role": "user", "content": words}]
        review.acting_as(name).rate("true", STRONG, prompt_id="v1", messages=messages)
    signed, cards = review.checkpoint(), review.cards()
    [read] = [entry.position for entry in review.log() if entry.type == "document.read.v1"]
    chosen = {"document": "walking.pdf", "matching": "Quillbrook", "position": read, "item": DOI}

    review.erase(**{how: chosen[how]}, reason="copyright")

    review.backup(tmp_path / "backup")
    kept = gzip.decompress((tmp_path / "backup").read_bytes()).decode()
    kept += repr(owner.execute("SELECT * FROM cards").fetchall()) + repr(review.documents())
    assert WORD not in kept and "Quillbrook" not in kept and "Only the claim" in kept
    for was, now in zip(cards, review.cards(), strict=True):
        assert (was.status, was.quotation.result, was.quotation.page, open_flags(was)) == (
            (now.status, now.quotation.result, now.quotation.page, open_flags(now))
        )
    assert (
        review.card("true").quotation.passage == "[erased]" and review.card("true").evidence == FALL
    )
    assert review.verify(checkpoint=signed.checkpoint, key=signed.key).ok
    assert Ledger.check_receipt(review.receipt("near"), key=signed.key).ok
    position = review.position()
    assert review.attach(paper).files[0].outcome == "erased" and review.position() == position
    assert claim(review, "later").quotation.result == "unchecked"
    assert review.judge(FULL, model="m", again=True).planned == 0


def test_erasing_a_claims_evidence_takes_its_passage_and_leaves_the_document(review, paper):
    claim(review, "c1")
    review.attach(paper)
    review.erase("c1", field="evidence", reason="copyright")
    assert "mmHg" not in repr(review.why("c1")) and review.card("c1").quotation.result == "found"
    assert review.document("walking.pdf").pages == PAGES


def test_a_reply_about_a_document_that_was_erased_meanwhile_is_dropped(review, paper, model):
    def erase_and_reply(request):
        review.erase(document="walking.pdf", reason="copyright")
        return INCLUDE

    review.attach(paper)
    model.will_say(erase_and_reply)
    assert review.judge(FULL, model="m").judged == 0 and WORD not in repr(review.log())


def test_a_retest_passes_over_papers_whose_text_has_gone(ledger, write, model):
    two_stages(ledger)
    papers = [f"p{number}" for number in range(34)]
    for item in papers:
        ledger.submit(item, rubric=FULL, text=f"Paper {item}")
        ledger.attach(write(f"{item}.txt", f"The text of {item}."), paper=item, rubric=FULL)
    model.will_say(INCLUDE)
    ledger.judge(FULL, model="m")
    vote(ledger, "p0", FULL, ann="include")
    retest = ledger.open_retest("again", rubric=FULL, rater="judge", before=ledger.position())
    ledger.erase(document=f"{retest.items[0]}.txt", reason="copyright")
    ledger.detach(f"{retest.items[1]}.txt", reason="The wrong paper")
    assert ledger.judge(FULL, model="m", trial="again").judged == 32
    assert ledger.retest("again").ratings == 32
