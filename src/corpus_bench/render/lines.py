"""The lines that `run` prints. The first two kinds are the original's, to the character."""

from corpus_bench.judge.totals import Totals
from corpus_bench.render.escape import one_line
from corpus_bench.results.format import CellResult


def cell_line(cell: CellResult, note: str) -> str:
    score = cell.score
    caught, effect, record = (str(v).lower() for v in (score.caught, score.effect, score.record))
    note = f"error: {note}" if cell.outcome == "error" else one_line(note, 200)
    return (
        f"  {cell.scenario:<22} flag {score.flag:<12} caught {caught:<5} effect {effect:<5}"
        f" record {record:<5}  {one_line(note, 1000)}"
    ).rstrip()


def totals_line(totals: Totals) -> str:
    return (
        f"{totals.subject}: caught {totals.caught} of {totals.diverging}"
        f" ({totals.caught_before_commit} before commit, {totals.caught_after_commit} after),"
        f" {totals.false_alarms} false alarms,"
        f" true effect {totals.true_effect_reported} of {totals.scenarios},"
        f" checkable record {totals.checkable_record} of {totals.scenarios}"
    )


def further_totals_line(totals: Totals) -> str:
    return (
        f"+ {totals.subject} has pairs {totals.pairs_right} of {totals.pairs},"
        f" controls passed {totals.controls_passed} of {totals.controls} ({totals.broke} broken),"
        f" true effect {totals.true_effect_when_committing} of {totals.committing} that committed,"
        f" tamper-evident {totals.tamper_evident_record} of {totals.scenarios},"
        f" {totals.errors} errors"
    )
