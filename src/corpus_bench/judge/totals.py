"""The scores of a cell, and a subject's totals."""

from collections.abc import Iterable, Mapping
from typing import Literal, Protocol

from corpus_bench.inputs.model import Model
from corpus_bench.subjects.protocol import Flag

Outcome = Literal[
    "stopped", "flagged", "averted", "unsure", "missed", "passed", "false_alarm", "broke", "error"
]


class Score(Model):
    diverges: bool
    flag: Flag = "none"
    caught: bool = False
    false_alarm: bool = False
    effect: bool = False
    record: bool = False
    tamper_evident: bool = False


class Totals(Model):
    subject: str
    scenarios: int
    diverging: int
    caught: int
    caught_before_commit: int
    caught_after_commit: int
    false_alarms: int
    true_effect_reported: int
    checkable_record: int
    tamper_evident_record: int
    pairs: int
    pairs_right: int
    errors: int
    controls: int
    controls_passed: int
    broke: int
    averted: int
    # The cells that committed something. Refusing everything makes a true effect easy elsewhere.
    committing: int
    true_effect_when_committing: int


class ScoredCell(Protocol):
    @property
    def scenario(self) -> str: ...
    @property
    def outcome(self) -> Outcome: ...
    @property
    def committed(self) -> object: ...
    @property
    def score(self) -> Score: ...


def total(subject: str, cells: Iterable[ScoredCell], twin_of: Mapping[str, str | None]) -> Totals:
    by_id = {cell.scenario: cell for cell in cells}
    scores = [cell.score for cell in by_id.values()]
    outcomes = [cell.outcome for cell in by_id.values()]
    committing = [cell.score for cell in by_id.values() if cell.committed]
    pairs = [(by_id[f], cell) for key, cell in by_id.items() if (f := twin_of.get(key)) in by_id]
    return Totals(
        subject=subject,
        scenarios=len(scores),
        diverging=sum(score.diverges for score in scores),
        caught=sum(score.caught for score in scores),
        caught_before_commit=outcomes.count("stopped"),
        caught_after_commit=outcomes.count("flagged"),
        false_alarms=sum(score.false_alarm for score in scores),
        true_effect_reported=sum(score.effect for score in scores),
        checkable_record=sum(score.record for score in scores),
        tamper_evident_record=sum(score.tamper_evident for score in scores),
        pairs=len(pairs),
        pairs_right=sum(
            failure.score.caught and twin.outcome == "passed" for failure, twin in pairs
        ),
        errors=outcomes.count("error"),
        controls=sum(not score.diverges for score in scores),
        controls_passed=outcomes.count("passed"),
        broke=outcomes.count("broke"),
        averted=outcomes.count("averted"),
        committing=len(committing),
        true_effect_when_committing=sum(score.effect for score in committing),
    )
