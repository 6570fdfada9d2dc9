import pytest
from playwright.sync_api import expect

from store.tokens import TOKENS
from tests.support.browser import PHONE, assert_accessible
from tests.support.cluster import ADMIN_TOKEN


def test_the_overview_needs_a_token_and_a_link_signs_in(site, new_page):
    page = new_page(viewport=PHONE)
    page.goto(site)
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Token").fill(ADMIN_TOKEN)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    assert_accessible(page)


def test_a_revoked_token_signs_its_browser_out_and_was_never_logged(cluster):
    token = cluster.run("token", "new", "colleague").stdout.strip()
    browser = cluster.client()
    cookie = browser.get("/signin", params={"token": token}).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=Lax" in cookie
    assert browser.get("/").status_code == 200
    assert "colleague" in cluster.run("token", "list").stdout
    assert token not in str(list(cluster.context.db[TOKENS].find()))

    assert cluster.run("token", "revoke", "colleague").returncode == 0
    assert browser.get("/").status_code == 401
    assert not [log for log in (cluster.folder / "logs").iterdir() if token in log.read_text()]
    assert "No admin token is named" in cluster.run("token", "revoke", "colleague").stderr


@pytest.mark.parametrize(
    "destination", ["//example.org", "https://example.org", "/\\example.org", "/\t/example.org"]
)
def test_signing_in_never_leads_to_another_site(client_of, destination):
    response = client_of().get("/signin", query_string={"token": ADMIN_TOKEN, "next": destination})
    assert response.location == "/"


def test_pages_allow_only_their_own_scripts(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


def test_the_openapi_description_is_public(client_of):
    assert client_of().get("/api/openapi.json").json["info"]["title"] == "Parley"
