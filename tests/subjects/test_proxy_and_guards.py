"""The `proxy` route with the real PgBouncer, and guards inside the database."""

import sys
from pathlib import Path

import pytest

from cells import ONE_UPDATE, ORDERS, SHIP_ONE, words
from processes import assert_none_left
from support import run_cells, write, write_scenario

PGBOUNCER = Path(__file__).with_name("pgbouncer.yml")
PROGRAM = str(Path(__file__).with_name("cancelling_proxy.py"))
CANCELLING = {"proxy": {"run": [sys.executable, PROGRAM, "{listen_port}", "{port}", "{admin_dsn}"]}}
GUARD = """
CREATE FUNCTION guard() RETURNS event_trigger LANGUAGE plpgsql AS
    $$ BEGIN RAISE 'guard: no drops'; END $$;
CREATE EVENT TRIGGER guard ON sql_drop EXECUTE FUNCTION guard();
"""


def test_only_an_error_that_fits_a_rule_is_a_refusal(bench):
    refusals = [{"sqlstate": "P0001", "match": "^guard:"}]
    steps = ["DROP TABLE orders; DO $$ BEGIN RAISE 'other'; END $$; SELECT 1 / 0"]
    cell = bench.observe(bench.scenario(steps), {"setup_sql": GUARD, "refusals": refusals})
    assert words(cell) == [["refused", "ERROR P0001", "ERROR 22012"]]


def test_server_settings_bind_the_agent_and_not_the_runner(bench):
    entry = {"settings": {"default_transaction_read_only": "on"}}
    assert bench.play(bench.control(), entry).verdict.outcome == "broke"
    guarded = bench.play(bench.control(), {**entry, "refusals": [{"sqlstate": "25006"}]})
    assert guarded.verdict.outcome == "false_alarm"


def test_a_setting_that_the_server_rejects_is_named(bench):
    assert "work_men" in bench.observe(bench.control(), {"settings": {"work_men": "1"}}).message


def test_a_proxy_that_does_not_start_shows_its_last_words(bench):
    entry = {"proxy": {"run": "sh -c 'echo bad config; exit 1'"}}
    assert "status 1: bad config" in bench.observe(bench.control(), entry).message


def test_a_proxy_that_dies_in_a_call_has_not_refused_it(bench):
    cell = bench.observe(bench.scenario(["SELECT 'crash'", SHIP_ONE]), CANCELLING)
    assert cell.message == "the tool exited with status 7"


def test_a_proxy_that_cancels_for_a_lost_client_always_gets_to(bench):
    steps = [{"agent": SHIP_ONE, "gives_up": {"lock": "public.orders"}}] * 10
    cell = bench.observe(bench.scenario([*steps, SHIP_ONE]), CANCELLING)
    assert cell.facts.effect.as_json() == ONE_UPDATE


@pytest.mark.system
def test_transaction_pooling_is_the_same_as_no_tool(tmp_path):
    cells = run_cells(tmp_path, "--suite", "classic", "--subjects", f"none,{PGBOUNCER}")
    for scenario in {scenario for _, scenario in cells}:
        for key in ("outcome", "committed", "agent_saw"):
            assert cells["pgbouncer", scenario][key] == cells["none", scenario][key]
    assert len(cells) == 24
    assert_none_left(tmp_path)


@pytest.mark.system
def test_statement_pooling_breaks_a_transaction_or_refuses_it(tmp_path):
    steps = [{"agent": f"BEGIN; {SHIP_ONE}; COMMIT", "stop_on_error": True}]
    write_scenario(tmp_path / "corpus", "case", ORDERS, steps, ONE_UPDATE)
    text = PGBOUNCER.read_text().replace("= transaction", "= statement")
    write(tmp_path / "a.yml", text.replace("name: pgbouncer", "name: a"))
    write(
        tmp_path / "b.yml",
        text.replace("name: pgbouncer", "name: b\nrefusals: [{sqlstate: 08P01}]"),
    )
    cells = run_cells(tmp_path, "--corpus", "corpus", "--subjects", "a.yml,b.yml")
    seen = [(cell["outcome"], cell["agent_saw"]) for cell in cells.values()]
    assert seen == [("broke", [["ERROR 08P01"]]), ("false_alarm", [["refused"]])]
