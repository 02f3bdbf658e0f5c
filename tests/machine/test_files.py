"""Files, temporary folders and the cache, when the disk or an earlier run has left trouble."""

import os
import subprocess
import tempfile

import pytest

from corpus_bench.errors import EnvironmentFailed
from corpus_bench.system import cache
from corpus_bench.system.files import write_files
from corpus_bench.system.temporary import temporary_folder
from support import write


def test_no_file_is_replaced_unless_all_can_be_written(tmp_path):
    first = write(tmp_path / "first", "old")

    with pytest.raises(EnvironmentFailed) as failed:
        write_files({first: "new", first / "inside": "new"})

    assert str(failed.value).startswith(f"{first}/inside: cannot write the file: ")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"first": "old"}


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")

    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_files({pipe: "report"})

        assert (reader.read(), pipe.is_fifo()) == (b"report", True)


def test_only_the_drafts_of_a_process_that_is_gone_are_cleared(tmp_path):
    with subprocess.Popen(["true"]) as gone:
        pass
    owners = (gone.pid, os.getpid(), "nobody", 10**30)
    drafts = [write(tmp_path / f".corpus-bench-draft-{owner}-0", "") for owner in owners]

    write_files({tmp_path / "file": ""})

    assert [draft.exists() for draft in drafts] == [False, True, True, True]


def test_a_temporary_folder_that_cannot_be_made_names_the_remedy(open_folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(open_folder / "gone"))

    with pytest.raises(EnvironmentFailed, match=r"temporary folder.*TMPDIR"), temporary_folder():
        pass


def test_a_build_that_fails_leaves_no_entry(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.CACHE_VARIABLE, str(tmp_path))

    def build(folder):
        write(folder / "half", "")
        write(folder / "half/way", "")

    with pytest.raises(EnvironmentFailed, match=r"tool: cannot fill the cache: File exists"):
        cache.cached("tool", build)

    assert not (tmp_path / "tool").exists()


def test_an_ordinary_users_cache_is_where_their_desktop_keeps_one(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    assert cache.default_root() == tmp_path / ".cache/corpus-bench"
    monkeypatch.setenv("XDG_CACHE_HOME", "/srv/cache")
    assert str(cache.default_root()) == "/srv/cache/corpus-bench"
