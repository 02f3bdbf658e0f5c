"""A process that outlives the runner, however it dies, and clears up after it.

The runner writes to its standard input what there is to clear up. The end of that input, which
SIGKILL brings about too, is the signal. It runs as a script and needs only the standard library.
"""

import json
import os
import signal
import sys
import time

# How long a process that was asked to stop has before it is killed.
GRACE_SECONDS = 10


def main(folder: str) -> None:
    for ignored in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ignored, signal.SIG_IGN)
    groups: dict[int, int] = {}
    calls: dict[str, list[object]] = {}
    keep_folder = False
    for line in sys.stdin:
        match json.loads(line) if line.endswith("\n") else None:
            case ["watch", group, stop_signal]:
                groups[group] = stop_signal
            case ["forget", group]:
                groups.pop(group, None)
            case ["call", function, arguments]:
                calls[function] = arguments
            case ["cancel", function]:
                calls.pop(function, None)
            case ["keep folder"]:
                keep_folder = True
    _end(groups)
    try:
        for function, arguments in calls.items():
            from pkgutil import resolve_name

            resolve_name(function)(*arguments)
    finally:
        if not keep_folder:
            import shutil

            shutil.rmtree(folder, ignore_errors=True)


def _end(groups: dict[int, int]) -> None:
    gentle = [g for g, stop in groups.items() if _signal(g, stop) and stop != signal.SIGKILL]
    deadline = time.monotonic() + GRACE_SECONDS
    while (gentle := [g for g in gentle if _is_running(g)]) and time.monotonic() < deadline:
        time.sleep(0.005)
    for group in gentle:
        _signal(group, signal.SIGKILL)


def _is_running(leader: int) -> bool:
    try:
        with open(f"/proc/{leader}/stat", "rb") as stat:  # noqa: PTH123 - pathlib is slow to import
            return stat.read().rpartition(b") ")[2][:1] != b"Z"
    except OSError:
        return _signal(leader, 0)


def _signal(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    main(sys.argv[1])
