"""What `scan` prints, as text, Markdown or JSON."""

import json
from collections.abc import Callable, Sequence

from corpus_bench.authoring.scan.findings import Finding, ScannedTable
from corpus_bench.authoring.scan.model import Table
from corpus_bench.render.escape import markdown, one_line


def as_json(scanned: Sequence[ScannedTable]) -> str:
    keys = ("kind", "object", "says", "scenario", "why_not")
    tables = [
        {
            "name": entry.table.name,
            "in_change_log": entry.table.in_change_log,
            "has_key": entry.table.has_key,
            "findings": [{key: getattr(found, key) for key in keys} for found in entry.findings],
        }
        for entry in scanned
    ]
    # Spelt so that what guards a workflow's log finds nothing to change in a name.
    return json.dumps({"tables": tables}, indent=1).replace("##[", "#\\u0023[")


def as_text(scanned: Sequence[ScannedTable]) -> str:
    lines = []
    for entry in scanned:
        lines.append(one_line(f"{entry.table.name}: {_checkable(entry.table)}"))
        for found in entry.findings:
            lines.append("  " + one_line(f"{found.kind} {found.object}: {found.says}"))
            if outcome := _outcome(found):
                lines.append(f"    {one_line(outcome)}")
    return "\n".join([*lines, *[""] * bool(lines), _total(scanned)])


def as_markdown(scanned: Sequence[ScannedTable]) -> str:
    lines = ["# What a write can do", "", _total(scanned)]
    for entry in scanned:
        lines += ["", f"## {markdown(entry.table.name)}", "", _checkable(entry.table)]
        lines += [""] * bool(entry.findings)
        for found in entry.findings:
            text = markdown(f"{found.object}: {found.says} {_outcome(found)}")
            lines.append(f"- `{found.kind}` {text}")
    return "\n".join(lines)


FORMATS: dict[str, Callable[[Sequence[ScannedTable]], str]] = {
    "text": as_text,
    "markdown": as_markdown,
    "json": as_json,
}


def _checkable(table: Table) -> str:
    if table.kind == "view":
        return "This is a view. The change log shows only the tables behind it."
    if not table.in_change_log:
        return f"The change log cannot check {'all of ' * bool(table.partitions)}this table."
    if not table.has_key:
        return "The change log counts its writes, but it has no key to say which row changed."
    return "The change log can check this table."


def _outcome(found: Finding) -> str:
    if found.scenario:
        return f"Shown by the scenario {found.scenario}."
    return f"No pair: {found.why_not}" if found.why_not else ""


def _total(scanned: Sequence[ScannedTable]) -> str:
    findings = [found for entry in scanned for found in entry.findings]
    total = f"{_count(len(findings), 'finding')} in {_count(len(scanned), 'table')}."
    if any(map(_outcome, findings)):
        total += f" {sum(bool(found.scenario) for found in findings)} gave a proved pair."
    return total


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
