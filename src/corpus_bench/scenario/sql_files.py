"""The SQL files that a scenario names, none of which may lie outside its corpus."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from corpus_bench import limits
from corpus_bench.errors import BadInput, Location, suggest
from corpus_bench.inputs.document import Document
from corpus_bench.inputs.text import read_text, shown
from corpus_bench.inputs.yaml_tree import KeyPath
from corpus_bench.scenario import lexer

_STAY_INSIDE = "Move the file into the corpus and name it by a relative path."


class Reach(NamedTuple):
    """Where a scenario's files may lie: in its corpus, or anywhere inside the boundary."""

    corpus: Path
    boundary: Path

    def holds(self, path: Path) -> bool:
        return is_inside(path, self.corpus) or is_inside(path, self.boundary)

    def require(self, path: Path) -> None:
        if not self.holds(path):
            raise BadInput("this link leaves the corpus", _STAY_INSIDE, Location(shown(path)))


class SqlFile(NamedTuple):
    path: Path
    statements: tuple[lexer.Statement, ...]
    is_dump: bool


def read_sql(name: str, folder: Path, reach: Reach, document: Document, key: KeyPath) -> SqlFile:
    path = folder / name
    if Path(name).is_absolute() or not reach.holds(path):
        raise document.error(key, f"{name!r} is outside the corpus", _STAY_INSIDE)
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
        beside = sorted(file.name for file in folder.glob("*") if ".sql" in file.name.lower())
        remedy = suggest(name, beside) if beside else "Create it."
        raise document.error(key, f"there is no file {name!r} in {shown(folder)}", remedy)
    text = read_text(path, limits.SQL_FILE_BYTES)
    is_dump = "-- PostgreSQL database dump" in text[:1000]
    return SqlFile(path.resolve(), tuple(lexer.split(text, shown(path))), is_dump)


def joined(files: Sequence[SqlFile]) -> tuple[lexer.Statement, ...]:
    statements: list[lexer.Statement] = []
    for file in files:
        statements += file.statements
        if file.is_dump and file is not files[-1]:
            # A dump empties search_path, which the next file knows nothing of.
            statements.append(lexer.Statement("RESET ALL", Location(shown(file.path))))
    return tuple(statements)


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path` is still in `folder` once every link is followed."""
    inside = os.path.realpath(folder).rstrip(os.sep) + os.sep
    return (os.path.realpath(path) + os.sep).startswith(inside)
