"""The votes that Rayyan and ASReview write into a search's records."""

import pytest

from tests.adapters.files.saving import delimited, workbook
from verdict_ledger import ImportRefused, InvalidInput
from verdict_ledger.domain.errors import Forbidden

NOTES = 'RAYYAN-INCLUSION: {"Ana"=>"Excluded", "Ben"=>"Maybe"} | RAYYAN-EXCLUSION-REASONS: too old'


def ris(*notes, title="Oats"):
    lines = ["TY  - JOUR", "AN  - rayyan-5", f"TI  - {title}", *(f"N1  - {n}" for n in notes)]
    return "\n".join([*lines, "DO  - 10.5555/" + title, "ER  -", ""])


def articles(notes):
    return delimited([["key", "title", "authors", "notes"], ["rayyan-5", "Oats", "", notes]])


def votes(ledger):
    ratings = (rating for card in ledger.cards() for rating in ledger.card(card.item).ratings)
    return sorted((r.rater, r.scores["decision"], r.note or "") for r in ratings)


ESCAPED = NOTES.replace("{", r"\{").replace("}", r"\}").replace(">", r"{\textgreater}")
RAYYAN = {
    "a.ris": ris(NOTES, "Cited by 3"),
    "wrapped.ris": ris(NOTES.replace("too old", "too\nold")),
    "zotero.ris": ris(f"<p>{NOTES.replace('>', '&gt;')}</p>"),
    "twice.ris": ris('RAYYAN-INCLUSION: {"Cy"=>"Included"} | ' + NOTES),
    "a.csv": articles(NOTES),
    "doubled.csv": articles(NOTES.replace('"', '""')),
    "zotero.csv": delimited([["Title", "Abstract Note", "Notes"], ["Oats", "", NOTES]]),
    "a.bib": f"@article{{rayyan-5,\n title={{Oats}},\n note={{{NOTES}}}\n}}",
    "zotero.bib": f"@article{{k,\n title={{Oats}},\n annote={{{ESCAPED}}}\n}}",
    "a.xml": f"<xml><records><record><titles><title>Oats</title></titles><notes>{NOTES}</notes>"
    "</record></records></xml>",
}


@pytest.mark.parametrize("name", RAYYAN)
def test_rayyans_votes_land_on_the_paper_once(name, ledger, write):
    report = ledger.import_files(path := write(name, RAYYAN[name]))
    assert (report.records, report.items.recorded, report.ratings.recorded) == (1, 1, 2)
    assert votes(ledger) == [("Ana", "exclude", "Exclusion reasons: too old"), ("Ben", "maybe", "")]
    assert [card.details["type"] for card in ledger.cards()] == ["paper"]
    position = ledger.position()
    assert (ledger.import_files(path).ratings.duplicates, ledger.position()) == (2, position)


def test_articles_that_an_earlier_release_made_items_keep_their_text_and_votes(ledger, write):
    rows = "item,rater,decision,text,evidence\n5,Ana,exclude,Oats,Good\n5,Ben,maybe,Oats,Good\n"
    rubric = write("screening.toml", ledger.draft_rubric(template="screening").toml)
    ledger.import_files(write("old.csv", rows), rubric=rubric)
    table = [
        ["key", "title", "authors", "abstract", "notes"],
        ["rayyan-5", "Oats", "", "Good", NOTES],
    ]
    report = ledger.import_files(write("articles.csv", delimited(table)))
    assert [(card.text, card.evidence) for card in ledger.cards()] == [("Oats", "Good")]
    assert (report.items.recorded, report.ratings.recorded, report.revised) == (0, 0, 0)


def test_votes_on_two_records_of_one_paper(ledger, write):
    both = ris(NOTES) + ris(NOTES.replace("Maybe", "Included"))
    report = ledger.import_files(path := write("a.ris", both))
    assert (report.ratings.recorded, report.ratings.duplicates) == (3, 1)
    assert "voted differently on two records" in str(report.files[0].notes)
    assert ledger.import_files(path).ratings.recorded == 0


def test_votes_that_cannot_be_recorded_are_named(ledger, write):
    path = write("a.ris", ris(NOTES[:30]) + ris(NOTES, title=""))
    with pytest.raises(ImportRefused, match="line 1: The RAYYAN-INCLUSION"):
        ledger.import_files(path)
    report = ledger.import_files(path, skip_invalid=True)
    assert "invalid records: 2 votes" in str(report.files[0].notes)


def test_beside_the_log_only_the_log_decides(ledger, write):
    log = "created_at,user_id,article_id,key,value\n2026-01-05 10:00:00 UTC,7,5,included,1\n"
    ledger.import_files(write("a.ris", ris(NOTES)), write("log.csv", log))
    assert votes(ledger) == [("7", "include", "")]


