"""The language-model worker, against a mock of the chat API on this machine."""

import json
import logging
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import ValidationError

from store.learners.settings import LearnerSettings
from store.studies.tables import TURNS
from tests.imitation.greeting import Greeting
from tests.support.ledger import pass_time

KEY = "sk-the-key-of-the-tests"
DRIP = object()


class Handler(BaseHTTPRequestHandler):
    """Plays the server's `script`: a reply, a status, (status, headers, body), or a body that never ends."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        match self.server.script.pop(0):
            case str(reply):
                self.answer(200, {}, json.dumps({"choices": [{"message": {"content": reply}}]}))
            case int(status):
                self.answer(status, {}, f"Something is wrong with {KEY}")
            case (status, headers, text):
                self.answer(status, headers, text)
            case _:
                self.answer(200, {}, "")
                with suppress(OSError):
                    while not self.server.closing.wait(0.02):
                        self.wfile.write(b" ")

    def answer(self, status, headers, text):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("PARLEY_LLM_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.script, mock.requests, mock.closing = [], [], threading.Event()
        threading.Thread(target=mock.serve_forever, args=[0.02], daemon=True).start()
        yield mock
        mock.closing.set()
        mock.shutdown()


@pytest.fixture
def lab(context, server):
    learner = {
        "kind": "language-model",
        "llm_url": f"http://127.0.0.1:{server.server_port}/v1/",
        "llm_model": "tiny",
    }
    return Greeting(context, learner=learner, instructions="Be brief.")


def test_it_sees_what_a_person_would_and_its_actions_are_not_a_persons(lab, server):
    server.script = ["```\nview #0\n```", " `reply Lima` "]
    question = lab.ask("The capital of (Peru)?", known="secret")
    assert (lab.question(question).answer, lab.sources(question), lab.find(TURNS)) == (
        "Lima",
        {"learner": 2},
        [],
    )
    last = server.requests[-1]
    assert (last["path"], last["key"], last["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "tiny")
    rules, *said = [(each["role"], each["content"]) for each in last["messages"]]
    assert rules[1].endswith("Be brief.")
    assert said == [("user", "The capital of #0?"), ("assistant", "view #0"), ("user", "Peru")]


def test_it_is_told_its_mistakes_and_after_three_a_person_takes_over(lab, server):
    server.script = ["Well, hello!", "view #9", 429, ""]
    question = lab.ask("Hi")
    pass_time(lab.context, 1.5)
    assert len(server.requests) == 4
    assert "#9" in server.requests[-1]["messages"][-1]["content"]
    assert lab.answer("reply hello") == "Hi"
    assert lab.sources(question) == {"person": 1}


def test_it_backs_off_for_longer_each_time(lab, server):
    server.script = [429, 500, 503, "reply yes"]
    question = lab.ask("Hi")
    for made, pause in enumerate([1, 2, 4], 1):
        assert len(server.requests) == made
        assert (lab.report().meter["resume"] - lab.context.db.now()).total_seconds() <= pause
        assert lab.find(TURNS) == []
        pass_time(lab.context, pause + 0.1)
    assert (lab.question(question).answer, lab.report().meter.get("fault")) == ("yes", None)


def test_every_turn_waits_for_as_long_as_the_server_asks(lab, server):
    server.script = [(429, {"Retry-After": "50"}, ""), "reply yes", "reply yes"]
    asked = [lab.ask("One"), lab.ask("Two")]
    pass_time(lab.context, 10)
    assert len(server.requests) == 1
    pass_time(lab.context, 41)
    assert [lab.question(each).answer for each in asked] == ["yes", "yes"]


def test_people_take_over_from_a_server_that_stays_down_until_it_is_back(lab, server):
    server.script = [500] * 4 + ["reply back"]
    lab.ask("One")
    for pause in (1, 2, 4):
        pass_time(lab.context, pause + 0.1)
    lab.ask("Two")
    assert (len(server.requests), lab.work(lambda _: "reply by hand")) == (4, 2)
    pass_time(lab.context, 9)
    assert lab.question(lab.ask("Three")).answer == "back"


def test_the_time_out_covers_a_reply_that_drips(lab, server):
    server.script = [DRIP]
    lab.steer(llm_timeout=0.5)
    lab.ask("Hi")
    assert lab.report().meter["fault"] == "There was no reply within 0.5 seconds."
    assert lab.claim() is None


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (401, "Check PARLEY_LLM_KEY"),
        (404, "the model's name"),
        ((302, {"Location": "/elsewhere"}, ""), "status 302"),
        ((200, {}, "<html>"), "no chat completion"),
        ((200, {}, '{"choices": []}'), "no chat completion"),
        ((200, {}, " " * 2_000_000), "over 1,000,000 bytes"),
    ],
    ids=range(6),
)
def test_a_fault_that_will_not_pass_sends_the_turn_to_a_person_and_is_shown(
    lab, server, client, answer, fault
):
    server.script = [answer]
    lab.ask("Hi")
    assert (lab.answer("reply hello"), len(server.requests)) == ("Hi", 1)
    assert fault in client.get(f"/api/studies/{lab.id}/learner").json["llm_fault"]


def test_it_keeps_to_the_cap_and_pays_once_for_a_transcript(lab, server, client):
    server.script = ["reply yes"] * 3
    lab.steer(llm_max_calls=2)
    asked = [lab.ask(text) for text in ("One", "One", "Two", "Three")]
    assert ([lab.question(each).answer for each in asked], len(server.requests)) == (["yes"] * 3 + [None], 2)
    assert "reached its cap" in client.get(f"/studies/{lab.id}/learner").text
    lab.steer(llm_max_calls=3)
    assert lab.question(lab.ask("Four")).answer == "yes"


def test_in_the_shadow_it_is_scored(lab, server):
    server.script = ["Return  YES", "gibberish"]
    lab.steer(shadow=True)
    assert lab.teach(2, lambda _: "reply yes") == 2
    assert (lab.report().audits.checked, lab.report().audits.agreed) == (2, 1)


def test_the_key_is_neither_stored_nor_logged_even_if_the_server_repeats_it(lab, server, caplog, monkeypatch):
    caplog.set_level(logging.INFO)
    server.script = [401, f"reply {KEY}"]
    lab.ask("One")
    assert lab.question(lab.ask("Two")).answer == "[key]"
    monkeypatch.setenv("PARLEY_LLM_KEY", f"{KEY}\nmore")
    lab.ask("Three")
    mongo = lab.context.db.mongo
    assert KEY not in repr([list(mongo[name].find()) for name in mongo.list_collection_names()]) + caplog.text


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("", "no default"),
        ("localhost:8080", "starts with http"),
        ("http://me:pw@localhost/v1", "no password"),
    ],
)
def test_the_address_is_the_researchers_to_give(address, cause):
    with pytest.raises(ValidationError, match=cause):
        LearnerSettings(kind="language-model", llm_model="tiny", llm_url=address)
