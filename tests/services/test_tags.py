"""Setting tags, by hand and from files."""

import json

import pytest

from tests.support.basics import SCREENING, STRONG, WEAK, adopt
from verdict_ledger import Conflict, ImportRefused, InvalidInput, NotFound, Rate, Refused, Tag
from verdict_ledger.domain.rubrics.parsing import parse_rubric

VOTES = """item,rater,decision,Topic,rated_at
a,ann,include,,2026-01-01
b,ann,exclude,diet,2026-01-02
a,bob,include,sleep,2026-01-03
b,bob,include,diet,2026-01-04
c,ann,exclude,,2026-01-05
d,ann,,diet,
"""
TAGGED = {"a": {"topic": "sleep"}, "b": {"topic": "diet"}, "c": {}}


@pytest.fixture
def bring(ledger, write):
    adopt(ledger, SCREENING)

    def bring(*tables, **options):
        paths = [write(f"t{number}.csv", table) for number, table in enumerate(tables)]
        return ledger.import_files(*paths, rubric="screening", **options)

    return bring


def tags_of(ledger):
    return {card.item: card.tags for card in ledger.cards()}


def counts(part):
    return part.recorded, part.duplicates, part.invalid


def test_a_tag_is_set_changed_and_removed_and_decides_nothing(ledger):
    ledger.submit("c1", rubric="evidence", text="A claim", tags={"topic": " sleep ", "arm": "a"})
    ledger.acting_as("ann").rate("c1", STRONG)
    ledger.acting_as("bob").rate("c1", WEAK)
    ledger.reconcile("c1", verdict="approved", reason="Read again")
    before = ledger.position()
    assert not ledger.tag("c1", {"topic": "sleep", "absent": ""}).recorded
    card = ledger.tag("c1", {"Topic": "a=b", "arm": ""}).card
    assert (card.tags, card.revision, card.status) == ({"topic": "a=b"}, 1, "approved")
    assert ledger.position() == before + 1
    assert ledger.submit("c1", rubric="evidence", text="Another").card.tags == {"topic": "a=b"}
    assert ledger.verify().ok


@pytest.mark.parametrize(
    "tags",
    [
        *({name: "c"} for name in ("a=b", "", 1)),
        *({"a": value} for value in ("b\nc", 1, "x" * 201)),
        ["a=b"],
        {"a": "b", "A": "c"},
        {f"t{number}": "x" for number in range(51)},
    ],
)
def test_a_bad_tag_refuses_its_submission_too(tags, ledger):
    with pytest.raises(InvalidInput) as refusal:
        ledger.submit("c1", rubric="evidence", text="A claim", tags=tags)
    assert (refusal.value.field, ledger.cards()) == ("tags", [])


def test_a_key_covers_the_tags(ledger):
    def submit(**tags):
        return ledger.submit("c1", rubric="evidence", text="A claim", tags=tags, key="one")

    submit(arm="a")
    assert ledger.tag("c1", {"arm": "b"}, key="two").recorded
    ledger.tag("c1", {"arm": "c"})
    assert not submit(arm="a").recorded
    assert ledger.tag("c1", {"arm": "b"}, key="two").card.tags == {"arm": "c"}
    for other in ({"arm": "b"}, {}):
        with pytest.raises(Conflict):
            submit(**other)


def test_a_tag_adds_an_item_only_when_asked(ledger):
    about = {"rubric": "evidence", "item": "c1"}
    with pytest.raises(NotFound):
        ledger.tag(tags={"arm": "a"}, **about)
    ledger.record(
        [Tag(**about, tags={"arm": "a"}, create=True), Rate(**about, rater="ann", scores=STRONG)]
    )
    assert (ledger.card("c1").status, tags_of(ledger)) == ("approved", {"c1": {"arm": "a"}})


