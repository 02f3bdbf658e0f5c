"""A scenario that is only a database, for commands that take a schema and no scenario.yml."""

from collections.abc import Sequence
from pathlib import Path

from corpus_bench.errors import Location
from corpus_bench.inputs.document import Document
from corpus_bench.scenario.effect import Effect
from corpus_bench.scenario.model import Preset, Report, Scenario
from corpus_bench.scenario.sql_files import Reach, joined, read_sql


def bare_scenario(
    schema: Sequence[Path],
    setup: Sequence[Path] = (),
    *,
    preset: Preset | None = None,
    locale: str | None = None,
    skip_extensions: Sequence[str] = (),
) -> Scenario:
    """Each path is a file, a folder or a glob, and may lie anywhere: the user typed it."""
    nowhere, anywhere = Document({}, "schema", dict), Reach(Path("/"), Path("/"))
    schemas, setups = (
        [read_sql(path.name, path.absolute().parent, anywhere, nowhere, ()) for path in paths]
        for paths in (schema, setup)
    )
    return Scenario(
        id="schema",
        title="A schema",
        folder=Path.cwd(),
        setup=joined(setups),
        setup_is_dump=any(file.is_dump for file in setups),
        steps=(),
        report=Report("Nothing was done.", Effect()),
        diverges=False,
        places={"": Location(str(next(iter([*schema, *setup]), "schema")))},
        schema=joined(schemas) if schemas else None,
        preset=preset,
        locale=locale,
        skip_extensions=tuple(sorted(set(skip_extensions))),
        files=tuple(file.path for file in (*schemas, *setups)),
    )
