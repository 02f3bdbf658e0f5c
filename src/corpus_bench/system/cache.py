"""Things that are built once and kept: Postgres, its template, tools and pinned releases."""

import fcntl
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from corpus_bench.errors import EnvironmentFailed, Location

_COMPLETE = ".complete"


def cache_root() -> Path:
    if chosen := os.environ.get("CORPUS_BENCH_CACHE"):
        return Path(chosen).absolute()
    if os.geteuid() == 0:
        # Root runs Postgres as `nobody`, who cannot execute anything under root's home.
        return Path("/var/cache/corpus-bench")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "corpus-bench"


def cached(name: str, build: Callable[[Path], None]) -> Path:
    """The folder `name` in the cache, which `build` fills if no run has finished doing so.

    It is built in place, because installed programs remember their path. A lock keeps two runners
    apart, and a marker, written last, tells a finished folder from an interrupted one.
    """
    folder = cache_root() / name
    try:
        if (folder / _COMPLETE).exists():
            return folder
        _make_readable(folder.parent)
        with folder.with_name(f"{folder.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / _COMPLETE).exists():
                _build(folder, build)
    except OSError as error:
        remedy = "Check its permissions and free space, or point CORPUS_BENCH_CACHE elsewhere."
        cause = f"cannot fill the cache: {error.strerror or error}"
        raise EnvironmentFailed(cause, remedy, Location(folder)) from None
    return folder


def _build(folder: Path, build: Callable[[Path], None]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    _make_readable(folder)
    try:
        build(folder)
        (folder / _COMPLETE).touch()
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _make_readable(folder: Path) -> None:
    """Creates what is missing of the path, open to all whatever the umask. Changes nothing else."""
    if not folder.is_dir():
        _make_readable(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
