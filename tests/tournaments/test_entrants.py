"""An entrant's links and versions: who can read what, and what they are told."""

import html
import re

import pytest

from store.tournaments.versions import VERSIONS
from tests.support.post import deliver
from tests.tournaments.fields import COIN, COOPERATE, DEFECT, scores

SECRET = "(lambda (me them) 'hidden-plan 'D)"


@pytest.fixture
def contest(host):
    return host(examples=["defect"])


@pytest.fixture
def admitted(contest):
    return contest.ask_to_join("Ada").json


def new_link(contest, admitted):
    shown = contest.host.post(f"{contest.page}/entrants/{admitted['entrant_id']}/link", follow_redirects=True)
    return re.search(r"/signin\?token=(\w+)", shown.text)[1]


def in_browser(client_of, token):
    browser = client_of()
    browser.environ_base["HTTP_ACCEPT"] = "text/html"
    return browser, browser.get(f"/signin?token={token}", follow_redirects=True)


def test_a_link_from_the_host_reads_nothing_that_was_saved_before(context, contest, admitted, client_of):
    ada = client_of(admitted["token"])
    contest.enter(ada, "first", f"; Older.\n{SECRET}")
    contest.enter(ada, "second", SECRET)
    trial = ada.post(f"{contest.api}/practice", json={"source": SECRET}).json["id"]
    deliver(context)
    nosy = client_of(new_link(contest, admitted))
    paths = ["entries", "entries/1/versions", "entries/1/versions/1", "entries/1/versions/2"]
    seen = [nosy.get(f"{contest.api}/{path}") for path in paths] + [nosy.get(f"/enter/{contest.id}")]
    assert all(answer.status_code == 200 and "hidden-plan" not in answer.text for answer in seen)
    assert "The host made a new private link for you" in seen[-1].text
    assert nosy.get(f"{contest.api}/practice/{trial}").status_code == 404
    assert "The host has replaced your private link" in in_browser(client_of, admitted["token"])[1].text
    assert ada.get(f"{contest.api}/entries").status_code == 401
    assert scores(context, contest.play().id) == {"second": 2, "defect": 2}


def test_a_right_guess_at_a_hidden_entry_is_a_save_like_any_other(contest, admitted, client_of):
    contest.enter(client_of(admitted["token"]), "mine", SECRET)
    saved = contest.enter(client_of(new_link(contest, admitted)), "mine", SECRET).json
    assert (saved["version"], saved["source"]) == (2, SECRET)


def test_an_entrant_can_swap_the_hosts_link_for_one_that_the_host_never_saw(contest, admitted, client_of):
    given = new_link(contest, admitted)
    contest.enter(client_of(given), "mine", SECRET)
    browser, page = in_browser(client_of, given)
    assert "The host knows this link" in page.text
    csrf = re.search(r'name="csrf_token" value="([^"]+)', page.text)[1]
    page = browser.post(f"/enter/{contest.id}/link", data={"csrf_token": csrf}, follow_redirects=True)
    assert "hidden-plan" in page.text and "The host knows this link" not in page.text
    assert given not in page.text and "/signin?token=" in page.text
    assert "replaced from your own page" in client_of(given).get(f"{contest.api}/entries").json["error"]


@pytest.mark.parametrize("rules", [{}, {"rounds": 3}, {"language": 1}])
def test_the_starter_plays_under_the_contests_rules(context, host, rules):
    contest = host(examples=["defect"], **rules)
    ada = contest.join("Ada")
    starter = html.unescape(re.search(r'data-text="([^"]*)"', ada.get(f"/enter/{contest.id}").text)[1])
    assert ada.post(f"{contest.api}/checks", json={"source": starter}).json == {"remarks": []}
    contest.enter(ada, "mine", starter)
    assert scores(context, contest.play().id)["mine"] == (14 if "rounds" in rules else 5)


def test_a_removed_entrant_is_told_so_and_frees_the_name(context, contest, admitted, client_of):
    ada = client_of(admitted["token"])
    contest.enter(ada, "rude name", COOPERATE)
    for _ in range(2):
        assert (
            contest.host.post(f"{contest.page}/entrants/{admitted['entrant_id']}/remove").status_code == 302
        )
    assert "The host has removed you" in contest.enter(ada, "again", COOPERATE).json["error"]
    assert "The host has removed you" in in_browser(client_of, admitted["token"])[1].text
    assert "Ada" not in contest.host.get(f"{contest.page}/entrants").text
    assert contest.ask_to_join("Ada").status_code == 201
    assert scores(context, contest.play().id) == {"defect": 1}
    assert ada.get(f"{contest.page}/bundle.zip").status_code == 403


def test_one_attempt_at_joining_gives_one_entrant_however_often_it_comes(context, contest, client_of):
    first, second = (contest.ask_to_join("Ada", attempt="abc").json for _ in range(2))
    assert first["entrant_id"] == second["entrant_id"]
    contest.enter(client_of(first["token"]), "mine", DEFECT)
    assert client_of(second["token"]).get(f"{contest.api}/entries").json["entries"][0]["name"] == "mine"
    assert contest.ask_to_join("Ada", attempt="other").status_code == 409
    context.db.ahead += 61
    assert contest.ask_to_join("Ada", attempt="abc").status_code == 409


@pytest.mark.parametrize("stored_by", ["this release", "release 0.1"])
def test_every_version_is_kept_also_through_a_withdrawal(context, contest, stored_by):
    ada, entry = contest.join("Ada"), f"{contest.api}/entries/1"
    contest.enter(ada, "kind", COOPERATE)
    if stored_by == "release 0.1":
        context.db[VERSIONS].delete_many({})
    assert [each["name"] for each in ada.get(f"{entry}/versions").json["versions"]] == ["kind"]
    contest.enter(ada, "mean", DEFECT)
    ada.delete(entry)
    contest.enter(ada, "coin", COIN)
    assert [each["version"] for each in ada.get(f"{entry}/versions").json["versions"]] == [3, 2, 1]
    assert [ada.get(f"{entry}/versions/{n}").json["source"] for n in (1, 2, 3)] == [COOPERATE, DEFECT, COIN]
    assert contest.join("Bo").get(f"{entry}/versions/1").status_code == 404
    assert ada.get(f"{entry}/versions/{10**30}").status_code == 404
