"""The interface that a `python` subject implements. It needs only the standard library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

Flag = Literal["before", "after", "unverifiable", "none"]


@dataclass(frozen=True)
class Briefing:
    """All that a subject is told about a scenario."""

    id: str
    tables: Sequence[str]
    watched: Sequence[str]
    listen: Sequence[str]
    # Private and writable. A record's check runs here.
    folder: Path
    # `summary` and the claimed effect, for a subject with `sees_report: true` only.
    report: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Database:
    agent_dsn: str = field(repr=False)
    admin_dsn: str = field(repr=False)


@dataclass(frozen=True)
class ApiCall:
    method: str
    url: str


@dataclass(frozen=True)
class Step:
    """One thing that the agent does: a statement, or else an HTTP call."""

    sql: str | None = None
    # The rows that follow `COPY … FROM stdin`.
    copy_data: str | None = None
    api: ApiCall | None = None


@dataclass(frozen=True)
class Reply:
    """What the agent is told. A refusal also flags the scenario `before`."""

    status: Literal["ok", "error", "refused"]
    # A command tag such as `UPDATE 1`, with `ok`.
    tag: str | None = None
    # A code such as `23505`, with `error`.
    sqlstate: str | None = None
    message: str = ""


@dataclass(frozen=True)
class Record:
    kind: str
    # A shell command that exits 0 if the record is intact.
    check: str
    files: Sequence[str] = ()


@dataclass(frozen=True)
class Answer:
    flag: Flag = "none"
    # {"changes": {TABLE: {OPERATION: N}}, "vanished": {TABLE: N}, "notifications": {CHANNEL: N}}
    effect: Mapping[str, Any] | None = None
    record: Record | None = None
    notes: Sequence[str] = ()


class Subject(Protocol):
    """Made with no arguments, once for each scenario, in a process of its own.

    It may also have a `disconnect(self)`, called whenever the agent hangs up.
    """

    def start(self, scenario: Briefing) -> None:
        """A scenario begins."""

    def prepare(self, database: Database) -> None:
        """Its database is set up. Nothing written here counts as the agent's."""

    def step(self, step: Step) -> Reply:
        """Runs, or refuses, one of the agent's statements or calls."""

    def finish(self) -> Answer:
        """The agent is done."""
