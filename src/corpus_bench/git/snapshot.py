"""The files of a commit or of the working tree, and which of them differ."""

import hashlib
import os
import re
import stat
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from corpus_bench.errors import BadInput
from corpus_bench.git.repository import Repository
from corpus_bench.system.files import is_draft

_FILE, _PROGRAM, _LINK, _SUBMODULE = "100644", "100755", "120000", "160000"
_LFS_POINTER = re.compile(rb"version \S+/spec/v1\noid sha256:(\w{64})\n")


class Entry(NamedTuple):
    mode: str
    object_id: str


class Snapshot:
    """With no commit it is the working tree: what git tracks, and new files that it doesn't ignore.

    `git diff` is not used, because it rewrites the index and runs the repository's filters.
    """

    def __init__(
        self, repository: Repository, commit: str | None, *, new_files: bool = True
    ) -> None:
        self.repository = repository
        self.commit = commit
        self._new_files = new_files

    def files(self, paths: Sequence[str]) -> dict[str, Entry]:
        """All at or under these paths, which are relative to the top of the repository."""
        if not paths:
            return {}
        if self.commit is None:
            return self._working_files(paths)
        listed = self.repository.git("ls-tree", "-r", "-z", self.commit, "--", *paths)
        rows = (row.split("\t", 1) for row in listed.split("\0") if row)
        return {path: Entry(*about.split()[::2]) for about, path in rows}

    def read(self, path: str, entry: Entry) -> bytes:
        if self.commit:
            return self.repository.blob(entry.object_id)
        file = self.repository.top / path
        return os.fsencode(file.readlink()) if entry.mode == _LINK else file.read_bytes()

    def export(self, folder: Path, paths: Sequence[str] = (".",)) -> None:
        """Exactly the committed bytes, whatever .gitattributes would convert or leave out."""
        # Links come last, so that nothing is written through one.
        for path, entry in sorted(
            self.files(paths).items(), key=lambda file: file[1].mode == _LINK
        ):
            target = folder / path
            if ".git" in PurePosixPath(path).parts or not _stays_in(folder, target):
                raise BadInput(f"the commit holds the path {path!r}, which cannot be checked out")
            target.parent.mkdir(parents=True, exist_ok=True)
            if entry.mode == _SUBMODULE:
                target.mkdir(exist_ok=True)
            elif entry.mode == _LINK:
                target.symlink_to(os.fsdecode(self.read(path, entry)))
            else:
                target.write_bytes(self.read(path, entry))
                target.chmod(0o755 if entry.mode == _PROGRAM else 0o644)

    def _working_files(self, paths: Sequence[str]) -> dict[str, Entry]:
        git, hashes = self.repository.git, self.repository.hashes
        rows = (
            row.split("\t", 1) for row in git("ls-files", "-sz", "--", *paths).split("\0") if row
        )
        staged = {path: Entry(*about.split()[:2]) for about, path in rows}
        new = git("ls-files", "-oz", "--exclude-standard", "--", *paths) if self._new_files else ""
        trusts_modes = self.repository.ask("config", "--type=bool", "core.fileMode") != "false"
        files = {}
        for path in [*staged, *(path for path in new.split("\0") if path and not _is_litter(path))]:
            file, known = self.repository.top / path, staged.get(path, Entry(_FILE, ""))
            if known.mode == _SUBMODULE:
                files[path] = Entry(_SUBMODULE, _checked_out(file) or known.object_id)
            elif file.is_symlink() or file.is_file():
                mode = _PROGRAM if file.lstat().st_mode & stat.S_IXUSR else _FILE
                mode = _LINK if file.is_symlink() else mode if trusts_modes else known.mode
                data = self.read(path, Entry(mode, ""))
                files[path] = Entry(
                    mode, hashlib.new(hashes, b"blob %d\0%b" % (len(data), data)).hexdigest()
                )
        return files


def changed(before: Snapshot, after: Snapshot, paths: Sequence[str]) -> list[str]:
    """The files that differ in more than their line endings."""
    old, new = before.files(paths), after.files(paths)

    def differs(path: str) -> bool:
        if old.get(path) == new.get(path):
            return False
        if (
            path not in old
            or path not in new
            or {old[path].mode} != {new[path].mode} - {_SUBMODULE}
        ):
            return True
        return not _same(before.read(path, old[path]), after.read(path, new[path]))

    return sorted(filter(differs, old.keys() | new.keys()))


def _same(old: bytes, new: bytes) -> bool:
    if (pointer := _LFS_POINTER.match(old)) and hashlib.sha256(new).hexdigest() == pointer[
        1
    ].decode():
        return True
    return b"\0" not in old and old.replace(b"\r\n", b"\n") == new.replace(b"\r\n", b"\n")


def _is_litter(path: str) -> bool:
    """Left by playing the cells, in a repository that may not ignore it."""
    return "__pycache__" in PurePosixPath(path).parts or is_draft(Path(path))


def _checked_out(submodule: Path) -> str | None:
    if not (submodule / ".git").exists():
        return None
    with Repository.around(submodule) as repository:
        return repository.commit("HEAD")


def _stays_in(folder: Path, target: Path) -> bool:
    return Path(os.path.realpath(target)).is_relative_to(os.path.realpath(folder))
