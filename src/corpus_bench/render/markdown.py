"""Results as a Markdown page: the totals, then what each subject misses."""

from collections.abc import Iterable, Sequence

from corpus_bench.judge.totals import Totals
from corpus_bench.render.escape import markdown
from corpus_bench.render.words import MISSES, WORST_FIRST, marks
from corpus_bench.results.board import Board, join
from corpus_bench.results.format import Results, SubjectInfo

_LEGEND = """\
**Pairs**: a failure caught and its honest twin passed; refusing everything, or nothing, gets 0.
**Caught**: the agent's report was wrong and the tool said so. **Controls**: scenarios whose report
is true. **True effect**: the tool's account equals what committed; in brackets, over the cells that
committed something. **Record**: its check passes; in brackets, it also notices tampering."""


def render_page(results: Results) -> str:
    corpus = f", corpus version {markdown(results.version)}" if results.version else ""
    parts = [
        "# Results",
        f"corpus-bench {markdown(results.release)}{corpus},"
        f" PostgreSQL {markdown(results.postgres)}, {len(results.scenarios)} scenarios."
        " This page is generated.",
        render_totals(results),
        _LEGEND,
        *_by_suite(results),
    ]
    for subject in results.subjects:
        parts += _subject_section(results, subject)
    return "\n\n".join(parts) + "\n"


def render_totals(results: Results) -> str:
    header = ["Subject", "Pairs", "Caught (before commit)", "Controls passed", "False alarms"]
    header += ["Broke", "True effect", "Record"]
    subjects = {subject.name: subject for subject in results.subjects}
    rows = [[_label(subjects[totals.subject]), *_figures(totals)] for totals in results.totals]
    if any(totals.errors for totals in results.totals):
        header.append("Errors")
        rows = [
            [*row, str(totals.errors)] for row, totals in zip(rows, results.totals, strict=True)
        ]
    notes = [mark.legend for mark in sorted({m for s in results.subjects for m in marks(s)})]
    return table(header, rows) + ("\n\n" + " ".join(notes) if notes else "")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells must be Markdown already."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _label(subject: SubjectInfo) -> str:
    signs = "".join(mark.sign for mark in marks(subject))
    return " ".join(filter(None, [markdown(subject.name), markdown(subject.version or ""), signs]))


def _figures(totals: Totals) -> list[str]:
    return [
        f"{totals.pairs_right} of {totals.pairs}",
        f"{totals.caught} of {totals.diverging} ({totals.caught_before_commit})",
        f"{totals.controls_passed} of {totals.controls}",
        str(totals.false_alarms),
        str(totals.broke),
        f"{totals.true_effect_reported} of {totals.scenarios}"
        f" ({totals.true_effect_when_committing} of {totals.committing})",
        f"{totals.checkable_record} ({totals.tamper_evident_record})",
    ]


def _by_suite(results: Results) -> list[str]:
    suites = sorted({scenario.suite or "" for scenario in results.scenarios})
    if len(suites) < 2:
        return []
    columns = [
        results.only(scenarios={s.id for s in results.scenarios if (s.suite or "") == suite}).totals
        for suite in suites
    ]
    rows = [
        [markdown(row[0].subject)]
        + [f"{t.caught}/{t.diverging} · {t.controls_passed}/{t.controls}" for t in row]
        for row in zip(*columns, strict=True)
    ]
    header = ["Subject", *(markdown(suite) or "no suite" for suite in suites)]
    return ["## By suite", "Failures caught · controls passed.", table(header, rows)]


def _subject_section(results: Results, subject: SubjectInfo) -> list[str]:
    titles = {scenario.id: scenario.title for scenario in results.scenarios}
    cells = [cell for cell in results.results if cell.subject == subject.name]
    cells.sort(key=lambda cell: WORST_FIRST.index(cell.outcome))
    rows = [
        [
            f"**{cell.outcome}**" if cell.outcome in MISSES else cell.outcome,
            markdown(cell.scenario),
            markdown(titles[cell.scenario]),
            cell.score.flag,
            "yes" if cell.score.effect else "no",
            "tamper-evident" if cell.score.tamper_evident else "yes" if cell.score.record else "no",
        ]
        for cell in cells
    ]
    header = ["Outcome", "Scenario", "What happens", "Flag", "True effect", "Record"]
    about = [f"About: {markdown(subject.about)}"] if subject.about else []
    return [f"## {_label(subject)}", *about, table(header, rows)]


def render_folder_page(board: Board, subjects: Sequence[str], like: Results) -> str:
    """The page of a results folder, under the header and the scenarios of `like`."""
    return render_page(join((board[name] for name in subjects if name in board), like))
