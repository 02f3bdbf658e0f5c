"""Prints a run's totals, for a person at a terminal or for a program that reads a pipe."""

import sys

from corpus_bench.cli.output import say, warn
from corpus_bench.render.lines import further_totals_line, headlines, totals_line
from corpus_bench.render.words import unpaired_warning
from corpus_bench.results.format import Results


def show_totals(results: Results) -> None:
    """A pipe gets 1.0.0's lines and no others, so the newer ones go to standard error."""
    on_terminal = sys.stdout.isatty()
    (say if on_terminal else warn)("\n".join(headlines(results)))
    # Those lines speak of catches, which a tool that blocks everything does not make.
    blockers = {s.name for s in results.subjects if on_terminal and s.read_only}
    if totals := [each for each in results.totals if each.subject not in blockers]:
        say("\n".join([*map(totals_line, totals), *map(further_totals_line, totals)]))
    if warning := unpaired_warning(results):
        warn(f"warning: {warning} To play the twins too, add --twins.")
