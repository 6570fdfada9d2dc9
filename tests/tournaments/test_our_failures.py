"""A failure of ours is retried, shown with its cause, and never scored."""

import logging

import pytest

from service import logs
from service.tournaments import hosting
from service.tournaments.findings import Findings
from tests.tournaments.fields import by_plain_loop, exported, finish, picky, play, rows
from workers.sandbox import Sandbox, SandboxError
from workers.tournaments import plan, summary


def break_sandbox(monkeypatch, breaks):
    """`breaks` is given the pairs of sources that the sandbox is asked to play."""
    play_them = Sandbox.play

    def faulty(self, sources, runs, rules, seconds):
        if breaks([{sources[a], sources[b]} for a, b in zip(*runs[2:], strict=True)]):
            raise SandboxError("The sandbox died: out of order")
        return play_them(self, sources, runs, rules, seconds)

    monkeypatch.setattr(Sandbox, "play", faulty)


def test_a_fault_that_passes_leaves_no_mark(context, monkeypatch):
    programs, faults = picky(4), iter([True, False, True, True])
    break_sandbox(monkeypatch, lambda pairs: next(faults, False))
    assert rows(exported(context, play(context, programs).id)) == by_plain_loop(programs)


def test_a_pairing_that_always_fails_ends_alone_and_can_be_retried(context, client, monkeypatch):
    programs = picky(26)
    poison = {programs["p37"].text, programs["p74"].text}
    with monkeypatch.context() as patch:
        break_sandbox(patch, lambda pairs: poison in pairs)
        stopped = play(context, programs)
    assert (stopped.state, stopped.done) == ("failed", stopped.matches - 1)
    [failure] = stopped.failures
    assert all(words in failure for words in ("p37", "p74", "out of order"))
    page = client.get(f"/tournaments/{stopped.id}").text
    assert "out of order" in page and "Retry" in page
    assert client.get(f"/tournaments/{stopped.id}/tables/standings.csv").status_code == 409
    assert client.post(f"/api/tournaments/{stopped.id}/retry").json["state"] == "playing"
    assert rows(exported(context, finish(context, stopped.id).id)) == by_plain_loop(programs)


@pytest.mark.parametrize("size", [5, pytest.param(26, marks=pytest.mark.slow)], ids=["unpacked", "packed"])
@pytest.mark.slow
def test_a_program_that_breaks_the_sandbox_can_be_dropped(context, client, monkeypatch, size):
    monkeypatch.setattr(plan, "MAX_FAILED_PACKS", 3)
    programs, rules = picky(size), {"seed": 2, "repetitions": 2}
    bomb = programs["p37"].text
    break_sandbox(monkeypatch, lambda pairs: any(bomb in pair for pair in pairs))
    stopped = play(context, programs, **rules)
    assert (stopped.state, stopped.suspects[0]) == ("failed", "p37")
    page, api = f"/tournaments/{stopped.id}", f"/api/tournaments/{stopped.id}"
    assert '<option value="p37">' in client.get(page).text
    assert "Those are p37" in client.post(f"{api}/drop", json={"program": "nobody"}).json["error"]
    client.post(f"{page}/drop", data={"program": "p37"})
    done = finish(context, stopped.id)
    del programs["p37"]
    assert (done.state, done.programs, done.dropped) == ("complete", size - 1, ["p37"])
    assert rows(exported(context, done.id)) == by_plain_loop(programs, **rules)
    without = play(context, programs, **rules).id
    for table in ("standings", "scores", "moran"):
        assert exported(context, done.id, table) == exported(context, without, table)
    ours, theirs = Findings(context, done.id), Findings(context, without)
    for line in ours.lines(ours.positions):
        assert ours.matches(line, ours.line(1)) == theirs.matches(theirs.line(line.position), theirs.line(1))
    assert "The host dropped p37" in client.get(page).text


def test_the_last_program_cannot_be_dropped(context, client, monkeypatch):
    break_sandbox(monkeypatch, lambda pairs: True)
    refusal = client.post(f"/api/tournaments/{play(context, picky(1)).id}/drop", json={"program": "p0"})
    assert "No other program would be left" in refusal.json["error"]


def test_when_everything_fails_the_tournament_soon_stops(context, monkeypatch):
    monkeypatch.setattr(plan, "MAX_FAILED_PACKS", 2)
    monkeypatch.setattr(plan, "MAX_WINDOW", 3)
    break_sandbox(monkeypatch, lambda pairs: True)
    stopped = play(context, picky(20))
    assert (stopped.state, stopped.done) == ("failed", 0)
    assert len(stopped.failures) <= 5


def test_scoring_that_fails_is_shown_and_can_be_retried(context, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(summary, "summarise", lambda db, tournament: 1 / 0)
        stopped = play(context, picky(2))
    assert (stopped.state, stopped.failures) == ("failed", ["ZeroDivisionError: division by zero"])
    hosting.retry(context, stopped.id)
    assert finish(context, stopped.id).state == "complete"


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.INFO, "workers")
    caplog.handler.addFilter(logs._add_subject)
    yield caplog
    caplog.handler.removeFilter(logs._add_subject)


def test_logs_carry_the_tournaments_id(context, monkeypatch, logged):
    faults = iter([True])
    break_sandbox(monkeypatch, lambda pairs: next(faults, False))
    done = play(context, picky(2))
    assert {(line.levelname, line.subject) for line in logged.records} == {
        ("ERROR", done.id),
        ("INFO", done.id),
    }
