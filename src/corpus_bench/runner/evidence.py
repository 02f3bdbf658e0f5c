"""The evidence of a run: all that is kept out of the results because it may differ each time."""

from typing import Any

from corpus_bench.judge.cell import JudgedCell
from corpus_bench.play.observation import Observation


def cell_evidence(judged: JudgedCell) -> dict[str, Any]:
    evidence: dict[str, Any] = {
        "subject": judged.subject,
        "scenario": judged.scenario.id,
        "outcome": judged.verdict.outcome,
        "why": judged.verdict.reason,
        "error": judged.error,
        "replies": [
            [{"reply": seen.words, "text": seen.message} for seen in step]
            for step in judged.cell.replies
        ],
    }
    if isinstance(judged.cell, Observation):
        facts, answer = judged.cell.facts, judged.cell.answer
        evidence |= {
            "notes": answer.notes,
            "record": answer.record and answer.record.model_dump(),
            "record_fault": judged.cell.record.reason,
            "implies": list(facts.implied),
            "schema_changes": list(facts.schema_changes),
            "unlogged_changes": list(facts.unlogged_changes),
        }
    return evidence
