"""Files, temporary folders and the cache, when the disk or an earlier run has left trouble."""

import multiprocessing
import os
import subprocess
import tempfile
from unittest import mock

import pytest

from corpus_bench.errors import BadInput, EnvironmentFailed
from corpus_bench.system import cache, conda
from corpus_bench.system.files import write_files
from corpus_bench.system.temporary import remove_tree, temporary_folder
from corpus_bench.system.users import unprivileged_ids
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


def test_a_folder_is_removed_though_a_subject_took_its_permissions_away(open_folder):
    def as_an_ordinary_user():
        if nobody := unprivileged_ids():
            os.setuid(nobody[0])
        write(open_folder / "cell/locked/file", "")
        (open_folder / "cell/link").symlink_to(open_folder)
        for name in ("cell/locked", "cell"):
            (open_folder / name).chmod(0)
        remove_tree(open_folder / "cell")
        assert unprivileged_ids() is None

    open_folder.chmod(0o777)
    child = multiprocessing.get_context("fork").Process(target=as_an_ordinary_user)
    child.start()
    child.join()

    assert (child.exitcode, list(open_folder.iterdir())) == (0, [])


def test_an_abandoned_folder_is_cleared_only_by_its_own_user(open_folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(open_folder))
    abandoned = write(open_folder / "corpus-bench-run-old/file", "")

    with mock.patch("os.geteuid", return_value=54321), temporary_folder():
        assert abandoned.exists()
    with temporary_folder():
        assert not abandoned.exists()


def test_an_install_is_open_to_the_servers_user_whatever_the_umask(tmp_path):
    files = [write(tmp_path / "prefix/bin" / name, "") for name in ("data", "program")]
    for path, mode in zip([*files, files[0].parent], (0o600, 0o700, 0o700), strict=True):
        path.chmod(mode)

    conda.install_exactly([], tmp_path / "prefix")

    modes = [path.stat().st_mode & 0o777 for path in [*files, files[0].parent]]
    assert modes == [0o644, 0o755, 0o755]


def test_a_conda_failure_is_the_users_or_the_machines(tmp_path):
    write(tmp_path / "conda-meta", "A file, where a folder must go.")

    with pytest.raises(EnvironmentFailed, match="cannot install the locked packages: "):
        conda.install_exactly([], tmp_path)
    with pytest.raises(BadInput, match="conda-forge cannot supply this: "):
        conda.solve(["six >>1"])
