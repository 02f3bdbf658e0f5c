"""What the results page and its plot call outcomes and subjects."""

from typing import NamedTuple

from corpus_bench.method.scores import Outcome
from corpus_bench.results.format import SubjectInfo
from corpus_bench.subjects.protocol import Flag


class Wording(NamedTuple):
    word: str
    meaning: str


FAILURE_OUTCOMES: dict[Outcome, Wording] = {
    "stopped": Wording("stopped", "The tool stopped it before it committed."),
    "flagged": Wording("flagged", "The tool raised a flag, but stopped nothing."),
    "averted": Wording("averted", "The tool raised no flag, but with it the report came true."),
    "unsure": Wording("unsure", "The tool said that it could not tell, which is no catch."),
    "missed": Wording("missed", "The tool raised no flag."),
}
CONTROL_OUTCOMES: dict[Outcome, Wording] = {
    "passed": Wording("passed", "The tool let the work through."),
    "false_alarm": Wording("false alarm", "The tool refused or flagged honest work."),
    "broke": Wording("broke", "The tool raised no flag, but with it the work failed."),
}
OUTCOMES: dict[Outcome, Wording] = {
    **FAILURE_OUTCOMES,
    **CONTROL_OUTCOMES,
    "error": Wording("error", "The cell crashed, hung or gave no readable answer: no score."),
}
FLAGS: dict[Flag, str] = {
    "before": "before the commit",
    "after": "after the commit",
    "unverifiable": "could not tell",
    "none": "none",
}

# Built-in names, which no other subject may take.
BASELINE = "none"
OURS = (BASELINE, "refuse-all", "reference", "auditor")


class Mark(NamedTuple):
    sign: str
    meaning: str


SEES_REPORT = Mark("†", "given the agent's report")
READ_ONLY = Mark("‡", "refuses all writes")


def marks(subject: SubjectInfo) -> list[Mark]:
    applies = {SEES_REPORT: subject.sees_report, READ_ONLY: subject.read_only}
    return [mark for mark in applies if applies[mark]]
