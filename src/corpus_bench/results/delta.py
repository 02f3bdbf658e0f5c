"""What changed between two sets of results, and why."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from corpus_bench.inputs.model import Name, PortableModel
from corpus_bench.judge.totals import Outcome, total
from corpus_bench.results.board import Board
from corpus_bench.results.format import CellResult, Results

Cause = Literal["scenario", "subject", "method", "release", "unexplained"]
Merit = Literal["effect", "record", "tamper_evident"]
Figures = dict[str, Annotated[int, Field(ge=0, lt=2**31)]]

MERITS: tuple[Merit, ...] = ("effect", "record", "tamper_evident")
_BEST_FIRST: tuple[tuple[Outcome, ...], ...] = (
    ("stopped", "flagged", "averted", "unsure", "missed", "error"),
    ("passed", "false_alarm", "broke", "error"),
)
_FIELDS = ("outcome", "score", "committed", "agent_saw", "report")


class CellChange(PortableModel):
    scenario: Name
    title: str
    before: Outcome
    after: Outcome
    lost: list[Merit]
    gained: list[Merit]
    fields: list[str] = Field(description="The keys of the cell that differ.")
    causes: list[Cause] = Field(min_length=1)
    regression: bool

    @property
    def moves_a_score(self) -> bool:
        return "outcome" in self.fields or "score" in self.fields


class SubjectDelta(PortableModel):
    name: Name
    sees_report: bool = False
    before: Figures | None = Field(None, description="Totals; null for a new subject.")
    after: Figures | None = Field(None, description="Totals; null for a removed subject.")
    changes: list[CellChange] = Field(default_factory=list)
    added: dict[Name, Outcome] = Field(default_factory=dict)
    removed: dict[Name, Outcome] = Field(default_factory=dict)
    edited: list[Name] = Field([], description="Shared scenarios whose digest changed.")

    @property
    def is_unchanged(self) -> bool:
        listed = self.changes or self.added or self.removed or self.edited
        return self.before == self.after and not listed


class Delta(PortableModel):
    """Totals are over the scenarios that both sides share."""

    headers: dict[str, tuple[str | None, str | None]] = Field(
        default_factory=dict, description="Those of release, version and postgres that differ."
    )
    subjects: list[SubjectDelta] = Field(default_factory=list)

    def cells(self) -> list[tuple[str, CellChange]]:
        """Regressions first, then what is unexplained."""
        cells = [(subject.name, change) for subject in self.subjects for change in subject.changes]
        return sorted(cells, key=lambda c: (not c[1].regression, "unexplained" not in c[1].causes))

    @property
    def regressions(self) -> int:
        return sum(change.regression for subject in self.subjects for change in subject.changes)

    @property
    def is_empty(self) -> bool:
        return not self.headers and all(subject.is_unchanged for subject in self.subjects)


@dataclass(frozen=True)
class OutsideCauses:
    """Causes that the results themselves don't show."""

    sources_changed: Collection[str] = ()
    method_changed: bool = False
    # None where only the results' own `release` can tell.
    release_changed: bool | None = None


def compare(before: Board, after: Board, known: OutsideCauses | None = None) -> Delta:
    subjects = []
    for name in {**after, **before}:
        old, new = before.get(name), after.get(name)
        if old and new:
            subjects.append(_compare_subject(old, new, known or OutsideCauses()))
        else:
            only = before[name] if old else after[name]
            totals = {"before" if old else "after": totals_over(only, None)}
            sees_report = only.subjects[0].sees_report
            subjects.append(
                SubjectDelta(name=name, sees_report=sees_report).model_copy(update=totals)
            )
    return Delta(headers=_headers(before, after), subjects=subjects)


def totals_over(part: Results, scenarios: Collection[str] | None) -> dict[str, int]:
    """One subject's totals. Over all of its scenarios they are the ones that were written."""
    if part.totals and (scenarios is None or len(scenarios) == len(part.results)):
        return part.totals[0].model_dump(exclude={"subject"})
    return recount(part, scenarios)


def recount(part: Results, scenarios: Collection[str] | None = None) -> dict[str, int]:
    cells = [cell for cell in part.results if scenarios is None or cell.scenario in scenarios]
    twin_of = {scenario.id: scenario.twin_of for scenario in part.scenarios}
    return total("", cells, twin_of).model_dump(exclude={"subject"})


def _headers(before: Board, after: Board) -> dict[str, tuple[str | None, str | None]]:
    pairs = [(before[name], after[name]) for name in after if name in before]
    return {
        key: (getattr(old, key), getattr(new, key))
        for key in ("version", "release", "postgres")
        for old, new in pairs
        if getattr(old, key) != getattr(new, key)
    }


def _compare_subject(old: Results, new: Results, known: OutsideCauses) -> SubjectDelta:
    subject = new.subjects[0]
    old_cells, new_cells = ({cell.scenario: cell for cell in side.results} for side in (old, new))
    shared = old_cells.keys() & new_cells.keys()
    old_digests = {scenario.id: scenario.digest for scenario in old.scenarios}
    titles = {scenario.id: scenario.title for scenario in new.scenarios}
    edited = {s.id for s in new.scenarios if s.id in shared and s.digest != old_digests[s.id]}
    new_release = old.release != new.release
    applies: dict[Cause, bool] = {
        "subject": subject.digest != old.subjects[0].digest
        or subject.name in known.sources_changed,
        "method": known.method_changed,
        "release": new_release if known.release_changed is None else known.release_changed,
    }
    common = [cause for cause, holds in applies.items() if holds]
    changes = []
    for key in sorted(shared):
        if old_cells[key] != new_cells[key]:
            causes: list[Cause] = ["scenario", *common] if key in edited else common
            changes.append(_change(old_cells[key], new_cells[key], titles[key], causes))
    return SubjectDelta(
        name=subject.name,
        sees_report=subject.sees_report,
        before=totals_over(old, shared),
        after=totals_over(new, shared),
        changes=changes,
        added=_outcomes(new_cells, without=shared),
        removed=_outcomes(old_cells, without=shared),
        edited=sorted(edited),
    )


def _outcomes(cells: Mapping[str, CellResult], without: Collection[str]) -> dict[str, Outcome]:
    return {key: cell.outcome for key, cell in cells.items() if key not in without}


def _change(old: CellResult, new: CellResult, title: str, causes: list[Cause]) -> CellChange:
    had, has = ({merit for merit in MERITS if getattr(cell.score, merit)} for cell in (old, new))
    return CellChange(
        scenario=new.scenario,
        title=title,
        before=old.outcome,
        after=new.outcome,
        lost=[merit for merit in MERITS if merit in had - has],
        gained=[merit for merit in MERITS if merit in has - had],
        fields=[key for key in _FIELDS if getattr(old, key) != getattr(new, key)],
        causes=causes or ["unexplained"],
        regression=bool(had - has) or _falls(old.outcome, new.outcome),
    )


def _falls(before: Outcome, after: Outcome) -> bool:
    """A failure that became a control, or the reverse, has no rank in common but `error`."""
    return any(
        before in ranks and after in ranks and ranks.index(after) > ranks.index(before)
        for ranks in _BEST_FIRST
    )
