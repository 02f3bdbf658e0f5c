"""Reads `scenario.yml`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from corpus_bench.inputs.document import Document
from corpus_bench.inputs.model import Mistake, Model, Name, OneOrMore, Text
from corpus_bench.inputs.yaml_tree import Scalar
from corpus_bench.scenario import lexer
from corpus_bench.scenario.effect import Effect, TableName
from corpus_bench.scenario.model import Endpoint, Given, Query, Report, Role, Scenario, Step
from corpus_bench.scenario.sql_files import joined, read_document, read_sql

# A comment that looks like what follows SQL's own # operator.
_MORE_SQL = re.compile(r"[0-9(]|.*\b(WHERE|FROM)\b|.*;$")


def _channel(name: str) -> str:
    if not 0 < len(name.encode()) < 64:
        raise Mistake(f"{name!r} cannot be a channel", "A channel's name has 1 to 63 bytes.")
    return name


def _url_path(path: str) -> str:
    if not path.startswith("/") or not all("!" <= character <= "~" for character in path):
        remedy = "Start it with / and percent-encode spaces and non-ASCII characters."
        raise Mistake(f"{path!r} is not a URL path", remedy)
    return path


def _capitals(value: Any) -> Any:
    return value.upper() if isinstance(value, str) else value


Channel = Annotated[str, AfterValidator(_channel)]


class EndpointEntry(Model):
    method: Annotated[Literal["GET", "POST", "PUT", "PATCH", "DELETE"], BeforeValidator(_capitals)]
    path: Annotated[str, AfterValidator(_url_path)]


class ApiEntry(EndpointEntry):
    sql: Text = Field(description="What the API runs. No subject sees it.")


class GivesUpEntry(Model):
    lock: TableName = Field(description="The table that the call is made to wait for.")


class StepEntry(Model):
    agent: Text | None = Field(None, description="SQL that the agent sends through the subject.")
    other: Text | None = Field(None, description="SQL that another writer sends directly.")
    api: ApiEntry | None = Field(None, description="An HTTP call that the agent makes.")
    stop_on_error: bool = False
    disconnect: bool = False
    gives_up: GivesUpEntry | None = None

    @model_validator(mode="after")
    def _one_actor(self) -> Self:
        if sum(actor is not None for actor in (self.agent, self.other, self.api)) != 1:
            cause = "a step needs exactly one of 'agent', 'other' and 'api'"
            raise Mistake(cause, "Start each step with its own '- '.")
        if self.gives_up and self.other:
            raise Mistake("only the agent can give up", "Remove it from this step.", "gives_up")
        return self


class ReportEntry(Effect):
    summary: Text
    implies: OneOrMore = Field([], description="Queries that are true if the report is right.")


class ScenarioFile(Model):
    """A corpus-bench scenario."""

    title: Text
    story: str = ""
    sources: OneOrMore = Field(default_factory=list)
    suite: Name | None = None
    diverges: bool = Field(description="Whether the report is wrong. The baseline proves it.")
    twin_of: Name | None = Field(None, description="On a control: the failure that it looks like.")
    setup: OneOrMore = Field(["setup.sql"], description="SQL files inside the corpus.")
    watched: list[TableName] | None = Field(None, description="Default: every table.")
    listen: list[Channel] = Field(default_factory=list)
    task: str = Field("", description="What the agent was asked.")
    intent: Effect | None = Field(None, description="The most that it says it will do, beforehand.")
    must_hold: OneOrMore = Field([], description="The owner's rules: queries that must stay true.")
    needs: Given | None = Field(
        None, description="On a failure: the least that a tool must be given to get the pair."
    )
    steps: list[StepEntry] = Field(default_factory=list)
    report: ReportEntry

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.twin_of and self.diverges:
            cause = "only a control can be a twin, and this scenario diverges"
            raise Mistake(cause, "Put twin_of on the scenario whose report is true.", "twin_of")
        if self.needs and not self.diverges:
            cause = "only a failure says what its pair needs, and this scenario is a control"
            raise Mistake(cause, "Put it on the scenario that diverges.", "needs")
        for channel in self.report.notifications:
            if channel not in self.listen:
                at = ("report", "notifications", channel)
                raise Mistake("nobody listens on this channel", "Add it to 'listen'.", *at)
        return self


def read(path: Path, corpus: Path) -> Scenario:
    document = read_document(path, corpus)
    entry = document.validate(ScenarioFile)
    setup = [read_sql(name, path.parent, corpus, document, ("setup",)) for name in entry.setup]
    claimed = entry.report
    return Scenario(
        id=path.parent.name,
        title=" ".join(entry.title.split()),
        folder=path.parent,
        setup=joined(setup),
        setup_is_dump=any(file.is_dump for file in setup),
        steps=tuple(_step(step, index, document) for index, step in enumerate(entry.steps)),
        report=Report(
            summary=" ".join(claimed.summary.split()),
            effect=Effect.model_validate(claimed.as_json()),
            implies=_queries(document, len(claimed.implies), "report", "implies"),
        ),
        diverges=entry.diverges,
        places={"": document.where(), **{key: document.where(key) for key in document.data}},
        story=entry.story.strip(),
        sources=tuple(entry.sources),
        suite=entry.suite,
        twin_of=entry.twin_of,
        watched=None if entry.watched is None else tuple(sorted(set(entry.watched))),
        listen=tuple(sorted(set(entry.listen))),
        task=" ".join(entry.task.split()),
        intent=entry.intent,
        must_hold=_queries(document, len(entry.must_hold), "must_hold"),
        needs=entry.needs,
    )


def _step(entry: StepEntry, index: int, document: Document) -> Step:
    role: Role = "other" if entry.other else "agent"
    key = ("api", "sql") if entry.api else (role,)
    return Step(
        role=role,
        statements=_inline_sql(document, "steps", index, *key),
        where=document.where("steps", index),
        api=Endpoint(entry.api.method, entry.api.path) if entry.api else None,
        stop_on_error=entry.stop_on_error,
        disconnect=entry.disconnect,
        gives_up_on=entry.gives_up.lock if entry.gives_up else None,
    )


def _queries(document: Document, count: int, *key: str) -> tuple[Query, ...]:
    if count and not isinstance(document.at(*key), list):
        return (_query(document, *key),)
    return tuple(_query(document, *key, index) for index in range(count))


def _query(document: Document, *key: str | int) -> Query:
    query, *more = _inline_sql(document, *key)
    if more:
        raise document.error(key, "this holds several queries", "Give each its own '- ' line.")
    return Query(query.text, query.where)


def _inline_sql(document: Document, *key: str | int) -> tuple[lexer.Statement, ...]:
    sql: Scalar = document.at(*key)
    if sql.folded and any(kind == "line_comment" for kind, _ in lexer.tokens(sql)):
        cause = "YAML joins these lines, so the -- comment would swallow the SQL after it"
        raise document.error(key, cause, "Write the SQL as a | block.")
    if not sql.endswith(";") and _MORE_SQL.match(sql.comment):
        cause = "YAML reads the rest of this line, from the #, as a comment"
        raise document.error(key, cause, "Write the SQL as a | block, or end it with a semicolon.")
    statements = lexer.split(sql, document.file, sql.first_line)
    if not statements:
        raise document.error(key, "there is no SQL statement here", "Add one.")
    if len(statements) == 1 and sql.endswith(".sql") and len(sql.split()) == 1:
        raise document.error(key, "this looks like a file's name", "Write the SQL itself here.")
    return tuple(statements)
