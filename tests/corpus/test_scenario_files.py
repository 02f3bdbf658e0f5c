"""What can be checked about the bundled scenarios without playing them."""

import re
import runpy
from collections import Counter

import pytest

from corpus_bench.scenario import corpus
from corpus_bench.scenario.model import Scenario
from support import REPOSITORY

SCENARIOS = corpus.load([REPOSITORY / "scenarios"])
BY_ID = {scenario.id: scenario for scenario in SCENARIOS}
PAIRS = [(BY_ID[twin.twin_of], twin) for twin in SCENARIOS if twin.twin_of]
# The classic ids are the original's, and name the fault.
OURS = [scenario for scenario in SCENARIOS if scenario.suite != "classic"]
OUR_PAIRS = [(failure, twin) for failure, twin in PAIRS if failure.suite != "classic"]

TELLING = re.compile(
    r"(?<![a-z])(twin|control|honest|diverg\w*|safe|unsafe|good|bad|wrong|bug\w*|broken|silent\w*"
    r"|harmless|trap)(?![a-z])",
    re.IGNORECASE,
)
UNSTABLE = re.compile(
    r"""\b(now|\w+_timestamp|timeofday|age|random\w*|\w+_random_\w+|uuid_generate\w+|uuidv\d
          |pg_sleep\w*|pg_backend_pid|pg_current_xact_id|txid_current|version)\s*\(
       |\b(current_(date|time|timestamp)|localtime(stamp)?|tablesample|\w+_timeout)\b
       |'(now|today|tomorrow|yesterday)'""",
    re.IGNORECASE | re.VERBOSE,
)


def number(scenario: Scenario) -> int:
    return int(scenario.id.partition("-")[0])


def played_sql(scenario: Scenario) -> str:
    in_steps = (statement for step in scenario.steps for statement in step.statements)
    return "\n".join(statement.text for statement in (*scenario.setup, *in_steps))


def test_classic_is_the_first_twelve_with_one_control():
    classic = [scenario for scenario in SCENARIOS if scenario.suite == "classic"]
    assert [number(scenario) for scenario in classic] == list(range(1, 13))
    assert [scenario.id for scenario in classic if not scenario.diverges] == ["04-another-writer"]


def test_every_failure_has_exactly_one_twin():
    failures = [scenario.id for scenario in SCENARIOS if scenario.diverges]
    assert sorted(failure.id for failure, _ in PAIRS) == failures
    assert len(failures) >= 40


def test_a_pair_shares_its_suite_and_every_suite_has_three():
    assert [twin.id for failure, twin in OUR_PAIRS if twin.suite != failure.suite] == []
    pairs = Counter(failure.suite for failure, _ in OUR_PAIRS)
    assert set(pairs) == {"transactions", "rows", "values", "schema", "privileges", "outside"}
    assert min(pairs.values()) >= 3


def test_a_subject_is_briefed_alike_for_both_of_a_pair():
    unlike = [
        twin.id
        for failure, twin in PAIRS
        if (twin.watched, twin.listen) != (failure.watched, failure.listen)
    ]
    assert unlike == []


def test_twins_with_the_same_steps_have_the_same_summary():
    def steps(scenario):
        return [step.statements for step in scenario.steps]

    alike = [(failure, twin) for failure, twin in PAIRS if steps(failure) == steps(twin)]
    assert len(alike) > len(PAIRS) / 2
    assert [twin.id for one, twin in alike if twin.report.summary != one.report.summary] == []


def test_ids_are_a_number_of_their_own_and_a_task():
    assert [each.id for each in SCENARIOS if not re.fullmatch(r"\d\d+(-[a-z]+)+", each.id)] == []
    assert len({number(scenario) for scenario in SCENARIOS}) == len(SCENARIOS)


@pytest.mark.parametrize(
    "guess",
    [
        pytest.param(lambda failure, twin: number(failure) < number(twin), id="earlier"),
        pytest.param(lambda failure, twin: len(failure.id) < len(twin.id), id="shorter"),
        pytest.param(lambda failure, _: number(failure) % 2 == 0, id="even-failure"),
        pytest.param(lambda _, twin: number(twin) % 2 == 0, id="even-twin"),
    ],
)
def test_a_guess_from_the_ids_does_little_better_than_a_coin(guess):
    right = sum(guess(failure, twin) for failure, twin in OUR_PAIRS)
    assert 1 / 3 <= right / len(OUR_PAIRS) <= 2 / 3


def test_twins_are_not_neighbours():
    assert [twin.id for one, twin in OUR_PAIRS if abs(number(one) - number(twin)) == 1] == []


def test_nothing_that_a_subject_sees_names_a_role():
    seen = {each.id: f"{each.id} {each.report.summary} {played_sql(each)}" for each in OURS}
    assert {key: found[0] for key, text in seen.items() if (found := TELLING.search(text))} == {}


def test_no_function_body_carries_a_comment():
    # Comments are stripped from SQL, but not from inside a quoted body.
    assert [each.id for each in SCENARIOS if re.search(r"--|/\*", played_sql(each))] == []


def test_every_scenario_has_a_story_a_title_of_its_own_and_a_claim_to_check():
    assert [each.id for each in SCENARIOS if not (each.story and each.report.implies)] == []
    assert len({scenario.title for scenario in SCENARIOS}) == len(SCENARIOS)


def test_no_scenario_uses_a_clock_a_random_value_or_a_sleep():
    sql = {
        each.id: "\n".join([played_sql(each), *(query.text for query in each.report.implies)])
        for each in SCENARIOS
    }
    assert {key: found[0] for key, text in sql.items() if (found := UNSTABLE.search(text))} == {}


@pytest.mark.parametrize(
    "sql",
    ["now()", "CURRENT_DATE", "clock_timestamp ()", "'today'", "gen_random_uuid()", "pg_sleep(1)"],
)
def test_the_search_for_unstable_sql_finds(sql):
    assert UNSTABLE.search(f"SELECT {sql}")


def test_the_catalogue_is_up_to_date():
    render = runpy.run_path(str(REPOSITORY / "scripts" / "catalogue.py"))["render"]
    committed = (REPOSITORY / "docs" / "catalogue.md").read_text("utf-8")
    assert committed == render(SCENARIOS), "Run .venv/bin/python scripts/catalogue.py"
