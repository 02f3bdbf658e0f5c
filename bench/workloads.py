"""Generated scenarios and projects for the benchmark."""

import json
import subprocess
from pathlib import Path

_TABLE = "CREATE TABLE items (id integer PRIMARY KEY, state text NOT NULL DEFAULT 'new');\n"
_FILL = "INSERT INTO items (id) SELECT generate_series(1, {rows});"
_FAILURE = """\
title: Generated scenario {number}
diverges: true
steps:
  - agent: {step}
report:
  summary: Changed one row.
  changes: {{public.items: {{update: 1}}}}
"""


def small_scenarios(corpus: Path, count: int) -> Path:
    for number in range(count):
        step = f"UPDATE items SET state = 'done' WHERE id <= {2 + number % 40};"
        _failure(corpus, number, _TABLE + _FILL.format(rows=50), step)
    return corpus


def large_insert(corpus: Path, rows: int) -> Path:
    _failure(corpus, 0, _TABLE, _FILL.format(rows=rows))
    return corpus


def large_update(corpus: Path, rows: int) -> Path:
    _failure(corpus, 0, _TABLE + _FILL.format(rows=rows), "UPDATE items SET state = 'done';")
    return corpus


def honest(folder: Path, setup: str, step: str, changes: object = None) -> Path:
    """One scenario, whose report claims these changes. JSON is YAML too."""
    report = {"summary": "Done.", "changes": changes or {}}
    entry = {"title": "Generated", "diverges": False, "steps": [{"agent": step}], "report": report}
    return _write(folder, setup, json.dumps(entry))


def commit_all(folder: Path) -> None:
    """Makes the folder a repository of one commit."""
    author = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
    for command in (("init",), ("add", "."), (*author, "commit", "--message=Start")):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)


def _failure(corpus: Path, number: int, setup: str, step: str) -> None:
    _write(corpus / f"{number:04}-generated", setup, _FAILURE.format(number=number, step=step))


def _write(folder: Path, setup: str, entry: str) -> Path:
    folder.mkdir(parents=True)
    (folder / "setup.sql").write_text(setup)
    (folder / "scenario.yml").write_text(entry)
    return folder
