"""Child processes: none starts unwatched, and an installer's failure is one message."""

import os
import signal
import socket

import pytest

from corpus_bench.errors import BadInput, EnvironmentFailed
from corpus_bench.system import network
from corpus_bench.system.installers import run_npm
from corpus_bench.system.process import Process
from corpus_bench.system.workspace import Workspace
from processes import assert_none_left
from support import write


def test_nothing_starts_once_the_janitor_has_ended(tmp_path):
    with Workspace() as workspace:
        workspace.end_processes()

        with pytest.raises(EnvironmentFailed, match="clean-up process has ended"):
            Process(workspace, ["touch", "started"], cwd=tmp_path, env=os.environ)

    assert_none_left(tmp_path)
    assert not (tmp_path / "started").exists()


def test_the_janitor_asks_a_process_to_stop_in_its_own_way_and_waits(tmp_path):
    script = "trap 'touch tidied; exit' USR1; echo ready; read -r _"
    with Workspace() as workspace:
        process = Process(
            workspace,
            ["sh", "-c", script],
            cwd=tmp_path,
            env=os.environ,
            stop_signal=signal.SIGUSR1,
        )
        process.popen.stdout.readline()

    assert (tmp_path / "tidied").exists()
    process.end()


@pytest.mark.parametrize(
    ("script", "kind", "said"),
    [
        (None, EnvironmentFailed, "there is no npm here. Add a runtime"),
        ("echo code E404 >&2; exit 1", BadInput, "npm failed: code E404. Check the packages'"),
        ("echo code EIO >&2; exit 1", EnvironmentFailed, "npm failed: code EIO. Check the network"),
    ],
)
def test_an_installers_failure_is_the_users_or_the_machines(tmp_path, script, kind, said):
    if script:
        write(tmp_path / "npm", f"#!/bin/sh\n{script}", executable=True)

    with pytest.raises(kind, match=said):
        run_npm("ci", cwd=tmp_path, path=str(tmp_path))


def test_a_port_that_is_in_use_is_never_handed_out(monkeypatch):
    with socket.create_server((network.LOOPBACK, 0)) as taken:
        monkeypatch.setattr(network, "_PORTS", [taken.getsockname()[1]])

        with pytest.raises(EnvironmentFailed, match="no port is free"):
            network.free_port()
