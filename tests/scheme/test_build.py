"""The evaluator is compiled where it can be, and works where it cannot."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import scheme
from scheme import build
from tests.support.cluster import parley

ROOT = Path(__file__).parents[2]
PLAIN = os.environ.get("PARLEY_SCHEME") == "plain"


def python(*arguments, cwd, **variables):
    command = [sys.executable, *arguments]
    result = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.mark.skipif(PLAIN or not shutil.which("cc"), reason="needs a C compiler")
def test_it_is_compiled(tmp_path):
    assert scheme.COMPILED, "The build is missing or older than its sources. Run bin/install."
    assert parley(tmp_path, "scheme", input="1").stderr == ""


@pytest.mark.skipif(not scheme.COMPILED, reason="they are running on it now")
@pytest.mark.slow
def test_the_plain_evaluator_passes_the_languages_tests():
    files = [
        f"tests/scheme/test_{each}.py"
        for each in ("reference", "forms", "procedures", "match", "check", "racket")
    ]
    python("-m", "pytest", "-q", "-p", "no:cacheprovider", *files, cwd=ROOT, PARLEY_SCHEME="plain")


def test_a_build_that_is_older_than_its_sources_is_not_used(tmp_path):
    shutil.copytree(build.DECLARATIONS[0].parents[1], tmp_path / "scheme")
    with (tmp_path / "scheme/core/machine.py").open("a") as source:
        source.write("CHANGED = True\n")
    code = "import scheme; print(scheme.COMPILED, scheme.core.machine.CHANGED)"
    assert python("-c", code, cwd=tmp_path).stdout == "False True\n"


@pytest.mark.slow
def test_without_a_compiler_it_installs_runs_and_says_that_it_is_slow(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in ("scheme", "parley", "workers", "service", "store"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("*.so", "*.stamp"))
    for file in ("setup.py", "pyproject.toml", "MANIFEST.in", "README.md"):
        shutil.copy(ROOT / file, source)
    python("-m", "build", "--no-isolation", "--skip-dependency-check", cwd=source, CC=str(tmp_path / "no-cc"))
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(installed)
    result = python("-m", "parley", "match", "mirror", "defect", cwd=installed, PARLEY_SCHEME="")
    assert result.stdout.startswith("mirror plays D")
    assert "not compiled, so it is slow" in result.stderr
