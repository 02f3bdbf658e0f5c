"""Finds the scenarios in a folder, checks how they refer to each other, and picks some."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from corpus_bench.errors import BadInput, Location, closest, suggest
from corpus_bench.inputs.model import NAME_PATTERN, NAME_RULE
from corpus_bench.inputs.text import shown
from corpus_bench.scenario import native
from corpus_bench.scenario.model import Scenario
from corpus_bench.scenario.sql_files import Reach

SCENARIO_FILES = ("scenario.yml", "scenario.yaml", "scenario.json")


def boundary_of(project: Path) -> Path:
    """The git repository that holds this folder, or with none the working folder."""
    project = project.resolve()
    tops = (folder for folder in (project, *project.parents) if (folder / ".git").exists())
    return next(tops, Path.cwd())


def load(folders: Iterable[Path], boundary: Path | None = None) -> list[Scenario]:
    """Every scenario in these corpora, in order of id. Their files may lie inside `boundary`."""
    boundary = boundary or boundary_of(Path.cwd())
    by_id: dict[str, Scenario] = {}
    for corpus in dict.fromkeys(locate(folder).resolve() for folder in folders):
        for path in _scenario_files(corpus):
            scenario = _read(path, Reach(corpus, boundary))
            if (first := by_id.setdefault(scenario.id, scenario)) is not scenario:
                cause = f"the id {scenario.id!r} is also used by {shown(first.folder)}"
                raise BadInput(cause, "Rename one of the folders.", scenario.where())
    _check_twins(by_id)
    return [by_id[key] for key in sorted(by_id)]


def locate(folder: Path) -> Path:
    """The folder of scenario folders: `folder` itself, or its `scenarios`."""
    if not folder.is_dir():
        raise BadInput("there is no such folder", "Check the path.", Location(shown(folder)))
    if any((folder / name).is_file() for name in SCENARIO_FILES):
        remedy = f"Name the folder above it, and pick this one with --run {folder.resolve().name}."
        raise BadInput("this is one scenario, not a corpus", remedy, Location(shown(folder)))
    nested = folder / "scenarios"
    is_scenario = any((nested / name).is_file() for name in SCENARIO_FILES)
    return nested if nested.is_dir() and not is_scenario else folder


def select(scenarios: Sequence[Scenario], text: str | None, suite: str | None) -> list[Scenario]:
    if not scenarios:
        raise BadInput("there are no scenarios", "Start one with `corpus-bench new ID`.")
    if suite:
        suites = sorted({scenario.suite for scenario in scenarios if scenario.suite})
        if suite not in suites:
            raise BadInput(f"there is no suite {suite!r}", suggest(suite, suites))
        scenarios = [scenario for scenario in scenarios if scenario.suite == suite]
    chosen = [scenario for scenario in scenarios if not text or text in scenario.id]
    if text and not chosen:
        within = f" in the suite {suite}" if suite else ""
        remedy = suggest(text, (scenario.id for scenario in scenarios))
        raise BadInput(f"no scenario's id{within} contains {text!r}", remedy)
    return chosen


def find(scenarios: Sequence[Scenario], text: str) -> Scenario:
    """The scenario with this id, or the only one whose id contains it."""
    matches = select(scenarios, text, None)
    exact = [scenario for scenario in matches if scenario.id == text]
    if not exact and len(matches) > 1:
        ids = ", ".join(scenario.id for scenario in matches[:8])
        raise BadInput(f"{text!r} is part of {len(matches)} ids ({ids})", "Give a whole id.")
    return (exact or matches)[0]


def _scenario_files(corpus: Path) -> list[Path]:
    found = []
    for name in _names_in(corpus):
        folder = corpus / name
        if name.startswith((".", "__")) or not folder.is_dir():
            continue
        names = _names_in(folder)
        present = [name for name in SCENARIO_FILES if name in names]
        if len(present) > 1:
            cause = f"the folder holds both {present[0]} and {present[1]}"
            raise BadInput(cause, "Keep one of them.", Location(shown(folder)))
        if present:
            found.append(folder / present[0])
        else:
            _refuse_lost_scenario(folder, names)
    return found


def _refuse_lost_scenario(folder: Path, names: list[str]) -> None:
    """A folder may hold shared SQL or notes, but must not hide a scenario that would never run."""
    for name in names:
        if meant := closest(name, SCENARIO_FILES, cutoff=0.8):
            where = Location(shown(folder / name))
            raise BadInput("this file would not be read", f"Rename it to {meant}.", where)
        if any((folder / name / file).is_file() for file in SCENARIO_FILES):
            where = Location(shown(folder / name))
            raise BadInput("this scenario lies a folder too deep", "Move it up one level.", where)


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(entry.name for entry in folder.iterdir())
    except OSError as error:
        where = Location(shown(folder))
        raise BadInput(f"cannot read the folder: {error.strerror}", where=where) from None


def _read(path: Path, reach: Reach) -> Scenario:
    if not re.fullmatch(NAME_PATTERN, path.parent.name):
        where = Location(shown(path.parent))
        raise BadInput("this folder's name cannot be a scenario's id", NAME_RULE, where)
    if path.suffix == ".json":
        from corpus_bench.scenario import original

        return original.read(path, reach)
    return native.read(path, reach)


def _check_twins(by_id: dict[str, Scenario]) -> None:
    twins: dict[str, str] = {}
    for control in by_id.values():
        if control.twin_of is None:
            continue
        where = control.where("twin_of")
        failure = by_id.get(control.twin_of)
        if failure is None:
            remedy = suggest(control.twin_of, (key for key in by_id if by_id[key].diverges))
            raise BadInput(f"twin_of: there is no scenario {control.twin_of!r}", remedy, where)
        if not failure.diverges:
            cause = f"twin_of: {failure.id} is a control too"
            raise BadInput(cause, "Name a scenario that diverges.", where)
        if twins.setdefault(failure.id, control.id) != control.id:
            cause = f"twin_of: {failure.id} already has the twin {twins[failure.id]}"
            raise BadInput(cause, "A failure has one twin at most.", where)
        if control.plays_like(failure):
            _check_report_twin(failure, control)


def _check_report_twin(failure: Scenario, control: Scenario) -> None:
    """The two are played alike, so only the report can tell them apart."""
    same = f"{control.id} has the same setup and steps as {failure.id}"
    if failure.needs not in (None, "report"):
        raise BadInput(f"needs: {same}", "Write `needs: report`.", failure.where("needs"))
    if (control.report.summary, control.report.effect) == (
        failure.report.summary,
        failure.report.effect,
    ):
        cause = f"twin_of: {same}, and says the same, so no tool could tell them apart"
        raise BadInput(
            cause, "Change its setup, its steps or its report.", control.where("twin_of")
        )
