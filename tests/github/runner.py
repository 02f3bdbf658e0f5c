"""Starts the Action's entry as a runner does, on checkouts made as actions/checkout makes them."""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from gate.scratch import commit, git
from github.fake_api import REPOSITORY, TOKEN

from support import corpus_bench, in_process


class Step(NamedTuple):
    log: str
    outputs: dict
    summary: str

    @property
    def commands(self):
        """The lines that a runner would obey."""
        lines = self.log.splitlines()
        return [line for line in lines if line.lstrip().startswith("::") or "##[" in line]


def run_action(
    workspace,
    event_name,
    event,
    github=None,
    *,
    inputs=None,
    env=None,
    status=0,
    python=sys.executable,
):
    """With `python=None` it runs in this process, which is quicker where nothing is played."""
    with tempfile.TemporaryDirectory() as name:
        files = {key: Path(name, key) for key in ("EVENT_PATH", "OUTPUT", "STEP_SUMMARY")}
        for key, file in files.items():
            file.write_text(json.dumps(event) if key == "EVENT_PATH" else "")
        # With no fake there is no token either, unless the event has no use for the API.
        token = TOKEN if github or event_name == "push" else ""
        environment = {
            **dict.fromkeys((key for key in os.environ if key.startswith("GITHUB_")), ""),
            **{f"GITHUB_{key}": str(file) for key, file in files.items()},
            **{f"INPUT_{key.upper()}": value for key, value in (inputs or {}).items()},
            "INPUT_GITHUB-TOKEN": token,
            "GITHUB_WORKSPACE": str(workspace),
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_REF": "refs/pull/7/merge" if "pull_request" in event else "refs/heads/main",
            "GITHUB_RUN_ID": "99",
            "CORPUS_BENCH_CACHE": "",
            **(github.environment if github else {}),
            **(env or {}),
        }
        if python:
            # As the image starts it. A script's wrapper may be a shell, which drops some inputs.
            how = {"env": environment, "command": (python, "-I", "-m", "corpus_bench")}
            ran = corpus_bench("action", cwd=workspace, status=status, **how)
        else:
            with mock.patch.dict(os.environ, environment):
                ran = in_process("action", cwd=workspace, status=status)
        outputs = dict(line.split("=", 1) for line in files["OUTPUT"].read_text().splitlines())
        step = Step(ran.out + ran.err, outputs, files["STEP_SUMMARY"].read_text())
    assert TOKEN not in repr(step)
    return step


run_action_here = partial(run_action, python=None)


def pull_request_event(base, head, origin=REPOSITORY):
    return {
        "number": 7,
        "repository": {"full_name": REPOSITORY, "default_branch": "main"},
        "pull_request": {
            "number": 7,
            "base": {"ref": "main", "sha": base, "repo": {"full_name": REPOSITORY}},
            "head": {"ref": "work", "sha": head, "repo": {"full_name": origin}},
        },
    }


def push_for_review(project, depth=1, origin=REPOSITORY):
    """Commits the working tree to `work`. Returns a checkout of its merge, and the event."""
    if git(project, "branch", "--show-current") != "work":
        git(project, "switch", "--create", "work")
    head, base = commit(project), git(project, "rev-parse", "main")
    git(project, "switch", "--detach", "main")
    git(project, "merge", "--no-ff", "--no-edit", "work")
    git(project, "update-ref", "refs/pull/7/merge", "HEAD")
    git(project, "switch", "work")
    return check_out(project, "refs/pull/7/merge", depth), pull_request_event(base, head, origin)


def check_out(project, ref, depth=1):
    workspace = Path(tempfile.mkdtemp(prefix="workspace-", dir=project.parent))
    workspace.chmod(0o755)
    git(workspace, "init")
    git(workspace, "remote", "add", "origin", project.as_uri())
    git(workspace, "fetch", "--no-tags", f"--depth={depth}", "origin", ref)
    git(workspace, "switch", "--detach", "FETCH_HEAD")
    return workspace


def give_to_runner(workspace):
    """As root, makes it another user's, as it is on GitHub. Returns the owner."""
    if os.geteuid() == 0:
        for path in (workspace, *workspace.rglob("*")):
            os.lchown(path, 1001, 1001)
    return workspace.stat().st_uid
