"""Writes files whole or not at all."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from corpus_bench.errors import EnvironmentFailed, Location

SCRATCH = ".corpus-bench"

_DRAFT = ".corpus-bench-draft-"


def write_files(contents: Mapping[Path, str]) -> None:
    """Replaces no file until all are on disk, so a full disk leaves the old set intact."""
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        for path, text in contents.items():
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists() and not target.is_file() and not target.is_dir():
                target.write_bytes(text.encode())  # A device or a pipe must not be replaced.
                continue
            _clear_drafts(target.parent)
            drafts[target] = target.with_name(f"{_DRAFT}{os.getpid()}-{secrets.token_hex(4)}")
            with drafts[target].open("xb") as draft:
                with contextlib.suppress(OSError):  # It may be new, or on a disk with no modes.
                    shutil.copymode(target, drafts[target])
                draft.write(text.encode())
                draft.flush()
                os.fsync(draft.fileno())
        for path, finished in drafts.items():
            finished.replace(path)
    except OSError as error:
        remedy = "Check the path, its permissions and the free space."
        cause = f"cannot write the file: {error.strerror}"
        raise EnvironmentFailed(cause, remedy, Location(path)) from None
    finally:
        for unfinished in drafts.values():
            with contextlib.suppress(OSError):
                unfinished.unlink()


def is_draft(path: Path) -> bool:
    """Whether this is a file that `write_files` has not finished, or was killed over."""
    return path.name.startswith(_DRAFT)


def scratch_folder(root: Path) -> Path:
    """The project's folder for output that is never committed. It ignores itself in git."""
    folder = root / SCRATCH
    if not (folder / ".gitignore").exists():
        write_files({folder / ".gitignore": "*\n"})
    return folder


def _clear_drafts(folder: Path) -> None:
    for draft in folder.glob(f"{_DRAFT}*"):
        try:
            os.kill(int(draft.name.removeprefix(_DRAFT).partition("-")[0]), 0)
        except ProcessLookupError:
            draft.unlink(missing_ok=True)
        except (PermissionError, ValueError, OverflowError):
            continue
