"""Attaching an invented paper, and tracing claims to it."""

import hashlib
import json

import pytest

from tests.support.basics import STRONG, open_flags, refused
from tests.support.papers import FIRST, FULL, SWIMMING, WALKING, ris, two_stages, vote
from tests.support.pdfs import DOI, FALL, INVENTED, PAGES, PICTURE, claim, pdf
from verdict_ledger import Conflict, InvalidInput, Ledger, NotFound
from verdict_ledger.domain.rubrics.parsing import parse_rubric

OTHER, NEAR, FLAG = "10.5555/b", FALL.replace("4.5", "6.5"), "quotation_not_found"
CATALOGUE = {"Pillar": {"requirements": {"Requirement": ["Sub-1: Walking helps"]}}}


@pytest.fixture
def review(ledger, write):
    two_stages(ledger)
    records = WALKING | {"DO": DOI, "AN": "31234567", "DB": "PubMed"}, SWIMMING | {"DO": OTHER}
    ledger.import_files(write("search.ris", ris(*records)), rubric=FIRST)
    ledger.import_files(write("pillar_definitions.json", json.dumps(CATALOGUE)))
    yield ledger
    assert ledger.verify().ok


def found(ledger, item, **options):
    quotation = ledger.card(item, **options).quotation
    return quotation.result, quotation.page


def approved(ledger, item, *arguments, **options):
    claim(ledger, item, *arguments, **options)
    ledger.acting_as("ann").rate(item, STRONG)


def counts(ledger, **options):
    [gap] = ledger.gaps(**options).gaps
    return gap.claim_count, gap.doubted


@pytest.mark.parametrize("paper_first", [True, False])
def test_a_source_may_name_the_file_or_the_paper_whichever_came_first(review, paper, paper_first):
    sources = [
        "walking.pdf",
        "C:\\PDFs\\Walking.PDF",
        "walking",
        f"https://doi.org/{DOI}",
        "31234567",
    ]
    if paper_first:
        review.attach(paper)
    for number, source in enumerate([*sources, OTHER, "10.5555/walking"]):
        claim(review, f"c{number}", source=source)
    assert review.attach(paper).files[0].paper == DOI
    assert [found(review, f"c{n}") for n in range(7)] == [("found", 2)] * 5 + [
        ("unchecked", None)
    ] * 2
    assert review.documents().missing == {OTHER: 1, "10.5555/walking": 1}


def test_a_version_history_finds_its_pdfs_by_name(ledger, paper, write):
    claims = [
        {"claim_id": name, "evidence_chunk": evidence, "status": "approved"}
        for name, evidence in {"true": FALL, "near": NEAR, "invented": INVENTED}.items()
    ]
    history = {"walking.pdf": [{"review": {"Requirement(s)": claims}}]}
    ledger.attach(paper)
    report = ledger.import_files(write("history.json", json.dumps(history)))
    assert report.quotations == {"found": 1, "near": 1, "not_found": 1}
    cards = {card.item: (card.quotation.result, open_flags(card)) for card in ledger.cards()}
    assert cards == {
        "true": ("found", []),
        "near": ("near", [FLAG]),
        "invented": ("not_found", [FLAG]),
    }
    assert {card.status for card in ledger.cards()} == {"approved"}
    # The checks are nobody's work, so they do not stand in the way of a withdrawal.
    assert ledger.withdraw_import("history.json", reason="Wrong").items == 3


def test_gaps_and_why_follow_the_check_and_the_paper_at_any_position(review, paper, cli):
    for item, evidence in {"true": FALL, "near": NEAR, "invented": INVENTED}.items():
        approved(review, item, evidence)
    before = review.position()
    review.attach(paper)
    checked = review.position()
    review.reconcile("near", verdict="approved", reason="A misprint")
    vote(review, DOI, ann="include", bob="include")
    review.advance(FULL)
    included = review.position()
    vote(review, DOI, FULL, ann="exclude", bob="exclude")
    assert [counts(review, as_of=at) for at in (before, checked, included)] == [
        (3, 0),
        (1, 2),
        (2, 1),
    ]
    assert counts(review) == (0, 3) and review.gaps().gaps[0].reason == "no_evidence"
    assert review.gaps(as_of=checked).doubted == ["invented", "near"]
    why = review.why("true")
    assert (why.quotation.page, why.quotation.passage) == (2, FALL.removesuffix(")."))
    assert (why.paper.item, why.paper.rubric, why.paper.status) == (DOI, FULL, "rejected")
    assert why.paper_excluded and why.card.paper_excluded and why.card.status == "approved"
    then = review.why("true", as_of=checked)
    assert (then.paper.rubric, then.paper.status, then.paper_excluded) == (FIRST, "pending", False)
    assert found(review, "true", as_of=before) == ("unchecked", None)
    rows = cli.json("export", "--format", "cards", "--rubric", "evidence")
    assert [(r["quotation"], r["quotation_page"], r["paper_excluded"]) for r in rows] == [
        ("not_found", None, True),
        ("near", 2, True),
        ("found", 2, True),
    ]
    printed = cli.run("why", "near").out
    assert "fell by [[6.5]] mmHg" in printed and f"Its paper, {DOI}: rejected at {FULL}" in printed


