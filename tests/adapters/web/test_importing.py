"""Uploading, checking, correcting and recording."""

import inspect
import io
import re
import tempfile
import threading
import time

import openpyxl
import pytest

from tests.adapters.web.client import Client
from tests.adapters.web.importer import PAPERS, VOTES, FirstForm, send, settled, upload, words
from tests.support.basics import SCREENING, adopt
from verdict_ledger import Ledger
from verdict_ledger.adapters.web import hardening
from verdict_ledger.adapters.web.pages.importing import jobs as import_jobs
from verdict_ledger.adapters.web.pages.importing import uploads as import_uploads
from verdict_ledger.adapters.web.pages.importing.choices import CHOICES
from verdict_ledger.adapters.web.server import create_app
from verdict_ledger.domain.errors import Busy


@pytest.fixture
def lead(user, ledger):
    adopt(ledger, SCREENING)
    return user("lead", "admin")


def ratings(ledger):
    events = [e for e in ledger.log() if "scores" in e.data and "rater" in e.data]
    return sorted((e.item, e.data["rater"], *e.data["scores"].values()) for e in events)


def votes(client, text=VOTES, **fields):
    return upload(client, {"votes.csv": text}, rubric="screening", **fields)


def test_every_argument_of_an_import_has_a_control():
    ours = {"self", "paths", "dry_run", "batch_size", "progress", "blind"}
    assert set(CHOICES) == set(inspect.signature(Ledger.import_files).parameters) - ours


def test_a_search_is_shown_and_then_recorded_under_its_own_name(lead, ledger):
    before = ledger.position()
    page = upload(lead, {"../searches/Ménière <b>.ris": PAPERS.encode("utf-16")})
    for wording in (
        "Format: ris",
        "UTF-16",
        "3 records: 2 new papers and 1 duplicate",
        "Tea and mood",
    ):
        assert wording in words(page)
    assert "Ménière &lt;b&gt;.ris" in page.text and ledger.position() == before
    assert "Recorded Duplicates Invalid Ratings 0 0 0 Items 2 1 0" in words(
        send(lead, page, "record")
    )
    log = ledger.log()[before:]
    assert {(e.by, e.channel) for e in log} == {("lead", "import")}
    assert "Ménière <b>.ris" in str(log) and "searches/" not in str(log)
    assert len(ledger.cards()) == 2


def test_remedies_name_the_controls_that_mend_the_file(lead, ledger):
    text = "Ref;Who;Verdict;rated_at\np1;ann;include;03/04/2026\np2;ann;exclude;05/04/2026\n"
    page = upload(lead, {"votes.csv": text})
    for wording, changes in [
        ("say which rubric it is rated under, with “Rubric”", {"rubric": "screening"}),
        ("“Item's id” under “Columns”", {"columns.item": "Ref", "columns.decision": ""}),
        ("“Decision” under “Columns”", {"columns.decision": "Verdict"}),
        ("“Rater” under “Columns”", {"columns.rater": "Who"}),
        ("“day-first” as the “Date order”", {"dates": "day-first"}),
    ]:
        assert wording in words(page) and not re.search("--|`|HEADER", words(page))
        page = send(lead, page, "check", changes)
    assert "Ref → Item's id Who → Rater Verdict → Decision" in words(page)
    assert "Row 2 p1 ann decision: include" in words(page)
    send(lead, page, "record")
    assert ratings(ledger) == [("p1", "ann", "include"), ("p2", "ann", "exclude")]
    assert "2026-04-03" in str(ledger.log(item="p1")[-1].occurred_at)


def test_a_sheet_of_raters_side_by_side_goes_into_a_round(lead, ledger):
    ledger.submit("p1", rubric="screening", text="Salt")
    ledger.open_round("pilot", rubric="screening")
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Votes")
    sheet.append(["item", "text", "First\nvote", "Second"])
    sheet.append(["p1", "Pepper", "include", "exclude"])
    book.create_sheet("Old").append(["item"])
    book.save(data)
    page = upload(lead, {"votes.xlsx": data.getvalue()}, rubric="screening")
    assert "say which sheet to read, with “Sheet”" in words(page)
    page = send(lead, page, "check", {"sheet": "Votes"})
    sides = {"wide.rater.First vote": "ann", "wide.rater.Second": "ann"}
    page = send(lead, page, "check", sides)
    assert "ann has the column First vote already" in words(page)
    page = send(lead, page, "check", {"wide.rater.Second": "bob"})
    assert "would begin a revision of 1 item" in words(page)
    page = send(lead, page, "check", {"keep_text": "on", "round": "pilot"})
    assert "The text differs for 1 item" in words(send(lead, page, "record"))
    assert ratings(ledger) == [("p1", "ann", "include"), ("p1", "bob", "exclude")]
    assert (ledger.card("p1").text, ledger.round("pilot").done) == ("Salt", 1)


