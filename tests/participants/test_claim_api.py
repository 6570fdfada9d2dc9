"""The fixed interface: participants, claims and answers."""

import pytest

from service.participants import claims, people
from service.studies import questions, studies
from store.database import StoreAway
from tests.support.ledger import pass_time
from tests.support.post import deliver


@pytest.fixture
def newcomer(lab, client_of):
    return lambda: client_of(lab.admit().token)


def send(client, claim, command):
    return client.post(f"/api/claims/{claim['id']}", json={"command": command})


def test_a_participant_of_the_default_study_answers_a_question(context, client, client_of):
    made = client.post("/api/participants", json={"name": "first"})
    me = client_of(made.json["token"])
    assert made.status_code == 201
    assert me.post("/api/claims").status_code == 204

    question_id = questions.ask(context, "what is (two) plus (three)?")
    deliver(context)
    claim = me.post("/api/claims").json
    assert (claim["transcript"], claim["lease_seconds"]) == (["what is #0 plus #1?"], 120)
    assert me.post("/api/claims").json["id"] == claim["id"]
    assert [send(me, claim, "reply five, not #0").status_code for _ in range(2)] == [200, 200]

    deliver(context)
    assert questions.get(context, question_id).answer == "five, not (two)"
    assert people.figures(context, studies.DEFAULT)[made.json["id"]].answered == 1


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("view #9", "there is no #9"),
        ("asking for help", "expected view"),
        ("", "expected view"),
        ("reply (a", "never closed"),
    ],
)
def test_a_mistake_is_explained_and_the_claim_kept(lab, newcomer, command, reason):
    lab.ask("what is (two)?")
    me = newcomer()
    claim = me.post("/api/claims").json
    refused = send(me, claim, command)
    assert refused.status_code == 422
    assert reason in refused.json["error"]
    assert send(me, claim, "reply 2").status_code == 200


def test_a_late_answer_changes_nothing_and_its_time_counts(context, lab, client_of, newcomer):
    question_id = lab.ask("who is first?")
    admitted = lab.admit()
    slow, quick = client_of(admitted.token), newcomer()
    claim = slow.post("/api/claims").json
    assert quick.post("/api/claims").status_code == 204
    pass_time(context, 121)
    send(quick, quick.post("/api/claims").json, "reply quick")

    late = send(slow, claim, "reply slow")
    assert late.status_code == 409
    assert "time" in late.json["error"]
    assert lab.answer_to(question_id) == "quick"
    assert people.figures(context, lab.id)[admitted.participant_id].seconds >= 120


def test_renewing_keeps_the_turn_and_the_draft(context, lab, newcomer):
    lab.ask("take your time")
    me, other = newcomer(), newcomer()
    claim = me.post("/api/claims").json
    pass_time(context, 100)
    assert me.post(f"/api/claims/{claim['id']}/renew", json={"draft": "reply ha"}).json["seconds_left"] > 100
    pass_time(context, 100)
    assert other.post("/api/claims").status_code == 204
    assert me.post("/api/claims").json["draft"] == "reply ha"


@pytest.mark.parametrize(("how", "body"), [("skip", None), ("flag", {"reason": "abusive", "note": "rude"})])
def test_a_turn_that_was_left_goes_to_others_only(lab, newcomer, how, body):
    lab.ask("too hard")
    me = newcomer()
    path = f"/api/claims/{me.post('/api/claims').json['id']}/{how}"
    assert [me.post(path, json=body).status_code for _ in range(2)] == [200, 200]
    assert me.post("/api/claims").status_code == 204
    assert newcomer().post("/api/claims").json["transcript"] == ["too hard"]


@pytest.mark.parametrize(
    "body",
    [{}, [], {"command": 4}, {"command": None}, {"command": {"$ne": ""}}, {"command": "reply 1", "and": 1}],
)
def test_a_body_of_the_wrong_shape_is_refused_and_the_claim_kept(lab, newcomer, body):
    lab.ask("anything?")
    me = newcomer()
    claim = me.post("/api/claims").json
    refused = me.post(f"/api/claims/{claim['id']}", json=body)
    assert (refused.status_code, bool(refused.json["error"])) == (400, True)
    assert me.post("/api/claims").json["id"] == claim["id"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"name": ""}, 400, "name"),
        ({"name": "x" * 201}, 400, "200"),
        ({"name": ["a"]}, 400, "name"),
        ({"name": "a", "study": "nowhere"}, 404, "nowhere"),
    ],
)
def test_a_participant_who_cannot_be_made(context, client, body, status, cause):
    refused = client.post("/api/participants", json=body)
    assert refused.status_code == status
    assert cause in refused.json["error"]
    assert people.listed(context, studies.DEFAULT) == []


def test_what_could_not_be_stored_is_not_acknowledged(lab, newcomer, monkeypatch):
    def fail(*_, **__):
        raise StoreAway("connection refused")

    question_id = lab.ask("are you there?")
    me = newcomer()
    claim = me.post("/api/claims").json
    with monkeypatch.context() as patch:
        patch.setattr(claims, "submit", fail)
        refused = send(me, claim, "reply yes")
    assert refused.status_code == 503
    assert "Keep your text" in refused.json["error"]
    assert send(me, claim, "reply yes").status_code == 200
    assert lab.answer_to(question_id) == "yes"


def test_whoever_opens_a_pointer_gets_to_see_it(context, lab, newcomer):
    lab.ask("what is in (the box)?")
    me, idle = newcomer(), newcomer()
    send(me, me.post("/api/claims").json, "view #0")
    assert me.post("/api/claims?among=own").status_code == 204
    deliver(context)
    assert idle.post("/api/claims?among=spare").status_code == 204
    assert me.post("/api/claims?among=own").json["transcript"][-1] == "the box"
    assert "among" in me.post("/api/claims?among=theirs").json["error"]


def send_and_claim(client, claim):
    return client.post(f"/api/claims/{claim['id']}", json={"command": "reply so", "next": {"reading": True}})


def test_an_answer_can_claim_the_next_turn_and_is_still_safe_to_repeat(context, lab, newcomer):
    first, _ = lab.ask("first"), lab.ask("second")
    me = newcomer()
    claim = me.post("/api/claims").json
    given, again = (send_and_claim(me, claim).json["next"] for _ in range(2))
    assert (given["transcript"], given["progress"]["turns"]) == (["second"], 1)
    assert given["id"] == again["id"] == me.post("/api/claims").json["id"]
    assert send_and_claim(me, given).json == {"stored": True, "next": None}
    assert lab.answer_to(first) == "so"


def test_no_turn_comes_back_with_the_last_answer_of_a_session_or_with_a_mistake(new_lab, client_of):
    lab = new_lab(recruitment={"session_turns": 1})
    lab.ask("first"), lab.ask("second")
    me = client_of(lab.admit().token)
    claim = me.post("/api/claims").json
    assert me.post(f"/api/claims/{claim['id']}", json={"command": "view #7", "next": {}}).status_code == 422
    assert send_and_claim(me, claim).json["next"] is None
    assert me.get("/api/progress").json["state"] == "done"
