"""A delta in words: for a terminal, and as Markdown that can be cut by whole rows to fit."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from corpus_bench.render.escape import markdown, one_line
from corpus_bench.render.markdown import table
from corpus_bench.render.words import SEES_REPORT, counted
from corpus_bench.results.delta import CellChange, Delta, SubjectDelta

# A heading, its key in the totals, and the key of what it is counted out of.
COLUMNS = (
    ("Pairs", "pairs_right", "pairs"),
    ("Caught", "caught", "diverging"),
    ("Before commit", "caught_before_commit", None),
    ("Controls passed", "controls_passed", "controls"),
    ("False alarms", "false_alarms", None),
    ("True effect", "true_effect_reported", "scenarios"),
    ("Record", "checkable_record", None),
    ("Tamper-evident", "tamper_evident_record", None),
)
HEADERS = {"version": "Version", "release": "Release", "postgres": "PostgreSQL"}

_MERITS = {"effect": "true effect", "record": "record", "tamper_evident": "tamper evidence"}


def figure(subject: SubjectDelta, key: str, out_of: str | None) -> tuple[str, str]:
    """Such as `4 of 7`, and `-1` or nothing."""
    totals = subject.after or subject.before or {}
    value = (
        f"{totals.get(key, 0)} of {totals.get(out_of, 0)}" if out_of else str(totals.get(key, 0))
    )
    step = totals.get(key, 0) - (subject.before or totals).get(key, 0)
    return value, f"{step:+d}" if step else ""


def standing(subject: SubjectDelta) -> str:
    return "new" if subject.before is None else "removed" if subject.after is None else ""


def what_changed(change: CellChange) -> str:
    moved = change.before != change.after
    parts = [f"{change.before} → {change.after}" if moved else f"still {change.after}"]
    parts += [f"lost {_MERITS[merit]}" for merit in change.lost]
    parts += [f"gained {_MERITS[merit]}" for merit in change.gained]
    if not (moved or change.lost or change.gained):
        parts.append(f"differs in {', '.join(change.fields)}")
    return ", ".join(parts)


def by_scenario(delta: Delta, side: str) -> dict[str, str]:
    """The `added` or `removed` scenarios, each with its subjects' outcomes."""
    outcomes: dict[str, list[str]] = {}
    for subject in delta.subjects:
        cells: Mapping[str, str] = getattr(subject, side)
        for scenario, outcome in cells.items():
            outcomes.setdefault(scenario, []).append(f"{subject.name}: {outcome}")
    return {scenario: ", ".join(outcomes[scenario]) for scenario in sorted(outcomes)}


def quietly_edited(delta: Delta) -> list[str]:
    """Scenarios whose digest changed while no cell did."""
    edited = {scenario for subject in delta.subjects for scenario in subject.edited}
    return sorted(edited - {c.scenario for subject in delta.subjects for c in subject.changes})


def summary(delta: Delta) -> str:
    changed = sum(len(subject.changes) for subject in delta.subjects)
    if not changed:
        return "no cell changed"
    return f"{counted(changed, 'cell')} changed, {counted(delta.regressions, 'regression')}"


def render_text(delta: Delta) -> str:
    return "\n".join(_lines(delta))


def _lines(delta: Delta) -> Iterator[str]:
    for key, (old, new) in delta.headers.items():
        yield one_line(f"{HEADERS.get(key, key)} {old or 'none'} → {new or 'none'}")
    for subject in delta.subjects:
        figures = ((head.lower(), *figure(subject, key, of)) for head, key, of in COLUMNS)
        parts = [f"{what} {value}{f' ({step})' if step else ''}" for what, value, step in figures]
        note = f" ({standing(subject)})" if standing(subject) else ""
        yield f"{subject.name}{note}: {', '.join(parts)}"
    for name, change in delta.cells():
        kind = "regression" if change.regression else "changed"
        cause = ", ".join(change.causes)
        yield f"  {kind:<10} {change.scenario} through {name}: {what_changed(change)} [{cause}]"
    for side in ("added", "removed"):
        for scenario, outcomes in by_scenario(delta, side).items():
            yield f"  {side:<10} {scenario} ({outcomes})"
    for scenario in quietly_edited(delta):
        yield f"  {'edited':<10} {scenario}, with no change in its cells"
    yield f"{summary(delta).capitalize()}."