@pytest.mark.parametrize("options", [{}, {"in_order": True}, {"batch_size": 1}])
def test_an_import_tags_each_item_once_before_its_ratings(options, ledger, bring):
    earlier = "item,rater,decision,rated_at\nb,cy,include,2025-01-01\n"
    dry = bring(earlier, VOTES, tags=["topic"], dry_run=True, **options)
    report = bring(earlier, VOTES, tags=["topic"], **options)
    assert counts(report.tags) == counts(dry.tags) == (2, 0, 0)
    assert (report.items.recorded, report.files[1].ignored_columns) == (3, [])
    assert tags_of(ledger) == TAGGED
    for item in "ab":
        kinds = [entry.type for entry in ledger.log(item=item)]
        assert [at for at, kind in enumerate(kinds) if "tagged" in kind] == [0]
    assert ledger.verify().ok


def test_importing_again_records_only_new_tags_and_undoes_no_correction(ledger, bring):
    bring(VOTES)
    before = ledger.position()
    assert counts(bring(VOTES, tags=["topic"]).tags) == (2, 0, 0)
    recorded = [entry.type for entry in ledger.log() if entry.position > before]
    assert sorted(recorded) == ["import.repeated.v1", "item.tagged.v1", "item.tagged.v1"]
    assert tags_of(ledger) == TAGGED
    ledger.tag("a", {"topic": "naps"})
    ledger.tag("b", {"topic": ""})
    report = bring(VOTES, tags=["topic"])
    assert (counts(report.tags), ledger.position()) == ((0, 2, 0), before + 5)
    assert "Later changes to the tags of 2 items" in report.files[0].notes[-1]


def test_rows_that_disagree_are_named(ledger, bring):
    table = VOTES + "a,cy,include,diet,2026-01-06\n"
    with pytest.raises(ImportRefused, match="1 invalid row") as refusal:
        bring(table, tags=["topic"])
    [problem] = refusal.value.report.problems
    assert (problem.place, problem.column, ledger.cards()) == (8, "Topic", [])
    assert "'sleep' in t0.csv, row 4" in problem.message
    report = bring(table, tags=["topic"], skip_invalid=True)
    assert (counts(report.tags), report.ratings.recorded) == ((2, 0, 1), 5)


@pytest.mark.parametrize(
    ("header", "row", "tags"),
    [("item,arm", ",x", ["arm"]), ("item,tag:arm", ",x", None), ("item", "", {"arm": "x"})],
)
def test_a_table_of_only_tags_adds_its_items(header, row, tags, ledger, bring):
    ids = [f"i{number}" for number in range(60)]
    report = bring("\n".join(["Arms", header, *(item + row for item in ids)]), tags=tags)
    assert (report.items.recorded, report.files[0].blank) == (60, 0)
    assert tags_of(ledger) == {item: {"arm": "x"} for item in ids}


def test_slips_in_a_tagged_import_are_named(bring):
    for table in (VOTES, "item,Topic\na,x\n"):
        with pytest.raises(InvalidInput, match=r"no column 'topik'.*'item'.*'Topic'"):
            bring(table, tags=["topik"])
    with pytest.raises(InvalidInput, match="no column of scores"):
        bring("item,rater,vote\na,ann,include\n", tags=["arm=a"])
    with pytest.raises(ImportRefused, match=r"row 2.*item is empty"):
        bring("item,arm\n,x\n", tags=["arm"])
    with pytest.raises(InvalidInput, match="given twice"):
        bring(VOTES, tags=["topic", "topic=x"])


def test_any_format_takes_one_value_for_all(ledger, write):
    claims = [{"claim_id": item, "claim_summary": "A claim", "status": "approved"} for item in "ab"]
    history = write("h.json", json.dumps({"p.pdf": [{"review": {"Requirement(s)": claims}}]}))
    with pytest.raises(InvalidInput, match="Only a plain table"):
        ledger.import_files(history, tags=["arm"])
    report = ledger.import_files(history, tags=["arm=a"])
    assert (report.tags.recorded, tags_of(ledger)) == (2, {"a": {"arm": "a"}, "b": {"arm": "a"}})
    before = ledger.position()
    ledger.import_files(history, tags=["arm=a"])
    assert ledger.position() == before


