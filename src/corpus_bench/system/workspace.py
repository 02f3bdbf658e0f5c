"""A run's temporary folder, and the janitor that sees to it that nothing outlives the run."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Self

from corpus_bench.errors import EnvironmentFailed
from corpus_bench.system.temporary import claim_folder, remove_tree


class Workspace:
    """Holds a run's folder and its janitor, and tells the janitor of each process that starts."""

    def __init__(self) -> None:
        self.path, self._lock = claim_folder()
        self._writing = threading.Lock()
        # Where this Python ignores PYTHONHOME and its like, the janitor's must too.
        isolation = "-I" if sys.flags.ignore_environment else "-P"
        self._janitor = subprocess.Popen(
            [sys.executable, isolation, Path(__file__).with_name("janitor.py"), self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd="/",
            pass_fds=[self._lock],
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end_processes()
        remove_tree(self.path)
        os.close(self._lock)

    def folder(self, prefix: str) -> Path:
        """A new private folder."""
        return Path(tempfile.mkdtemp(prefix=f"{prefix}-", dir=self.path))

    def watch(self, group: int, stop_signal: int) -> None:
        self._tell("watch", group, stop_signal)

    def forget(self, group: int) -> None:
        with contextlib.suppress(EnvironmentFailed):
            self._tell("forget", group)

    def at_end(self, function: str, *arguments: object) -> None:
        """Has `module:function` called when the run ends, in place of an earlier such call."""
        self._tell("call", function, arguments)

    def cancel_at_end(self, function: str) -> None:
        with contextlib.suppress(EnvironmentFailed):
            self._tell("cancel", function)

    def end_processes(self) -> None:
        """Ends all that still runs, and lets nothing more start."""
        with contextlib.suppress(EnvironmentFailed):
            self._tell("keep folder")
        assert self._janitor.stdin
        with self._writing:
            self._janitor.stdin.close()
        self._janitor.wait()

    def _tell(self, *message: object) -> None:
        assert self._janitor.stdin
        try:
            with self._writing:
                self._janitor.stdin.write(json.dumps(message).encode() + b"\n")
        except (OSError, ValueError):
            raise EnvironmentFailed("the run's clean-up process has ended", "Run again.") from None
