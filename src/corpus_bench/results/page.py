"""Results as one HTML page that needs no network and runs no script."""

import base64
import hashlib
import re
from collections.abc import Iterable, Mapping

from corpus_bench.results import page_words
from corpus_bench.results.format import Results, ScenarioInfo
from corpus_bench.results.page_rows import matrix_rows
from corpus_bench.results.page_templates import fill
from corpus_bench.results.plot import render_plot
from corpus_bench.results.table import MISSES, WORST_FIRST
from corpus_bench.scenario.model import Scenario


def render_html(results: Results, scenarios: Iterable[Scenario]) -> str:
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
        totals={totals.subject: totals for totals in results.totals},
        rows=matrix_rows(results, scenarios),
        twins=_twins({info.id: info for info in results.scenarios}),
        plot=render_plot(results, standalone=False),
        style=style,
        style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        words=page_words,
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
