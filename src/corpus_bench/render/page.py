"""Results as one HTML page that needs no network and runs no script."""

import base64
import hashlib
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from corpus_bench.render import columns, words
from corpus_bench.render.markdown import by_division
from corpus_bench.render.plot import render_plot
from corpus_bench.render.templating import fill
from corpus_bench.render.words import BASELINE, MISSES, WORST_FIRST
from corpus_bench.results.format import CellResult, Results, ScenarioInfo
from corpus_bench.scenario.effect import Effect
from corpus_bench.scenario.lexer import Statement
from corpus_bench.scenario.model import Scenario

# A setup may be a whole dump, and a step a whole migration.
_MOST_CHARACTERS = 6000
_MOST_STATEMENTS = 50


class ShownStep(NamedTuple):
    """A step as a panel shows it."""

    heading: str
    # Each statement with its reply. The statement is None where the SQL is not known.
    exchanges: list[tuple[str | None, str]]
    left_out: int


@dataclass(frozen=True)
class Panel:
    """The evidence of all the cells in a row that went exactly alike."""

    key: str
    cell: CellResult
    subjects: list[str]
    steps: list[ShownStep]

    @property
    def commands(self) -> list[str]:
        start = ["corpus-bench", "explain", self.cell.scenario, "--subject"]
        return [shlex.join([*start, subject]) for subject in self.subjects]


@dataclass(frozen=True)
class Row:
    """One scenario in the matrix, with the panels of its cells."""

    key: str
    info: ScenarioInfo
    # None unless it is the very scenario that was played.
    scenario: Scenario | None
    has_changed: bool
    panels: list[Panel]
    # One for each subject, or None where the results lack that cell.
    cells: list[Panel | None]
    without_tool: Effect | None

    @property
    def setup(self) -> str:
        start = self.scenario.start_of_setup(_MOST_CHARACTERS + 1) if self.scenario else ""
        more = "\n… and more characters" if len(start) > _MOST_CHARACTERS else ""
        return start[:_MOST_CHARACTERS].rstrip() + more


def render_html(
    results: Results, scenarios: Iterable[Scenario], older: Sequence[Results] = ()
) -> str:
    """`scenarios` supply what results don't hold: the SQL, the stories and the agents' reports."""
    present = {cell.outcome for cell in results.results}
    choices = {
        "suites": sorted({info.suite or "" for info in results.scenarios}),
        "outcomes": [outcome for outcome in WORST_FIRST if outcome in present],
        "misses": MISSES,
        "subjects": results.subjects,
    }
    style = fill("style.css", **choices)
    page = fill(
        "page.html",
        results=results,
        divisions=by_division(results),
        older=[(words.made_apart(each), by_division(each)) for each in older],
        columns=columns,
        marks=sorted(
            {
                mark
                for each in (results, *older)
                for subject in each.subjects
                for mark in words.marks(subject)
            }
        ),
        rows=matrix_rows(results, scenarios),
        twins=_twins({info.id: info for info in results.scenarios}),
        plot=render_plot(results, standalone=False),
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        words=words,
        is_link=_is_link,
        **choices,
    )
    return f"{page}\n"


def _twins(by_id: Mapping[str, ScenarioInfo]) -> dict[str, ScenarioInfo]:
    """Each half of a pair, by the id of the other."""
    twins: dict[str, ScenarioInfo] = {}
    for control in by_id.values():
        if failure := by_id.get(control.twin_of or ""):
            twins |= {control.id: failure, failure.id: control}
    return twins


def _is_link(source: str) -> bool:
    return source.isprintable() and bool(re.fullmatch(r"(?ai:https?)://[^\s/]\S*", source))


def matrix_rows(results: Results, scenarios: Iterable[Scenario]) -> list[Row]:
    """Those that most tools get wrong come first."""
    known = {scenario.id: scenario for scenario in scenarios}
    cells: dict[str, dict[str, CellResult]] = {info.id: {} for info in results.scenarios}
    for cell in results.results:
        cells[cell.scenario][cell.subject] = cell

    def worst_first(info: ScenarioInfo) -> tuple[int, list[int], str]:
        outcomes = [cell.outcome for cell in cells[info.id].values()]
        counts = [-outcomes.count(miss) for miss in MISSES]
        return sum(counts), counts, info.id

    names = [subject.name for subject in results.subjects]
    return [
        _row(f"r{index}", info, known.get(info.id), names, cells[info.id])
        for index, info in enumerate(sorted(results.scenarios, key=worst_first))
    ]


def _row(
    key: str,
    info: ScenarioInfo,
    found: Scenario | None,
    names: Sequence[str],
    cells: Mapping[str, CellResult],
) -> Row:
    scenario = found if found and found.digest == info.digest else None
    alike: dict[str, list[str]] = {}
    for name in names:
        if name in cells:
            alike.setdefault(cells[name].model_dump_json(exclude={"subject"}), []).append(name)
    panels = [
        Panel(f"{key}-{index}", cells[group[0]], group, list(_steps(scenario, cells[group[0]])))
        for index, group in enumerate(alike.values())
    ]
    panel_of = {name: panel for panel in panels for name in panel.subjects}
    return Row(
        key=key,
        info=info,
        scenario=scenario,
        has_changed=found is not None and scenario is None,
        panels=panels,
        cells=[panel_of.get(name) for name in names],
        without_tool=cells[BASELINE].committed if BASELINE in cells else None,
    )


def _steps(scenario: Scenario | None, cell: CellResult) -> Iterator[ShownStep]:
    # The results keep no replies of a cell that broke down, though some may have been sent.
    no_reply = "not recorded" if cell.outcome == "error" else "not sent"
    steps = scenario.steps if scenario else ()
    for number, (step, replies) in enumerate(zip_longest(steps, cell.agent_saw), 1):
        sizes = cell.calls[number - 1] if cell.calls and number <= len(cell.calls) else ()
        calls = words.in_calls(step.statements if step else (), sizes)
        exchanges = [
            (_script(call) if call else None, reply or no_reply)
            for call, reply in zip_longest(calls, replies or ())
        ]
        heading = f"Step {number}, {words.manner(step)}" if step else f"Step {number}"
        yield ShownStep(heading, exchanges[:_MOST_STATEMENTS], len(exchanges[_MOST_STATEMENTS:]))


def _script(statements: Iterable[Statement]) -> str:
    text = "\n".join(statement.script() for statement in statements).rstrip()
    if len(text) <= _MOST_CHARACTERS:
        return text
    return f"{text[:_MOST_CHARACTERS]}\n… and {len(text) - _MOST_CHARACTERS:,} more characters"
