"""An Action runs as root. What it leaves behind must belong to the runner's user all the same."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from corpus_bench.system.users import unprivileged_ids


@contextmanager
def handed_back(workspace: Path, others: Sequence[Path] = ()) -> Iterator[None]:
    """Gives the workspace's owner all that root and `nobody` write meanwhile, wherever in it.

    Of the other folders, only those that are that user's too are looked at.
    """
    owner = workspace.stat()
    nobody = unprivileged_ids()
    if nobody is None or owner.st_uid == 0:
        yield
        return
    # By the file system's clock, which runs a little behind the process's.
    with tempfile.TemporaryFile() as stamp:
        started = int(os.fstat(stamp.fileno()).st_ctime) - 1
    try:
        yield
    finally:
        theirs = [f for f in others if f.is_dir() and f.stat().st_uid == owner.st_uid]
        for top in (workspace, *theirs):
            for parent, folders, files in os.walk(top):
                folders[:] = [name for name in folders if name != ".git"]
                for path in (Path(parent, name) for name in folders + files):
                    with suppress(OSError):
                        found = path.lstat()
                        if found.st_uid in (0, nobody[0]) and found.st_ctime >= started:
                            os.lchown(path, owner.st_uid, owner.st_gid)
