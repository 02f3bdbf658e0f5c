"""Installed outside the checkout, the command works in an empty folder."""

import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from support import REPOSITORY

SOURCES = ("src", "scenarios", "subjects", "pyproject.toml", "corpus-bench.yml")
SOURCES += ("README.md", "LICENSE", "NOTICE")


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a checkout")
    for name in SOURCES:
        copy = shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy
        copy(REPOSITORY / name, folder / name)
    call("git", "init", "-q", cwd=folder)
    call("git", "add", ".", cwd=folder)
    call("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm.", cwd=folder)
    return folder


@pytest.mark.system
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_run_works_in_an_empty_folder(checkout, tmp_path, source):
    uv = [find_uv_bin(), "--no-config", "--system-certs", "--quiet"]
    requirement = f"git+{checkout.as_uri()}"
    if source == "wheel":
        call(
            sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=checkout
        )
        (requirement,) = tmp_path.glob("corpus_bench-*.whl")
    call(*uv, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    locked = ["--constraint", REPOSITORY / "requirements.lock"]
    call(*uv, "pip", "install", "--python", "env", *locked, requirement, cwd=tmp_path)
    (tmp_path / "empty").mkdir()
    command = tmp_path / "env/bin/corpus-bench"
    subjects = ("--subjects", "reference,auditor")
    out = call(command, "run", "--run", "01-trigger", *subjects, cwd=tmp_path / "empty")
    assert "reference: caught 1 of 1" in out
    assert "auditor: caught 1 of 1" in out
    assert list(
        tmp_path.glob("env/lib/*/site-packages/corpus_bench/bundled/subjects/dbhub.lock.json")
    )
