from dataclasses import replace
from typing import get_args

import pytest

from tests.support.basics import STRONG
from tests.support.story import Story
from verdict_ledger import InvalidInput, NotFound, User
from verdict_ledger.domain.access import accounts, blindness
from verdict_ledger.domain.access.accounts import AddUser, RevokeUser
from verdict_ledger.domain.access.events import UserAdded
from verdict_ledger.domain.access.rights import Right, may, rating_as
from verdict_ledger.domain.errors import Forbidden
from verdict_ledger.domain.record import Record


def user(*roles, seated=False):
    return User("me", list(roles), seated, revoked=False)


@pytest.mark.parametrize(
    ("who", "rights"),
    [
        (user(), ""),
        (user("rater"), "rate, see items, flag"),
        (user("reconciler"), "see items, flag, see the queue, reconcile, see the whole"),
        (user("auditor"), "see items, flag, see the queue, see the whole, see the Senate"),
        (user("pipeline"), "see items, flag, feed, see the whole"),
        (user(seated=True), "see items, see the whole, see the Senate, open cases, vote"),
    ],
)
def test_each_role_has_just_its_rights(who, rights):
    assert ", ".join(right for right in get_args(Right)[1:] if may(who, right)) == rights


def test_an_admin_may_do_all_but_vote():
    assert [right for right in get_args(Right) if not may(user("admin"), right)] == ["vote"]


def test_a_person_rates_as_themself_and_a_pipeline_as_any_judge_that_is_no_user():
    assert rating_as(user("rater"), "human", None, []) == "me"
    assert rating_as(user("pipeline"), "judge", "j1", ["me", "ann"]) == "j1"
    for who, kind, name in [
        (user("rater"), "human", "ann"),
        (user("rater"), "judge", None),
        (user("pipeline"), "human", None),
        (user("pipeline"), "judge", "ANN"),
    ]:
        with pytest.raises(Forbidden):
            rating_as(who, kind, name, ["me", "ann"])


@pytest.mark.parametrize("others", [[], ["admin"]])
def test_a_rater_is_blind_until_they_have_rated_whatever_else_they_are(others):
    rater = user("rater", *others)
    assert [blindness.may_see_item(rater, rated=r) for r in (False, True)] == [False, True]
    assert [blindness.may_see_totals(rater, has_work=w) for w in (True, False)] == [False, True]
    with pytest.raises(InvalidInput, match="lacks rigor"):
        blindness.check_whole_rating(rater, ["strength", "rigor"], ["strength"])


def test_nobody_else_is_blind():
    admin = user("admin")
    assert blindness.may_see_item(admin, rated=False)
    assert blindness.may_see_totals(admin, has_work=True)


@pytest.mark.parametrize(
    ("channel", "blind"),
    [("web", True), ("api", True), ("cli", False), ("python", False), ("import", False)],
)
def test_only_a_rating_that_came_through_the_server_is_blind(channel, blind):
    added = UserAdded(user="ann", roles=["rater"], token_hash="")
    users = [Record("users", 1, 1, added, "lead", "cli", "")]
    story = Story()
    story.rate("ann", STRONG)
    rating = replace(story.item.records[-1], by="ann", channel=channel)
    assert blindness.rated_blind(rating, story.item.records, users) == blind


def test_a_new_token_replaces_the_old_and_a_revoked_one_opens_nothing():
    known = {}

    def when(command):
        decision = accounts.decide(known, command)
        for stream, event in decision:
            accounts.evolve(known, Record(stream, 1, 1, event, "lead", "test", ""))
        return len(decision)

    when(AddUser("ann", ["rater"], "first"))
    when(AddUser("ann", ["auditor"], "second"))
    assert [accounts.holder_of(known, token) for token in ("first", "second")] == [None, "ann"]
    assert [when(RevokeUser("ann")) for _ in "12"] == [1, 0]
    assert accounts.holder_of(known, "second") is None
    with pytest.raises(NotFound, match="Did you mean 'ann'"):
        when(RevokeUser("anne"))
