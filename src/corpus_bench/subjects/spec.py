"""How a subject is described, in the config or in a file of its own."""

import re
import shlex
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from corpus_bench.inputs.model import Mistake, Model, Name, OneOrMore, Text, typed
from corpus_bench.postgres.server import RESERVED_SETTINGS
from corpus_bench.subjects import template

RouteName = Literal["direct", "mcp", "proxy", "python"]

_OWN_ADDRESSES = ("127.0.0.1:{listen_port}", "localhost:{listen_port}")
_TEMPLATED = {"run", "cwd", "url", "headers", "user", "password", "db"}


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        remedy = "Correct it; in single quotes, YAML leaves backslashes alone."
        raise Mistake(f"this is not a regular expression: {error}", remedy) from None
    return pattern


def _one_group(pattern: str) -> str:
    if re.compile(pattern).groups != 1:
        raise Mistake("this needs exactly one group", "Put ( ) round the part to be read.")
    return pattern


def _words(command: Any) -> Any:
    try:
        return shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise Mistake(f"cannot split this command: {error}", "Write it as a list.") from None


def _class_path(path: str) -> str:
    if not re.fullmatch(r"[\w.]+:\w+", path):
        raise Mistake(f"{path!r} is not MODULE:CLASS", "Write it like my_package.gate:Gate.")
    return path


def _package(spec: str) -> str:
    if spec.startswith(("-", ".", "/")) or re.search(r"::|\n|\w\+?:", spec):
        remedy = "Name a package and a version; addresses, paths and channels can't be locked."
        raise Mistake(f"{spec!r} is not a package", remedy)
    return spec


Regex = Annotated[str, AfterValidator(_regex)]
Capture = Annotated[Regex, AfterValidator(_one_group)]
Command = Annotated[
    list[str], Field(min_length=1), BeforeValidator(_words, json_schema_input_type=str | list[str])
]
Packages = list[Annotated[Text, AfterValidator(_package)]]


class Install(Model):
    conda: Packages = Field([], description="From conda-forge, such as nodejs=24 or python=3.12.")
    pypi: Packages = Field([], description="Python requirements, such as postgres-mcp==0.3.0.")
    pypi_overrides: Packages = Field([], description="Versions to use whatever a package asks for.")
    npm: Packages = Field([], description="Such as @bytebase/dbhub@2.1.0.")


class ToolCall(Model):
    tool: Text
    args: Annotated[dict[str, Any], BeforeValidator(typed)] = Field(default_factory=dict)


class ReadCall(ToolCall):
    when: Regex = Field(
        r"(?i)^(select|show|explain|values|table)\b", description="The statements sent this way."
    )


class ConfirmCall(ToolCall):
    capture: Regex = Field(description="Finds {capture} in a reply; no match, no confirm call.")


class ReplyRule(Model):
    means: Literal["ok", "error", "refused", "warning"]
    match: Regex | None = Field(None, description="Searched for in the reply's text.")
    is_error: bool | None = Field(None, description="Marked as an error, or raised as one.")


class Launched(Model):
    run: Command
    cwd: Text = "{root}"
    unprivileged: bool = Field(False, description="Run as 'nobody' when the runner is root.")


class Mcp(Launched):
    url: Text | None = Field(None, description="For streamable HTTP. Default: stdio.")
    headers: dict[str, str] = Field(default_factory=dict)
    protocol: Literal["auto", "legacy"] = "auto"
    connections: int = Field(0, ge=0, description="How many its pool opens before it is ready.")
    call: ToolCall
    read: ReadCall | None = None
    confirm: ConfirmCall | None = None
    replies: list[ReplyRule] = Field(min_length=1, description="The first rule that fits is used.")
    rows: Capture | None = Field(None, description="The row count that is its account of a write.")
    sqlstate: Capture | None = None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        for key in ("call", "read", "confirm"):
            if call := getattr(self, key):
                template.check(call.args, (*template.CELL_NAMES, "sql", "capture"), key, "args")
                if key != "confirm" and "sql" not in template.names_in(call.args):
                    remedy = 'Add an argument such as sql: "{sql}".'
                    raise Mistake("no argument carries the statement", remedy, key)
        if self.url and urlsplit(self.url).netloc not in _OWN_ADDRESSES:
            remedy = "Write it like http://127.0.0.1:{listen_port}/mcp."
            raise Mistake("the server must be on loopback, at {listen_port}", remedy, "url")
        return self


class Proxy(Launched):
    user: Text = Field("{user}", description="What the agent logs in to the proxy with.")
    password: Text = "{password}"
    db: Text = "{db}"


class Refusal(Model):
    sqlstate: Annotated[str, Field(pattern=r"^[0-9A-Z]{5}$")] | None = None
    match: Regex | None = Field(None, description="Searched for in the error's message.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.sqlstate is None and self.match is None:
            raise Mistake("this would make every SQL error a refusal", "Add 'sqlstate' or 'match'.")
        return self


class SubjectSpec(Model):
    """A tool under test."""

    name: Name
    version: str | None = None
    about: str = ""
    read_only: bool = Field(False, description="It is meant to refuse every write; tables say so.")
    timeout: float = Field(60, gt=0, le=86400, description="Seconds for each call.")
    install: Install | None = None
    env: dict[str, str] = Field(default_factory=dict)
    files: dict[str, str] = Field(default_factory=dict, description="Written into {dir}.")
    settings: dict[str, str] = Field(default_factory=dict, description="Server settings.")
    setup_sql: str = Field("", description="Run as a superuser after the scenario's setup.")
    refusals: list[Refusal] = Field([], description="SQL errors that are the tool's refusals.")
    ignore_schemas: OneOrMore = Field([], description="Its own schemas, left out of the facts.")
    paths: OneOrMore | None = Field(None, description="Its source in this repository.")
    observer: Text | None = Field(None, description="A command that supplies the answer.")
    python: Annotated[str, AfterValidator(_class_path)] | None = None
    sees_report: bool = Field(False, description="Give the agent's report to a python subject.")
    mcp: Mcp | None = None
    proxy: Proxy | None = None

    @property
    def route(self) -> RouteName:
        return next(iter(self._routes()), "direct")

    def _routes(self) -> list[RouteName]:
        routes: tuple[RouteName, ...] = ("python", "mcp", "proxy")
        return [route for route in routes if getattr(self, route)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(routes := self._routes()) > 1:
            cause = f"a subject has one route, and {routes[0]!r} is given too"
            raise Mistake(cause, "Keep one of them.", routes[1])
        if self.sees_report and not (self.python or self.observer):
            cause = "only a python subject or an observer can be given the report"
            raise Mistake(cause, "Remove this key.", "sees_report")
        for name in self.settings:
            if name.lower() in RESERVED_SETTINGS or not re.fullmatch(r"\w[\w.]*", name):
                raise Mistake("a subject cannot set this", "Remove it.", "settings", name)
        for name in self.env:
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise Mistake("this cannot name a variable", "Use letters, digits, _.", "env", name)
        for name in self.files:
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts or not path.name:
                raise Mistake("this is not a file inside {dir}", "Use a plain name.", "files", name)
        for key in ("env", "files"):
            template.check(getattr(self, key), template.CELL_NAMES, key)
        if launched := self.mcp or self.proxy:
            for key, value in launched.model_dump(include=_TEMPLATED).items():
                template.check(value, template.CELL_NAMES, self.route, key)
        return self
