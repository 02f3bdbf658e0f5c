"""A delta in plain words: the phrases that every rendering shares, and the terminal's lines."""

from collections.abc import Iterator, Mapping

from corpus_bench.results.delta import CellChange, Delta, SubjectDelta
from corpus_bench.results.escape import one_line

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


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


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
