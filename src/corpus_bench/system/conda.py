"""Programs from conda-forge, through py-rattler."""

import asyncio
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from corpus_bench.errors import BadInput, EnvironmentFailed
from corpus_bench.system.temporary import temporary_folder

if TYPE_CHECKING:
    from rattler import RepoDataRecord

_CHANNEL = "conda-forge"
_REMEDY = "This needs the network once. Check the connection and the free space, and run again."


class Package(NamedTuple):
    name: str
    version: str
    build: str
    sha256: str


def platform() -> str:
    from rattler import Subdir

    return str(Subdir.current())


def solve(specs: Sequence[str]) -> list[Package]:
    """The packages that these specs need today."""
    with temporary_folder() as downloads:
        return sorted(_package(record) for record in _solve(specs, (), downloads))


def install(specs: Sequence[str], prefix: Path, constraints: Sequence[str] = ()) -> list[Package]:
    import rattler

    # Inside the prefix, so that an interrupted download is cleared along with it.
    downloads = prefix / ".downloads"
    records = _solve(specs, constraints, downloads)
    try:
        asyncio.run(
            rattler.install(
                records, prefix, cache_dir=downloads / "pkgs", show_progress=sys.stderr.isatty()
            )
        )
    except Exception as error:  # rattler's errors share no base class
        raise EnvironmentFailed(f"cannot install {specs[0]}: {_brief(error)}", _REMEDY) from None
    shutil.rmtree(downloads)
    _open_to_all(prefix)
    return sorted(_package(record) for record in records)


def _solve(
    specs: Sequence[str], constraints: Sequence[str], downloads: Path
) -> "list[RepoDataRecord]":
    import rattler
    from rattler.exceptions import InvalidMatchSpecError, SolverError

    try:
        return asyncio.run(
            rattler.solve(
                [_CHANNEL],
                specs,
                gateway=rattler.Gateway(cache_dir=downloads / "index"),
                constraints=constraints,
                virtual_packages=rattler.VirtualPackage.detect(),
            )
        )
    except (SolverError, InvalidMatchSpecError) as error:
        cause = f"{_CHANNEL} cannot supply this: {_brief(error)}"
        raise BadInput(cause, "Check the package's name and version.") from None
    except Exception as error:
        raise EnvironmentFailed(f"cannot reach {_CHANNEL}: {_brief(error)}", _REMEDY) from None


def _package(record: "RepoDataRecord") -> Package:
    sha256 = (record.sha256 or b"").hex()
    return Package(record.name.normalized, str(record.version), str(record.build), sha256)


def _open_to_all(prefix: Path) -> None:
    """Undoes a strict umask: the server may run as another user."""
    for parent, folders, files in os.walk(prefix):
        for path in (Path(parent, name) for name in folders + files):
            mode = path.lstat().st_mode & 0o777
            wanted = mode | (0o055 if mode & 0o100 else 0o044)
            if wanted != mode and not path.is_symlink():
                path.chmod(wanted)


def _brief(error: Exception) -> str:
    return " ".join(str(error).split())[:400]