def test_where_narrows_cards_status_and_exports(ledger, bring, cli, tmp_path):
    bring(VOTES, tags=["topic", "arm=x"])
    then = ledger.position()
    cli.run("tag", "c", "topic=diet", "arm=")
    diet = {"topic": "diet"}
    assert [card.item for card in ledger.cards(where=diet)] == ["b", "c"]
    assert [card.item for card in ledger.cards(where=diet | {"arm": "x"})] == ["b"]
    assert [card.item for card in ledger.cards(where=diet, as_of=then)] == ["b"]
    summary = ledger.summary(where=diet)
    assert (summary.rubrics[0].items, summary.not_narrowed) == (2, ["events", "open_alerts"])
    printed = cli.run("status", "--where", "topic=diet").out
    assert "Items with topic=diet" in printed and "event" not in printed
    for format, entries in (("ratings", 3), ("cards", 2)):
        assert ledger.export(format, tmp_path / "out.csv", where=diet).entries == entries
    for words in (["cards"], ["card", "b"], ["why", "b"]):
        assert "arm=x, topic=diet" in cli.run(*words).out
    with pytest.raises(NotFound, match="Tags: arm and topic"):
        ledger.cards(where={"system": "x"})
    with pytest.raises(NotFound, match="Its values: diet and sleep"):
        ledger.summary(where={"topic": "naps"})
    with pytest.raises(InvalidInput, match="exported whole"):
        ledger.export("events", tmp_path / "out.jsonl", where=diet)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
def test_exported_tags_import_by_themselves(ending, ledger, bring, new_ledger, tmp_path):
    bring(VOTES, "item,topic\nunrated,naps\n", tags=["topic"])
    ledger.tag("a", {"decision": "=1+1", "rater": "007", "a-b": "1.0", "a_b": "true"})
    for format, options in (("ratings", {}), ("cards", {"columns": {"decision": ""}})):
        ledger.export(format, path := tmp_path / f"{format}.{ending}")
        adopt(copy := new_ledger(), SCREENING)
        copy.import_files(path, rubric="screening", **options)
        for item in ("a", "b", "unrated"):
            assert copy.card(item).tags == ledger.card(item).tags != {}


def with_topic(topic):
    return parse_rubric(f'{SCREENING}[policy]\ntopic = "{topic}"\n')


def test_a_misspelt_topic_is_met_with_the_tag_that_was_imported(ledger, bring):
    adopt(ledger, with_topic("topci"))
    assert "Did you mean 'topic'?" in bring(VOTES, tags=["topic"]).files[0].notes[-1]


def test_a_topic_must_be_a_tag_that_items_have(ledger, bring):
    for name in ("", "topic=diet", " topic"):
        with pytest.raises(InvalidInput, match=r"policy\.topic"):
            with_topic(name)
    adopt(ledger, with_topic("topic"))
    assert "missing from 3 rated items" in bring(VOTES).files[0].notes[-1]
    assert "missing from 1 rated item." in bring(VOTES, tags=["topic"]).files[0].notes[-1]
    with pytest.raises(Refused, match="Tags: topic"):
        adopt(ledger, with_topic("subject"))
    ledger.seat("lead")
    with pytest.raises(Refused, match="Tags: topic"):
        ledger.propose(ledger.open_case().case, "amend", rubric=with_topic("subject"))


def test_two_spellings_of_a_name_leave_no_item_out_unseen(ledger):
    for item, tags in {"a": {"Night": "1"}, "b": {"night": "2"}, "c": {"Night": "2"}}.items():
        ledger.submit(item, rubric="evidence", text="A claim", tags=tags)
        for rater in ("ann", "bob"):
            ledger.acting_as(rater).rate(item, STRONG)
    assert [card.item for card in ledger.cards(where={"night": "1"})] == ["a"]
    groups = ledger.agreement("evidence", group_by="night").by_tag
    assert [(part.group, part.agreement.items) for part in groups] == [("1", 1), ("2", 2)]
    with pytest.raises(Refused, match=r"Night=2 and others night=2.*first: c"):
        ledger.cards(where={"night": "2"})
    ledger.tag("c", {"Night": ""})
    ledger.tag("c", {"night": "2"})
    assert [card.item for card in ledger.cards(where={"night": "2"})] == ["b", "c"]
