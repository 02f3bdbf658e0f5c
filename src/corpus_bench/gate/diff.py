"""Reads the two sides of `diff`: each a results file, a folder of them, or a git ref."""

from pathlib import Path
from typing import TYPE_CHECKING

from corpus_bench.errors import BadInput, Location
from corpus_bench.inputs.text import shown
from corpus_bench.installation import CONFIG_NAME, find_config
from corpus_bench.results import store
from corpus_bench.results.board import Board, split
from corpus_bench.results.delta import Delta, compare
from corpus_bench.results.format import read_results

if TYPE_CHECKING:
    from corpus_bench.gate.history import State
    from corpus_bench.subjects.spec import SubjectSpec

_NEITHER = "there is no such file or folder, and the ref"


def diff(before: str, after: str, config_file: Path | None) -> Delta:
    boards = [_on_disk(Path(side)) if side else None for side in (before, after)]
    if boards[0] is not None and boards[1] is not None:
        return compare(boards[0], boards[1])

    from corpus_bench.gate.history import State, known_causes
    from corpus_bench.git.fetching import find_commit
    from corpus_bench.git.repository import Repository

    config_file = (config_file or find_config(Path.cwd()) or Path(CONFIG_NAME)).absolute()
    try:
        repository = Repository.around(config_file.parent)
    except BadInput:
        missing = Location(before if boards[0] is None else after)
        raise BadInput("there is no such file or folder", "Check the path.", missing) from None
    with repository:
        states, read = [], []
        for side, board in zip((before, after), boards, strict=True):
            commit = None if board is not None else find_commit(repository, side, _NEITHER)
            state = State(repository, commit, config_file)
            own_results = (state.root / state.outline.results).resolve()
            if commit or Path(side).resolve() in (own_results, state.root):
                states.append(state)
            read.append(state.board if board is None else board)
        # Only git knows whether the method or a subject's source changed.
        known = known_causes(states[0], states[1], _specs(states[1])) if len(states) == 2 else None
        return compare(read[0], read[1], known)


def _on_disk(path: Path) -> Board | None:
    """None where it can only be a git ref."""
    if not path.exists():
        return None
    if not path.is_dir():
        return split(read_results(path))
    for folder in (path, path / "results"):
        if board := store.parse_folder(store.read_folder(folder), shown(folder)):
            return board
    remedy = f"If you mean the branch, write heads/{path}."
    raise BadInput("this folder holds no results", remedy, Location(shown(path)))


def _specs(state: "State") -> "list[SubjectSpec]":
    from corpus_bench.config import Config, Project

    if state.document is None:
        return [entry.spec for entry in Project(state.root).all_subjects()]
    try:
        project = Project(state.root, state.document.validate(Config), state.document)
        return [entry.spec for entry in project.all_subjects()]
    except BadInput:
        return []  # Another release's config: its digests and its pin still explain what they can.