def test_invalid_rows_are_listed_and_skipped_only_by_consent(lead, ledger):
    page = votes(lead, VOTES + "".join(f"q{n},ann,perhaps\n" for n in range(60)))
    assert "Ratings 3 0 60" in words(page) and "Row 5, column decision" in words(page)
    assert "Row 64," not in words(page)
    assert "Row 64," in words(lead.get(f"{page.url}&offset=50"))
    page = send(lead, page, "record")
    assert "tick the box" in words(page) and ratings(ledger) == []
    assert "whose rows were skipped" in words(send(lead, page, "record", {"skip_invalid": "on"}))
    assert len(ratings(ledger)) == 3


def test_only_what_was_seen_is_recorded_and_only_once(lead, ledger):
    first, twin = votes(lead), votes(lead)
    changed = send(lead, first, "record", {"aliases": "ann=R1"})
    assert "you changed how it is read" in words(changed) and "p1 R1" in words(changed)
    assert "checked again since that page" in words(send(lead, first, "record"))
    assert ratings(ledger) == []
    page = send(lead, changed, "check", {"aliases": ""})
    # Another's work that has no bearing on it does not stop it.
    ledger.submit("p9", rubric="screening", text="Salt")
    ledger.acting_as("cy").rate("p9", {"decision": "include"}, rubric="screening")
    for _ in "double click":
        assert "Recorded: 3 new ratings" in words(send(lead, page, "record"))
    position = ledger.position()
    stale = send(lead, twin, "record")
    assert "ledger has changed since" in words(stale) and "Ratings 0 3 0" in words(stale)
    assert "was recorded already" in words(send(lead, page, "record"))
    assert (ledger.position(), len(ratings(ledger))) == (position, 4)


def test_imports_take_turns_and_raters_go_on(lead, ledger, monkeypatch, user):
    halfway, go_on, advance = threading.Event(), threading.Event(), import_jobs.ImportJob._advance

    def pause(job, done, total):
        advance(job, done, total)
        if job.upload.step == "recording":
            halfway.set()
            go_on.wait(60)

    monkeypatch.setattr(import_jobs.ImportJob, "_advance", pause)
    monkeypatch.setattr(import_jobs, "BATCH", 2)
    monkeypatch.setattr(import_jobs, "PATIENCE_SECONDS", 0)
    page = votes(lead)
    send(lead, page, "record", wait=False)
    assert halfway.wait(60)
    assert "2 of 3 entries" in words(lead.get(page.url))
    assert "already under way" in words(send(lead, page, "discard", wait=False))
    second = votes(lead, wait=False)
    assert "Waiting for another import" in words(second)
    ledger.submit("p9", rubric="screening", text="Salt")
    rated = user("cy", "rater").call(
        "rate", item="p9", rubric="screening", scores={"decision": "include"}
    )
    assert rated.status_code == 200
    go_on.set()
    assert "Ratings 0 3 0" in words(settled(lead, second))


def test_a_recording_that_stops_says_so_and_can_be_finished(lead, ledger, monkeypatch):
    def stop(job, done, total):
        if job.upload.step == "recording":
            raise Busy("Another writer has the ledger.")

    with monkeypatch.context() as patch:
        patch.setattr(import_jobs.ImportJob, "_advance", stop)
        patch.setattr(import_jobs, "BATCH", 2)
        page = send(lead, votes(lead), "record")
    assert "recording stopped" in words(page) and "Nothing was recorded" not in words(page)
    assert "Ratings 1 2 0" in words(send(lead, send(lead, page, "check"), "record"))
    assert len(ratings(ledger)) == 3


