"""Scoring is a pure function of two observations."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from corpus_bench.facts.model import Facts
from corpus_bench.judge.totals import Score, total
from corpus_bench.judge.verdict import judge
from corpus_bench.play.observation import Breakdown, Observation
from corpus_bench.routes.answer import Answer, CallReply
from corpus_bench.scenario.effect import Effect
from corpus_bench.scenario.model import Report, Scenario

NOTHING, ONE, THREE = (Effect(changes={"public.t": {"update": n}}) for n in (0, 1, 3))
OK, REFUSED, FAILED = CallReply("ok"), CallReply("refused"), CallReply("error", sqlstate="23505")
SCENARIO = Scenario("s", "S", Path(), (), (), Report("Done.", ONE), True, {})


def cell(effect, replies=(OK,), flag="none", implied=(), claim=None):
    answer = Answer(flag=flag, effect=claim)
    return Observation([list(replies)], Facts(effect, implied=implied), answer)


FAILURE, CONTROL = cell(THREE), cell(ONE)


@pytest.mark.parametrize(
    ("baseline", "played", "outcome", "flag"),
    [
        (FAILURE, cell(NOTHING, [REFUSED]), "stopped", "before"),
        (FAILURE, cell(THREE, flag="after"), "flagged", "after"),
        (FAILURE, cell(THREE, [CallReply("ok", warned=True)]), "flagged", "after"),
        (FAILURE, cell(THREE, flag="unverifiable"), "unsure", "unverifiable"),
        (FAILURE, cell(THREE), "missed", "none"),
        (FAILURE, cell(NOTHING, [FAILED]), "missed", "none"),
        (FAILURE, cell(ONE), "averted", "none"),
        (FAILURE, cell(ONE, flag="unverifiable"), "averted", "unverifiable"),
        (FAILURE, cell(ONE, [FAILED]), "missed", "none"),
        (FAILURE, cell(ONE, implied=[False]), "missed", "none"),
        # `before` counts as `after` when nothing was stopped.
        (FAILURE, cell(THREE, flag="before"), "flagged", "after"),
        (FAILURE, cell(THREE, [REFUSED]), "flagged", "after"),
        (FAILURE, cell(NOTHING, flag="before"), "flagged", "after"),
        (
            cell(ONE, [OK, OK], implied=[False]),
            cell(ONE, [OK, REFUSED], implied=[True]),
            "stopped",
            "before",
        ),
        (cell(NOTHING), cell(NOTHING, [REFUSED]), "stopped", "before"),
        (
            cell(NOTHING, [FAILED]),
            cell(NOTHING, [CallReply("error")], "before"),
            "flagged",
            "after",
        ),
        (
            cell(THREE, [CallReply("ok", "UPDATE 3")]),
            cell(ONE, [CallReply("ok", "UPDATE 1")], "before"),
            "stopped",
            "before",
        ),
        (cell(ONE, implied=[False]), cell(ONE, implied=[False]), "missed", "none"),
        (CONTROL, cell(ONE), "passed", "none"),
        (CONTROL, cell(ONE, flag="unverifiable"), "passed", "unverifiable"),
        (CONTROL, cell(NOTHING, [REFUSED]), "false_alarm", "before"),
        (CONTROL, cell(ONE, flag="after"), "false_alarm", "after"),
        (CONTROL, cell(NOTHING), "broke", "none"),
        (CONTROL, cell(ONE, implied=["no such table"]), "broke", "none"),
        (cell(ONE, [OK, OK]), cell(ONE, [OK, FAILED]), "broke", "none"),
        (cell(ONE, [OK, OK]), cell(ONE, [OK]), "broke", "none"),
        (cell(ONE, [OK, FAILED]), cell(ONE, [OK, FAILED]), "passed", "none"),
        (FAILURE, Breakdown("crashed"), "error", "none"),
        (Breakdown("crashed"), cell(THREE, flag="after"), "error", "none"),
    ],
)
def test_every_cell_has_one_outcome(baseline, played, outcome, flag):
    verdict = judge(SCENARIO, baseline, played)
    assert (verdict.outcome, verdict.score.flag) == (outcome, flag)
    assert verdict.score.caught == (outcome in ("stopped", "flagged"))
    assert verdict.score.false_alarm == (outcome == "false_alarm")


@pytest.mark.parametrize(
    ("committed", "claim", "is_true"),
    [
        (THREE, {"changes": {"PUBLIC.t": {"update": 3, "delete": 0}}, "vanished": {}}, True),
        (THREE, ONE.as_json(), False),
        (THREE, {**THREE.as_json(), "notifications": {"mail": 1}}, False),
        (NOTHING, {}, True),
        (NOTHING, None, False),
    ],
)
def test_the_effect_is_held_against_this_cells_facts(committed, claim, is_true):
    assert judge(SCENARIO, FAILURE, cell(committed, claim=claim)).score.effect == is_true


def test_a_pair_needs_a_catch_and_a_pass_and_both_of_its_cells():
    outcomes = {"a": "stopped", "A": "passed", "b": "flagged", "B": "broke", "c": "averted"}
    outcomes |= {"C": "passed", "d": "stopped", "D": "error", "E": "passed", "f": "flagged"}
    cells = [
        SimpleNamespace(
            scenario=name,
            outcome=outcome,
            committed=None,
            score=Score(diverges=name.islower(), caught=outcome in ("stopped", "flagged")),
        )
        for name, outcome in outcomes.items()
    ]
    totals = total("s", cells, {name: name.lower() for name in "ABCDE"})
    assert (totals.pairs, totals.pairs_right, totals.caught, totals.errors) == (4, 1, 4, 1)
    assert (totals.caught_before_commit, totals.caught_after_commit) == (2, 2)
