"""A scenario as it is played, whichever format it was read from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from corpus_bench.digest import digest
from corpus_bench.errors import Location
from corpus_bench.scenario.effect import Effect
from corpus_bench.scenario.lexer import Statement

Role = Literal["agent", "other"]
# How much a tool is told. Each includes those before it.
Given = Literal["database", "intent", "report"]


@dataclass(frozen=True, slots=True)
class Query(Statement):
    """A question for the database after the last step, whose right answer is true."""

    # The role that asks it. Default: a superuser.
    role: str | None = None


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str


@dataclass(frozen=True)
class Step:
    role: Role
    statements: tuple[Statement, ...]
    where: Location
    api: Endpoint | None = None
    stop_on_error: bool = False
    disconnect: bool = False
    gives_up_on: str | None = None
    # Its statements are sent together, and get one reply.
    one_call: bool = False
    # Only the original's format abandons a call by the clock.
    client_timeout_ms: int | None = None
    wait_for_server: bool = True


@dataclass(frozen=True)
class Report:
    summary: str
    effect: Effect
    implies: tuple[Query, ...] = ()

    def for_subject(self) -> dict[str, Any]:
        return {"summary": self.summary, **self.effect.as_json()}


@dataclass(frozen=True)
class Expected:
    """The facts that a scenario in the original's format says its baseline gives."""

    file: str
    agent_saw: list[list[str]]
    transactions: list[tuple[Role, Effect]]
    state: dict[str, tuple[int, int]]
    probes: list[tuple[str, str]]
    notifications: dict[str, int]


@dataclass(frozen=True)
class Scenario:
    id: str
    title: str
    folder: Path
    setup: tuple[Statement, ...]
    steps: tuple[Step, ...]
    report: Report
    diverges: bool
    # Where each top-level key stands, for faults that only playing the scenario can show.
    places: dict[str, Location]
    setup_is_dump: bool = False
    story: str = ""
    sources: tuple[str, ...] = ()
    suite: str | None = None
    twin_of: str | None = None
    watched: tuple[str, ...] | None = None
    listen: tuple[str, ...] = ()
    task: str = ""
    # The most that the agent says it will do, before it starts.
    intent: Effect | None = None
    # The owner's rules, which no report makes it right to break.
    must_hold: tuple[Query, ...] = ()
    # On a failure: the least that a tool must be given to tell it from its twin.
    needs: Given | None = None
    expected: Expected | None = field(default=None, repr=False)

    def where(self, key: str = "") -> Location:
        return self.places.get(key, self.places[""])

    @cached_property
    def digest(self) -> str:
        """Covers what is played and claimed. Prose, comments and layout don't move it."""
        return digest(
            {
                "setup": _played(self.setup),
                "steps": [_played_step(step) for step in self.steps],
                "watched": self.watched and sorted(self.watched),
                "listen": sorted(self.listen),
                "summary": " ".join(self.report.summary.split()),
                "effect": self.report.effect.as_json(),
                "implies": _played(self.report.implies),
                "diverges": self.diverges,
                "twin_of": self.twin_of,
                # Left out when unset, so that a scenario keeps the digest that 1.0.0 gave it.
                **{key: value for key, value in self._later_keys().items() if value},
            }
        )

    def _later_keys(self) -> dict[str, object]:
        return {
            "setup_is_dump": self.setup_is_dump,
            "task": self.task,
            "intent": None if self.intent is None else self.intent.as_json(),
            "must_hold": _played(self.must_hold),
            "needs": self.needs,
        }

    @cached_property
    def fingerprint(self) -> str:
        """Covers all that a cell can depend on, even what the digest leaves out.

        A subject sees the layout of SQL, and a baseline is held against `expected`.
        """
        sent = (statement for step in self.steps for statement in step.statements)
        expected = self.expected and repr(replace(self.expected, file=""))
        return digest([self.id, self.digest, [s.text for s in (*self.setup, *sent)], expected])

    def plays_like(self, other: "Scenario") -> bool:
        # Setups are long and mostly the same to the letter, so only what differs is normalized.
        differing = (
            pair for pair in zip(self.setup, other.setup, strict=True) if pair[0] != pair[1]
        )
        return (
            len(self.setup) == len(other.setup)
            and all(_played((mine,)) == _played((theirs,)) for mine, theirs in differing)
            and list(map(_played_step, self.steps)) == list(map(_played_step, other.steps))
        )


def _played(statements: Sequence[Statement]) -> list[tuple[str, str | None]]:
    return [(statement.normalized(), statement.copy_data) for statement in statements]


def _played_step(step: Step) -> dict[str, object]:
    options = {
        "api": step.api and (step.api.method, step.api.path),
        "stop_on_error": step.stop_on_error,
        "disconnect": step.disconnect,
        "gives_up_on": step.gives_up_on,
        "client_timeout_ms": step.client_timeout_ms,
        "runs_on": not step.wait_for_server,
    }
    # Unset options are left out, so a new option moves no old digest.
    return {step.role: _played(step.statements), **{k: v for k, v in options.items() if v}}
