"""A check's report in plain words."""

from corpus_bench.gate import rules
from corpus_bench.gate.findings import Findings
from corpus_bench.render.delta import render_text as render_delta
from corpus_bench.render.escape import one_line
from corpus_bench.render.words import counted

_FAILURES = {
    "error": "it could not be finished",
    "schema": "the schema no longer bears a scenario out",
    "version": "the version must rise",
    "results": "the committed results are not what was played",
    "page": "the committed results are not what was played",
    "unexplained": "a change is unexplained",
    "regression": "a score got worse",
}


def headline(report: Findings) -> str:
    check = "partial check" if report.is_partial else "check"
    if report.passes:
        return f"{check} passes: the results reproduce byte for byte"
    kinds = {problem.kind for problem in report.problems} or {"version"}
    reasons = dict.fromkeys(words for kind, words in _FAILURES.items() if kind in kinds)
    return f"{check} fails: {_FAILURES['error'] if 'error' in kinds else ', and '.join(reasons)}"


def extent(report: Findings) -> str:
    """What a partial check covered."""
    if report.cells_reused is not None:
        cells = len(report.checked) * report.scenarios_checked
        return (
            f"Played {cells - report.cells_reused} of {counted(cells, 'cell')}: those that a change"
            " since the base can have moved. The rest were taken as committed."
            + (f" Not checked: {', '.join(report.unchecked[:20])}." if report.unchecked else "")
        )
    return (
        f"Played {len(report.checked)} of {counted(len(report.subjects), 'subject')} on"
        f" {report.scenarios_checked} of {counted(report.scenarios, 'scenario')}."
        + (f" Not played: {', '.join(report.unchecked[:20])}." if report.unchecked else "")
        + (" One that the live schema disproves gets no score." if report.has("schema") else "")
        + (" The gate read the committed results for the rest." if report.gate else "")
    )


def render_text(report: Findings, command: str | None = None, *, piped: bool = True) -> str:
    """`command` is the one that mends the failure, where the reader is able to."""
    lines = [render_delta(report.delta, piped=piped)] if report.gate else []
    if report.gate and report.gate.passes:
        lines.append(rules.describe(report.gate))
    lines += [f"✗ {one_line(str(problem))}" for problem in report.problems]
    lines += [extent(report)] if report.is_partial else []
    lines.append(f"{'✓' if report.passes else '✗'} The {headline(report)}.")
    if command:
        lines += ["To mend it, run this and commit what it changes:", f"  {command}"]
    return "\n".join(lines)
