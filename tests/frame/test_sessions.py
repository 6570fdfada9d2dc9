from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible


def test_the_overview_needs_a_token_and_a_link_signs_in(cluster, new_page):
    page = new_page(viewport=PHONE)
    page.goto(cluster.url)
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Token").fill(cluster.admin_token)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    assert_accessible(page)
