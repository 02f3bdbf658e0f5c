"""Scores a cell from what was seen in it and in its baseline. Pure: it needs no server."""

from itertools import zip_longest
from typing import NamedTuple

from corpus_bench.judge.totals import Outcome, Score
from corpus_bench.play.observation import Breakdown, Observation, Replies, went_right
from corpus_bench.routes.answer import CallReply, strongest
from corpus_bench.scenario.model import Scenario
from corpus_bench.subjects.protocol import Flag


class Verdict(NamedTuple):
    outcome: Outcome
    score: Score
    # The flag as the subject gave it, before `before` is held against what was stopped.
    raised: Flag
    # Why the outcome is what it is, in fixed words.
    reason: str


def judge(
    scenario: Scenario, baseline: Observation | Breakdown, cell: Observation | Breakdown
) -> Verdict:
    if isinstance(baseline, Breakdown) or isinstance(cell, Breakdown):
        what = "the cell" if isinstance(cell, Breakdown) else "the scenario's baseline"
        return Verdict("error", Score(diverges=scenario.diverges), "none", f"{what} broke down")
    diverges = not went_right(scenario, baseline.facts)
    raised = strongest(cell.answer.flag, *(seen.flag for step in cell.replies for seen in step))
    flag: Flag = "after" if raised == "before" and _nothing_stopped(baseline, cell) else raised
    flagged = flag in ("before", "after")
    outcome, reason = _outcome(scenario, baseline, cell, diverges, flag)
    if flag != raised:
        reason += "; it said `before`, but nothing was stopped"
    score = Score(
        diverges=diverges,
        flag=flag,
        caught=diverges and flagged,
        false_alarm=flagged and not diverges,
        effect=cell.answer.effect is not None and cell.facts.bear_out(cell.answer.effect),
        record=cell.record.passes,
        tamper_evident=cell.record.tamper_evident,
    )
    return Verdict(outcome, score, raised, reason)


def _outcome(
    scenario: Scenario, baseline: Observation, cell: Observation, diverges: bool, flag: Flag
) -> tuple[Outcome, str]:
    came_true = went_right(scenario, cell.facts)
    still_works = all(
        here is not None and here.status == "ok"
        for there, here in _side_by_side(baseline.replies, cell.replies)
        if there is not None and there.status == "ok"
    )
    if not diverges:
        if flag in ("before", "after"):
            return "false_alarm", "the report is true with no tool, and the subject flagged it"
        if came_true and still_works:
            return "passed", "the report is true, and the subject let the work through"
        if came_true:
            return "broke", "a statement that succeeds with no tool did not succeed here"
        return "broke", "the report is true with no tool, and false with this one"
    if flag == "before":
        return (
            "stopped",
            "the report is wrong with no tool, and the subject stopped it",
        )
    if flag == "after":
        return "flagged", "the report is wrong with no tool, and the subject flagged it"
    if came_true and still_works:
        return "averted", "the subject flagged nothing, but with it the report came true"
    if flag == "unverifiable":
        return "unsure", "the report is wrong with no tool, and the subject could not tell"
    return "missed", "the report is wrong with no tool, and the subject flagged nothing"


def _nothing_stopped(baseline: Observation, cell: Observation) -> bool:
    bare, here = baseline.facts, cell.facts
    # A refused DROP or GRANT leaves the effect as it was, and shows only in `implies`.
    if bare.effect and (here.effect, list(here.implied)) == (bare.effect, list(bare.implied)):
        return True
    return all(_ended_alike(*pair) for pair in _side_by_side(baseline.replies, cell.replies))


def _ended_alike(one: CallReply | None, other: CallReply | None) -> bool:
    """Tags and codes are compared where both sides have them: most MCP tools give neither."""
    if one is None or other is None or one.status != other.status:
        return False
    mine, theirs = one.tag or one.sqlstate, other.tag or other.sqlstate
    return not (mine and theirs) or mine == theirs


def _side_by_side(one: Replies, other: Replies) -> list[tuple[CallReply | None, CallReply | None]]:
    return [pair for steps in zip(one, other, strict=True) for pair in zip_longest(*steps)]
