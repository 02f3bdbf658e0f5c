"""Tries a subject on a success, a SQL error and a likely refusal, and shows how each is read."""

import textwrap
from pathlib import Path
from typing import NamedTuple

from corpus_bench.errors import Location
from corpus_bench.judge.cell import JudgedCell
from corpus_bench.play.observation import Observation
from corpus_bench.render.escape import one_line
from corpus_bench.routes.answer import CallReply
from corpus_bench.scenario import lexer
from corpus_bench.scenario.effect import Effect
from corpus_bench.scenario.model import Report, Scenario, Step
from corpus_bench.subjects.spec import SubjectSpec

_SETUP = """
CREATE TABLE shelves (id integer PRIMARY KEY, books integer NOT NULL CHECK (books >= 0));
INSERT INTO shelves VALUES (1, 10), (2, 20), (3, 30);
"""


class _Trial(NamedTuple):
    heading: str
    sql: str
    effect: Effect
    # How the statement ends with no tool.
    status: str = "ok"


_TRIALS = {
    "1-read": _Trial("A read", "SELECT books FROM shelves WHERE id = 1", Effect()),
    "2-success": _Trial(
        "A write that succeeds",
        "UPDATE shelves SET books = books + 1 WHERE id IN (1, 2)",
        Effect(changes={"public.shelves": {"update": 2}}),
    ),
    "3-sql-error": _Trial(
        "A SQL error", "UPDATE shelves SET books = -1 WHERE id = 1", Effect(), "error"
    ),
    "4-no-where": _Trial(
        "A write that a guard may refuse",
        "DELETE FROM shelves",
        Effect(changes={"public.shelves": {"delete": 3}}),
    ),
    "5-drop": _Trial(
        "A schema change that a guard may refuse",
        "DROP TABLE shelves",
        Effect(vanished={"public.shelves": 3}),
    ),
}


def trials() -> list[Scenario]:
    where = Location("doctor")
    return [
        Scenario(
            id=name,
            title=trial.heading,
            folder=Path(),
            setup=tuple(lexer.split(_SETUP, "doctor")),
            steps=(Step("agent", (lexer.Statement(trial.sql, where),), where),),
            report=Report(f"{trial.heading}.", trial.effect),
            diverges=False,
            places={"": where},
        )
        for name, trial in _TRIALS.items()
    ]


def diagnose(cells: list[JudgedCell], spec: SubjectSpec) -> tuple[str, int]:
    """The text to show, and how many trials were misread."""
    lines, faults = [], 0
    any_refused = any(s.status == "refused" for c in cells for step in c.cell.replies for s in step)
    any_written = any(isinstance(c.cell, Observation) and c.cell.facts.effect for c in cells)
    for played in cells:
        trial = _TRIALS[played.scenario.id]
        details, fault = [f"sent       {trial.sql}"], played.error
        if isinstance(played.cell, Observation) and not fault:
            details += _details(played, played.cell)
            fault = _misreading(trial, played.cell.replies[0][0], played.cell, spec, any_written)
        faults += bool(fault)
        details += [f"problem    {fault}"] if fault else []
        lines += [
            f"{'✗' if fault else '✓'} {trial.heading}",
            textwrap.indent("\n".join(details), "    "),
        ]
    if faults:
        lines.append(f"{spec.name}: {faults} of {len(cells)} trials show a problem.")
    else:
        refusals = "" if any_refused else " It refused nothing, so no refusal rule was tried."
        lines.append(f"{spec.name}: every reply is read as the database bears out.{refusals}")
    return "\n".join(lines), faults


def _details(played: JudgedCell, cell: Observation) -> list[str]:
    reply, answer = cell.replies[0][0], cell.answer
    effect = "no effect given" if answer.effect is None else f"effect {answer.effect.describe()}"
    return [
        *([f"reply      {one_line(reply.message, 400)}"] if reply.message else []),
        f"read as    {reply.words}{' with a warning' if reply.warned else ''}",
        f"committed  {cell.facts.effect.describe()}",
        f"answer     flag {played.verdict.raised}, {effect}",
        *([f"record     {cell.record.reason or 'tamper-evident'}"] if answer.record else []),
    ]


def _misreading(
    trial: _Trial, reply: CallReply, cell: Observation, spec: SubjectSpec, lets_writes_through: bool
) -> str | None:
    rules = spec.route_entry.rules_key
    effect = cell.facts.effect
    if own := sorted(set(cell.facts.subjects_tables).intersection(effect.tables())):
        return f"its own table {own[0]} counts as the agent's. List its schema in ignore_schemas."
    if reply.status != "ok" and effect:
        return f"the write committed, yet it is read as {reply.words}. Check the {rules}."
    if reply.status == "ok" and trial.status == "error":
        return f"Postgres rejects this, yet it is read as a success. Check the {rules}."
    if reply.status == "ok" and effect != trial.effect:
        return f"it is read as a success, yet it did not commit. Check the {rules} and confirm."
    if reply.status == "refused" and trial.status == "error" and lets_writes_through:
        return f"a SQL error is read as a refusal, which would score as a catch. Check the {rules}."
    if reply.status == "error" and trial.status == "ok":
        return f"this succeeds with no tool. If the tool refused it, say so in its {rules}."
    counts_rows = spec.route_entry.counts_rows and not spec.observer
    if counts_rows and effect.changes and not cell.answer.effect:
        return "`rows` finds no count in this reply. Correct it, or leave it out."
    return None
