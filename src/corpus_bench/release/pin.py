"""The `release:` pin, which hands a command over to the release that the project names."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from corpus_bench.errors import Failure
from corpus_bench.inputs.document import Document
from corpus_bench.installation import release
from corpus_bench.release.outline import read_pin
from corpus_bench.system.environment import sanitized

if TYPE_CHECKING:
    from corpus_bench.release.repository import Credential

# Tells a release that it is the pinned one, whatever ref it was found by.
HANDED_OVER = "CORPUS_BENCH_HANDED_OVER"


class Release(NamedTuple):
    """A copy of corpus-bench that can be run."""

    python: Path = Path(sys.executable)
    # None for the copy that is running.
    commit: str | None = None

    def command(self, arguments: Sequence[str]) -> list[str]:
        # Either flag keeps the working folder's own modules from standing in for ours.
        isolation = "-I" if self.commit or sys.flags.isolated else "-P"
        return [str(self.python), isolation, "-m", "corpus_bench", *arguments]

    @staticmethod
    def environment() -> dict[str, str]:
        return {**sanitized(os.environ), HANDED_OVER: "1"}


class Supply(NamedTuple):
    """Where releases come from when the config doesn't say, and who hears of an install."""

    announce: Callable[[str], None]
    source: str | None = None
    credential: "Credential | None" = None


def is_installed(ref: str) -> bool:
    return ref in (release(), f"v{release()}")


def pinned(document: Document, root: Path | str, supply: Supply) -> Release:
    """The release that this config wants. A relative `source` starts from `root`."""
    pin = read_pin(document)
    if pin.release is None or is_installed(pin.release):
        return Release()
    from corpus_bench.release import installs

    if pin.source:
        source = installs.locate(pin.source, root)
    elif not (source := supply.source or ""):
        cause = f"this is corpus-bench {release()}, and nothing says where to get {pin.release}"
        raise document.error(("release",), cause, "Add `source:` with its git URL or path.")
    try:
        return installs.install_ref(source, pin.release, supply)
    except Failure as failure:
        failure.where = failure.where or document.where("release")
        raise


def hand_over(config_file: Path | None, announce: Callable[[str], None]) -> None:
    """Returns only if this is the release to run."""
    # Taken out, so that a subject which runs corpus-bench on a project of its own obeys that pin.
    if os.environ.pop(HANDED_OVER, None) or config_file is None:
        return
    config_file = config_file.absolute()
    wanted = pinned(Document.read(config_file), config_file.parent, Supply(announce))
    if wanted.commit:
        os.execve(wanted.python, wanted.command(sys.argv[1:]), wanted.environment())
