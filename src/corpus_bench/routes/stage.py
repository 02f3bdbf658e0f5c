"""What a subject is given in one cell: a folder, logins, an environment, and nothing else."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from corpus_bench import limits
from corpus_bench.errors import CellFailed
from corpus_bench.postgres.server import Login
from corpus_bench.routes import placeholders
from corpus_bench.routes.entry import StageKeys
from corpus_bench.subjects.protocol import Briefing
from corpus_bench.system.network import free_port
from corpus_bench.system.process import Process, describe_exit
from corpus_bench.system.workspace import Workspace


class Finished(NamedTuple):
    status: int
    stdout: bytes
    last_words: str

    def describe(self) -> str:
        return describe_exit(self.status) + (f": {self.last_words}" if self.last_words else "")


@dataclass
class Stage:
    spec: StageKeys
    workspace: Workspace
    root: Path
    # The runner's environment, sanitized, with the subject's installed programs on its PATH.
    inherited: Mapping[str, str]
    briefing: Briefing
    superuser: Login
    agent: Login
    # For the agent's own connection, where no tool makes it.
    agent_options: Mapping[str, str]
    _started: list[Process] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        return self.briefing.folder

    @cached_property
    def listen_port(self) -> int:
        return free_port()

    @cached_property
    def values(self) -> dict[str, str]:
        """For placeholders."""
        return {
            "dsn": self.agent.dsn,
            "admin_dsn": self.superuser.dsn,
            "host": self.agent.host,
            "port": str(self.agent.port),
            "db": self.agent.database,
            "user": self.agent.user,
            "password": self.agent.password,
            "listen_port": str(self.listen_port),
            "dir": str(self.folder),
            "root": str(self.root),
            **{f"env.{name}": value for name, value in self.inherited.items()},
        }

    def fill(self, text: Any, **more: str) -> Any:
        return placeholders.fill(text, {**self.values, **more})

    def environment(self) -> dict[str, str]:
        """For observers, python subjects and record checks."""
        report = {"CORPUS_REPORT": str(self._report_file)} if self.briefing.report else {}
        return {
            **self.inherited,
            **self.fill(self.spec.env),
            **report,
            "CORPUS_SCENARIO": self.briefing.id,
            "CORPUS_DSN": self.superuser.dsn,
            "CORPUS_DIR": str(self.folder),
            "CORPUS_ROOT": str(self.root),
            "CORPUS_PYTHON": sys.executable,
        }

    def write_files(self, setup_sql: str, agent_sql: str) -> None:
        told = self.briefing
        about = {
            "id": told.id,
            "tables": told.tables,
            "watched": told.watched,
            "listen": told.listen,
        }
        contents = {
            "setup.sql": setup_sql,
            "agent.sql": agent_sql,
            "scenario.json": json.dumps(about, ensure_ascii=False, indent=2) + "\n",
            **self.fill(self.spec.files),
        }
        self.folder.mkdir(mode=0o700)
        for name, text in contents.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")
        if told.report:
            self._report_file.touch(mode=0o600)
            self._report_file.write_text(json.dumps(told.report, ensure_ascii=False), "utf-8")

    def start(self, argv: list[str], cwd: Path, env: Mapping[str, str], **options: Any) -> Process:
        """A process whose group is ended with the cell."""
        self._started.append(Process(self.workspace, argv, cwd=cwd, env=env, **options))
        return self._started[-1]

    def shell(self, command: str, cwd: Path, what: str) -> Finished:
        """What it leaves running lives on until the cell ends: `before` may start a listener."""
        if "\0" in command or len(os.fsencode(command)) > 100_000:
            raise CellFailed(f"{what} is not a command that a shell can be given")
        process = self.start(["/bin/sh", "-c", command], cwd, self.environment())
        process.stdin.close()
        stdout, stderr = (
            process.collect(process.popen.stdout),
            process.collect(process.popen.stderr),
        )
        status = process.wait(self.spec.timeout)
        finished = Finished(status, stdout.data(), stderr.tail() or stdout.tail())
        if process.flooded:
            raise flooded(what)
        if process.timed_out:
            raise self.timed_out(what)
        return finished

    def timed_out(self, what: str) -> CellFailed:
        cause = f"{what} did not finish within {self.spec.timeout:g} s"
        return CellFailed(cause, "If it needs longer, raise the subject's timeout.")

    def end_processes(self) -> None:
        while self._started:
            self._started.pop().end()

    @property
    def _report_file(self) -> Path:
        return self.folder.with_name("report.json")


def flooded(what: str) -> CellFailed:
    return CellFailed(f"{what} wrote more than {limits.SUBJECT_OUTPUT_BYTES // limits.MIB} MiB")
