import os

import pytest

from scheme import MAX_ENTRY_CHARS, read_program
from service.program_files import read_programs
from store.errors import Refused

CLEAN = '; Café\n(lambda (me them)\n  "two\nlines" \'C)\n'


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.scm", CLEAN.replace("\n", "\r\n").encode()),
        ("a.scm", CLEAN.replace("\n", "\r").encode()),
        ("a.scm", CLEAN.encode("utf-8-sig")),
        ("a.scm", CLEAN.encode("cp1252")),
        ("a.scm", CLEAN.replace("  ", "\t\N{NO-BREAK SPACE}").strip().encode()),
        ("a.SCM", CLEAN.encode()),
        ("a.rkt", f"#lang racket\r\n{CLEAN}".encode("utf-8-sig")),
        ("a.ss", f"#!/usr/bin/env gsi\n{CLEAN}".encode()),
    ],
)
def test_a_file_as_editors_save_it_is_the_clean_program(tmp_path, file, content):
    (tmp_path / file).write_bytes(content)
    programs, problems = read_programs([tmp_path])
    assert problems == []
    assert programs["a"].digest == read_program(CLEAN).digest


def test_names_are_stems_in_order_and_other_files_are_left_out(tmp_path):
    for name in ["zoe\N{COMBINING DIAERESIS}.scm", "=1+1.scm", "v1.2.rkt", "._a.scm", "notes.txt", "a.scm~"]:
        (tmp_path / name).write_text(CLEAN)
    assert list(read_programs([tmp_path, tmp_path / "v1.2.rkt"]).programs) == ["=1+1", "v1.2", "zoë"]


def test_a_name_that_is_not_utf_8_becomes_text(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.scm")).write_text(CLEAN)
    assert list(read_programs([tmp_path]).programs) == ["caf\N{REPLACEMENT CHARACTER}"]


def test_every_unreadable_file_is_named_at_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {
        "empty": b"; nothing\n",
        "good": CLEAN.encode(),
        "huge": b"x" * 5_000_000,
        "open": b"\n (lambda (me them) 'C",
        "two": b"1\n2",
        "unfinished": b"(define (main them) 'C)",
        "wide": CLEAN.encode("utf-16"),
    }.items():
        (tmp_path / f"{name}.scm").write_bytes(content)
    (tmp_path / "gone.scm").symlink_to("nowhere")
    programs, problems = read_programs(["."])
    assert list(programs) == ["good"]
    assert problems == [
        "empty.scm:1:1: there is no program here; write one such as (lambda (me them) 'C)",
        "gone.scm: No such file or directory",
        f"huge.scm:1:1: the text is too long: the limit is {MAX_ENTRY_CHARS:,} characters",
        "open.scm:2:2: this ( is never closed",
        "two.scm:1:1: only definitions may come before the last expression, the program",
        "unfinished.scm:1:1: the file ends with a definition; add the program, or its name, after it",
        "wide.scm:1:1: this is not UTF-8 text; save the file as UTF-8",
    ]


def test_two_programs_with_one_name_are_refused(tmp_path):
    for name in ("a.scm", "a.rkt"):
        (tmp_path / name).write_text(CLEAN)
    with pytest.raises(Refused, match=r"Two programs have the name a: .*a\.rkt and .*a\.scm"):
        read_programs([tmp_path])


def test_an_empty_or_missing_folder_is_refused(tmp_path):
    with pytest.raises(Refused, match="no programs in this folder"):
        read_programs([tmp_path])
    with pytest.raises(Refused, match="no such file or folder"):
        read_programs([tmp_path / "missing"])
