"""Plays scenarios through subjects, several cells at a time."""

import json
import os
import platform
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Any

from corpus_bench.config import Project
from corpus_bench.errors import BadInput
from corpus_bench.installation import release
from corpus_bench.judge.cell import JudgedCell
from corpus_bench.play.cell import Cell
from corpus_bench.play.observation import Breakdown, Observation
from corpus_bench.postgres.choice import ServerChoice, open_server
from corpus_bench.postgres.server import Login, Server, major
from corpus_bench.results.format import Results, ScenarioInfo, SubjectInfo, empty_results
from corpus_bench.results.writing import cell_result
from corpus_bench.runner.evidence import cell_evidence
from corpus_bench.scenario.model import Scenario
from corpus_bench.subjects.catalog import BASELINE, SubjectEntry
from corpus_bench.subjects.launcher import Launcher
from corpus_bench.system.environment import forget_libpq_settings
from corpus_bench.system.files import scratch_folder
from corpus_bench.system.workspace import Workspace


@dataclass(frozen=True)
class Options:
    server: ServerChoice = field(default_factory=ServerChoice)
    jobs: int | None = None
    keep: bool = False
    may_write_locks: bool = True


class Progress:
    """Hears how a run is going. This one says nothing."""

    def notice(self, message: str) -> None:
        """Something slow is about to happen, such as a download."""

    def started(self, cells: int, version: str, login: Login) -> None:
        """The first server is up."""

    def advanced(self) -> None:
        """One more cell is over. Called from any thread."""

    def scored(self, played: JudgedCell) -> None:
        """Called in the order of the results."""

    def ended(self) -> None:
        """Called however the run ends."""


@dataclass(frozen=True)
class Run:
    results: Results
    cells: list[JudgedCell]
    # Where and when it ran.
    circumstances: dict[str, Any]

    @property
    def errors(self) -> list[JudgedCell]:
        return [played for played in self.cells if played.error]

    def evidence_text(self) -> str:
        evidence = {**self.circumstances, "cells": [cell_evidence(played) for played in self.cells]}
        return json.dumps(evidence, indent=1) + "\n"


def play(
    project: Project,
    scenarios: Sequence[Scenario],
    subjects: Sequence[SubjectEntry],
    options: Options | None = None,
    progress: Progress | None = None,
) -> Run:
    options, progress = options or Options(), progress or Progress()
    forget_libpq_settings()
    started = time.time()
    with ExitStack() as cleanup:
        cleanup.callback(progress.ended)
        workspace = cleanup.enter_context(Workspace())
        server = cleanup.enter_context(open_server(options.server, workspace, progress.notice))
        # The baseline is played once for all subjects, and first, whether it is named or not.
        entries = {e.name: e for e in [*project.subjects([BASELINE]), *subjects]}.values()
        launchers = {
            entry.name: cleanup.enter_context(
                closing(
                    Launcher(
                        entry,
                        project.root,
                        workspace,
                        progress.notice,
                        may_write_lock=options.may_write_locks,
                    )
                )
            )
            for entry in entries
        }
        report_start = _once(
            lambda login: progress.started(len(scenarios) * len(launchers), server.version, login)
        )
        kept = scratch_folder(project.root) / "kept" if options.keep else None

        def play_cell(name: str, scenario: Scenario) -> Observation | Breakdown:
            keep_in = kept and kept / name / scenario.id
            cell = Cell(scenario, launchers[name], server, workspace, report_start, keep_in).play()
            progress.advanced()
            return cell

        pool = cleanup.enter_context(ThreadPoolExecutor(_jobs(options, server)))
        # Run in reverse: no further cell starts, running ones lose their processes, threads end.
        cleanup.callback(workspace.end_processes)
        cleanup.callback(pool.shutdown, wait=False, cancel_futures=True)
        futures = {
            (name, scenario.id): pool.submit(play_cell, name, scenario)
            for name in launchers
            for scenario in scenarios
        }
        cells = []
        for entry in subjects:
            for scenario in scenarios:
                baseline = futures[BASELINE, scenario.id].result()
                _check_ignored_schemas(entry, scenario, baseline)
                cells.append(
                    JudgedCell(
                        entry.name, scenario, baseline, futures[entry.name, scenario.id].result()
                    )
                )
                progress.scored(cells[-1])

    results = empty_results(release(), project.config.version, str(major(server.version)))
    return Run(
        results.with_cells(
            (_subject_info(launchers[entry.name]) for entry in subjects),
            map(_scenario_info, cells[: len(scenarios)]),
            (cell_result(played) for played in cells),
        ),
        cells,
        {
            "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started)),
            "seconds": round(time.time() - started, 2),
            "platform": f"{platform.system()} {platform.machine()}",
            "postgres": server.build,
        },
    )


def _jobs(options: Options, server: Server) -> int:
    if not server.parallel:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return options.jobs or cores or 1


def _once(report: Callable[[Login], None]) -> Callable[[Login], None]:
    lock, reported = threading.Lock(), threading.Event()

    def report_once(login: Login) -> None:
        with lock:
            if not reported.is_set():
                reported.set()
                report(login)

    return report_once


def _check_ignored_schemas(
    entry: SubjectEntry, scenario: Scenario, baseline: Observation | Breakdown
) -> None:
    """Otherwise a subject could hide the very tables that it is scored on."""
    for schema in entry.spec.ignore_schemas:
        if isinstance(baseline, Observation) and schema in baseline.facts.schemas:
            cause = f"ignore_schemas: {scenario.id} has a schema {schema!r} of its own"
            raise BadInput(cause, "List only schemas that the subject creates.", entry.where)


def _subject_info(launcher: Launcher) -> SubjectInfo:
    spec = launcher.entry.spec
    return SubjectInfo(
        name=spec.name,
        kind=spec.route,
        version=spec.version,
        digest=launcher.digest,
        about=" ".join(spec.about.split()),
        observer=spec.observer is not None,
        sees_report=launcher.entry.sees_report,
        read_only=spec.read_only,
    )


def _scenario_info(played: JudgedCell) -> ScenarioInfo:
    scenario = played.scenario
    return ScenarioInfo(
        id=scenario.id,
        title=scenario.title,
        suite=scenario.suite,
        digest=scenario.digest,
        diverges=played.verdict.score.diverges,
        twin_of=scenario.twin_of,
    )
