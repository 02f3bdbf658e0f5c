"""A run's temporary folder, and the janitor that sees to it that nothing outlives the run."""

import contextlib
import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Self

from corpus_bench.errors import EnvironmentFailed
from corpus_bench.system.users import is_open_to_all

_PREFIX = "corpus-bench-run-"


class Workspace:
    def __init__(self) -> None:
        try:
            parent = _temporary_root()
            _clear_abandoned(parent)
            self.path, self._lock = _claim_folder(parent)
        except OSError as error:
            remedy = "Free some space, or set TMPDIR to another folder."
            raise EnvironmentFailed(f"cannot make a temporary folder: {error}", remedy) from None
        self._writing = threading.Lock()
        self._janitor = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("janitor.py"), self.path],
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


def remove_tree(folder: Path) -> None:
    """Removes a folder, even one in which a subject took permissions away."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        with contextlib.suppress(OSError):
            folder.chmod(0o700)
            for parent, names, _ in os.walk(folder):
                for child in (Path(parent, name) for name in names):
                    if not child.is_symlink():
                        child.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=True)


def _temporary_root() -> Path:
    root = Path(tempfile.gettempdir())
    # Root runs Postgres as `nobody`, who must be able to reach the data.
    return root if os.geteuid() != 0 or is_open_to_all(root) else Path("/tmp")


def _claim_folder(parent: Path) -> tuple[Path, int]:
    """A new folder, locked for as long as the runner or its janitor lives."""
    while True:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        # Another runner may clear the folder as abandoned before it is locked.
        with contextlib.suppress(FileNotFoundError):
            lock = os.open(folder, os.O_RDONLY)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if folder.exists():
                folder.chmod(0o711)
                return folder, lock
            os.close(lock)


def _clear_abandoned(parent: Path) -> None:
    for folder in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW | os.O_DIRECTORY)
            try:
                if os.fstat(lock).st_uid == os.geteuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    remove_tree(folder)
            finally:
                os.close(lock)
