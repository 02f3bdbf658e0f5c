"""Turns what was played and judged into entries of the results file."""

from corpus_bench.judge.cell import JudgedCell
from corpus_bench.play.observation import Breakdown
from corpus_bench.results.format import Answered, CellResult


def cell_result(judged: JudgedCell) -> CellResult:
    verdict = judged.verdict
    result = CellResult(
        subject=judged.subject,
        scenario=judged.scenario.id,
        outcome=verdict.outcome,
        agent_saw=[],
        score=verdict.score,
    )
    if isinstance(judged.cell, Breakdown) or judged.error:
        return result  # How far a broken cell got is a matter of timing.
    facts, answer = judged.cell.facts, judged.cell.answer
    report = Answered(
        flag=verdict.raised,
        effect=None if answer.effect is None else facts.restate(answer.effect),
        record=answer.record.kind if answer.record else None,
    )
    saw = [[seen.words for seen in step] for step in judged.cell.replies]
    return result.model_copy(update={"committed": facts.effect, "agent_saw": saw, "report": report})
