"""The results folder: a file for each subject, and a page made from them all."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from corpus_bench import limits
from corpus_bench.errors import BadInput, Location
from corpus_bench.inputs.text import decode, read_bytes, shown
from corpus_bench.results.board import Board, join, split
from corpus_bench.results.format import Results, is_results, parse_results
from corpus_bench.results.table import render_page

PAGE = "README.md"


def file_name(subject: str) -> str:
    return f"{subject}.json"


def may_hold_results(name: str) -> bool:
    return name.endswith(".json") and not name.startswith(".")


def read_folder(folder: Path) -> dict[str, bytes]:
    """The page and every JSON file, by name."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    wanted = (f for f in files if f.is_file() and (f.name == PAGE or may_hold_results(f.name)))
    return {file.name: read_bytes(file, limits.RESULTS_BYTES) for file in wanted}


def strays(files: Mapping[str, bytes], subjects: Sequence[str]) -> list[str]:
    """Results that belong to none of these subjects."""
    expected = {PAGE, *map(file_name, subjects)}
    return [name for name, data in files.items() if name not in expected and is_results(data)]


def parse_file(data: bytes, subject: str, file: str) -> Results:
    results = parse_results(decode(data, file), file)
    if [listed.name for listed in results.subjects] != [subject]:
        raise BadInput(f"this is not the results of {subject} alone", where=Location(file))
    return results


def parse_folder(files: Mapping[str, bytes], folder: str) -> dict[str, Results]:
    """Every subject in these files. A subject's own file counts before a copy of it."""
    board: dict[str, Results] = {}
    for name, data in files.items():
        if name != PAGE and is_results(data):
            file = f"{folder}/{name}"
            for subject, part in split(parse_results(decode(data, file), file)).items():
                if subject not in board or name == file_name(subject):
                    board[subject] = part
    return board


def readable(
    files: Mapping[str, bytes], subjects: Sequence[str], folder: Path
) -> tuple[dict[str, Results], dict[str, BadInput]]:
    """These subjects' results, and for each that has none the reason."""
    board, faults = {}, {}
    for subject in subjects:
        name, file = file_name(subject), shown(folder / file_name(subject))
        try:
            if name not in files:
                raise BadInput("this file is missing", where=Location(file))
            board[subject] = parse_file(files[name], subject, file)
        except BadInput as fault:
            faults[subject] = fault
    return board, faults


def page(board: Board, subjects: Sequence[str], like: Results) -> str:
    return render_page(join((board[name] for name in subjects if name in board), like))


def texts(fresh: Results) -> dict[str, str]:
    return {file_name(name): part.text() for name, part in split(fresh).items()}
