"""Installs a release, with the dependencies that it locked, into a cached environment."""

import json
import posixpath
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from corpus_bench.digest import short_digest
from corpus_bench.errors import BadInput, EnvironmentFailed
from corpus_bench.git.fetching import is_address, is_commit_id, opened
from corpus_bench.git.repository import GitFailed, Repository, not_an_option, public
from corpus_bench.git.snapshot import Snapshot
from corpus_bench.installation import OWN_PACKAGE
from corpus_bench.pin.release import Release, ReleaseSource
from corpus_bench.system.cache import cache_root, cached
from corpus_bench.system.files import write_files
from corpus_bench.system.installers import run_uv

_LOCK = "requirements.lock"
_PYTHON = "venv/bin/python"


def locate(source: str, root: Path | str) -> str:
    """A relative path is taken from `root`, which may be a URL, as git does for a submodule."""
    if is_address(not_an_option(source, "a source")) or source.startswith(("/", "~")):
        return source if is_address(source) else str(Path(source).expanduser())
    if isinstance(root, str) and is_address(root):
        server, path = re.split(r"(?<=://)|(?<=:)(?!//)", root, maxsplit=1)
        return server + posixpath.normpath(f"{path}/{source}")
    return str((Path(root) / source).resolve())


def is_release(repository: Repository, commit: str) -> bool:
    return len(Snapshot(repository, commit).files([OWN_PACKAGE, _LOCK])) == 2


def install_ref(source: str, ref: str, supply: ReleaseSource) -> Release:
    """A ref at a URL is asked for each time, since it can move, but fetched only if it has."""
    not_an_option(ref, "a git ref")
    if not is_address(not_an_option(source, "a source")):
        with opened(source, ref, supply.credential) as (repository, commit):
            return install_commit(repository, commit, ref, supply)
    note = cache_root() / f"pin-{short_digest([source, ref, _interpreter()])}.json"
    last_listing, last = _recall(note)
    listing = ""
    if not is_commit_id(ref):
        try:
            with Repository.temporary(supply.credential) as empty:
                listing = empty.git("ls-remote", "--", source, ref)
        except GitFailed:
            if last:
                supply.announce(f"Cannot reach {public(source)}; using {ref} as it last was.")
                return last
    if last and listing == last_listing and (listing or str(last.commit).startswith(ref)):
        return last
    with opened(source, ref, supply.credential) as (repository, commit):
        installed = install_commit(repository, commit, ref, supply)
    write_files({note: json.dumps([listing, str(installed.python), commit])})
    return installed


def install_commit(repository: Repository, commit: str, ref: str, supply: ReleaseSource) -> Release:
    if not is_release(repository, commit):
        remedy = "`source` must be the repository of corpus-bench itself."
        raise BadInput(f"{ref} is not a release of corpus-bench", remedy)

    def build(folder: Path) -> None:
        supply.announce(f"Installing corpus-bench {ref} ({commit[:12]}), once, into {folder}")
        Snapshot(repository, commit).export(folder / "source")
        run_uv("venv", "--python", _interpreter(), "venv", cwd=folder)
        install = ("pip", "install", "--python", folder / _PYTHON, "--no-deps")
        run_uv(*install, "--require-hashes", "--requirement", _LOCK, cwd=folder / "source")
        run_uv(*install, "--no-build-isolation", "--no-index", ".", cwd=folder / "source")
        shutil.rmtree(folder / "source")

    tree = repository.git("rev-parse", f"{commit}^{{tree}}")
    try:
        folder = cached(f"release-{short_digest([tree, _interpreter()])}", build)
    except BadInput as error:
        raise EnvironmentFailed(f"cannot install {ref}: {error.cause}", error.remedy) from None
    return Release(folder / _PYTHON, commit)


def _recall(note: Path) -> tuple[str, Release | None]:
    with suppress(OSError, ValueError):
        listing, python, commit = json.loads(note.read_text(encoding="utf-8"))
        if Path(python).with_name("corpus-bench").exists():
            return listing, Release(Path(python), commit)
    return "", None


def _interpreter() -> str:
    return str(Path(sys.executable).resolve())
