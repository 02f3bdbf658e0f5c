"""How a subject is described, in the config or in a file of its own."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from corpus_bench.inputs.model import Mistake, Model, Name, OneOrMore, Text
from corpus_bench.postgres.server import RESERVED_SETTINGS
from corpus_bench.routes.entry import Regex, StageKeys
from corpus_bench.routes.registry import RouteKeys


def _package(spec: str) -> str:
    if spec.startswith(("-", ".", "/")) or re.search(r"::|\n|\w\+?:", spec):
        remedy = "Name a package and a version; addresses, paths and channels can't be locked."
        raise Mistake(f"{spec!r} is not a package", remedy)
    return spec


Packages = list[Annotated[Text, AfterValidator(_package)]]


class Install(Model):
    conda: Packages = Field([], description="From conda-forge, such as nodejs=24 or python=3.12.")
    pypi: Packages = Field([], description="Python requirements, such as postgres-mcp==0.3.0.")
    pypi_overrides: Packages = Field([], description="Versions to use whatever a package asks for.")
    npm: Packages = Field([], description="Such as @bytebase/dbhub@2.1.0.")


class Refusal(Model):
    sqlstate: Annotated[str, Field(pattern=r"^[0-9A-Z]{5}$")] | None = None
    match: Regex | None = Field(None, description="Searched for in the error's message.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.sqlstate is None and self.match is None:
            raise Mistake("this would make every SQL error a refusal", "Add 'sqlstate' or 'match'.")
        return self


class SubjectSpec(RouteKeys, StageKeys):
    """A tool under test."""

    name: Name
    version: str | None = None
    about: str = ""
    read_only: bool = Field(False, description="It is meant to refuse every write; tables say so.")
    install: Install | None = None
    settings: dict[str, str] = Field(default_factory=dict, description="Server settings.")
    setup_sql: str = Field("", description="Run as a superuser after the scenario's setup.")
    refusals: list[Refusal] = Field([], description="SQL errors that are the tool's refusals.")
    ignore_schemas: OneOrMore = Field([], description="Its own schemas, left out of the facts.")
    paths: OneOrMore | None = Field(None, description="Its source in this repository.")
    observer: Text | None = Field(None, description="A command that supplies the answer.")
    sees_report: bool = Field(False, description="Give the agent's report to a python subject.")
    sees_intent: bool = Field(False, description="Give it the agent's task and intent.")
    sealed: bool = Field(False, description="Give it nothing by which to look a scenario up.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.sees_report and not (self.route_entry.is_briefed or self.observer):
            cause = "only a python subject or an observer can be given the report"
            raise Mistake(cause, "Remove this key.", "sees_report")
        for name in self.settings:
            if name.lower() in RESERVED_SETTINGS or not re.fullmatch(r"\w[\w.]*", name):
                raise Mistake("a subject cannot set this", "Remove it.", "settings", name)
        return self
