"""Running a program as `nobody` when the runner is root, whom Postgres and PgBouncer refuse."""

import os
import pwd
import stat
from pathlib import Path
from typing import Any

from corpus_bench.errors import EnvironmentFailed


def unprivileged_ids() -> tuple[int, int] | None:
    """None where the runner is an ordinary user already."""
    if os.geteuid() != 0:
        return None
    nobody = pwd.getpwnam("nobody")
    return nobody.pw_uid, nobody.pw_gid


def as_unprivileged() -> dict[str, Any]:
    """Options for `subprocess`."""
    ids = unprivileged_ids()
    return {"user": ids[0], "group": ids[1], "extra_groups": []} if ids else {}


def require_name() -> None:
    """initdb looks its own user up, and stops if it finds none."""
    try:
        pwd.getpwuid(os.geteuid())
    except KeyError:
        raise EnvironmentFailed(
            f"PostgreSQL cannot be set up as uid {os.geteuid()}, which has no name in /etc/passwd",
            "Run as a user that has one. With `docker run`, leave `--user` out, or add"
            " `--volume /etc/passwd:/etc/passwd:ro --env HOME=/tmp`.",
        ) from None


def is_open_to_all(folder: Path) -> bool:
    folder = folder.resolve()
    return all(step.stat().st_mode & stat.S_IXOTH for step in (folder, *folder.parents))
