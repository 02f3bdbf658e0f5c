"""Writes a run's files."""

from pathlib import Path
from typing import TYPE_CHECKING

from corpus_bench.errors import BadInput, Location
from corpus_bench.render.markdown import render_page
from corpus_bench.results.format import Results
from corpus_bench.system.files import scratch_folder, write_files

if TYPE_CHECKING:
    from corpus_bench.runner.run import Run


def check_destination(out: Path) -> None:
    """Asked before the run, so that a slip costs no time."""
    if out.suffix != ".json" or out.is_dir():
        remedy = "Name a file that ends in .json; the table is written beside it, as .md."
        raise BadInput("results cannot go here", remedy, Location(out))
    if blocking := next((parent for parent in out.parents if parent.is_file()), None):
        raise BadInput(f"{blocking} is not a folder", "Choose another path.", Location(out))


def write_results(results: Results, out: Path) -> None:
    write_files({out: results.text(), out.with_suffix(".md"): render_page(results)})


def write_evidence(run: "Run", root: Path) -> Path:
    path = scratch_folder(root) / "evidence.json"
    write_files({path: run.evidence_text()})
    return path
