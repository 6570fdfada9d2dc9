"""Contests from their form to their bundle, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible
from tests.support.cluster import ADMIN_TOKEN
from tests.tournaments.fields import COOPERATE, DEFECT

pytestmark = pytest.mark.slow


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def accept_questions(page):
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def another_tab(page):
    return accept_questions(page.context.new_page())


def source(page):
    return page.get_by_role("textbox", name="Source")


def write(page, text):
    source(page).press("Control+a")
    page.keyboard.insert_text(text)


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Join").dblclick()
    expect(page.locator("#unsaved")).to_be_visible()
    return page


def save(page, version):
    press(page, "Save as my entry")
    expect(page.locator("#entry .badge.good")).to_have_text(f"version {version}")
    expect(page.locator("#unsaved")).to_be_hidden()


def test_a_repeated_contest_with_its_host_and_two_entrants_in_one_browser(cluster, new_page, tmp_path):
    host = accept_questions(new_page())
    host.goto(cluster.sign_in_link(path="/tournaments"))
    follow(host, "New tournament")
    host.get_by_label("Name", exact=True).fill("Friday's class")
    host.get_by_label("Rounds in a match").fill("12")
    assert_accessible(host)
    press(host, "Create the tournament")
    link = host.locator(".copyable code").inner_text()

    ada = another_tab(host)
    ada.set_viewport_size(PHONE)
    join(ada, link, "Ada")
    write(ada, "(lambda (me them)")
    ada.keyboard.type("\n'C))")
    expect(ada.locator("#remarks")).to_contain_text(
        "Line 2, column 6"
    )  # So the new line was indented by two.
    expect(ada.locator(".cm-lintRange-error")).to_have_text(")")
    ada.keyboard.press("Backspace")
    expect(ada.locator(".cm-matchingBracket")).to_have_text(["(", ")"])
    ada.keyboard.press("Tab")
    expect(source(ada)).not_to_be_focused()
    save(ada, 1)
    write(ada, DEFECT)
    press(ada, "Practise")
    expect(ada.locator(".bout", has_text="tit-for-tat")).to_contain_text("you score 18")
    ada.reload()
    expect(source(ada)).to_have_text(DEFECT)
    source(ada).press("Control+s")
    expect(ada.locator("#entry-source")).to_have_text(DEFECT)
    assert_accessible(ada)

    bo = join(another_tab(host), link, "<b>Bo")
    kind = "#lang racket\n(lambda (me them past) (display (length past)) 'C)"
    (tmp_path / "kind.rkt").write_text(kind, encoding="utf-8-sig", newline="\r\n")
    bo.get_by_label("Load a file").set_input_files(tmp_path / "kind.rkt")
    expect(bo.locator(".cm-line")).to_have_text(kind.splitlines())
    save(bo, 1)

    expect(host.locator("#tournament")).to_contain_text("5 programs")
    press(host, "Close entries and play")
    expect(host.locator("#tournament")).to_have_attribute("data-state", "complete")
    expect(host.get_by_role("row").filter(has_text="Ada")).to_contain_text("210")
    assert_accessible(host)
    follow(host, "Rules and files")
    with host.expect_download() as download:
        follow(host, "Download the bundle")
    assert "15 of 15 matches. All agree" in cluster.run("tournament", "verify", download.value.path()).stdout

    follow(ada, "See the standings")
    follow(ada, "Moves")
    follow(ada, "Show the scores")
    ada.get_by_title("<b>Bo against Ada", exact=True).click()
    follow(ada, "Trace from round 11")
    expect(ada.locator(".trace li")).to_contain_text(
        ["round 11: chooses C", "prints: 10", "round 12", "prints: 11"]
    )
    assert_accessible(ada)
    follow(ada, "Dynamics")
    ada.wait_for_load_state()
    assert all(ada.locator(".plot img").evaluate_all("all => all.map(image => image.naturalWidth)"))
    follow(ada, "Your entries")
    expect(ada.get_by_text("You are Ada")).to_be_visible()

    press(host, "Delete this tournament")
    expect(host.get_by_text("Friday's class is deleted.")).to_be_visible()


def test_two_windows_of_one_entrant_and_then_signing_out(host, site, new_page):
    contest = host(examples=["defect"])
    one = join(accept_questions(new_page()), site + contest.link.removeprefix("http://localhost"), "Ada")
    private = one.locator("#link code").inner_text().replace("http://localhost", site)
    two = accept_questions(new_page())
    two.goto(private)
    write(two, COOPERATE)
    save(two, 1)
    expect(source(one)).to_have_text(COOPERATE)  # The untouched starter has given way, and left no draft.
    one.reload()
    expect(source(one)).to_have_text(COOPERATE)

    press(one, "Practise")
    expect(one.locator(".bout").first).to_be_visible()
    write(one, "(lambda (me them) unsaved)")
    expect(one.locator("#stale-practice")).to_be_visible()
    write(two, DEFECT)
    save(two, 2)
    expect(one.locator("#overtaken")).to_be_visible()
    expect(one.locator("#entry-source")).to_have_text(DEFECT)
    one.reload()
    expect(source(one)).to_have_text(DEFECT)
    press(one, "Open it")
    expect(one.locator("#remarks")).to_contain_text("unsaved")

    two.get_by_text("Saved versions").click()
    press(two, "Open version 1")
    expect(source(two)).to_have_text(COOPERATE)
    save(two, 3)

    press(one, "Sign out")
    expect(one.get_by_text("You are signed out.")).to_be_visible()
    assert one.evaluate("localStorage.length") == 0
    one.go_back()
    expect(one.get_by_role("heading", name="Sign in")).to_be_visible()

    entrant = two.url.rpartition("as=")[2]
    contest.host.post(f"{contest.page}/entrants/{entrant}/remove")
    expect(two.get_by_text("The host has removed you")).to_be_visible()


def test_moving_the_deadline_asks_before_lifting_it_and_speaks_in_the_hosts_time(
    context, host, site, new_page
):
    contest, page = host(deadline=context.db.after(3600).isoformat()), new_page(timezone_id="Asia/Kolkata")
    page.goto(f"{site}/signin?token={ADMIN_TOKEN}&next={contest.page}")
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    press(page, "Move it")
    page.get_by_label("New deadline").fill("2020-05-20T18:00")
    press(page, "Move it")
    expect(page.locator("#deadline [role=alert]")).to_contain_text("2020-05-20 18:00 has passed")
    assert "no deadline" in questions[0] and contest.host.get(contest.api).json["deadline"]
