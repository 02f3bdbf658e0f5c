"""Writes results where `--out` says, with their page beside them."""

from pathlib import Path

from corpus_bench.errors import BadInput, Location
from corpus_bench.inputs.text import shown
from corpus_bench.render.markdown import is_generated, render_page
from corpus_bench.results.format import Results
from corpus_bench.system.files import write_files

_OPENING_BYTES = 1 << 16


def check_destination(out: Path) -> None:
    """Asked before the run, so that a slip costs no time."""
    if out.suffix != ".json" or out.is_dir():
        remedy = "Name a file that ends in .json; the table is written beside it, as .md."
        raise BadInput("results cannot go here", remedy, Location(out))
    if blocking := next((parent for parent in out.parents if parent.is_file()), None):
        raise BadInput(f"{blocking} is not a folder", "Choose another path.", Location(out))
    require_replaceable(out.with_suffix(".md"), "Give --out another name, or move this file.")


def require_replaceable(page: Path, remedy: str) -> None:
    """A page is written to a name that the user did not give, so it must hold nothing of theirs."""
    if page.is_file():
        with page.open("rb") as file:
            opening = file.read(_OPENING_BYTES)
        if opening.strip() and not is_generated(opening):
            cause = "this page would be overwritten, and corpus-bench did not write it"
            raise BadInput(cause, remedy, Location(shown(page)))


def write_results(results: Results, out: Path) -> None:
    write_files({out: results.text(), out.with_suffix(".md"): render_page(results)})
