"""A contest from its form to its bundle, in Chromium."""

from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible
from tests.tournaments.fields import COOPERATE, DEFECT


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Your name").fill(name)
    press(page, "Join")
    expect(page.locator("#unsaved")).to_be_visible()
    return page


def save(page, version):
    press(page, "Save as my entry")
    expect(page.locator("#entry")).to_contain_text(f"version {version}")
    expect(page.locator("#unsaved")).to_be_hidden()


def test_a_contest_with_three_entrants_of_whom_one_replaces_an_entry(cluster, new_page, tmp_path):
    host = new_page()
    host.on("dialog", lambda dialog: dialog.accept())
    host.goto(cluster.sign_in_link(path="/tournaments"))
    follow(host, "New tournament")
    host.get_by_label("Name", exact=True).fill("Friday's class")
    assert_accessible(host)
    press(host, "Create the tournament")
    link = host.locator(".copyable code").inner_text()

    ada = join(new_page(viewport=PHONE), link, "Ada")
    ada.get_by_label("Source").fill("(lambda (me them)\n  'C))")
    expect(ada.locator("#remarks")).to_contain_text("Line 2, column 6")
    ada.get_by_label("Source").fill(COOPERATE)
    save(ada, 1)
    ada.get_by_label("Source").fill(DEFECT)
    press(ada, "Practise")
    expect(ada.locator(".bout", has_text="cooperate").first).to_contain_text("you score 7")
    expect(ada.locator("#entry-source")).to_have_text(COOPERATE)
    ada.reload()
    expect(ada.get_by_label("Source")).to_have_value(DEFECT)
    save(ada, 2)
    assert_accessible(ada)

    bo = join(new_page(), link, "Bo")
    (tmp_path / "kind.rkt").write_text(f"#lang racket\n{COOPERATE}", encoding="utf-8-sig", newline="\r\n")
    bo.get_by_label("Load a file").set_input_files(tmp_path / "kind.rkt")
    expect(bo.get_by_label("Source")).to_have_value(f"#lang racket\n{COOPERATE}")
    save(bo, 1)
    save(join(new_page(), link, "<b>Cy"), 1)

    expect(host.locator("#tournament")).to_contain_text("6 programs")
    press(host, "Close entries and play")
    expect(host.locator("#tournament")).to_have_attribute("data-state", "complete")
    expect(host.get_by_role("row").filter(has_text="Ada")).to_contain_text("18")
    assert_accessible(host)
    follow(host, "Rules and files")
    with host.expect_download() as download:
        follow(host, "Download the bundle")
    assert "21 of 21 matches. All agree" in cluster.run("tournament", "verify", download.value.path()).stdout

    follow(ada, "See the standings")
    follow(ada, "Moves")
    assert_accessible(ada)
    ada.get_by_title("<b>Cy against Ada", exact=True).click()
    expect(ada.locator(".trace")).to_contain_text("runs Ada against")
    assert_accessible(ada)
    follow(ada, "Dynamics")
    ada.wait_for_load_state()
    assert all(ada.locator(".plot img").evaluate_all("all => all.map(image => image.naturalWidth)"))