def test_a_blind_rater_cannot_import_them(ledger, write):
    with pytest.raises(Forbidden):
        ledger.import_files(write("a.ris", ris(NOTES)), blind=True)
    assert ledger.import_files(write("a.bib", "@misc{k,\ntitle={A}}"), blind=True).records == 1


def labelled(heading, *labels):
    rows = [[n, f"Paper {n}", "", label] for n, label in enumerate(labels)]
    return [["record_id", "title", "abstract", heading], *rows]


ASREVIEW = {
    "ann.ris": "".join(
        ris(f"ASReview_{n}", title=n) for n in ("relevant", "irrelevant", "not_seen")
    ),
    "ann.csv": delimited(labelled("included", "1.0", "0.0", "-1")),
    "ann.tsv": delimited(labelled("included", 1, 0, "NA"), "\t"),
    "ann.xlsx": workbook(labelled("asreview_label", 1, 0, None)),
}


@pytest.mark.parametrize("given", [{"rater": "ann"}, {"rater_from_file": True}])
@pytest.mark.parametrize("name", ASREVIEW)
def test_asreviews_labels_wait_for_a_rater(name, given, ledger, write):
    report = ledger.import_files(path := write(name, ASREVIEW[name]))
    assert "for 2 records. They name no rater, and were left out" in str(report.files[0].notes)
    assert (report.items.recorded, votes(ledger)) == (3, [])
    report = ledger.import_files(path, **given)
    assert votes(ledger) == [("ann", "exclude", ""), ("ann", "include", "")]
    assert report.items.recorded == 0 and "no use" not in str(report.files[0].notes)


def test_a_label_that_asreview_lacks_is_invalid(ledger, write):
    with pytest.raises(ImportRefused, match="row 3: A label cannot be '2'"):
        ledger.import_files(write("a.csv", delimited(labelled("included", 1, 2))), rater="ann")


@pytest.mark.parametrize(
    ("before", "after", "options"),
    [
        (["Cited by 3"], [f"Cited by 3 | {NOTES}"], {}),
        (["ASReview_not_seen"], ["ASReview_relevant"], {"rater": "ana"}),
    ],
)
def test_a_later_export_of_a_project_brings_only_its_votes(before, after, options, ledger, write):
    ledger.import_files(write("week-1.ris", ris(*before)))
    assert ledger.import_files(write("week-2.ris", ris(*after)), **options).ratings.recorded
    assert ledger.methods().stages[0].records == 1


def log(*votes):
    rows = [
        [f"2026-01-0{n}T10:00:00Z", user, 5, "included", v] for n, (user, v) in enumerate(votes, 1)
    ]
    return delimited([["created_at", "user_id", "article_id", "key", "value"], *rows])


@pytest.mark.parametrize("order", [1, -1])
def test_a_log_and_its_articles_that_come_apart_count_each_person_once(order, ledger, write):
    files = [write("a.ris", ris(NOTES)), write("log.csv", log((1, 1), (2, 0), (1, -1)))][::order]
    for file in files * 2:
        ledger.import_files(file)
    assert sorted(vote[1] for vote in votes(ledger)) == ["exclude", "maybe"]


def test_a_log_whose_raters_cannot_be_told_asks_who_they_are(ledger, write):
    ledger.import_files(write("a.ris", ris(NOTES)))
    later = write("log.csv", log((1, -1), (2, 1)))
    with pytest.raises(InvalidInput, match="has 1 and 2, and these papers have votes by"):
        ledger.import_files(later)
    ledger.import_files(later, aliases={"1": "Ana", "2": "Ben"})
    assert [vote[:2] for vote in votes(ledger)] == [("Ana", "exclude"), ("Ben", "include")]


def project(*rows):
    def notes(cast):
        return "RAYYAN-INCLUSION: {" + ", ".join(f'"{n}"=>"{v}"' for n, v in cast.items()) + "}"

    rows = [[f"rayyan-{key}", f"Paper {key}", "", notes(cast)] for key, cast in rows]
    return delimited([["key", "title", "authors", "notes"], *rows])


def test_weekly_exports_leave_the_last_weeks_votes_and_count_each_record_once(ledger, write):
    yes, no = {"Ana": "Included"}, {"Ana": "Excluded"}
    weeks = [
        project((1, no), (2, yes), (3, {})),
        project((1, yes), (2, yes), (3, {})),
        project((1, no), (2, {}), (4, yes)),
    ]
    files = [write(f"week-{number}.csv", text) for number, text in enumerate(weeks)]
    notes = [ledger.import_files(file).files[0].notes for file in files]
    assert "It lacks 1 vote that its raters gave before, as on 2" in str(notes[2])
    assert (ledger.card("1").ratings[0].verdict, ledger.methods().stages[0].records) == (
        "rejected",
        4,
    )
    position = ledger.position()
    assert "taken for an earlier export" in str(ledger.import_files(files[1]).files[0].notes)
    ledger.import_files(files[2])
    assert ledger.position() == position
