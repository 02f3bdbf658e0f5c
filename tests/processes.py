"""Finds processes by what they were started with, to prove that none is left running."""

import contextlib
import os
from pathlib import Path

from corpus_bench.system.waiting import wait_until


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def mentioning(folder):
    """Those whose command line, environment or working folder names a test's own folder."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            command = (process / "cmdline").read_bytes().replace(b"\0", b" ")
            traces = (
                command + (process / "environ").read_bytes() + bytes((process / "cwd").readlink())
            )
            if bytes(folder) in traces and int(process.name) != os.getpid():
                found[int(process.name)] = command.decode(errors="replace")
    return found


def assert_none_left(folder):
    assert wait_until(lambda: not mentioning(folder), seconds=30), mentioning(folder)
