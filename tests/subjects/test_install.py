"""Tools that install themselves from a lock."""

import json
import re

import pytest

from corpus_bench.config import Project
from corpus_bench.subjects.lock import current_lock
from support import REPOSITORY, corpus_bench, run_cells, write

BUNDLED = sorted(path.stem for path in (REPOSITORY / "subjects").glob("*.yml"))
GATE = """
from corpus_bench import Answer
from corpus_bench import Reply
import six

class Gate:
    start = prepare = lambda self, given: None
    step = lambda self, step: Reply("refused")
    finish = lambda self: Answer(notes=[six.__version__])
"""


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_tool_is_locked_by_hash_with_no_address(name, tmp_path):
    (entry,) = Project(tmp_path).subjects([name])
    lock = current_lock(entry)
    assert all(package.sha256 for package in lock.conda.values())
    assert all(lock.pypi.values())
    assert all(package.get("integrity") for place, package in lock.npm.items() if place)
    assert lock.pypi or lock.npm
    assert not re.search(r"\w://", entry.lock_file.read_text())


@pytest.mark.system
def test_the_lock_decides_what_is_installed_and_moves_the_digest(tmp_path):
    write(tmp_path / "gate.py", GATE)

    def play(requirement):
        write(
            tmp_path / "mine.yml",
            f"{{name: mine, python: 'gate:Gate', install: {{pypi: [{requirement}]}}}}",
        )
        cells = run_cells(tmp_path, "--run", "01-trigger", "--subjects", "mine.yml")
        digest = json.loads((tmp_path / "out.json").read_text())["subjects"][0]["digest"]
        return cells["mine", "01-trigger"]["evidence"]["notes"], digest

    assert play("six==1.16.0")[0] == ["1.16.0"]
    old = json.loads((tmp_path / "mine.lock.json").read_text())
    newest, digest = play("six")
    assert newest != ["1.16.0"]
    write(tmp_path / "mine.lock.json", json.dumps({**old, "install": {"pypi": ["six"]}}))
    locked, other_digest = play("six")
    assert (locked, other_digest == digest) == (["1.16.0"], False)


@pytest.mark.system
def test_a_version_that_does_not_exist_is_bad_input(tmp_path):
    write(tmp_path / "mine.yml", "{name: mine, install: {pypi: [six==999]}}")
    assert "mine.yml:1: uv failed" in corpus_bench("doctor", "mine.yml", cwd=tmp_path, status=2).err
    assert not (tmp_path / "mine.lock.json").exists()
