"""Reads results that lie in several files, such as a folder with one for each subject."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from corpus_bench.errors import BadInput, Location
from corpus_bench.inputs.text import read_bytes, shown
from corpus_bench.limits import RESULTS_BYTES
from corpus_bench.results.board import join, split
from corpus_bench.results.format import Results, is_results, read_results

_MAKE_SOME = "Make some with `corpus-bench update`, or name a file from `run --out`."
_PLAY_AGAIN = "Play all the subjects on one corpus, with one release."


def read_board(paths: Sequence[Path], order: Sequence[str] = ()) -> Results:
    """Files and folders as one set. The subjects in `order` come first, and the rest as found."""
    files = [file for path in paths for file in _files_at(path)]
    return _side_by_side([(shown(file), read_results(file)) for file in files], order)


def _files_at(path: Path) -> list[Path]:
    files = [path]
    if path.is_dir():
        found = sorted(path.glob("[!.]*.json"), key=lambda file: file.stem)
        files = [file for file in found if is_results(read_bytes(file, RESULTS_BYTES))]
    if not files or not path.exists():
        raise BadInput("there are no results here", _MAKE_SOME, Location(shown(path)))
    return files


def _side_by_side(parts: Sequence[tuple[str, Results]], order: Sequence[str]) -> Results:
    first_file, first = parts[0]
    file_of: dict[str, str] = {}
    for file, part in parts:
        where = Location(file)
        if part.shard:
            raise BadInput("this is one shard", "Join them with `corpus-bench merge`.", where)
        if not part.results:
            raise BadInput("there are no results here", _MAKE_SOME, where)
        for subject in part.subjects:
            if subject.name in file_of:
                cause = f"the subject {subject.name!r} is also in {file_of[subject.name]}"
                raise BadInput(cause, "Give each subject once.", where)
            file_of[subject.name] = file
        if differing := sorted({key for key, _ in _played(part) ^ _played(first)}):
            cause = f"its scenarios differ from {first_file}'s, first at {differing[0]}"
            raise BadInput(cause, _PLAY_AGAIN, where)
        for what, value in _method(part).items():
            if value != (expected := _method(first)[what]):
                cause = f"its {what} is {value}, and {first_file}'s is {expected}"
                raise BadInput(cause, _PLAY_AGAIN, where)
    # Two projects may give the same scenarios versions of their own.
    version = first.version if all(part.version == first.version for _, part in parts) else None
    board = {name: one for _, part in parts for name, one in split(part).items()}
    names = dict.fromkeys(name for name in [*order, *board] if name in board)
    return join((board[name] for name in names), first.model_copy(update={"version": version}))


def _played(part: Results) -> set[tuple[str, str]]:
    return {(scenario.id, scenario.digest) for scenario in part.scenarios}


def _method(part: Results) -> Mapping[str, str]:
    return {"release": part.release, "PostgreSQL version": part.postgres}