# Kept free in each block for the line that says how many rows were left out.
_CUT_NOTE_BYTES = 200


class Block(NamedTuple):
    """The head is always shown. Rows are shown while there is room."""

    head: str
    rows: Sequence[str] = ()


def text(users_text: str, width: int = 200) -> str:
    return markdown(one_line(users_text, width))


def fit(blocks: Sequence[Block], limit: int | None = None, see: str = "") -> str:
    """Within `limit` bytes of UTF-8, where earlier blocks have the first claim on the room."""
    fixed = sum(_size(b.head) + 2 + (_CUT_NOTE_BYTES + _size(see)) * bool(b.rows) for b in blocks)
    room = float("inf") if limit is None else limit - fixed
    parts = []
    for block in blocks:
        shown = 0
        while shown < len(block.rows) and (size := _size(block.rows[shown]) + 1) <= room:
            room -= size
            shown += 1
        parts.append("\n".join([block.head, *block.rows[:shown]]))
        if left_out := len(block.rows) - shown:
            parts.append(f"… and {counted(left_out, 'more row')}. {see}".rstrip())
    return "\n\n".join(parts) + "\n"


def render_markdown(delta: Delta) -> str:
    lead = [f"**{summary(delta).capitalize()}.**", *header_changes(delta)]
    return fit([Block(" ".join(lead)), *blocks(delta)])


def header_changes(delta: Delta, keys: Sequence[str] = tuple(HEADERS)) -> list[str]:
    return [
        f"{HEADERS[key]} {text(old or 'none', 40)} → {text(new or 'none', 40)}."
        for key, (old, new) in delta.headers.items()
        if key in keys
    ]


def blocks(delta: Delta, *, mark_new: bool = True) -> list[Block]:
    added, removed = by_scenario(delta, "added"), by_scenario(delta, "removed")
    headings = ["Subject", *(heading for heading, _, _ in COLUMNS)]
    notes = [SEES_REPORT.legend] if any(subject.sees_report for subject in delta.subjects) else []
    notes += ["Totals are over the scenarios that both sides share."] if added or removed else []
    cells = [
        [
            "**regression**" if change.regression else "changed",
            text(name),
            f"{text(change.scenario)}: {text(change.title, 120)}",
            text(what_changed(change)),
            ", ".join(
                f"**{c}**" if c == "unexplained" else c for c in dict.fromkeys(change.causes)
            ),
        ]
        for name, change in delta.cells()
    ]
    scenarios = [
        *(["added", text(key), text(outcomes, 600)] for key, outcomes in added.items()),
        *(["removed", text(key), text(outcomes, 600)] for key, outcomes in removed.items()),
        *(["edited", text(key), "no cell changed"] for key in quietly_edited(delta)),
    ]
    return [
        *_table(headings, [_totals(subject, mark_new) for subject in delta.subjects]),
        *([Block(f"<sub>{' '.join(notes)}</sub>")] if notes else []),
        *_table(["Cell", "Subject", "Scenario", "Change", "Cause"], cells),
        *_table(["Corpus", "Scenario", "Outcomes"], scenarios),
    ]


def _totals(subject: SubjectDelta, mark_new: bool) -> list[str]:
    note = standing(subject) if mark_new else ""
    label = text(subject.name) + " †" * subject.sees_report + f" ({note})" * bool(note)
    figures = (figure(subject, key, out_of) for _, key, out_of in COLUMNS)
    return [label, *(f"{value} (**{step}**)" if step else value for value, step in figures)]


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Block]:
    lines = table(headings, rows).split("\n")
    return [Block("\n".join(lines[:2]), lines[2:])] if rows else []


def _size(part: str) -> int:
    return len(part.encode())