def test_a_replay_and_a_dry_run_count_doubted_claims_apart_too(review, paper, cli):
    approved(review, "true")
    approved(review, "invented", INVENTED)
    review.attach(paper)
    stricter = cli.run("rubric", "show", "evidence").out.replace(
        "composite = 3.0", "composite = 4.0"
    )
    dry_run = review.retract_all(rater="ann", reason="Left", dry_run=True).replays[0]
    for replay in (review.replay(parse_rubric(stricter)), dry_run):
        assert [(gap.claims_before, gap.claims_after) for gap in replay.gaps] == [(1, 0)]
        assert replay.before == {"approved": 2}


def test_a_claim_on_a_withdrawn_paper_is_doubted_whichever_id_it_gives(review, write):
    for number, source in enumerate([DOI, "pmid: 31234567"]):
        approved(review, f"c{number}", source=source)
    assert counts(review) == (2, 0)
    review.withdraw_import("search.ris", reason="Wrong")
    assert counts(review) == (0, 2) and review.why("c1").paper.status == "withdrawn"
    review.import_files(write("again.ris", ris(WALKING | {"DO": DOI})), rubric=FIRST)
    assert not review.card("c0").paper_excluded


def test_the_second_time_records_only_what_is_new(review, paper, write):
    claim(review, "c1", NEAR)
    review.attach(paper)
    position = review.position()
    assert review.attach(paper).files[0].outcome == "unchanged" and review.position() == position
    assert review.attach(write("copy.pdf", paper.read_bytes())).files[0].outcome == "updated"
    assert [entry.type for entry in review.log()].count("document.read.v1") == 1
    corrected = write("walking.pdf", pdf(PAGES[0], "A notice.", PAGES[1].replace("4.5", "6.5")))
    assert review.attach(corrected).files[0].outcome == "replaced"
    assert found(review, "c1") == ("found", 3) and open_flags(review.card("c1")) == []
    assert found(review, "c1", as_of=position) == ("near", 2)
    assert review.documents().total == 1
    # The first version is still in the folder that is attached every night.
    first = write("walking.pdf", pdf(*PAGES))
    assert review.attach(first).files[0].outcome == "detached" and found(review, "c1")[0] == "found"
    assert review.attach(first, again=True).files[0].outcome == "replaced"
    assert found(review, "c1") == ("near", 2)
    review.erase(document="walking.pdf", reason="copyright")
    assert "Quillbrook" not in repr(review.log())


def test_a_text_in_the_wrong_encoding_is_refused_or_can_be_read_again(review, write):
    russian, polish = "Давление снизилось в обеих группах", "Ciśnienie spadło w obu grupach"
    files = write("ru.txt", russian.encode("cp1251")), write("pl.txt", polish.encode("cp1250"))
    claim(review, "c1", polish, source="pl.txt")
    assert "its encoding cannot be told" in review.attach(*files).files[0].error
    assert found(review, "c1")[0] != "found"
    assert review.attach(files[1], encoding="cp1250").quotations["found"] == 1
    position = review.position()
    review.attach(files[1], encoding="cp1250")
    assert review.document("pl.txt").pages == [polish] and review.position() == position


def test_a_vote_on_a_full_text_that_has_changed_since_is_refused(review, paper, write):
    vote(review, DOI, ann="include", bob="include")
    review.advance(FULL)
    review.attach(write("wrong.txt", "Another paper."), paper=DOI)
    ann, scores = review.acting_as("ann"), {"decision": "include"}
    seen = ann.task(DOI, rubric=FULL).position
    review.detach("wrong.txt", reason="Wrong")
    review.attach(paper)
    with refused(Conflict, "full text changed"):
        ann.rate(DOI, scores, rubric=FULL, seen=seen)
    assert ann.rate(DOI, scores, rubric=FULL, seen=ann.task(DOI, rubric=FULL).position).recorded
    assert [step.type.split(".")[1] for step in review.why(DOI).events[-4:]] == [
        *("attached", "detached", "attached", "scored")
    ]


def test_a_reconciled_doubt_is_raised_again_only_by_something_new(review, paper, write):
    claim(review, "c1", NEAR, source=DOI)
    review.attach(paper)
    review.reconcile("c1", verdict="approved", reason="A misprint")
    review.attach(write("supplement.txt", "More tables."), paper=DOI)
    assert open_flags(review.card("c1")) == []
    review.attach(write("swimming.txt", "Nothing like it."), paper=OTHER)
    card = review.submit("c1", rubric="evidence", source=OTHER).card
    assert (card.quotation.result, open_flags(card)) == ("not_found", [FLAG])
    assert open_flags(claim(review, "c1", FALL, source=DOI)) == []


def test_a_second_look_keeps_the_doubt(review, paper):
    approved(review, "c1", INVENTED)
    review.attach(paper)
    review.open_round("again", rubric="evidence", again=True)
    card = review.card("c1")
    assert (card.revision, card.quotation.result, open_flags(card)) == (2, "not_found", [FLAG])


