import signal
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from parley.commands import check, match, scheme
from parley.terminal import repl
from store.errors import Refused
from tests.support.cluster import PARLEY, environment, parley


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def run(module, *arguments, input=None):
    return CliRunner().invoke(module.command, arguments, input=input, catch_exceptions=False)


def test_scheme_prints_a_line_for_each_expression_and_starts_no_servers(tmp_path):
    Path("a.scm").write_text('(define x \'(1)) (car x) (car 5)\n(let loop () (loop)) (display "a\\nb") "\n"')
    result = parley(tmp_path / "data", "scheme", "a.scm", "--fuel", 50)
    assert result.returncode == 0
    assert result.stdout.splitlines() == [
        "(48 #<void>)",
        "(46 1)",
        '(0 (error "car: expects a pair, got 5"))',
        "(0 exhausted)",
        "(46 #<void>)",
        '(49 "\\n")',
    ]
    assert result.stderr.endswith("a\nb\n")
    assert not (tmp_path / "data").exists()


def test_scheme_runs_nothing_of_a_file_that_it_cannot_read():
    Path("a.scm").write_text("1\n  (car")
    result = run(scheme, "a.scm")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "a.scm:2:3: this ( is never closed" in result.stderr


def test_piped_input_spans_lines_and_outlives_a_mistake():
    result = run(scheme, "--fuel", "20", input='(define (f x)\n #| a\n |# (* x 2))\n)\n(f 4) "a\nb"\n')
    assert result.stdout.splitlines() == ["(18 #<void>)", "(11 8)", '(19 "a\\nb")']
    assert "<input>:4:1: this ) closes nothing" in result.stderr
    assert result.exit_code == 1


def typing(keys):
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text(keys + "\x04")
        return [text for text, _ in repl.typed(100)]


def test_the_prompt_waits_for_a_whole_expression_and_keeps_history(tmp_path):
    assert typing("(+ 1\r2)\rdropped\x03'a\r") == ["(+ 1\n2)", "'a"]
    assert list(repl._prompt().history.load_history_strings()) == ["'a", "(+ 1\n2)"]


def test_ctrl_c_stops_an_endless_loop(tmp_path):
    Path("a.scm").write_text("1 (let loop () (loop))")
    command = [*PARLEY, "scheme", "a.scm", "--fuel", str(10**12)]
    with subprocess.Popen(command, env=environment(tmp_path), stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 1
        finally:
            process.kill()


def test_match_takes_files_and_examples():
    Path("mine.scm").write_text('(lambda (me them) (display "hello") \'D)')
    assert run(match, "mine.scm", "Mirror", "--trace").stdout.splitlines() == [
        "mine plays D and scores 1, using 7 fuel",
        "  prints: hello",
        "mirror plays D and scores 1, using 26 fuel",
        "  runs mine against mirror with 99,987 fuel: D, using 13",
        "    prints: hello",
    ]


def test_match_reports_a_failure_as_a_result():
    result = run(match, "crash", "cooperate")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "crash fails and scores 0: car: expects 1 argument, got 0",
        "cooperate plays C and scores 0, using 3 fuel",
    ]


def test_match_lists_the_examples_for_an_unknown_name():
    with pytest.raises(
        Refused, match=r"nobody: there is no such file or example\. The examples are clique, "
    ):
        run(match, "nobody", "mirror")


def test_check_plays_a_sound_program_against_the_examples():
    Path("mine.scm").write_text("(lambda (them) 'D)")
    result = run(check, "mine.scm")
    rows = [row.split() for row in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert ["cooperate", "D", "C", "7", "3"] in rows
    assert rows[-1] == ["itself", "D", "D", "1", "3"]


def test_check_fails_on_a_mistake():
    Path("mine.scm").write_text("(lambda (them)\n  (frist them))")
    result = run(check, "mine.scm")
    assert result.exit_code == 1
    assert "mine.scm:2:4: frist: unbound name; did you mean first?" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scheme missing.scm", "missing.scm: No such file"),
        ("scheme --fuel -1", "-1 is not in the range"),
        ("match empty.scm mirror", "empty.scm:1:1: there is no program here"),
        ("check .", ".: Is a directory"),
    ],
)
def test_bad_input_gets_its_cause(tmp_path, arguments, cause):
    Path("empty.scm").touch()
    result = parley(tmp_path, *arguments.split())
    assert result.returncode != 0
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
