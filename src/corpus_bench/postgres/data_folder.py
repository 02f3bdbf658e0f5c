"""A data folder that is made equal to the template again for each cell.

A cell touches a few dozen of the template's 1,200 files. Copying back only those gives the same
bytes as a whole copy, in a tenth of the time.
"""

import os
import shutil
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
        self._copied: dict[str, _Signature] = {}

    def restore(self) -> None:
        if self._owner:
            os.chown(self.path, *self._owner)
        self._restore(str(self._template), str(self.path), self._layout)

    # Paths are plain text below: pathlib would double the time.
    def _restore(self, source: str, target: str, layout: Layout) -> None:
        with os.scandir(target) as entries:
            intact = {entry.name for entry in list(entries) if self._keep(entry, layout)}
        for name, inner in layout.items():
            if inner is not None:
                if name not in intact:
                    self._make_folder(f"{target}/{name}")
                self._restore(f"{source}/{name}", f"{target}/{name}", inner)
            elif name not in intact:
                self._copy(f"{source}/{name}", f"{target}/{name}")

    def _keep(self, entry: os.DirEntry[str], layout: Layout) -> bool:
        """Removes the entry unless it is as the template has it."""
        if entry.is_dir(follow_symlinks=False):
            if layout.get(entry.name) is not None:
                return True
            shutil.rmtree(entry.path)
        elif self._copied.get(entry.path) == _signature(entry.stat(follow_symlinks=False)):
            return True
        else:
            os.unlink(entry.path)  # noqa: PTH108
        return False

    def _make_folder(self, path: str) -> None:
        os.mkdir(path, 0o700)  # noqa: PTH102
        if self._owner:
            os.chown(path, *self._owner)

    def _copy(self, source: str, target: str) -> None:
        with open(source, "rb", buffering=0) as original:  # noqa: PTH123
            unwritten = memoryview(original.read())
        copy = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            while unwritten:
                unwritten = unwritten[os.write(copy, unwritten) :]
            if self._owner:
                os.fchown(copy, *self._owner)
            os.utime(copy, ns=(_UNTOUCHED_NS, _UNTOUCHED_NS))
            self._copied[target] = _signature(os.fstat(copy))
        finally:
            os.close(copy)


def _signature(status: os.stat_result) -> _Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