def test_an_upload_is_its_owners_and_does_not_linger(
    lead, ledger, user, app, monkeypatch, tmp_path
):
    monkeypatch.setattr(tempfile, "tempdir", str(folder := tmp_path / "uploads"))
    folder.mkdir()
    pages = [votes(lead) for _ in range(6)]
    kept = app.state.uploads.of("lead")
    assert [lead.get(page.url).status_code for page in pages] == [404, *[200] * 5]
    assert [*folder.iterdir()] == []
    assert user("other", "admin").get(pages[1].url).status_code == 404
    restarted = Client(create_app(ledger), lead.token)
    page = send(restarted, pages[1], "record", {"csrf": restarted.csrf})
    assert "This upload is gone" in words(page) and ratings(ledger) == []
    send(lead, pages[1], "discard")
    send(lead, pages[2], "record")
    assert [each.files[0]._file.closed for each in kept] == [True, True, False, False, False]
    monkeypatch.setattr(import_uploads, "IDLE_SECONDS", 0.2)
    votes(lead, wait=False)
    latest, deadline = app.state.uploads.of("lead")[-1], time.monotonic() + 30
    while not latest.files[0]._file.closed:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_body_is_not_read_for_a_stranger_or_past_the_limit(lead, user, app, monkeypatch):
    read = []

    def post(client, length=None, kind="multipart/form-data; boundary=x"):
        def body():
            read.append(True)
            yield b'--x\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n'
            yield b"a" * 2**21

        headers = {"Content-Type": kind} | ({"Content-Length": str(length)} if length else {})
        return client.post("/import/upload", content=body(), headers=headers)

    assert post(Client(app)).status_code == 401
    assert post(user("ann", "rater")).status_code == 403
    assert "over the limit of 200 MiB" in post(lead, 201 * 2**20).text
    assert "over the limit of 8 MiB" in post(lead, 9 * 2**20, "text/plain").text
    assert not read
    assert "it is empty" in words(upload(lead, {"spaces.csv": b" " * 9 * 2**20}))
    monkeypatch.setattr(hardening, "UPLOAD_BYTES", 2**20)
    assert post(lead).status_code == 413 and read


def test_bad_uploads_are_refused_in_plain_words(lead, ledger, tmp_path):
    (rubric := tmp_path / "mine.toml").write_text(SCREENING.replace("screening", "mine"))
    before = ledger.position()
    for wording, page in {
        "Choose a file": upload(lead, {}),
        "a name of up to 255": upload(lead, {"a" * 300: VOTES}),
        "an earlier sign-in": upload(lead, {"votes.csv": VOTES}, csrf="stale"),
        "Maximum number of files is 20": upload(lead, {f"{n}.csv": VOTES for n in range(21)}),
        "damaged or unfinished": upload(lead, {"votes.xlsx": b"PK\x03\x04 cut"}),
        "cannot be read as klingon": votes(lead, encoding="klingon"),
        "reads as a file's name": upload(lead, {"votes.csv": VOTES}, rubric=str(rubric)),
        "Put an equals sign": votes(lead, aliases="ann"),
    }.items():
        assert wording in words(page) and 'value="record"' not in page.text
    assert ledger.position() == before


def test_a_blind_admin_learns_nothing_from_a_preview(new_ledger, tmp_path):
    """Two ledgers differ only in what Ann said, so every preview must be the same."""
    seen = []
    for wording in ("include", "exclude"):
        ledger = new_ledger()
        adopt(ledger, SCREENING)
        (sheet := tmp_path / "wide.csv").write_text(f"text,ann\nSalt,{wording}\n")
        ledger.import_files(sheet, rubric="screening", wide={"ann": "ann"}, tags={"arm": wording})
        me = Client(create_app(ledger), ledger.add_user("me", roles=["admin", "rater"]).token)
        wide = {"rubric": "screening", "wide.rater.ann": "ann"}
        refused = [
            votes(me, "item,rater,decision\nwide-2,ann,include\n"),
            votes(me, "item,tag:arm\nwide-2,include\n"),
            upload(me, {"wide.csv": "text,ann\nSalt,include\n"}, **wide),
        ]
        for page in refused:
            assert "You rate blind" in words(page) and "include" not in words(page)
        search = upload(me, {"search.ris": PAPERS})
        seen.append([words(page) for page in (*refused, search, send(me, search, "record"))])
        assert "Items 2 1 0" in seen[-1][-1]
        ledger.acting_as("me").finish()
        counts = "Ratings 0 1 0" if wording == "include" else "Ratings 1 0 0"
        assert counts in words(send(me, refused[0], "check"))
    assert seen[0] == seen[1]


