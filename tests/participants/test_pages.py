"""The participant's pages, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from service.participants import claims, people
from service.studies import studies
from tests.participants.work_page import button, choose, expect_heading, latest, reply
from tests.support.browser import PHONE, assert_accessible
from tests.support.ledger import pass_time

pytestmark = pytest.mark.slow


def test_from_prolific_to_the_completion_link_on_a_phone(site, new_lab, new_page):
    terms = {"session_turns": 1, "completion_code": "C0DE42", "completion_url": f"{site}/signin?next=back"}
    lab = new_lab(instructions="Be brief.", consent="We keep your sums.", recruitment=terms)
    question_id = lab.ask("Is <b>" + "w" * 80 + "</b> (this) bold?")
    page = new_page(viewport=PHONE, is_mobile=True, has_touch=True)
    page.goto(f"{site}{lab.path}?PROLIFIC_PID=pid-one")
    assert_accessible(page)
    button(page, "I agree, and want to take part").click()

    choose(page, "#0", "Open #0")
    expect(latest(page)).to_contain_text("fruit")
    page.get_by_label("Sub-question 1", exact=True).fill("Price of")
    page.reload()
    expect(page.get_by_text("Step 2 of 4")).to_be_visible()
    expect(page.get_by_label("Sub-question 1", exact=True)).to_have_value("Price of")
    choose(page, "#1", "Insert in the sub-question")
    button(page, "Ask").click()
    expect(page.locator("#mistake")).to_contain_text("Ask two sub-questions")
    button(page, "Add a sub-question").click()
    choose(page, "#2", "Insert in the sub-question")
    assert_accessible(page)
    button(page, "Ask").click()
    expect(latest(page)).to_contain_text("The loaf costs 3 coins.")
    reply(page, "7")
    expect(latest(page)).to_contain_text("two letters")
    page.get_by_label("Or type a command").fill("reply #1")
    button(page, "Send").click()
    page.get_by_role("link", name="Start working").click()

    expect(latest(page)).to_contain_text("Is <b>www")
    assert_accessible(page)
    reply(page, "no :)\nnot \\new")
    expect(page.get_by_text("C0DE42")).to_be_visible()
    assert_accessible(page)
    page.wait_for_url(terms["completion_url"])
    assert lab.answer_to(question_id) == r"no :\)\nnot \\new"


def test_two_windows_of_one_browser_answer_a_question_together(new_lab, sit):
    lab = new_lab()
    first = sit(lab)
    expect_heading(first, "Waiting for a turn")
    assert_accessible(first)
    question_id = lab.ask("what is (two) plus (three)?")
    first.get_by_label("Sub-question 1", exact=True).fill("the value of #0")
    button(first, "I meant the pointer").click()
    button(first, "Add a sub-question").click()
    first.keyboard.type("the size of")
    choose(first, "#1", "Insert in the sub-question")
    button(first, "Ask").click()
    expect(latest(first)).to_contain_text("the value of #1")
    second = sit(lab, first.context.new_page())
    expect(latest(second)).to_contain_text("the size of #1")

    choose(second, "#1", "Open #1")
    expect(latest(second)).to_contain_text("three")
    reply(second, "3")
    expect_heading(second, "Waiting for a turn")
    second.close()
    reply(first, "2")
    expect(latest(first)).to_contain_text("@2: 2\n@3: 3", use_inner_text=True)
    choose(first, "@3", "Ask @3 a question")
    expect(first.locator("#rows")).to_contain_text(re.compile("the size of #1.*3"))
    first.keyboard.type("sure?")
    first.keyboard.press("Enter")
    expect(latest(first)).to_contain_text("sure?")
    expect(first.locator("#transcript")).to_contain_text(re.compile("the size of #1.*three.*Replied3"))
    reply(first, "yes")
    expect(latest(first)).to_contain_text("@4: yes")
    reply(first, "5")
    expect_heading(first, "No questions are left")
    assert lab.answer_to(question_id) == "5"


def test_by_keyboard_alone_with_a_mistake_shown_in_place(lab, sit):
    question_id = lab.ask("what is in (the box)?")
    page = sit(lab)
    expect(latest(page)).to_be_focused()
    for key in ("Tab", "Enter", "Escape", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(latest(page)).to_contain_text("the box")
    expect(latest(page)).to_be_focused()

    for _ in range(7):
        page.keyboard.press("Tab")
    page.keyboard.type("reply see #9\n")
    command = page.get_by_label("Or type a command")
    expect(command).to_have_accessible_description(re.compile("Column 11: there is no #9"))
    expect(command).to_have_value("reply see #9")
    page.emulate_media(color_scheme="dark")
    assert_accessible(page)
    for key in ("ArrowRight", "Delete", "0", "Enter"):
        page.keyboard.press(key)
    expect_heading(page, "No questions are left")
    assert lab.answer_to(question_id) == "see (the box)"


def test_a_reload_a_second_tab_and_another_device_show_the_turn_and_its_draft(lab, site, sit, new_page):
    lab.ask("first question")
    lab.ask("second question")
    page = sit(lab)
    with page.expect_response("**/renew?*"):
        page.get_by_label("Know the answer?").fill("half a thought")
    page.reload()
    tab = page.context.new_page()
    device = new_page(storage_state={"cookies": page.context.cookies()})
    for each in (tab, device):
        each.goto(page.url)
    for each in (page, tab, device):
        expect(latest(each)).to_contain_text("first question")
        expect(each.get_by_label("Know the answer?")).to_have_value("half a thought")

    tab.get_by_label("Know the answer?").fill("a whole thought")
    expect(page.get_by_label("Know the answer?")).to_have_value("a whole thought")
    button(tab, "Reply").click()
    expect(latest(page)).to_contain_text("second question")
    expect(page.get_by_label("Know the answer?")).to_be_empty()


def test_the_lease_is_renewed_only_for_somebody_who_is_active(lab, sit, new_page):
    lab.ask("take your time")
    page, renewals = new_page(), []
    page.clock.install()
    page.on("request", lambda request: "/renew" in request.url and renewals.append(request))
    sit(lab, page)
    expect(page.get_by_role("timer")).to_have_text(re.compile("2:00|1:5"))
    page.clock.fast_forward("01:40")
    expect(page.get_by_text("Still there?")).to_be_visible()
    assert not renewals
    button(page, "I need more time").click()
    expect(page.get_by_role("timer")).to_have_text(re.compile("2:00|1:5"))


def test_a_draft_is_sent_soon_at_first_then_every_fifteen_seconds_and_on_leaving(lab, sit, new_page):
    lab.ask("take your time")
    page, sent = new_page(), []
    page.clock.install()
    page.on("request", lambda request: "/renew" in request.url and sent.append(request.post_data))
    sit(lab, page)
    for number, seconds in enumerate([2, 7, 16, 16, 16, 16]):
        with page.expect_response("**/renew?*") as response:
            page.get_by_label("Know the answer?").fill(f"thought {number}")
            page.clock.run_for(1000 * seconds)
        response.value.finished()
        expect(page.get_by_role("timer")).to_have_text(re.compile("2:00|1:59"))
    page.get_by_label("Know the answer?").fill("too soon")
    page.clock.run_for(4000)
    page.wait_for_timeout(100)
    assert (len(sent), "thought 5" in sent[-1]) == (6, True)

    with page.expect_request("**/renew?*") as leaving:
        page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")
        page.clock.run_for(500)
    assert "too soon" in leaving.value.post_data


def test_an_answer_brings_back_the_next_turn_and_the_count_of_turns(lab, sit):
    lab.ask("first"), lab.ask("second")
    page, sent = sit(lab), []
    expect(page.locator("#progress")).to_have_text("Turns: 0")
    page.on("request", lambda request: "/renew" in request.url or sent.append(request.url))
    reply(page, "yes")
    expect_heading(page, "Another question")
    expect(page.locator("#progress")).to_have_text("Turns: 1")
    assert len(sent) == 1


def test_a_late_answer_is_explained_and_its_text_kept(context, lab, sit):
    question_id = lab.ask("who is first?")
    page = sit(lab)
    with page.expect_response("**/renew?*"):
        page.get_by_label("Know the answer?").fill("the slow one")
    pass_time(context, 121)
    quick = lab.admit().participant_id
    claims.submit(context, quick, claims.claim(context, quick).id, "reply the quick one")
    button(page, "Reply").click()

    expect(page.locator("#lost")).to_contain_text(re.compile("time counts.*the slow one", re.DOTALL))
    assert lab.answer_to(question_id) == "the quick one"


@pytest.mark.parametrize("fault", ["the database is away", "the response is cut off"])
def test_an_answer_is_sent_until_it_is_stored_and_counts_once(context, lab, sit, fault):
    def spoil(route):
        if fault == "the database is away":
            route.fulfill(status=503, json={"error": fault})
        else:
            route.fetch()
            route.abort()

    question_id = lab.ask("are you there?")
    page = sit(lab)
    page.route("**/api/claims/*", spoil)
    reply(page, "yes")
    expect(page.get_by_text("Your text is safe here")).to_be_visible()
    expect(page.get_by_label("Know the answer?")).to_have_value("yes")
    page.unroute_all(behavior="wait")

    expect_heading(page, "No questions are left")
    assert lab.answer_to(question_id) == "yes"
    assert people.figures(context, lab.id)[page.participant_id].answered == 1


def test_skipping_flagging_a_pause_and_a_block(context, lab, sit):
    lab.ask("too hard")
    lab.ask("too rude")
    page = sit(lab)
    button(page, "Skip this turn").click()
    expect(latest(page)).to_contain_text("too rude")
    button(page, "Flag a problem").click()
    page.get_by_label("It is abusive").check()
    assert_accessible(page)
    studies.pause(context, lab.id)
    button(page, "Flag it").click()
    expect_heading(page, "The study is paused")
    figures = people.figures(context, lab.id)[page.participant_id]
    assert (figures.skipped, figures.flagged) == (1, 1)
    people.block(context, page.participant_id)
    expect_heading(page, "You cannot take turns")
    expect(page.get_by_role("link", name="practice")).to_have_count(0)


def test_with_no_budget_left_only_a_reply_is_offered(new_lab, sit):
    lab = new_lab(budget=0)
    question_id = lab.ask("pass on (this)")
    page = sit(lab)
    choose(page, "#0", "Insert in the reply")
    expect(button(page, "Ask")).to_be_hidden()
    button(page, "Reply").click()
    expect_heading(page, "No questions are left")
    assert lab.answer_to(question_id) == "this"


def test_a_step_that_needs_other_answers_leads_to_another_question_and_says_so(new_lab, sit):
    lab = new_lab(answers_per_turn=2)
    lab.ask("what is in (the box)?")
    lab.ask("something else")
    page = sit(lab)
    choose(page, "#0", "Open #0")
    expect(latest(page)).to_contain_text("something else")
    expect(page.get_by_text("That question goes on later")).to_be_visible()
