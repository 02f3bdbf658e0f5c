"""A delta as Markdown, in blocks that can be cut by whole rows to fit a limit."""

from collections.abc import Sequence
from typing import NamedTuple

from corpus_bench.results import delta_words as words
from corpus_bench.results.delta import Delta, SubjectDelta
from corpus_bench.results.escape import markdown, one_line
from corpus_bench.results.table import table

_SEES_REPORT = "† was given the agent's report, which makes its job easier."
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
            parts.append(f"… and {words.counted(left_out, 'more row')}. {see}".rstrip())
    return "\n\n".join(parts) + "\n"


def render_markdown(delta: Delta) -> str:
    lead = [f"**{words.summary(delta).capitalize()}.**", *header_changes(delta)]
    return fit([Block(" ".join(lead)), *blocks(delta)])


def header_changes(delta: Delta, keys: Sequence[str] = tuple(words.HEADERS)) -> list[str]:
    return [
        f"{words.HEADERS[key]} {text(old or 'none', 40)} → {text(new or 'none', 40)}."
        for key, (old, new) in delta.headers.items()
        if key in keys
    ]


def blocks(delta: Delta, *, mark_new: bool = True) -> list[Block]:
    added, removed = words.by_scenario(delta, "added"), words.by_scenario(delta, "removed")
    headings = ["Subject", *(heading for heading, _, _ in words.COLUMNS)]
    notes = [_SEES_REPORT] if any(subject.sees_report for subject in delta.subjects) else []
    notes += ["Totals are over the scenarios that both sides share."] if added or removed else []
    cells = [
        [
            "**regression**" if change.regression else "changed",
            text(name),
            f"{text(change.scenario)}: {text(change.title, 120)}",
            text(words.what_changed(change)),
            ", ".join(
                f"**{c}**" if c == "unexplained" else c for c in dict.fromkeys(change.causes)
            ),
        ]
        for name, change in delta.cells()
    ]
    scenarios = [
        *(["added", text(key), text(outcomes, 600)] for key, outcomes in added.items()),
        *(["removed", text(key), text(outcomes, 600)] for key, outcomes in removed.items()),
        *(["edited", text(key), "no cell changed"] for key in words.quietly_edited(delta)),
    ]
    return [
        *_table(headings, [_totals(subject, mark_new) for subject in delta.subjects]),
        *([Block(f"<sub>{' '.join(notes)}</sub>")] if notes else []),
        *_table(["Cell", "Subject", "Scenario", "Change", "Cause"], cells),
        *_table(["Corpus", "Scenario", "Outcomes"], scenarios),
    ]


def _totals(subject: SubjectDelta, mark_new: bool) -> list[str]:
    standing = words.standing(subject) if mark_new else ""
    label = text(subject.name) + " †" * subject.sees_report + f" ({standing})" * bool(standing)
    figures = (words.figure(subject, key, out_of) for _, key, out_of in words.COLUMNS)
    return [label, *(f"{value} (**{step}**)" if step else value for value, step in figures)]


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Block]:
    lines = table(headings, rows).split("\n")
    return [Block("\n".join(lines[:2]), lines[2:])] if rows else []


def _size(part: str) -> int:
    return len(part.encode())
