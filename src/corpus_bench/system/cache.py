"""Things that are built once and kept: Postgres, its template, tools and pinned releases."""

import fcntl
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from corpus_bench.errors import EnvironmentFailed, Location

CACHE_VARIABLE = "CORPUS_BENCH_CACHE"

# Holds the path at which the entry was built. Its time is that of the entry's last use.
_COMPLETE = ".complete"


def cache_root() -> Path:
    chosen = os.environ.get(CACHE_VARIABLE)
    return Path(chosen).absolute() if chosen else default_root()


def default_root() -> Path:
    if os.geteuid() == 0:
        # Root runs Postgres as `nobody`, who cannot execute anything under root's home.
        return Path("/var/cache/corpus-bench")
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "corpus-bench"
    except RuntimeError:
        cause = f"uid {os.geteuid()} has no name and no home, so there is no folder for the cache"
        raise EnvironmentFailed(cause, f"Set HOME or {CACHE_VARIABLE}.") from None


def last_uses(root: Path) -> dict[str, float]:
    """The finished entries of a cache, each with the time at which it was last asked for."""
    return {marker.parent.name: marker.stat().st_mtime for marker in root.glob(f"*/{_COMPLETE}")}


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The folder `name` in the cache, which `build` fills if no run has finished doing so.

    It is built in place, because installed programs remember their path. A lock keeps two runners
    apart, and a marker, written last, tells a finished folder from an interrupted one.
    """
    folder = cache_root() / name
    try:
        if is_ready(folder):
            return folder
        _make_readable(folder.parent)
        with folder.with_name(f"{folder.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_ready(folder):
                _build(folder, build)
    except OSError as error:
        remedy = f"Check its permissions and free space, or point {CACHE_VARIABLE} elsewhere."
        cause = f"cannot fill the cache: {error.strerror or error}"
        raise EnvironmentFailed(cause, remedy, Location(folder)) from None
    return folder


def is_ready(folder: Path) -> bool:
    """Whether an entry is finished, and where its programs think it is. To ask is to use it."""
    with suppress(OSError):  # A cache may be read-only.
        os.utime(folder / _COMPLETE)
    try:
        # 1.0.0 noted no path.
        built_at = os.fsdecode((folder / _COMPLETE).read_bytes())
        return not built_at or folder.samefile(built_at)
    except (FileNotFoundError, NotADirectoryError):
        return False


def _build(folder: Path, build: Callable[[Path], None]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    _make_readable(folder)
    try:
        build(folder)
        (folder / _COMPLETE).write_bytes(os.fsencode(folder))
        (folder / _COMPLETE).chmod(0o644)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _make_readable(folder: Path) -> None:
    """Creates what is missing of the path, open to all whatever the umask. Changes nothing else."""
    if not folder.is_dir():
        _make_readable(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
