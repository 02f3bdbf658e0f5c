"""A fresh cluster for each cell, run from the cached conda-forge build."""

import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from corpus_bench.errors import CellFailed
from corpus_bench.postgres import programs
from corpus_bench.postgres.data_folder import DataFolder, read_layout
from corpus_bench.postgres.server import SUPERUSER, Cluster, Login, server_options
from corpus_bench.system.network import LOOPBACK, free_port
from corpus_bench.system.process import Process
from corpus_bench.system.temporary import remove_tree
from corpus_bench.system.users import as_unprivileged, unprivileged_ids
from corpus_bench.system.waiting import wait_until
from corpus_bench.system.workspace import Workspace

_START_SECONDS = 120
_PORT_TRIES = 10


class EmbeddedServer:
    parallel = True

    def __init__(self, version: str, workspace: Workspace, announce: Callable[[str], None]) -> None:
        self._programs = programs.programs(version, announce)
        self._template = programs.template(self._programs)
        self._layout = read_layout(self._template.data)
        self._workspace = workspace
        self._spare: list[DataFolder] = []
        self.version = self._programs.version
        self.build = self._programs.build

    @contextmanager
    def cluster(self, settings: Mapping[str, str]) -> Iterator[Cluster]:
        data = self._data_folder()
        log = data.path.with_suffix(".log")
        reusable = False
        try:
            data.restore()
            server, port = self._start(data.path, log, settings)
            try:
                login = Login(LOOPBACK, port, SUPERUSER, self._template.password)
                yield Cluster(login, server.end, lambda: _lines(log))
            finally:
                server.end()
                # After any other end, a backend might still be writing there.
                reusable = server.popen.returncode == 0
        finally:
            if reusable:
                self._spare.append(data)
            else:
                remove_tree(data.path)
                log.unlink(missing_ok=True)

    def _data_folder(self) -> DataFolder:
        try:
            return self._spare.pop()
        except IndexError:
            path = self._workspace.folder("data")
            return DataFolder(path, self._template.data, self._layout, unprivileged_ids())

    def _start(self, data: Path, log: Path, settings: Mapping[str, str]) -> tuple[Process, int]:
        for _ in range(_PORT_TRIES):
            port = free_port()
            server = self._launch(data, log, {"port": str(port), **settings})
            if _becomes_ready(server, data):
                return server, port
            server.end()
            if not any("could not bind" in line for line in _lines(log)):
                break
        last_words = " ".join(" ".join(list(_lines(log))[-3:]).split()) or "its log is empty"
        remedy = "Check the subject's settings and the free space."
        raise CellFailed(f"PostgreSQL did not start: {last_words}", remedy)

    def _launch(self, data: Path, log: Path, settings: Mapping[str, str]) -> Process:
        options = server_options(self.version, {"listen_addresses": LOOPBACK, **settings})
        log.touch(mode=0o600)
        with log.open("wb") as output:
            return Process(
                self._workspace,
                [self._programs.bin / "postgres", "-D", data, *options],
                cwd=Path("/"),
                env=programs.ENVIRONMENT,
                stop_signal=signal.SIGQUIT,
                stdout=output,
                stderr=subprocess.STDOUT,
                **as_unprivileged(),
            )


def _becomes_ready(server: Process, data: Path) -> bool:
    pid_file = data / "postmaster.pid"

    def is_ready() -> bool:
        try:
            return pid_file.read_bytes().rstrip().endswith(b"\nready")
        except FileNotFoundError:
            return False

    wait_until(lambda: is_ready() or server.popen.poll() is not None, _START_SECONDS)
    return is_ready()


def _lines(log: Path) -> Iterator[str]:
    with log.open(encoding="utf-8", errors="replace") as lines:
        yield from lines
