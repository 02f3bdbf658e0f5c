"""Temporary folders that the next run clears if their owner was killed."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from corpus_bench.errors import EnvironmentFailed
from corpus_bench.system.users import is_open_to_all

_PREFIX = "corpus-bench-run-"


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    """A private one, with no link in its path."""
    claimed, lock = claim_folder()
    try:
        yield Path(tempfile.mkdtemp(dir=claimed)).resolve()
    finally:
        remove_tree(claimed)
        os.close(lock)


def claim_folder() -> tuple[Path, int]:
    """A new folder, and the descriptor that marks it as in use for as long as it is open."""
    try:
        parent = _temporary_root()
        _clear_abandoned(parent)
        return _locked_folder(parent)
    except OSError as error:
        remedy = "Free some space, or set TMPDIR to another folder."
        raise EnvironmentFailed(f"cannot make a temporary folder: {error}", remedy) from None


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


def _locked_folder(parent: Path) -> tuple[Path, int]:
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