def test_criteria_and_reasons_are_written_into_a_template(user, ledger):
    lead, criteria = user("lead", "admin"), 'Adults with "Ménière\'s".\nNo C:\\reviews.'
    page = upload(lead, {"search.ris": PAPERS})
    form = lead.get(re.search(r'href="(/import/template.*?)"', page.text)[1].replace("&amp;", "&"))
    assert "Write the criteria" in words(send(lead, form, "adopt"))
    page = send(lead, form, "adopt", {"criteria": criteria})
    assert "screening are saved" in words(page) and "2 new papers" in words(page)
    assert ledger.rubric("screening").definition.description.endswith(criteria)
    assert "named screening is in use" in words(send(lead, form, "adopt", {"criteria": "Other"}))

    form = lead.get("/import/template?template=full-text")
    page = send(lead, form, "adopt", {"criteria": "Trials", "reasons": "animals\nanimals"})
    assert re.search('name="reasons"[^>]*aria-invalid', page.text)
    page = send(lead, page, "edit", {"reasons": "animals\n\nno control "})
    text = FirstForm(page).values["toml"].replace("consensus = true", "")
    send(lead, page, "adopt", {"toml": text})
    rubric = ledger.rubric("full-text").definition
    assert (rubric.follows, rubric.policy.consensus) == ("screening", None)
    assert rubric.dimensions["reason"].labels == ["animals", "no control"]


@pytest.mark.parametrize("path", ["/import/upload", "/import/rubric-file"])
def test_a_rubric_file_is_edited_and_never_replaces_one_in_use(path, lead, ledger):
    other = SCREENING.replace('"include"]', '"include", "maybe"]').replace("\n", "\r\n")
    page = upload(lead, {"mine.toml": other.encode("utf-16")}, path)
    assert "/replay?rubric=screening" in page.text
    assert "named screening is in use" in words(send(lead, page, "adopt"))
    assert ledger.rubric("screening").version == 1
    page = send(lead, page, "adopt", {"toml": "name = "})
    assert "not valid TOML" in words(page) and FirstForm(page).values["toml"] == "name = "
    send(lead, page, "adopt", {"toml": other.replace("screening", "mine")})
    assert ledger.rubric("mine").definition.dimensions["decision"].labels[-1] == "maybe"


def test_an_id_of_two_columns_is_offered_where_rows_overwrite_one_another(lead, ledger):
    page = votes(lead, "arm,item,rater,decision\nx,p1,ann,include\ny,p1,ann,exclude\n")
    assert "“arm+item” as “Item's id”" in words(page)
    assert re.search(r"<option[^>]*>arm\+item<", page.text)
    send(lead, send(lead, page, "check", {"columns.item": "arm+item"}), "record")
    assert ratings(ledger) == [("x/p1", "ann", "include"), ("y/p1", "ann", "exclude")]


def test_a_draft_says_when_columns_could_be_raters_or_questions(lead):
    text = "ID,Ann,Bo\na,low,high\nb,high,high\nc,low,low\n"
    wording = words(send(lead, upload(lead, {"tones.csv": text}), "draft"))
    assert (
        "cannot tell" in wording and "or “Name each rater after their file”, and draft" in wording
    )


def test_a_drafted_rubric_comes_with_the_choices_that_its_table_needs(lead, ledger):
    text = "ID,Tone_r1,Tone_r2\na,low,high\nb,high,high\nc,low,low\nd,high,NA\n"
    draft = send(lead, upload(lead, {"tones.csv": text}), "draft")
    assert "raters side by side" in words(draft)
    assert "Ratings 7 0 0" in words(send(lead, send(lead, draft, "adopt"), "record"))
    assert ratings(ledger)[:2] == [("a", "r1", "low"), ("a", "r2", "high")]


def test_a_new_night_is_refused_until_it_is_given_a_system(lead, ledger):
    ledger.submit("p1", rubric="screening", text="Old", tags={"night": "1"})
    page = votes(lead, "item,text,tag:night\np1,New,2\n")
    assert "with “System”" in words(page) and "“These outputs revise" in words(page)
    page = send(lead, page, "check", {"system": "night-2"})
    assert "The items go under the system night-2." in words(send(lead, page, "record"))
    assert {card.item: card.text for card in ledger.cards()} == {"p1": "Old", "night-2/p1": "New"}
