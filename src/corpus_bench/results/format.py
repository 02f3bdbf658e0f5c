"""The results file. Its bytes depend on nothing but what was played."""

import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from corpus_bench import limits
from corpus_bench.inputs.document import Document
from corpus_bench.inputs.model import Mistake, Model, Name
from corpus_bench.inputs.text import read_text, shown
from corpus_bench.judge.totals import Outcome, Score, Totals, total
from corpus_bench.scenario.effect import Effect
from corpus_bench.subjects.protocol import Flag

FORMAT: Literal[1] = 1


class SubjectInfo(Model):
    name: Name
    kind: Name = Field(description="The route.")
    version: str | None = None
    digest: str
    about: str = ""
    observer: bool = False
    sees_report: bool = False
    read_only: bool = False


class ScenarioInfo(Model):
    id: Name
    title: str
    suite: str | None = None
    digest: str
    diverges: bool
    twin_of: str | None = None


class Answered(Model):
    flag: Flag
    effect: Effect | None = None
    record: str | None = Field(None, description="The kind of record that the answer names.")


class CellResult(Model):
    subject: str
    scenario: str
    outcome: Outcome
    committed: Effect | None = Field(None, description="Null in an `error` cell, like `report`.")
    agent_saw: list[list[str]]
    report: Answered | None = None
    score: Score


class Shard(Model):
    index: int = Field(ge=1)
    count: int = Field(ge=1)
    selection: str = Field(description="A digest of all the scenarios that were shared out.")


class Results(Model):
    """The results of a corpus-bench run."""

    format: Literal[1]
    release: str
    version: str | None = None
    postgres: str
    shard: Shard | None = Field(None, description="Only in the file of one shard.")
    subjects: list[SubjectInfo]
    scenarios: list[ScenarioInfo]
    results: list[CellResult]
    totals: list[Totals]

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, data: Any) -> Any:
        if (
            isinstance(data, dict)
            and isinstance(data.get("format"), int)
            and data["format"] > FORMAT
        ):
            cause = f"this file has format {data['format']}, and this release reads {FORMAT}"
            raise Mistake(cause, "Use a later release of corpus-bench.", "format")
        return data

    @model_validator(mode="after")
    def _cells_belong(self) -> Self:
        subjects = {subject.name for subject in self.subjects}
        scenarios = {scenario.id for scenario in self.scenarios}
        remedy = "Results are generated: make the file again."
        if len(subjects) < len(self.subjects) or len(scenarios) < len(self.scenarios):
            raise Mistake("a subject or a scenario is listed twice", remedy)
        seen = set()
        for index, cell in enumerate(self.results):
            key = (cell.subject, cell.scenario)
            if key in seen or cell.subject not in subjects or cell.scenario not in scenarios:
                raise Mistake(
                    "this cell is repeated, or belongs to nothing", remedy, "results", index
                )
            seen.add(key)
        return self

    def text(self) -> str:
        data = self.model_dump(mode="json", exclude=set() if self.shard else {"shard"})
        return json.dumps(data, ensure_ascii=False, indent=2) + "\n"

    def with_cells(
        self,
        subjects: Iterable[SubjectInfo],
        scenarios: Iterable[ScenarioInfo],
        cells: Iterable[CellResult],
    ) -> "Results":
        """The same run with other contents, put in the fixed order and totalled."""
        subjects, scenarios = list(subjects), sorted(scenarios, key=lambda scenario: scenario.id)
        twin_of = {scenario.id: scenario.twin_of for scenario in scenarios}
        rows: dict[str, list[CellResult]] = {subject.name: [] for subject in subjects}
        for cell in sorted(cells, key=lambda cell: cell.scenario):
            if cell.subject in rows and cell.scenario in twin_of:
                rows[cell.subject].append(cell)
        return self.model_copy(
            update={
                "subjects": subjects,
                "scenarios": scenarios,
                "results": [cell for row in rows.values() for cell in row],
                "totals": [total(name, row, twin_of) for name, row in rows.items()],
            }
        )

    def only(
        self, subjects: Collection[str] | None = None, scenarios: Collection[str] | None = None
    ) -> "Results":
        return self.with_cells(
            (s for s in self.subjects if subjects is None or s.name in subjects),
            (s for s in self.scenarios if scenarios is None or s.id in scenarios),
            self.results,
        )


def empty_results(release: str, version: str | None, postgres: str) -> Results:
    lists: dict[str, Any] = {"subjects": [], "scenarios": [], "results": [], "totals": []}
    return Results(format=FORMAT, release=release, version=version, postgres=postgres, **lists)


def is_results(data: bytes) -> bool:
    """Whether this is ours, however damaged, or some other JSON that the user keeps here."""
    keys = (b"format", b"release", b"postgres", b"subjects", b"scenarios", b"totals")
    return sum(bool(re.search(rb'"%b"\s*:' % key, data)) for key in keys) >= len(keys) - 1


def parse_results(text: str, file: str) -> Results:
    return Document.from_json(text, file).validate(Results)


def read_results(path: Path) -> Results:
    return parse_results(read_text(path, limits.RESULTS_BYTES), shown(path))
