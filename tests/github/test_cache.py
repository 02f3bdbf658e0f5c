"""The folder that a workflow keeps between jobs, and the cache's own rules."""

import os
import shutil

import pytest
from gate.scratch import commit, git, write_checker
from github.runner import give_to_runner, run_action, run_action_here

from corpus_bench.errors import EnvironmentFailed
from corpus_bench.system import cache, users
from support import write

KEPT = ".corpus-bench/cache"
# Stands for an install. Like a template cluster, it holds a file that only `nobody` may read.
BUILD = """python -c '
import os
from corpus_bench.system.cache import cached
from corpus_bench.system.users import unprivileged_ids
def build(folder):
    (folder / "private").touch(mode=0o600)
    os.chown(folder / "private", *(unprivileged_ids() or (-1, -1)))
cached("tool-of-a-test", build)'"""


@pytest.mark.parametrize(
    "how", [{"inputs": {"cache": KEPT}}, {"env": {"CORPUS_BENCH_CACHE": KEPT}}], ids=str
)
def test_it_holds_only_what_the_image_lacks_and_is_the_runners_own(project, open_folder, how):
    project = shutil.move(project, open_folder / "workspace")
    project.chmod(0o755)
    write_checker(project, first="./build")
    write(project / "build", f"#!/bin/sh\n{BUILD}\n", executable=True)
    owner = give_to_runner(project)

    cold = run_action(project, "schedule", {}, **how)

    kept = list((project / KEPT).rglob("*"))
    assert {path.name for path in kept if path.is_dir()} == {"tool-of-a-test"}
    assert {path.lstat().st_uid for path in kept} == {owner}
    assert "Getting PostgreSQL" not in cold.log
    assert cold.outputs["cache-changed"] == "true"
    if "inputs" in how:
        assert run_action(project, "schedule", {}, **how).outputs["cache-changed"] == "false"


def test_an_entry_that_a_month_of_jobs_has_not_used_is_dropped(open_folder):
    for name in ("recent", "unused"):
        write(open_folder / KEPT / name / ".complete", "")
    os.utime(open_folder / KEPT / "unused/.complete", (0, 0))

    step = run_action_here(open_folder, "schedule", {}, inputs={"cache": KEPT}, status=2)

    assert [entry.name for entry in (open_folder / KEPT).iterdir()] == ["recent"]
    assert step.outputs["cache-changed"] == "true"


def test_an_entry_that_the_image_has_too_is_left_as_it_is(open_folder, server):
    own = write(open_folder / KEPT / min(cache.last_uses(cache.default_root())) / ".complete", "")

    step = run_action_here(open_folder, "schedule", {}, inputs={"cache": KEPT}, status=2)

    assert (own.exists(), step.outputs["cache-changed"]) == (True, "false")


def test_a_workspace_that_postgres_cannot_enter_is_checked_with_no_cache(project):
    project.chmod(0o700)

    step = run_action(project, "schedule", {}, inputs={"cache": KEPT})

    assert step.outputs["verdict"] == "pass"
    assert any("is not used" in line for line in step.commands) == (os.geteuid() == 0)


@pytest.mark.parametrize("is_behind_a_link", [False, True])
def test_a_cache_that_a_pull_request_commits_is_refused(project, is_behind_a_link):
    write(project / ("brought/cache" if is_behind_a_link else KEPT) / "tool/.complete", "")
    if is_behind_a_link:
        (project / ".corpus-bench").symlink_to("brought")
    git(project, "add", "--all", "--force")
    commit(project)

    step = run_action_here(project, "schedule", {}, inputs={"cache": KEPT}, status=2)

    assert "git tracks files in this folder" in step.commands[0]
    assert step.outputs["cache-changed"] == "false"


def test_an_entry_is_built_again_where_it_was_moved_to_but_not_behind_a_link(tmp_path, monkeypatch):
    def built_in(root):
        monkeypatch.setenv("CORPUS_BENCH_CACHE", str(tmp_path / root))
        built = []
        cache.cached("tool", built.append)
        return built

    assert built_in("first") == [tmp_path / "first/tool"]
    (tmp_path / "link").symlink_to("first")
    assert built_in("link") == []
    shutil.move(tmp_path / "first", tmp_path / "second")
    assert built_in("second") == [tmp_path / "second/tool"]


def test_a_uid_with_no_name_is_told_so(monkeypatch):
    for name in ("geteuid", "getuid"):
        monkeypatch.setattr(os, name, lambda: 54321)
    for name in ("HOME", "XDG_CACHE_HOME", "CORPUS_BENCH_CACHE"):
        monkeypatch.delenv(name, raising=False)

    for needs_a_name in (users.require_name, cache.cache_root):
        with pytest.raises(EnvironmentFailed, match=r"uid 54321.* has no name"):
            needs_a_name()
