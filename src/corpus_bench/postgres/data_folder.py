"""A data folder that is made equal to the template again for each cell.

A cell touches a few dozen of the template's 1,200 files. Copying back only those gives the same
bytes as a whole copy, in a tenth of the time.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# A copy's modification time is set to this, so that any later write shows, however soon it comes.
_UNTOUCHED_NS = 1_000_000_000 * 10**9

Layout = dict[str, "Layout | None"]
_Signature = tuple[int, int, int, int]


def read_layout(folder: Path | str) -> Layout:
    with os.scandir(folder) as entries:
        return {
            entry.name: read_layout(entry.path) if entry.is_dir() else None for entry in entries
        }


class DataFolder:
    def __init__(self, path: Path, template: Path, layout: Layout, owner: tuple[int, int] | None):
        self.path = path
        self._template = template
        self._layout = layout
        self._owner = owner
        self._copied: dict[str, dict[str, _Signature]] = {}

    def restore(self) -> None:
        with _opened(self._template) as source, _opened(self.path) as target:
            self._restore(source, target, self._layout, "")

    # Folders are open descriptors below: looking up whole paths would double the time.
    def _restore(self, source: int, target: int, layout: Layout, place: str) -> None:
        if self._owner:
            os.fchown(target, *self._owner)
        copied = self._copied.setdefault(place, {})
        with os.scandir(target) as entries:
            intact = {e.name for e in list(entries) if _keep(e, target, layout, copied)}
        for name, inner in layout.items():
            if inner is not None:
                if name not in intact:
                    os.mkdir(name, 0o700, dir_fd=target)
                with _opened(name, source) as original, _opened(name, target) as copy:
                    self._restore(original, copy, inner, f"{place}/{name}")
            elif name not in intact:
                copied[name] = self._copy(name, source, target)

    def _copy(self, name: str, source: int, target: int) -> _Signature:
        created = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with _opened(name, source) as original, _opened(name, target, created) as copy:
            _copy_bytes(original, copy)
            if self._owner:
                os.fchown(copy, *self._owner)
            os.utime(copy, ns=(_UNTOUCHED_NS, _UNTOUCHED_NS))
            return _signature(os.fstat(copy))


def _keep(
    entry: os.DirEntry[str], folder: int, layout: Layout, copied: dict[str, _Signature]
) -> bool:
    """Removes the entry unless it is as the template has it."""
    if entry.is_dir(follow_symlinks=False):
        if layout.get(entry.name) is not None:
            return True
        shutil.rmtree(entry.name, dir_fd=folder)
    elif copied.get(entry.name) == _signature(entry.stat(follow_symlinks=False)):
        return True
    else:
        os.unlink(entry.name, dir_fd=folder)
    return False


def _copy_bytes(original: int, copy: int) -> None:
    if sys.platform == "linux":
        while os.sendfile(copy, original, None, 1 << 30):
            pass
    else:
        with os.fdopen(os.dup(original), "rb") as source, os.fdopen(os.dup(copy), "wb") as target:
            shutil.copyfileobj(source, target)


@contextmanager
def _opened(name: Path | str, folder: int | None = None, flags: int = os.O_RDONLY) -> Iterator[int]:
    descriptor = os.open(name, flags, 0o600, dir_fd=folder)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _signature(status: os.stat_result) -> _Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