def test_a_wrong_file_or_a_wrong_paper_is_put_right(review, paper):
    claim(review, "c1", INVENTED, source=OTHER)
    review.attach(paper, paper=OTHER)
    assert review.attach(paper).files[0].paper == OTHER and found(review, "c1")[0] == "not_found"
    assert review.detach("WALKING.pdf", reason="Wrong").claims == 1
    assert not review.detach("walking.pdf", reason="Wrong").recorded
    assert found(review, "c1")[0] == "unchecked" and open_flags(review.card("c1")) == []
    review.attach(paper, paper=OTHER)
    assert open_flags(review.card("c1")) == [FLAG]
    review.attach(paper, paper=DOI)
    assert found(review, "c1")[0] == "unchecked" and review.why(DOI).documents[0].pages == 2
    with refused(InvalidInput, "is a claim"):
        review.attach(paper, paper="c1")
    with refused(NotFound, "Did you mean 'walking.pdf'"):
        review.detach("walkin.pdf", reason="Wrong")


def test_withdrawing_a_change_of_source_checks_the_claim_again(review, paper, write):
    review.attach(paper, write("other.txt", "Nothing like it."))
    claim(review, "c1")
    table = "item,text,source\nc1,Walking helps,other.txt\n"
    review.import_files(write("wrong.csv", table), rubric="evidence")
    assert open_flags(review.card("c1")) == [FLAG]
    review.withdraw_import("wrong.csv", reason="Wrong")
    assert found(review, "c1") == ("found", 2) and open_flags(review.card("c1")) == []


def test_documents_follow_a_merge_and_its_undoing(review, paper):
    claim(review, "c1", source=OTHER)
    review.attach(paper)
    review.merge_duplicates(OTHER, DOI, reason="One paper")
    assert found(review, "c1") == ("found", 2) and review.documents().documents[0].papers == [OTHER]
    assert review.attach(paper).files[0].paper == OTHER
    review.separate_duplicates(OTHER, DOI, reason="Two after all")
    assert found(review, "c1") == ("unchecked", None) and not review.why(OTHER).documents


def test_a_later_search_finds_the_document_that_came_first(ledger, paper, write):
    claim(ledger, "c1", source=DOI)
    assert ledger.attach(paper).files[0].paper is None
    ledger.import_files(write("search.ris", ris(WALKING | {"DO": DOI})))
    assert found(ledger, "c1") == ("found", 2) and ledger.why("c1").paper.item == DOI


def test_files_of_one_name_do_not_replace_another_papers(review, tmp_path):
    paths = []
    for number, text in enumerate([DOI, OTHER, "No paper", "Nor this"]):
        (tmp_path / str(number)).mkdir()
        paths.append(tmp_path / str(number) / "Full Text.txt")
        paths[-1].write_text(text)
    files = review.attach(*paths).files
    assert [(file.outcome, file.paper) for file in files] == [
        ("attached", DOI),
        ("attached", OTHER),
        ("attached", None),
        ("refused", None),
    ]
    with refused(InvalidInput, "Several documents"):
        review.detach("Full Text.txt", reason="Wrong")
    assert review.detach(files[1].sha256[:12], reason="Wrong").recorded


def test_bad_files_are_refused_by_name_and_a_doubtful_paper_is_not_guessed(
    review, paper, write, cli
):
    files = [write("scan.pdf", pdf(PICTURE)), write("locked.pdf", pdf("x", password=True)), paper]
    files += [write("both.txt", f"{DOI} and {OTHER}"), paper.with_name("absent.pdf")]
    printed = cli.run("attach", *files, code=1).out
    for words in ["Refused: scan.pdf: it is a scan", "Refused: locked.pdf: it has a password"]:
        assert words in printed
    assert f"It may be {DOI} or {OTHER}" in printed and "absent.pdf" in printed
    listed = {one["file"]: one["papers"] for one in cli.json("documents")["documents"]}
    assert listed == {"walking.pdf": [DOI], "both.txt": []}
    assert "Zephyrfield" in cli.run("documents", "walking.pdf").out
    assert "is detached" in cli.run("detach", "both.txt", "--reason", "Wrong").out


def test_a_receipt_holds_the_result_and_the_digest_but_not_the_text(review, paper):
    approved(review, "c1", NEAR)
    review.attach(paper)
    key = review.checkpoint().key
    for without_text in (False, True):
        receipt = review.receipt("c1", without_text=without_text)
        quotation = Ledger.check_receipt(receipt, key=key).why.quotation
        assert (quotation.result, quotation.page) == ("near", 2)
        assert quotation.sha256 == hashlib.sha256(paper.read_bytes()).hexdigest()
        assert ("Zephyrfield" in repr(receipt)) != without_text


def test_progress_ends_only_once_the_files_are_recorded(review, paper, write):
    steps = []

    def progress(done, total):
        steps.append((done, total, review.documents().total))

    review.attach(paper, write("notes.txt", "Some notes."), progress=progress)
    assert steps == [(1, 2, 0), (2, 2, 2)]
