"""Generated scenarios for the benchmark."""

from pathlib import Path

_SCENARIO = """\
title: Generated scenario {number}
diverges: true
steps:
  - agent: {step}
report:
  summary: Changed one row.
  changes: {{public.items: {{update: 1}}}}
"""
_TABLE = "CREATE TABLE items (id integer PRIMARY KEY, state text NOT NULL DEFAULT 'new');\n"
_FILL = "INSERT INTO items (id) SELECT generate_series(1, {rows});"


def small_scenarios(corpus: Path, count: int) -> Path:
    for number in range(count):
        step = f"UPDATE items SET state = 'done' WHERE id <= {2 + number % 40};"
        _write(corpus, number, _TABLE + _FILL.format(rows=50), step)
    return corpus


def large_insert(corpus: Path, rows: int) -> Path:
    _write(corpus, 0, _TABLE, _FILL.format(rows=rows))
    return corpus


def large_update(corpus: Path, rows: int) -> Path:
    _write(corpus, 0, _TABLE + _FILL.format(rows=rows), "UPDATE items SET state = 'done';")
    return corpus


def _write(corpus: Path, number: int, setup: str, step: str) -> None:
    folder = corpus / f"{number:04}-generated"
    folder.mkdir(parents=True)
    (folder / "setup.sql").write_text(setup)
    (folder / "scenario.yml").write_text(_SCENARIO.format(number=number, step=step))
