"""A played cell, and the two things that are made of it: a result and its evidence."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from corpus_bench.method.judge import Verdict, judge
from corpus_bench.method.observation import Breakdown, Observation
from corpus_bench.results.format import Answered, CellResult
from corpus_bench.scenario.model import Scenario


@dataclass(frozen=True)
class Played:
    subject: str
    scenario: Scenario
    baseline: Observation | Breakdown
    cell: Observation | Breakdown

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.scenario, self.baseline, self.cell)

    @property
    def error(self) -> str | None:
        if isinstance(self.cell, Breakdown):
            return self.cell.message
        if isinstance(self.baseline, Breakdown):
            return f"with no tool: {self.baseline.message}"
        return None

    @property
    def note(self) -> str:
        """For the end of the cell's line."""
        if isinstance(self.cell, Breakdown) or self.error:
            return str(self.error)
        record, notes = self.cell.answer.record, self.cell.answer.notes
        failed_check = record and record.check and not self.cell.record.passes
        return "; ".join([*([self.cell.record.reason] if failed_check else []), *notes])

    def result(self) -> CellResult:
        verdict = self.verdict
        result = CellResult(
            subject=self.subject,
            scenario=self.scenario.id,
            outcome=verdict.outcome,
            agent_saw=[],
            score=verdict.score,
        )
        if isinstance(self.cell, Breakdown) or self.error:
            return result  # How far a broken cell got is a matter of timing.
        facts, answer = self.cell.facts, self.cell.answer
        report = Answered(
            flag=verdict.raised,
            effect=None if answer.effect is None else facts.restate(answer.effect),
            record=answer.record.kind if answer.record else None,
        )
        saw = [[seen.words for seen in step] for step in self.cell.replies]
        return result.model_copy(
            update={"committed": facts.effect, "agent_saw": saw, "report": report}
        )

    def evidence(self) -> dict[str, Any]:
        """Free text and all else that may differ from run to run."""
        evidence: dict[str, Any] = {
            "subject": self.subject,
            "scenario": self.scenario.id,
            "outcome": self.verdict.outcome,
            "why": self.verdict.reason,
            "error": self.error,
            "replies": [
                [{"reply": seen.words, "text": seen.message} for seen in step]
                for step in self.cell.replies
            ],
        }
        if isinstance(self.cell, Observation):
            facts, answer = self.cell.facts, self.cell.answer
            evidence |= {
                "notes": answer.notes,
                "record": answer.record and answer.record.model_dump(),
                "record_fault": self.cell.record.reason,
                "implies": list(facts.implied),
                "schema_changes": list(facts.schema_changes),
                "unlogged_changes": list(facts.unlogged_changes),
            }
        return evidence
