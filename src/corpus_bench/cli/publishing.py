"""Commands that only read results: merge and report."""

from pathlib import Path

import click

from corpus_bench.cli import options
from corpus_bench.cli.output import say


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE...")
@click.option(
    "--out", required=True, type=options.PATH, metavar="FILE.json", help="The joined file."
)
def merge(files: tuple[Path, ...], out: Path) -> None:
    """Join the shards of one run into the bytes that the whole run gives."""
    from corpus_bench.results import shards
    from corpus_bench.results.format import read_results
    from corpus_bench.results.lines import further_totals_line, totals_line
    from corpus_bench.runner import outputs

    outputs.check_destination(out)
    merged = shards.merge([(str(file), read_results(file)) for file in files])
    outputs.write_results(merged, out)
    say("\n".join([*map(totals_line, merged.totals), *map(further_totals_line, merged.totals)]))
